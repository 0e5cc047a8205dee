// Collections and keys whose own type is hidden.

let numbers = [5, 3, 8, 1]
let forward = AnyCollection(numbers)
print(forward.count, Array(forward.dropFirst(2)), forward.firstIndex(of: 8).map { forward[$0] } as Any)
print(String(AnyBidirectionalCollection("abc").reversed()), Array(AnyRandomAccessCollection(0..<9).suffix(2)))

let values: [Any] = [1, "a", (1, 2), [2]]
print(values.map { $0 as? AnyHashable }, values.map { $0 is AnyHashable })

let keys: Set<AnyHashable> = Set([1])
let table: [AnyHashable: Any] = Dictionary(uniqueKeysWithValues: [("a", 1)])
print(keys, table)

class Animal: Hashable {
    static func == (a: Animal, b: Animal) -> Bool { a === b }
    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
final class Dog: Animal {}

let dog = Dog()
let dogs: Set = [dog]
let animals: Set<Animal> = dogs
print(animals.contains(dog), animals.contains(Animal()))

struct Cached {
    lazy var value = 1
}
print(Cached())
