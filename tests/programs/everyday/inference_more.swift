// Programs lean on closures, optionals and initialisers in ways that no one feature's test shows.
struct Matrix<T: Numeric>: CustomStringConvertible {
    let rows, columns: Int
    private(set) var cells: [T]
    init(_ rows: Int, _ columns: Int, fill: (Int, Int) -> T = { _, _ in 0 }) {
        (self.rows, self.columns) = (rows, columns)
        cells = (0..<rows * columns).map { fill($0 / columns, $0 % columns) }
    }
    subscript(r: Int, c: Int) -> T { get { cells[r * columns + c] } set { cells[r * columns + c] = newValue } }
    subscript(row r: Int) -> ArraySlice<T> { cells[r * columns..<(r + 1) * columns] }
    static subscript(identity n: Int) -> Self { .init(n, n) { $0 == $1 ? 1 : 0 } }
    static func * (a: Matrix, b: Matrix) -> Matrix { Matrix(a.rows, b.columns) { r, c in (0..<a.columns).reduce(0) { $0 + a[r, $1] * b[$1, c] } } }
    var description: String { (0..<rows).map { self[row: $0].map { "\($0)" }.joined(separator: " ") }.joined(separator: "; ") }
}
var m = Matrix(2, 2) { Double($0 + $1) }
m[0, 0] += 1 + 1
print(m * Matrix[identity: 2] * m, Matrix<Int>(1, 2))

final class Node<T> { var value: T; var next: Node?; weak var previous: Node?
    init(_ value: T, next: Node? = nil) { self.value = value; self.next = next; next?.previous = self } }
let list = Node(1, next: Node(2, next: .init(3)))
list.next?.next?.value += 10
let reached: Void? = list.next?.next?.next?.value = 0
print(Array(sequence(first: list) { $0.next }.map(\.value)), reached == nil, list.next?.previous === list, list.next.map { $0.value * 2 } ?? 0)
print(Array(sequence(state: (0, 1)) { (s: inout (Int, Int)) -> Int? in s = (s.1, s.0 + s.1); return s.0 }.prefix(6)))

struct Options: OptionSet { let rawValue: UInt8
    static let bold = Options(rawValue: 1 << 0), wide = Self(rawValue: 1 << 1)
    static let all: Options = [.bold, .wide] }
var options: Options = []
options.insert(.bold)
options.formUnion([.wide])
print(options == .all, options.contains(.bold), options.subtracting(.bold) == [.wide], options.isDisjoint(with: []))

enum Token: Hashable { case number(Double), symbol(Character), group([Token]); static let plus = symbol("+") }
let tokens: [Token] = [.number(1), .plus, .group([.number(2)])] + "*/".map(Token.symbol) + [3].map { .number($0) }
for case let .number(value) in tokens where value > 1 { print(value) }
if case .group(let inner)? = tokens.dropFirst(2).first, case .number(2...) = inner[0] { print("nested") }
print(tokens.firstIndex(of: .plus)!, tokens.contains(.symbol("*")), tokens.filter { if case .symbol = $0 { return true } else { return false } }.count, tokens.last != .plus)

typealias Handler<T> = (T) -> Void
typealias Point = (x: Int, y: Int)
final class Emitter<Event> { private var handlers: [Handler<Event>] = []
    @discardableResult func on(_ handler: @escaping Handler<Event>) -> Self { handlers.append(handler); return self }
    func emit(_ event: Event) { handlers.forEach { $0(event) } } }
final class Counter { var total = 0; let emitter = Emitter<Point>()
    init() { emitter.on { [weak self] in self?.total += $0.x }.on { [unowned self] x, y in total += y }.on(note) }
    func note(_ point: Point) { print("at", point) } }
let counter = Counter()
counter.emitter.emit((1, 2))
print(counter.total)
let moves: [Point] = [(0, 1), (1, 0), (0, -1)], start: Point = (x: 1, y: 1)
print(moves.map { (start.x + $0.x, start.y + $0.y) }.filter { x, y in x > y }, moves.reduce(start) { ($0.x + $1.0, $0.y + $1.1) }, moves.contains { $0 == (1, 0) })
for (dx, dy) in [(-1, 0), (1, 0)] where (0..<2) ~= start.x + dx { print(dx, dy) }

func memoise<A: Hashable, R>(_ body: @escaping ((A) -> R, A) -> R) -> (A) -> R {
    var cache = [A: R]()
    func call(_ a: A) -> R { if let known = cache[a] { return known }; let r = body(call, a); cache[a] = r; return r }
    return call
}
let fib = memoise { fib, n in n < 2 ? n : fib(n - 1) + fib(n - 2) } as (Int) -> Int
func curry<A, B, C>(_ f: @escaping (A, B) -> C) -> (A) -> (B) -> C { { a in { b in f(a, b) } } }
let table: [String: (Double, Double) -> Double] = ["+": (+), "*": { $0 * $1 }, "max": max]
print(fib(30), curry(+)(1)(2) as Int, table["max"]?(1, 2) ?? .nan, table["-"]?(1, 2) as Any)

