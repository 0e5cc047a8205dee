// Builds a Huffman code and an LZW dictionary for a text, and a Markov model of its words.
indirect enum Tree<Symbol: Hashable & Comparable> {
    case leaf(Symbol, weight: Int)
    case branch(Tree, Tree)

    var weight: Int {
        switch self {
        case .leaf(_, let weight): weight
        case let .branch(left, right): left.weight + right.weight
        }
    }
    var least: Symbol {
        switch self {
        case .leaf(let symbol, _): return symbol
        case .branch(let left, let right): return min(left.least, right.least)
        }
    }
    func codes(prefix: [Bool] = []) -> [Symbol: [Bool]] {
        switch self {
        case .leaf(let symbol, _): [symbol: prefix]
        case .branch(let left, let right): left.codes(prefix: prefix + [false]).merging(right.codes(prefix: prefix + [true])) { a, _ in a }
        }
    }
    init?<S: Sequence>(for symbols: S) where S.Element == Symbol {
        var forest = Dictionary(symbols.map { ($0, 1) }, uniquingKeysWith: +).map(Tree.leaf)
        while forest.count > 1 {
            forest.sort { $0.weight == $1.weight ? $0.least > $1.least : $0.weight > $1.weight }
            forest.append(.branch(forest.removeLast(), forest.removeLast()))
        }
        guard let root = forest.first else { return nil }
        self = root
    }
    func decode<I: IteratorProtocol>(_ bits: inout I) -> Symbol? where I.Element == Bool {
        guard case .branch(let left, let right) = self else { return least }
        return bits.next().flatMap { ($0 ? right : left).decode(&bits) }
    }
}

func compress(_ text: String) -> [Int] {
    var table = Dictionary(uniqueKeysWithValues: (0..<256).map { ([UInt8($0)], $0) })
    var current: [UInt8] = [], output: [Int] = []
    for byte in text.utf8 {
        if table[current + [byte]] != nil { current.append(byte); continue }
        output.append(table[current]!)
        table[current + [byte]] = table.count
        current = [byte]
    }
    return output + (table[current].map { [$0] } ?? [])
}

let text = "she sells sea shells by the sea shore and the shells she sells are sea shells"
let tree = Tree(for: text)!
let codes = tree.codes()
for (symbol, code) in codes.sorted(by: { ($0.value.count, $0.key) < ($1.value.count, $1.key) }).prefix(4) {
    print(symbol.debugDescription, String(code.map { $0 ? "1" : "0" }))
}
let bits = text.flatMap { codes[$0]! }
var reader = bits.makeIterator()
print(bits.count, text.utf8.count * 8, String(sequence(state: reader) { tree.decode(&$0) }) == text, tree.decode(&reader)!)
print(compress(text).count, compress(text).filter { $0 > 255 }.prefix(5), Tree(for: [1, 1, 2])!, Tree(for: "") == nil)
let words = text.split(separator: " ")
var following: [Substring: [Substring: Int]] = [:]
for (word, next) in zip(words, words.dropFirst()) { following[word, default: [:]][next, default: 0] += 1 }
let chain = sequence(first: words[0]) { following[$0]?.max { ($0.value, $1.key) < ($1.value, $0.key) }?.key }
print(chain.prefix(7).joined(separator: " "), following.mapValues { $0.values.reduce(0, +) }.filter { $1 > 2 }.keys.sorted())
print(words.map { $0.first!.uppercased() + $0.dropFirst() }.prefix(3), Set(words).subtracting(["sea"]).count)
