// A warehouse with reservations, undo and observers.
protocol Observer: AnyObject { associatedtype Event; func notify(_ event: Event) }
final class Broadcaster<Event> {
    private struct Entry { weak var owner: AnyObject?; let send: (Event) -> Void }
    private var entries: [Entry] = []
    func add<O: Observer>(_ observer: O) where O.Event == Event { entries.append(Entry(owner: observer) { [weak observer] in observer?.notify($0) }) }
    func send(_ event: Event) { entries.removeAll { $0.owner == nil }; for entry in entries { entry.send(event) } }
    var count: Int { entries.count }
}
struct SKU: Hashable, Comparable, ExpressibleByStringLiteral, LosslessStringConvertible {
    let family: Character, number: Int
    init?(_ text: String) { guard let f = text.first, f.isUppercase, let n = Int(text.dropFirst()) else { return nil }; family = f; number = n }
    init(stringLiteral value: String) { self.init(value)! }
    var description: String { "\(family)\(number)" }
    static func < (a: SKU, b: SKU) -> Bool { (a.family, a.number) < (b.family, b.number) }
}
enum Change { case stocked(SKU, Int), reserved(SKU, Int, by: String), undone(Int) }
enum StockError: Error, CustomStringConvertible {
    case unknown(SKU), short(needed: Int, have: Int)
    var description: String { switch self { case .unknown(let s): "unknown \(s)"; case let .short(n, h): "need \(n - h) more" } }
}
struct Ledger { var stock: [SKU: Int] = [:]; var holds: [String: [(sku: SKU, count: Int)]] = [:] }
final class Warehouse {
    private(set) var ledger = Ledger() { didSet { history.append(oldValue) } }
    private var history: [Ledger] = []
    let changes = Broadcaster<Change>()
    func transaction<R>(_ body: (inout Ledger) throws -> R) rethrows -> R { var draft = ledger; let r = try body(&draft); ledger = draft; return r }
    func stock(_ items: KeyValuePairs<SKU, Int>) { transaction { for (s, n) in items { $0.stock[s, default: 0] += n; changes.send(.stocked(s, n)) } } }
    func reserve(_ order: [(SKU, Int)], for name: String) throws -> Int {
        try transaction { ledger in
            for (sku, n) in order {
                guard let have = ledger.stock[sku] else { throw StockError.unknown(sku) }
                if have < n { throw StockError.short(needed: n, have: have) }
                ledger.stock[sku] = have == n ? nil : have - n
                ledger.holds[name, default: []].append((sku, n))
            }
            order.forEach { changes.send(.reserved($0, $1, by: name)) }
            return order.map(\.1).reduce(0, +)
        }
    }
    func undo() { guard let last = history.popLast() else { return }; ledger = last; history.removeLast(); changes.send(.undone(history.count)) }
}
class Log: Observer { let tag: String; init(_ tag: String) { self.tag = tag }; func notify(_ event: Change) { print(tag, event) }; deinit { print(tag, "closed") } }
final class Quiet: Log { override func notify(_ event: Change) { if case .undone = event { super.notify(event) } } }
let house = Warehouse(), quiet = Quiet("quiet")
var loud: Log? = Log("loud")
house.changes.add(loud!); house.changes.add(quiet)
house.stock(["A1": 5, "B20": 2])
loud = nil
for (name, order) in [("ann", [("A1", 2), ("B20", 2)]), ("bob", [("A1", 1), ("B20", 1)]), ("cy", [("A1", 9)])] as [(String, [(SKU, Int)])] {
    do { print(name, try house.reserve(order, for: name)) } catch let e as StockError { print(name, e) }
}
print(house.ledger, house.changes.count)
house.undo()
print(house.ledger.stock.sorted { $0.key < $1.key }.map { "\($0.key)×\($0.value)" }, SKU("x1" as String) == nil)
