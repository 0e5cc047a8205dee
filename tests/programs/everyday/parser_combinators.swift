// Parser combinators over substrings, used to read a configuration file.
struct Parser<Output> {
    let run: (inout Substring) -> Output?

    func map<New>(_ transform: @escaping (Output) -> New) -> Parser<New> {
        Parser<New> { input in run(&input).map(transform) }
    }

    func many(separatedBy separator: Parser<Void>? = nil) -> Parser<[Output]> {
        .init { input in
            var items: [Output] = []
            while let item = self.run(&input) {
                items.append(item)
                if let separator, separator.run(&input) == nil { break }
            }
            return items
        }
    }

    static func oneOf(_ choices: Parser...) -> Parser {
        Parser { input in
            for choice in choices {
                if let found = choice.run(&input) { return found }
            }
            return nil
        }
    }

    static func deferred(_ make: @autoclosure @escaping () -> Parser) -> Parser { Parser { make().run(&$0) } }
}

func zip<A, B>(_ a: Parser<A>, _ b: Parser<B>) -> Parser<(A, B)> {
    Parser { input in
        let saved = input
        guard let first = a.run(&input), let second = b.run(&input) else {
            input = saved
            return nil
        }
        return (first, second)
    }
}

infix operator *>: AdditionPrecedence
infix operator <*: AdditionPrecedence
func *> <A, B>(a: Parser<A>, b: Parser<B>) -> Parser<B> { zip(a, b).map { $0.1 } }
func <* <A, B>(a: Parser<A>, b: Parser<B>) -> Parser<A> { zip(a, b).map { first, _ in first } }

func token(_ text: String) -> Parser<Void> {
    Parser { input in
        let rest = input.drop(while: \.isWhitespace)
        guard rest.hasPrefix(text) else { return nil }
        input = rest.dropFirst(text.count).drop { $0 == " " }
        return ()
    }
}

func run(of allowed: @escaping (Character) -> Bool) -> Parser<Substring> {
    Parser { input in
        let match = input.prefix(while: allowed)
        input.removeFirst(match.count)
        return match.isEmpty ? nil : match
    }
}

indirect enum Value: Equatable, ExpressibleByIntegerLiteral, ExpressibleByStringLiteral, ExpressibleByArrayLiteral {
    case number(Double), text(String), flag(Bool), list([Value])
    init(integerLiteral value: Int) { self = .number(Double(value)) }
    init(stringLiteral value: String) { self = .text(value) }
    init(arrayLiteral elements: Value...) { self = .list(elements) }

    var plain: Any {
        switch self {
        case .number(let n) where n == n.rounded(): return Int(n)
        case .number(let n): return n
        case .text(let s): return s
        case .flag(let b): return b
        case .list(let values): return values.map(\.plain)
        }
    }
}

func value() -> Parser<Value> {
    .oneOf(
        run { $0.isNumber || "-.".contains($0) }.map { .number(Double($0) ?? .nan) },
        (token("\"") *> run { $0 != "\"" } <* token("\"")).map { .text(String($0)) },
        token("true").map { .flag(true) },
        token("false").map { _ in .flag(false) },
        (token("[") *> Parser.deferred(value()).many(separatedBy: token(",")) <* token("]")).map(Value.list))
}

let entry = zip(token("") *> run { $0.isLetter || $0 == "_" } <* token("="), value())
var source: Substring = """
    name = "silo one"
    ports = [80, 443, [8080, "alt"]]
    ratio = -0.75
    debug = false
    ???
    """
let entries = entry.many().run(&source) ?? []
let settings = Dictionary(entries.map { (String($0), $1) }, uniquingKeysWith: { _, last in last })
print(entries.map(\.0), source.debugDescription)
print(settings["ports"] == [80, 443, [8080, "alt"]], settings["ratio"]!, settings["missing"] as Any)
let loose: [String: Any] = settings.mapValues(\.plain)
for key in loose.keys.sorted() {
    switch loose[key] {
    case let flag as Bool: print(key, "is", flag ? "on" : "off")
    case let list as [Any]: print(key, list, list.compactMap { $0 as? Int })
    case let other?: print(key, other, type(of: other))
    case nil: break
    }
}
