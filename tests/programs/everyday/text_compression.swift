// Three ways to shrink text, behind one protocol, and a diff.
protocol Codec {
    associatedtype Encoded: Collection
    func encode(_ text: String) -> Encoded
    func decode(_ encoded: Encoded) throws -> String
}

extension Codec {
    func report(on text: String) -> String {
        let encoded = encode(text)
        return "\(Self.self): \(encoded.count) \(Encoded.Element.self), \((try? decode(encoded)) == text ? "lossless" : "broken")"
    }
}

struct Runs<Base: Sequence>: Sequence where Base.Element: Equatable {
    let base: Base
    struct Iterator: IteratorProtocol {
        var inner: Base.Iterator
        var pending: Base.Element?
        mutating func next() -> (value: Base.Element, count: Int)? {
            guard let value = pending ?? inner.next() else { return nil }
            var count = 0
            repeat { count += 1; pending = inner.next() } while pending == value
            return (value, count)
        }
    }
    func makeIterator() -> Iterator { Iterator(inner: base.makeIterator()) }
}

struct RunLength: Codec {
    func encode(_ text: String) -> [(value: Character, count: Int)] { Array(Runs(base: text)) }
    func decode(_ runs: [(value: Character, count: Int)]) -> String { runs.map { String(repeating: $0, count: $1) }.joined() }
}

struct Bits: RangeReplaceableCollection, RandomAccessCollection, MutableCollection {
    private var words: [UInt64] = []
    private(set) var endIndex = 0
    let startIndex = 0

    subscript(i: Int) -> Bool {
        get { words[i / 64] >> UInt64(i % 64) & 1 != 0 }
        set { if newValue != self[i] { words[i / 64] ^= 1 << (i % 64) } }
    }
    mutating func append(_ bit: Bool) {
        if endIndex.isMultiple(of: UInt64.bitWidth) { words.append(0) }
        endIndex += 1
        self[endIndex - 1] = bit
    }
    mutating func replaceSubrange(_ range: Range<Int>, with new: some Collection<Bool>) {
        let all = Array(self[..<range.lowerBound]) + Array(new) + self[range.upperBound...]
        self = Bits()
        for bit in all { append(bit) }
    }
}

final class Huffman: Codec {
    private indirect enum Node { case leaf(Character), fork(zero: Node, one: Node) }
    struct Truncated: Error {}
    private let root: Node
    private(set) lazy var table: [Character: [Bool]] = {
        func walk(_ node: Node, _ path: [Bool]) -> [(Character, [Bool])] {
            switch node {
            case .leaf(let c): [(c, path)]
            case let .fork(zero, one): walk(zero, path + [false]) + walk(one, path + [true])
            }
        }
        return Dictionary(uniqueKeysWithValues: walk(root, []))
    }()

    init?(sample: String) {
        var forest = Runs(base: sample.sorted()).map { (weight: $0.count, node: Node.leaf($0.value)) }
        guard forest.count > 1 else { return nil }
        while forest.count > 1 {
            forest.sort { $0.weight > $1.weight }
            let a = forest.removeLast(), b = forest.removeLast()
            forest.append((a.weight + b.weight, .fork(zero: a.node, one: b.node)))
        }
        root = forest[0].node
    }

    func encode(_ text: String) -> Bits { text.reduce(into: Bits()) { $0 += table[$1] ?? [] } }
    func decode(_ bits: Bits) throws -> String {
        var text = "", rest = bits[...]
        while !rest.isEmpty {
            var node = root
            while case let .fork(zero, one) = node {
                guard let bit = rest.popFirst() else { throw Truncated() }
                node = bit ? one : zero
            }
            if case .leaf(let c) = node { text.append(c) }
        }
        return text
    }
}

struct LZW: Codec {
    func encode(_ text: String) -> [UInt16] {
        var table = Dictionary(uniqueKeysWithValues: (0...UInt8.max).map { ([$0], UInt16($0)) })
        var current: [UInt8] = [], output: [UInt16] = []
        for byte in text.utf8 {
            if table.keys.contains(current + [byte]) { current.append(byte); continue }
            output.append(table[current]!)
            table[current + [byte]] = UInt16(table.count)
            current = [byte]
        }
        return output + (table[current].map { [$0] } ?? [])
    }
    func decode(_ codes: [UInt16]) -> String {
        var table = (UInt8.min...UInt8.max).map { [$0] }, previous: [UInt8]?
        let bytes = codes.flatMap { code -> [UInt8] in
            let entry = code < table.count ? table[Int(code)] : previous! + previous!.prefix(1)
            if let previous { table.append(previous + [entry[0]]) }
            previous = entry
            return entry
        }
        return String(decoding: bytes, as: UTF8.self)
    }
}

enum Edit<T> { case keep(T), insert(T), delete(T) }
extension Edit: Equatable where T: Equatable {}

func diff<C: BidirectionalCollection>(_ old: C, _ new: C) -> [Edit<C.Element>] where C.Element: Equatable, C.SubSequence == C {
    guard let a = old.last, let b = new.last else { return old.map(Edit.delete) + new.map { .insert($0) } }
    if a == b { return diff(old.dropLast(), new.dropLast()) + [.keep(a)] }
    return [diff(old, new.dropLast()) + [.insert(b)], diff(old.dropLast(), new) + [.delete(a)]].min { $0.count < $1.count }!
}

let sample = "tobeornottobeortobeornot, naïve baaaaanana"
let codecs: [any Codec] = [RunLength(), Huffman(sample: sample)!, LZW()]
codecs.forEach { print($0.report(on: sample)) }
if let huffman = Huffman(sample: "abracadabra") {
    print(huffman.table.mapValues { String($0.map { $0 ? "1" : "0" }) }.sorted { $0.key < $1.key })
    var bits = huffman.encode("cab")
    bits.removeLast()
    print(Result { try huffman.decode(bits) }, bits.filter { $0 }.count, Huffman(sample: "aaa") == nil)
}
print(diff("kitten"[...], "sitting").filter { if case .keep = $0 { false } else { true } }, diff(ArraySlice([1, 2]), [2]) == [.delete(1), .keep(2)])
