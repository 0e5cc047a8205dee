// A ring buffer, an ordered dictionary, a trie, a linked list and a multiset, each conforming to library protocols.
struct Deque<Element>: RandomAccessCollection, RangeReplaceableCollection, ExpressibleByArrayLiteral {
    private var front: [Element] = [], back: [Element] = []
    init() {}
    init(arrayLiteral elements: Element...) { self.init(elements) }
    var startIndex: Int { 0 }
    var endIndex: Int { front.count + back.count }
    subscript(i: Int) -> Element { i < front.count ? front[front.count - 1 - i] : back[i - front.count] }
    mutating func prepend(_ element: Element) { front.append(element) }
    mutating func replaceSubrange<C: Collection>(_ range: Range<Int>, with new: C) where C.Element == Element {
        back = front.reversed() + back
        front.removeAll(keepingCapacity: true)
        back.replaceSubrange(range, with: new)
    }
}
extension Deque: Equatable where Element: Equatable {
    static func == (a: Self, b: Self) -> Bool { a.elementsEqual(b) }
}

struct OrderedDictionary<Key: Hashable, Value>: ExpressibleByDictionaryLiteral, Sequence {
    private(set) var keys: [Key] = []
    private var values: [Key: Value] = [:]
    init(dictionaryLiteral elements: (Key, Value)...) { for (key, value) in elements { self[key] = value } }
    subscript(key: Key) -> Value? {
        get { values[key] }
        set {
            if let newValue {
                if values.updateValue(newValue, forKey: key) == nil { keys.append(key) }
            } else if values.removeValue(forKey: key) != nil {
                keys.removeAll { $0 == key }
            }
        }
    }
    func makeIterator() -> some IteratorProtocol<(Key, Value)> { keys.map { ($0, values[$0]!) }.makeIterator() }
}

final class Trie<Word: RangeReplaceableCollection> where Word.Element: Hashable & Comparable {
    private var children: [Word.Element: Trie] = [:]
    private var isEnd = false
    func insert(_ word: Word) {
        var node = self
        for element in word {
            if node.children[element] == nil { node.children[element] = Trie() }
            node = node.children[element]!
        }
        node.isEnd = true
    }
    func completions(of prefix: Word) -> [Word] {
        prefix.reduce(self as Trie?) { $0?.children[$1] }?.collect(prefix) ?? []
    }
    private func collect(_ path: Word) -> [Word] {
        (isEnd ? [path] : []) + children.sorted { $0.key < $1.key }.flatMap { $0.value.collect(path + [$0.key]) }
    }
}

enum List<Element>: Collection {
    case end
    indirect case node(Element, next: List)
    struct Index: Comparable {
        fileprivate let depth: Int, rest: List
        static func == (a: Index, b: Index) -> Bool { a.depth == b.depth }
        static func < (a: Index, b: Index) -> Bool { a.depth < b.depth }
    }
    var startIndex: Index { if case .end = self { endIndex } else { Index(depth: 0, rest: self) } }
    var endIndex: Index { Index(depth: .max, rest: .end) }
    func index(after i: Index) -> Index {
        guard case .node(_, let next) = i.rest, case .node = next else { return endIndex }
        return Index(depth: i.depth + 1, rest: next)
    }
    subscript(i: Index) -> Element {
        guard case let .node(value, _) = i.rest else { preconditionFailure("past the end") }
        return value
    }
}

struct Bag<Element: Hashable>: Collection {
    private var counts: [Element: Int]
    init(_ items: some Sequence<Element>) { counts = items.reduce(into: [:]) { $0[$1, default: 0] += 1 } }
    typealias Index = Dictionary<Element, Int>.Index
    var startIndex: Index { counts.startIndex }
    var endIndex: Index { counts.endIndex }
    func index(after i: Index) -> Index { counts.index(after: i) }
    subscript(i: Index) -> (element: Element, count: Int) { (counts[i].key, counts[i].value) }
}

func middle<C: BidirectionalCollection>(of items: C) -> C.SubSequence { items.dropFirst().dropLast() }
func positions<C: Collection>(in items: C) -> C.Indices { items.indices }

var deque: Deque = [3, 4, 5]
deque.prepend(2)
deque += [6, 7]
deque.removeFirst()
deque.insert(9, at: 2)
deque.removeAll(where: { $0 == 6 })
print(Array(deque), deque.popLast()!, deque == [3, 4, 9, 5], Array(middle(of: deque)), deque.reversed().first!, positions(in: deque))
var ages: OrderedDictionary = ["zoe": 31, "al": 4]
ages["mo"] = 50
ages["zoe"] = nil
ages["al"]? += 1
print(ages.keys, Array(ages), ages.map { $1 }.reduce(0, +))
let trie = Trie<String>()
["car", "cart", "care", "dog"].forEach(trie.insert)
print(trie.completions(of: "car"), trie.completions(of: "x"))
let list = (1...4).reduce(List<Int>.end) { .node($1, next: $0) }
print(list.count, Array(list.dropFirst(2)), list.map { $0 * $0 }, list.sorted(), list.prefix(1).count, List.node("a", next: .end))
print(Bag("mississippi").sorted { ($1.count, $0.element) < ($0.count, $1.element) }, middle(of: "[ok]"))
