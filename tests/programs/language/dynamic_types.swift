// What `type(of:)` and `AnyObject` make of values in generic code and in `Any`.

class Shape {}
final class Square: Shape {}

struct Outer<T> {
    struct Inner<U> { var part: U }
    final class Node {}
}

func types<T>(_ value: T) -> String { "\(T.self) \(type(of: value)) \(type(of: value as Any))" }

print(types(Square() as Shape))
print(types(1 as any Equatable))
print(types("a" as Any))
print(Outer<Int>.Inner(part: "a"), Outer<Bool>.Node())

let values: [Any] = [1, Square(), (1, 2)]
print(values.map { $0 is AnyObject }, values.map { type(of: $0) is AnyClass })
print(1 as AnyObject, type(of: values[0] as AnyObject), values[1] as AnyObject is Square)
let boxes = values.map { $0 as AnyObject }
print(boxes.map { $0 as? Int }, boxes.map { $0 is Square }, boxes[2] as! (Int, Int), boxes.first is String)

// An existential does not conform to its own protocol, unless that is Error.
protocol Named { static var name: String { get } }
extension Square: Named { static var name: String { "square" } }
struct Failure: Error {}
func conformances<T>(_ type: T.Type) -> String {
    "\((type as? Named.Type)?.name ?? "-") \(T.self is Error.Type) \(T.self is AnyClass) \(type is Any.Type)"
}
print(conformances(Square.self as Shape.Type), conformances((any Named).self), conformances(Failure.self), separator: ", ")
print(conformances((any Error).self), conformances(AnyObject.self), conformances(Any.self), separator: ", ")
print(CollectionOfOne("one"))
