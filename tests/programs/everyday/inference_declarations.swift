// Members, generics and protocols whose uses need more than one step of inference.
struct Vector: Equatable, AdditiveArithmetic {
    var x = 0.0, y = 0.0
    static let zero = Vector(), unit = Vector(x: 1, y: 1)
    static func + (a: Self, b: Self) -> Self { .init(x: a.x + b.x, y: a.y + b.y) }
    static func - (a: Self, b: Self) -> Self { a + -b }
    static prefix func - (a: Self) -> Self { a * -1 }
    static func * (a: Self, k: Double) -> Self { Self(x: a.x * k, y: a.y * k) }
    static func * (k: Double, a: Self) -> Self { a * k }
    static func * (a: Self, b: Self) -> Double { a.x * b.x + a.y * b.y }
    func scaled(_ k: Double) -> Vector { self * k }
    func callAsFunction(_ t: Double) -> Double { x + y * t }
}
var v: Vector = .unit.scaled(2) + .unit
v += 2 * 3 * .unit
print(v, v * v, v * (1 + 1), 0.5 * v * 2, [v, .zero].reduce(.zero, +), v(2), v == .init(x: 9, y: 9))

infix operator |>: AdditionPrecedence
infix operator **: MultiplicationPrecedence
postfix operator %
func |> <A, B>(value: A, transform: (A) -> B) -> B { transform(value) }
func ** (base: Int, power: Int) -> Int { power == 0 ? 1 : base * base ** (power - 1) / base }
postfix func % (value: Double) -> Double { value / 100 }
extension String { static func * (text: String, times: Int) -> String { String(repeating: text, count: times) } }
print(3 |> { $0 + 1 } |> String.init, 2 ** 1, 50%, "ab" * 2, "-" * (1 + 2))

protocol Shape { var area: Double { get }; func scaled(by k: Double) -> Self }
extension Shape { var summary: String { "\(Self.self) \(area)" } }
struct Square: Shape { let side: Double; var area: Double { side * side }; func scaled(by k: Double) -> Square { Square(side: side * k) } }
struct Disc: Shape { let r: Double; var area: Double { 3 * r * r }; func scaled(by k: Double) -> Disc { Disc(r: r * k) } }
extension Shape where Self == Square { static var tile: Square { Square(side: 1) } }
func measure(_ shape: some Shape) -> Double { shape.area }
func doubled<S: Shape>(_ shape: S) -> S { shape.scaled(by: 2) }
func best() -> some Shape { Disc(r: 1) }
let shapes: [any Shape] = [Square(side: 2), Disc(r: 1), .tile]
print(shapes.map { $0.scaled(by: 2).summary }, measure(shapes[0]), measure(.tile), doubled(shapes[1]).area, doubled(best()).area)
let either: Shape = shapes.count > 2 ? Square(side: 3) : Disc(r: 3), made: [Shape] = (1...2).map { Square(side: Double($0)) }
print(either.area, made.map(\.area), shapes.compactMap { $0 as? Disc }.count, shapes.map { measure($0) })

class Animal { var name: String; required init(name: String) { self.name = name }
    convenience init() { self.init(name: "?") }
    class var kind: String { "animal" }
    func clone() -> Self { Self(name: name) }
    func describe() -> String { "\(Self.kind) \(name)" } }
class Dog: Animal { override class var kind: String { "dog" }; var friend: Animal! }
final class Cat: Animal { lazy var loud = name.uppercased() }
let pets = [Dog(), Cat(name: "tom")], kinds = [Dog.self, Cat.self] as [Animal.Type]
let dog = Dog(name: "rex").clone()
dog.friend = pets[1]
let friend = dog.friend, sure: Animal = dog.friend
print(pets.map { $0.describe() }, kinds.map { $0.init(name: "n").describe() }, dog.friend.name, friend?.name ?? "", sure === pets[1], (sure as! Cat).loud)

protocol Container { associatedtype Item; var items: [Item] { get set }; init() }
extension Container { mutating func add(_ item: Item) { items.append(item) }; init(_ all: Item...) { self.init(); items = all } }
extension Container where Item: Numeric { var total: Item { items.reduce(0, +) } }
struct Bag<T>: Container { var items = [T]() }
extension Bag: Equatable where T: Equatable {}
extension Bag: ExpressibleByArrayLiteral { init(arrayLiteral elements: T...) { items = elements } }
var bag = Bag(1, 2.5)
bag.add(3)
let other: Bag = [1, 2.5, 3]
print(bag.total, bag == other, Bag<String>().items, Bag(items: ["a"]) != ["b"])

