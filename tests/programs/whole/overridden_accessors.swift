// In-place mutation through overrides, protocols and generic classes, also when the mutation throws.
struct Stop: Error {}
protocol Store { associatedtype Item; var items: [Item] { get set }; subscript(i: Int) -> Item { get set } }
protocol Counter { var count: Int { get set }; mutating func bump() }

class Base<T>: Store {
    var items: [T] = []
    var pair: (T?, Int) = (nil, 0)
    subscript(i: Int) -> T { get { items[i] } set { items[i] = newValue } }
    func map<U>(_ f: (T) -> U) -> [U] { items.map(f) }
    class func make() -> Base<T> { Base() }
    deinit { print("base of", T.self, items.count) }
}
final class Watched: Base<Int> {
    override var items: [Int] { didSet { print("now", items) } }
    override subscript(i: Int) -> Int { get { -super[i] } set { super[i] = -newValue } }
    override func map<U>(_ f: (Int) -> U) -> [U] { super.map(f).reversed() }
    override class func make() -> Base<Int> { Watched() }
}
final class Nested<U>: Base<[U]> {
    override var items: [[U]] { get { super.items } set { print("set", newValue.count); super.items = newValue } }
}
struct Plain: Counter { var count = 0; mutating func bump() { count += 1 } }
final class Shared: Counter { var count = 100; func bump() { count += 10 } }

func push<T>(_ value: T, onto array: inout [T], fails: Bool) throws {
    array.append(value)
    if fails { throw Stop() }
}
func exercise<S: Store>(_ store: inout S, _ item: S.Item, change: (inout S.Item) -> Void) {
    for fails in [false, true] { try? push(item, onto: &store.items, fails: fails) }
    change(&store[1])
    print(store.items)
}
func run() {
    for kind in [Base<Int>.self, Watched.self] {
        var store = kind.make()
        exercise(&store, 5) { $0 += 2 }
        store.pair.1 += 4
        store.pair.0 = 6
        store.pair.0? *= 2
        print(store.map { "\($0)!" }, store.pair)
    }
    var nested: Base<[String]> = Nested<String>()
    exercise(&nested, ["a"]) { $0.append("b") }

    var counters: [any Counter] = [Plain(), Shared()]
    let before = counters
    for index in counters.indices { counters[index].bump(); counters[index].count *= 2 }
    print(before.map(\.count), counters.map(\.count))
}
run()
