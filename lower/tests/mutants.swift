protocol Shape {
    associatedtype Unit: Equatable
    var size: Unit { get }
    mutating func grow(by step: Unit) throws
}

enum Fault: Error { case empty, large(Int) }

struct Square: Shape {
    var size: Int { didSet { Square.changes += 1 } }
    static var changes = 0

    mutating func grow(by step: Int) throws {
        guard step < 9 else { throw Fault.large(step) }
        size += step
    }
}

class Node<Value> {
    let value: Value
    weak var parent: Node?
    required init(_ value: Value) { self.value = value }
    func depth() -> Int { (parent?.depth() ?? 0) + 1 }
}

final class Leaf: Node<Int> {
    let name: Bool
    required init(_ value: Int) {
        name = value > 0
        super.init(value)
    }
    override func depth() -> Int { super.depth() * value }
}

func grown<S: Shape>(_ shape: S, _ step: () throws -> S.Unit) throws -> some Shape {
    var copy = shape
    try copy.grow(by: step())
    return copy
}

func attempt(_ step: Int?) -> (Int, Bool) {
    let code: Int
    do {
        _ = try grown(Square(size: 1)) { step! }
        code = Leaf(2).depth()
    } catch Fault.large(let size) where size > 0 {
        code = size
    } catch {
        code = 0
    }
    switch (step, error: code as Any) {
    case (nil, _): return (code, false)
    case (let some?, let other): return (some, other is Int)
    }
}

let (code, flag) = attempt(3)