indirect enum Tree<Key: Comparable> { case leaf, node(Tree, Key, Tree)
    func inserting(_ key: Key) -> Tree {
        guard case let .node(left, own, right) = self else { return .node(.leaf, key, .leaf) }
        return key < own ? .node(left.inserting(key), own, right) : .node(left, own, right.inserting(key))
    }
    var keys: [Key] { switch self { case .leaf: []; case let .node(l, k, r): l.keys + [k] + r.keys } } }
print([3, 1, 2].reduce(Tree.leaf) { $0.inserting($1) }.keys, [2.5].reduce(.leaf) { (t: Tree<Double>, k) in t.inserting(k) }.keys)

struct Parser<Value> { let run: (inout Substring) -> Value?
    func map<New>(_ f: @escaping (Value) -> New) -> Parser<New> { .init { run(&$0).map(f) } }
    func then<Next>(_ next: Parser<Next>) -> Parser<(Value, Next)> {
        Parser<(Value, Next)> { input in
            guard let a = run(&input), let b = next.run(&input) else { return nil }
            return (a, b)
        } } }
extension Parser where Value == Character { static let any = Parser { $0.popFirst() } }
var input: Substring = "xy"
print(Parser.any.then(.any).map { "\($1)\($0)" }.run(&input)!)

func parse(_ text: String) -> Int { 1 }
func parse(_ text: String) -> Double { 2 }
func show(_ x: Int) -> String { "int" }
func show(_ x: Double) -> String { "double" }
func show(_ x: Int?) -> String { "optional" }
func show<T>(_ x: T) -> String { "generic" }
func show<T: Collection>(_ x: T) -> String { "collection" }
func show(_ x: Any, _ y: Any...) -> String { "variadic" }
print(parse("") + 0.5, show(1), show(1.5), show(nil), show("a"), show(true), show([1]), show(1, 2), show(1 + 2), show(UInt8(1)))

enum Failure: Error, Equatable { case bad(code: Int, note: String = "none"), worse }
func attempt<T>(times: Int = 1, _ body: () throws -> T, otherwise: (Error) -> T) -> T { do { return try body() } catch { return otherwise(error) } }
print(attempt { throw Failure.bad(code: 1) } otherwise: { "\($0)" }, Result { try [1].map { if $0 > 0 { throw Failure.worse }; return $0 } }.map(\.count))
do { throw Failure.bad(code: 2) } catch Failure.bad(let code, _) where code > 1 { print(code) } catch let e as Failure where e == .worse { print(e) }

struct Countdown: Sequence { let start: Int
    func makeIterator() -> AnyIterator<Int> { var n = start; return AnyIterator { n -= 1; return n < 0 ? nil : n } } }
func total(_ values: some Sequence<Int>) -> Int { values.reduce(0, +) }
func evens(upTo n: Int) -> some Collection<Int> { (0...n).filter { $0.isMultiple(of: 2) } }
let erased: any Collection<Int> = evens(upTo: 4)
for value in erased { print(value + 1, terminator: " ") }
print(total(Countdown(start: 4)), erased.count, erased.map { $0 * 2 }, total(erased), evens(upTo: 2).first!)

extension Array where Element: Comparable { var isSorted: Bool { zip(self, dropFirst()).allSatisfy(<=) } }
extension Sequence { func sum<N: Numeric>(_ value: (Element) -> N) -> N { reduce(.zero) { $0 + value($1) } } }
extension Collection { subscript(safe index: Index) -> Element? { indices.contains(index) ? self[index] : nil } }
extension Optional where Wrapped == String { var orEmpty: String { self ?? "" } }
extension [Int] { var mean: Double { isEmpty ? 0 : Double(reduce(0, +)) / Double(count) } }
func mean<T: BinaryFloatingPoint>(_ values: [T]) -> T { values.reduce(0, +) / T(values.count) * 1.0 }
func gcd<T: BinaryInteger>(_ a: T, _ b: T) -> T { b == 0 ? a : gcd(b, a % b) }
print([1, 2].isSorted, ["ab"].sum(\.count), [1][safe: 3] as Any, String?.none.orEmpty, [1, 2].mean, mean([1, 2]), gcd(12, 18 as UInt8))

func outer(_ limit: Int) -> [Int] {
    var seen: [Int] = []
    func even(_ n: Int) { if n < limit { seen.append(n); odd(n + 1) } }
    func odd(_ n: Int, step: Int = 1) { even(n + step) }
    func pair<T>(_ x: T) -> (T, Int) { (x, later) }
    let later = 5
    var doubled: Int { seen.count * 2 }
    lazy var costly = seen.count + 100
    struct Local { let id: Int }
    even(0)
    return seen + [doubled, Local(id: pair("a").1).id, costly]
}
print(outer(5))
