// Properties and subscripts of every kind are read, assigned and modified with the calls that Swift makes.
struct Point { var x = 0, y = 0 }

struct Logged {
    private var storage = Point()
    var point: Point {
        get { print("get"); return storage }
        set { print("set", newValue.x, newValue.y); storage = newValue }
    }
    subscript(scale: Int, offset offset: Int = 1) -> Int {
        get { print("get[\(scale)]"); return storage.x * scale + offset }
        set { print("set[\(scale)]"); storage.x = (newValue - offset) / scale }
    }
    var reads = 0
    var counted: Int { mutating get { reads += 1; return reads } }
    static var shared = Logged() { didSet { print("shared changed") } }
    static subscript(name: String) -> Int { name.count }
}

class Base {
    var items: [Int] = [] { didSet { print("base didSet", items) } }
    var level = 0 { willSet { print("base willSet", level, newValue) } }
    var plain = Point()
    lazy var cache: [String] = { print("filling"); return ["seed"] }()
    var clamped = 0 { didSet { if clamped > 9 { clamped = 9 } } }
    class var kind: String { "base" }
}

final class Derived: Base {
    override var items: [Int] { willSet { print("derived willSet", newValue) } }
    override var level: Int {
        get { super.level * 2 }
        set { super.level = newValue + 1 }
    }
    override var plain: Point { didSet { print("plain was", oldValue.x) } }
    override class var kind: String { "derived from " + super.kind }
}

protocol Counter {
    var count: Int { get set }
    subscript(index: Int) -> Int { get set }
    mutating func bump()
}
extension Counter {
    mutating func bump() { count += 1 }
    var doubled: Int {
        get { count * 2 }
        set { count = newValue / 2 }
    }
}
struct Tally: Counter {
    var count = 0
    var slots = [0, 0]
    subscript(index: Int) -> Int {
        get { slots[index] }
        set { slots[index] = newValue }
    }
}
final class Meter: Counter {
    var count = 0 { didSet { print("meter", count) } }
    subscript(index: Int) -> Int {
        get { index }
        set { print("ignored", newValue) }
    }
    func bump() { count += 100 }
}

struct Handle {
    let meter: Meter
    var value: Int {
        get { meter.count }
        nonmutating set { meter.count = newValue }
    }
}

struct Tree { var label: String; var child: Box? }
final class Box { var tree: Tree; init(_ tree: Tree) { self.tree = tree } }
struct Overflow: Error {}

func exchange(_ a: inout Int, _ b: inout Int) { (a, b) = (b, a) }
func spoil(_ value: inout Int) throws { value = 77; throw Overflow() }
func advance<C: Counter>(_ counter: inout C) {
    counter.count += 2
    counter[1] += 3
    counter.doubled += 4
    counter.bump()
}

func structs() {
    var logged = Logged(), other = Logged()
    logged.point.x = 5
    logged.point.y += 2
    logged[2] += 4
    exchange(&logged.point.x, &other.point.y)
    try? spoil(&logged.point.y)
    print(logged.counted, logged.counted, Logged["four"], other[3, offset: 0])
    Logged.shared.point.x += 1
}

func classes() {
    for object in [Base(), Derived()] {
        print("--", type(of: object).kind)
        object.items.append(1)
        object.items[0] += 1
        object.level += 3
        object.plain.x += 4
        object.cache.append("more")
        object.clamped += 50
        print(object.level, object.cache, object.clamped, object.plain.x)
    }
}

func protocols() {
    var tally = Tally(), meter = Meter()
    advance(&tally)
    advance(&meter)
    var counters: [any Counter] = [tally, meter]
    let before = counters
    for index in counters.indices {
        counters[index].count += 10
        counters[index][0] = 6
        counters[index].doubled = 60
        counters[index].bump()
    }
    print(before.map { $0.count }, counters.map { $0.count }, counters[0][0], before[0][0])
    let handle = Handle(meter: meter)
    handle.value -= 30
}

func optionals() {
    var tree: Tree? = Tree(label: "root", child: Box(Tree(label: "leaf", child: nil)))
    tree?.label += "!"
    tree?.child?.tree.label.append("?")
    tree!.child!.tree.child?.tree.label = { print("never"); return "" }()
    print(tree!.label, tree!.child!.tree.label, (tree?.child?.tree.child?.tree.label = "x") == nil)
    var table: [String: [Int]] = ["a": [1]]
    table["a"]?.append(2)
    table["b"]?.append(3)
    table["c", default: []].append(4)
    table["a"]![0] *= 9
    print(table.sorted { $0.key < $1.key }.map { $0.value })
    var pair: (count: Int?, names: [String]) = (1, [])
    pair.count? += 1
    pair.names += ["n"]
    print(pair)
}

func locals() {
    var watched = 1 {
        willSet { print("will", newValue) }
        didSet { print("did", oldValue) }
    }
    var mirror: Int {
        get { -watched }
        set { watched = -newValue }
    }
    watched += 1
    mirror -= 5
    let update = { watched *= 2 }
    update()
    print(watched, mirror)
}

var total = 0 { didSet { print("total", total) } }
structs()
classes()
protocols()
optionals()
locals()
total += 3
