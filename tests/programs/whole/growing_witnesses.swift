// Checks witnesses, associated types, literals, casts and subclasses of types that only exist at run time.
protocol Shape {
    associatedtype Measure: Numeric & Comparable
    static var name: String { get }
    var size: Measure { get set }
    init(size: Measure)
    mutating func grow<S: Sequence>(by steps: S) throws where S.Element == Measure
}

struct TooLarge<Measure>: Error { let size: Measure }

struct Dot<Measure: Numeric & Comparable>: Shape {
    static var name: String { "dot" }
    var size: Measure
    mutating func grow<S: Sequence>(by steps: S) throws where S.Element == Measure {
        size = steps.reduce(size, +)
        if size > 100 { throw TooLarge(size: size) }
    }
}

struct Framed<Inner: Shape>: Shape {
    static var name: String { "[" + Inner.name + "]" }
    var inner: Inner
    var size: Inner.Measure {
        get { inner.size + 2 }
        set { inner.size = newValue - 2 }
    }
    init(size: Inner.Measure) { inner = Inner(size: size) }
    mutating func grow<S: Sequence>(by steps: S) throws where S.Element == Inner.Measure {
        try inner.grow(by: steps.map { $0 * 2 })
    }
}

protocol Marked {}
extension Dot: Marked where Measure == Int {}
extension Framed: Marked where Inner: Marked {}

func frame<S: Shape>(_ kind: S.Type, _ depth: Int) -> any Shape {
    if depth > 0 { return frame(Framed<S>.self, depth - 1) }
    var shape = S(size: 1)
    shape.size += 3
    do { try shape.grow(by: [1, 2]) } catch { print(error, error is TooLarge<Int>) }
    print(S.name, shape.size, shape is Marked, S.Measure.self)
    return shape
}

let shapes = [frame(Dot<Int>.self, 2), frame(Dot<Double>.self, 3), frame(Dot<Int>.self, 6), frame(Dot<Int8>.self, 0)]
print(shapes.map { $0 is Framed<Framed<Dot<Int>>> }, shapes[0], type(of: shapes[1]))

class Base<Value> {
    var value: Value
    init(_ value: Value) { self.value = value }
    func show() -> String { "base \(value)" }
    func deepen(_ depth: Int) -> AnyObject { depth == 0 ? self : Listed(value).deepen(depth - 1) }
}

final class Listed<Item>: Base<[Item?]> {
    init(_ item: Item) { super.init([item, nil]) }
    override func show() -> String { "listed " + super.show() }
}

let deep = Base("x").deepen(2)
print(type(of: deep), deep is Base<[[String?]?]>, deep is Base<[String?]>, (deep as? Listed<[String?]>)?.show() ?? "-")

func wrap<T>(_ value: T, _ depth: Int) -> Any {
    switch depth % 3 {
    case _ where depth == 0: return value
    case 0: return wrap([value], depth - 1)
    case 1: return wrap((first: value, second: depth), depth - 1)
    default: return wrap(["k": value], depth - 1)
    }
}

print(wrap(1.5, 5), type(of: wrap(true, 4)))
print(wrap(7, 1) as? (first: Any, second: Int) as Any, wrap("s", 2) as? (first: [String: String], second: Int) as Any)

func compose<T>(_ depth: Int, _ value: T, _ use: @escaping (T) -> Void) {
    if depth == 0 { return print(type(of: use), use is ([[Int]]) -> Void) }
    var calls = 0
    compose(depth - 1, [value]) { (list: [T]) in calls += list.count }
}
compose(2, 1) { _ in }

enum Either<Left, Right> { case left(Left), right(Right) }
func branch<T>(_ value: T, _ depth: Int) -> String {
    if depth == 0 { return "\(value) \(MemoryLayout<[T]>.size)" }
    return depth % 2 == 0 ? branch(Either<T, Int>.left(value), depth - 1) : branch(Either<Int, T>.right(value), depth - 1)
}
print(branch("core", 2))
