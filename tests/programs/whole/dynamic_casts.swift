// Casts that look inside optionals, tuples, collections and metatypes, from `Any` and from generic code.
protocol Named { var name: String { get } }
protocol Sized {}
class Animal: Named { var name: String { "animal" } }
class Dog: Animal, Sized { override var name: String { "dog" } }
class Crate<T>: Animal { let item: T; init(_ item: T) { self.item = item } }
final class IntCrate: Crate<Int> {}
struct Wrapper<T> { let value: T }
extension Wrapper: Named where T: Named { var name: String { "wrapped " + value.name } }
extension Int: Named { var name: String { "int" } }
extension Array: Sized where Element: Sized {}
enum Failure: Error { case bad(Int) }

func test<T>(_ value: Any, _: T.Type) -> String { (value as? T).map { _ in "y" } ?? "." }

let some: Int? = 3, none: Int? = nil, nested: Int?? = .some(nil), dog: Animal? = Dog()
let values: [Any] = [
    1, some as Any, none as Any, nested as Any, dog as Any, Dog(), Crate("a"), IntCrate(1), Wrapper(value: 1),
    Wrapper(value: "a"), Wrapper(value: Wrapper(value: Dog())), [Dog()], [Dog() as Animal], [1, "a"] as [Any], [Int](),
    (1, Dog() as Animal), (a: 1, b: Dog()), ["k": 1 as Any], Set([1]), Dog.self, Int.self, Failure.bad(1),
    { (x: Int) in x }, [some, none],
]
for value in values {
    let marks = [
        test(value, Int.self), test(value, Int?.self), test(value, String?.self), test(value, Int??.self),
        test(value, (any Named).self), test(value, (any Sized).self), test(value, (any Named & Sized).self),
        test(value, Animal.self), test(value, Dog?.self), test(value, Crate<Int>.self), test(value, Crate<String>.self),
        test(value, [Dog].self), test(value, [any Named].self), test(value, [Int].self), test(value, [Int?].self),
        test(value, (Int, Dog).self), test(value, (a: Any, b: Animal).self), test(value, [String: Int].self),
        test(value, Set<Int>.self), test(value, Animal.Type.self), test(value, (any Error).self),
        test(value, ((Int) -> Int).self), test(value, Wrapper<Int>.self),
    ]
    print(marks.joined(), type(of: value), (value as? any Named)?.name ?? "-")
}
func cast<A, B>(_ value: A, _: B.Type) -> B? { value as? B }
print(cast(none, Int??.self) as Any, cast(nested, Int?.self) as Any, cast(some, Int???.self) as Any)
print(cast(Dog.self as Animal.Type, Dog.Type.self) as Any, cast(Animal.self, Dog.Type.self) as Any)
print(Dog.self is any Named.Type, String.self is any Named.Type, cast(Int.self as Any.Type, Int.Type.self) as Any)