protocol Monoid { static var empty: Self { get }; static func <> (a: Self, b: Self) -> Self }
infix operator <>: AdditionPrecedence
extension Int: Monoid { static var empty: Int { 0 }; static func <> (a: Int, b: Int) -> Int { a + b } }
extension Array: Monoid { static var empty: [Element] { [] }; static func <> (a: Self, b: Self) -> Self { a + b } }
extension Optional: Monoid where Wrapped: Monoid { static var empty: Self { nil }
    static func <> (a: Self, b: Self) -> Self { switch (a, b) { case let (x?, y?): x <> y; case (nil, let y): y; case (let x, nil): x } } }
extension Sequence where Element: Monoid { var folded: Element { reduce(.empty, <>) } }
print([1, 2].folded, [[1], [2]].folded, [1, nil, 3].folded!, 1 <> 2 <> .empty)

protocol Graph { associatedtype Vertex: Hashable; associatedtype Edges: Sequence where Edges.Element == (Vertex, Int)
    func edges(from vertex: Vertex) -> Edges }
struct Line: Graph { func edges(from vertex: Int) -> [(Int, Int)] { vertex < 3 ? [(vertex + 1, 2)] : [] } }
func distances<G: Graph>(in graph: G, from start: G.Vertex) -> [G.Vertex: Int] {
    var best = [start: 0], queue = [start][...]
    while let next = queue.popFirst() {
        for (to, cost) in graph.edges(from: next) where best[next]! + cost < best[to] ?? .max { best[to] = best[next]! + cost; queue.append(to) }
    }
    return best
}
print(distances(in: Line(), from: 0).sorted(by: <).map { "\($0)=\($1)" })

struct Money: ExpressibleByIntegerLiteral, ExpressibleByFloatLiteral, Comparable, Strideable { var cents: Int
    init(integerLiteral value: Int) { cents = value * 100 }
    init(floatLiteral value: Double) { cents = Int(value * 100) }
    func distance(to other: Money) -> Int { other.cents - cents }
    func advanced(by n: Int) -> Money { var copy = self; copy.cents += n; return copy }
    static func + (a: Money, b: Money) -> Money { a.advanced(by: b.cents) } }
let prices: [Money] = [1, 2.5, 1 + 0.25]
print(prices.max()!.cents, prices.reduce(0, +) > 4, prices.filter { 1...2 ~= $0 }.count, (prices[0]...1.03).count)

var hash: UInt64 = 0xcbf2_9ce4_8422_2325, seed: UInt32 = 1
for byte in "hi".utf8 { hash = (hash ^ UInt64(byte)) &* 0x100_0000_01b3 }
seed ^= seed << 13; seed ^= seed >> 17; seed = seed &* 1_664_525 &+ 1 << 4
let unit = Double(hash >> 11) / Double(1 << 53), low = UInt8(truncatingIfNeeded: hash >> (8 * 2)), scalar = Character(UnicodeScalar(97 + low % 26))
print(hash % 1000, seed, unit < 1, scalar, Int(scalar.asciiValue! - Character("a").asciiValue!), UInt8(ascii: "a") + 1, -1 >> 1, 1e3 / 8, Int(1e3) / 8)
var scores = ["a": [1, 2], "b": [3]]
scores["a"]?[0] = 5
scores.merge(["b": [4]]) { $0 + $1 }
print(scores.mapValues { Double($0.reduce(0, +)) / Double(max($0.count, 1)) }.sorted { $0.1 > $1.1 || $0.1 == $1.1 && $0.0 < $1.0 }.map { key, value in "\(key) \(value)" })
let histogram = "hello".reduce(into: [Character: Int]()) { counts, c in
    let old = counts[c] ?? 0
    counts[c] = old + 1
}
let running = [1.5, 2].reduce(into: [Double]()) { $0.append(($0.last ?? 0) + $1) }, best = [3, 9].reduce((low: Int.max, high: Int.min)) { (min($0.low, $1), max($0.high, $1)) }
print(histogram["l"]!, running, best, (1...3).flatMap { a in (a...3).compactMap { b in a + b == 4 ? (a, b) : nil } })
let sum = [0.5, 1].reduce(0) { total, x in
    let squared = x * x
    return total + squared
}
let config: (name: String, limit: Int?) = { var name = "a"; name += "b"; return (name, nil) }()
print(sum, config, [1, 2, 3].map { n in { n * $0 } }.map { $0(2) }, Set("abca").subtracting("b").sorted(), Array("ab".enumerated()).count)
