// Picks package versions by backtracking, and orders the build.
struct Version: Comparable, Hashable, ExpressibleByStringLiteral, CustomStringConvertible {
    let parts: [Int]
    init(_ parts: Int...) { self.parts = parts }
    init(stringLiteral value: StringLiteralType) { parts = value.split(separator: ".").compactMap { Int($0) } }
    var description: String { parts.map(String.init).joined(separator: ".") }
    static func < (a: Version, b: Version) -> Bool { a.parts.lexicographicallyPrecedes(b.parts) }
}

prefix operator ^
prefix func ^ (version: Version) -> Range<Version> { version..<Version(version.parts[0] + 1, 0) }

struct Requirement {
    let name: String
    let accepts: (Version) -> Bool
    init<R: RangeExpression>(_ name: String, _ range: R) where R.Bound == Version {
        self.name = name
        accepts = range.contains
    }
}

struct OrderedDictionary<Key: Hashable, Value>: ExpressibleByDictionaryLiteral, Sequence {
    private(set) var keys: [Key] = []
    private var storage: [Key: Value] = [:]

    init(dictionaryLiteral elements: (Key, Value)...) { for (key, value) in elements { self[key] = value } }

    subscript(key: Key) -> Value? {
        get { storage[key] }
        set {
            if let newValue {
                if storage.updateValue(newValue, forKey: key) == nil { keys.append(key) }
            } else if storage.removeValue(forKey: key) != nil {
                keys.removeAll { $0 == key }
            }
        }
    }

    func makeIterator() -> AnyIterator<(key: Key, value: Value)> {
        var remaining = keys.makeIterator()
        return AnyIterator { remaining.next().map { ($0, storage[$0]!) } }
    }
}

extension OrderedDictionary: CustomStringConvertible where Value: CustomStringConvertible {
    var description: String { "{" + map { "\($0.key) \($0.value)" }.joined(separator: ", ") + "}" }
}

typealias Solution = OrderedDictionary<String, Version>

let registry: [String: [Version: [Requirement]]] = [
    "web": ["1.0": [.init("http", ^"1.0")], "2.0": [.init("http", ^"2.0"), .init("log", Version(1, 2)...)]],
    "http": ["1.4": [Requirement("log", ^"1.0")], "2.1": [Requirement("tls", ^"3.0")]],
    "tls": ["3.2": [Requirement("log", ^"2.0")]],
    "log": ["1.1": [], "1.10": [], "2.0": []],
    "a": ["1.0": [Requirement("b", ^"1.0")]],
    "b": ["1.0": [Requirement("a", ...Version(1, 0))]],
]

enum Resolver {
    static var attempts = 0
    struct Cycle: Error { var path: [String] }

    static func solve(_ pending: ArraySlice<Requirement>, chosen: Solution = [:]) -> Solution? {
        guard let next = pending.first else { return chosen }
        if let version = chosen[next.name] { return next.accepts(version) ? solve(pending.dropFirst(), chosen: chosen) : nil }
        for (version, needs) in (registry[next.name] ?? [:]).sorted(by: { $0.key > $1.key }) where next.accepts(version) {
            attempts += 1
            var trial = chosen
            trial[next.name] = version
            if let solution = solve(pending.dropFirst() + needs, chosen: trial) { return solution }
        }
        return nil
    }

    static func buildOrder(of solution: Solution) throws -> [String] {
        enum Mark { case visiting, done }
        var marks = [String: Mark](), order = [String]()
        func visit(_ name: String) throws {
            switch marks[name] {
            case .done: return
            case .visiting: throw Cycle(path: [name])
            case nil: marks[name] = .visiting
            }
            do {
                try registry[name]?[solution[name]!]?.map(\.name).forEach(visit)
            } catch var cycle as Cycle {
                cycle.path.insert(name, at: 0)
                throw cycle
            }
            marks[name] = .done
            order += [name]
        }
        try solution.keys.forEach(visit)
        return order
    }
}

let projects: KeyValuePairs<String, [Requirement]> = [
    "latest": [Requirement("web", Version(0)...)],
    "old log": [Requirement("log", ^"1.0"), Requirement("web", Version(0)...)],
    "impossible": [Requirement("tls", ^"3.0"), Requirement("log", ..<Version(2, 0))],
    "circular": [Requirement("a", ^"1.0")],
]
for (title, needs) in projects {
    guard let solution = Resolver.solve(needs[...]) else {
        print(title, "has no solution after", Resolver.attempts, "attempts")
        continue
    }
    do {
        print(title, solution, try Resolver.buildOrder(of: solution))
    } catch let cycle as Resolver.Cycle {
        print(title, cycle.path.joined(separator: " -> "))
    }
}
