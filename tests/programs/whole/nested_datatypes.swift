// Checks data structures whose types nest without end: a perfect tree, a random-access list and a finger-like spine.
indirect enum Perfect<Item> {
    case leaf(Item)
    case node(Perfect<(Item, Item)>)

    var depth: Int {
        if case .node(let below) = self { return below.depth + 1 }
        return 0
    }

    func flattened<Out>(_ open: (Item) -> [Out]) -> [Out] {
        switch self {
        case .leaf(let item): return open(item)
        case .node(let below): return below.flattened { open($0.0) + open($0.1) }
        }
    }
}

func perfect<Item>(_ depth: Int, _ make: (Int) -> Item) -> Perfect<Item> {
    depth == 0 ? .leaf(make(0)) : .node(perfect(depth - 1) { (make(2 * $0), make(2 * $0 + 1)) })
}

let tree = perfect(4) { "n\($0)" }
print(tree.depth, tree.flattened { [$0] }.joined(separator: " "))
print(perfect(2) { Double($0) / 2 })

indirect enum Digits<Item> {
    case empty
    case zero(Digits<(Item, Item)>)
    case one(Item, Digits<(Item, Item)>)

    func pushing(_ item: Item) -> Digits<Item> {
        switch self {
        case .empty: return .one(item, .empty)
        case .zero(let rest): return .one(item, rest)
        case .one(let other, let rest): return .zero(rest.pushing((item, other)))
        }
    }

    subscript(index: Int) -> Item? {
        switch self {
        case .empty: return nil
        case .zero(let rest): return rest[index / 2].map { index % 2 == 0 ? $0.0 : $0.1 }
        case .one(let item, let rest): return index == 0 ? item : Digits.zero(rest)[index - 1]
        }
    }
}

var digits = Digits<Int>.empty
for value in [Int.min, -1, 0, 1 << 62, -(1 << 62), (1 << 62) - 1, Int.max] { digits = digits.pushing(value) }
print((0...7).map { digits[$0] })

final class Spine<Item: Hashable & Comparable> {
    var front: [Item] = []
    var deeper: Spine<Chunk<Item>>?
    deinit { print("drop", front.count, type(of: self)) }

    func add(_ item: Item) {
        front.append(item)
        guard front.count == 3 else { return }
        if deeper == nil { deeper = Spine<Chunk<Item>>() }
        deeper!.add(Chunk(items: front.sorted(by: >)))
        front.removeAll()
    }

    var distinct: [Int] { [Set(front).count] + (deeper?.distinct ?? []) }
    var largest: String { deeper?.largest ?? "\(front.max()!)" }
}

struct Chunk<Item: Hashable & Comparable>: Hashable, Comparable, CustomStringConvertible {
    var items: [Item]
    static func < (a: Chunk, b: Chunk) -> Bool { a.items.lexicographicallyPrecedes(b.items) }
    var description: String { "<" + items.map { "\($0)" }.joined(separator: " ") + ">" }
}

do {
    let spine = Spine<UInt8>()
    for value in 0..<26 { spine.add(UInt8(value * 7 % 5)) }
    print(spine.distinct, spine.largest)
}
