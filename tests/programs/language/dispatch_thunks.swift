// Overrides and witnesses whose types differ from what they stand for are called through conversions.
class Food { var name: String { "food" } }
final class Fish: Food { override var name: String { "fish" } }

class Pet {
    required init() {}
    func favourite() -> Food? { nil }
    func eat(_ food: Fish) -> String { "pet eats " + food.name }
    func twin() -> Self { Self() }
    class func species() -> String { "pet" }
    static func label() -> String { "<" + species() + ">" }
    var toy: Food { Food() }
    subscript(day: Int) -> String { "rest" }
    func play<T>(with thing: T) -> String { "ignores \(thing)" }
}
class Cat: Pet {
    override func favourite() -> Fish { Fish() }
    override func eat(_ food: Food?) -> String { "cat eats " + (food?.name ?? "nothing") }
    override class func species() -> String { "cat" }
    override var toy: Fish { Fish() }
    override subscript(day: Int) -> String { day == 0 ? super[day] : "hunt" }
}
final class Kitten: Cat {
    override func play<U>(with thing: U) -> String { "chases \(thing), then " + super.play(with: [thing]) }
}

class Store<Key: Hashable, Value> {
    var entries: [Key: Value] = [:]
    func put(_ value: Value, for key: Key) { entries[key] = value }
    func get(_ key: Key) -> Value? { entries[key] }
}
class Logging<Value>: Store<String, Value> {
    override func put(_ value: Value, for key: String) { print("put", key); super.put(value, for: key) }
}
final class Doubling: Logging<Int> {
    override func get(_ key: String) -> Int? { super.get(key).map { $0 * 2 } }
}

protocol Buildable {
    init?(size: Int)
    static var zero: Self { get }
    static func + (left: Self, right: Self) -> Self
    var size: Int { get }
    mutating func grow(by amount: Int) throws
    func scaled<T: BinaryInteger>(_ factor: T) -> Self
}
struct Line: Buildable {
    var size: Int
    static let zero = Line(size: 0)
    mutating func grow(by amount: Int) { size += amount }
    func scaled<T: BinaryInteger>(_ factor: T) -> Line { Line(size: size * Int(factor)) }
}
func + (left: Line, right: Line) -> Line { Line(size: left.size + right.size) }
final class Rope: Buildable {
    private(set) var size: Int
    init?(size: Int) { if size < 0 { return nil }; self.size = size }
    static var zero: Rope { Rope(size: 0)! }
    static func + (left: Rope, right: Rope) -> Rope { Rope(size: left.size + right.size)! }
    func grow(by amount: Int) { size += 2 * amount }
    func scaled(_ factor: some BinaryInteger) -> Rope { Rope(size: size * Int(factor))! }
}
func exercise<B: Buildable>(_: B.Type) -> Int {
    var value = B.zero + B(size: 3)!
    try! value.grow(by: 1)
    return value.scaled(UInt8(2)).size + (B(size: -1)?.size ?? 100)
}

protocol Cloneable: AnyObject { func twin() -> Self }
extension Pet: Cloneable {}
protocol Speaker { func speak() -> String; static func species() -> String }
extension Speaker { func speak() -> String { "I am a " + Self.species() } }
extension Pet: Speaker {}

for pet in [Pet(), Cat(), Kitten()] {
    print(pet.favourite()?.name ?? "none", pet.eat(Fish()), type(of: pet.twin()), type(of: pet).label())
    print(pet.toy.name, pet[0], pet[1], pet.play(with: 1.5))
    let cloneable: any Cloneable = pet, speaker: Speaker & Pet = pet
    print(type(of: cloneable.twin()), speaker.speak(), speaker.toy.name, type(of: speaker as Speaker).species())
}
let stores: [Store<String, Int>] = [Store(), Logging(), Doubling()]
for store in stores {
    store.put(21, for: "answer")
    print(store.get("answer") ?? 0, store.entries.count)
}
print(exercise(Line.self), exercise(Rope.self))
let kinds: [any Buildable.Type] = [Line.self, Rope.self]
for kind in kinds {
    var value = kind.init(size: 5)!
    try value.grow(by: 2)
    print(kind, value.scaled(3).size, kind.zero.size, exercise(kind))
}
let fishes = [Fish(), Fish()]
let foods: [Food] = fishes, anything: [Any?] = fishes
let menu: [String: Food] = ["monday": Fish()] as [String: Fish]
let labelled: (first: Food?, second: Any) = (Fish(), 2) as (Fish, Int)
print(foods.map(\.name), anything.count, menu["monday"]!.name, labelled.first!.name, labelled.second)
