// Patterns nest, bind, guard and fall through as they do in Swift.
indirect enum Expression {
    case number(Int)
    case name(String)
    case negated(Expression)
    case sum(Expression, Expression)
    case product(left: Expression, right: Expression)
    case call(String, [Expression])
}

func simplify(_ expression: Expression) -> Expression {
    switch expression {
    case .negated(.negated(let inner)): return simplify(inner)
    case .sum(.number(0), let other), .sum(let other, .number(0)): return simplify(other)
    case let .sum(.number(a), .number(b)) where a < 100: return .number(a + b)
    case .product(left: .number(0), right: _), .product(_, .number(0)): return .number(0)
    case let .product(left, right): return .product(left: simplify(left), right: simplify(right))
    case .call("identity", let arguments) where arguments.count == 1: return simplify(arguments[0])
    case .call(let name, var arguments):
        for index in arguments.indices { arguments[index] = simplify(arguments[index]) }
        return .call(name, arguments)
    case let other: return other
    }
}

func classify(_ value: Int) -> String {
    var text = ""
    switch value {
    case 0: text += "zero "; fallthrough
    case 1, 2, 3: text += "small"
    case -1: return "minus one"
    case let n where n % 2 == 0 && n < 20: text = "even"
    case 4..<10, 11: text = "medium"
    case 21, 23:
        if value == 23 { break }
        text = "twenty-one"
    default: text = "large"
    }
    return text
}

func locate(_ point: (x: Int, y: Int), visible: Bool) -> String {
    switch (point, visible) {
    case (_, false): "hidden"
    case ((0, 0), _): "origin"
    case ((let x, 0), true), ((0, let x), true): "axis \(x)"
    case ((-2...2, -2...2), _): "near"
    case let ((x, y), _): x == y ? "diagonal" : "far"
    }
}

class Vehicle {}
class Car: Vehicle { let doors = 4 }
final class Taxi: Car {}
protocol Named { var name: String { get } }
extension Taxi: Named { var name: String { "taxi" } }

func inspect(_ value: Any) -> String {
    switch value {
    case 0 as Int: return "zero"
    case let number as Int where number < 0: return "negative"
    case is Int, is Double: return "number"
    case let (first, second) as (Int, String): return "pair \(first) \(second)"
    case let named as Named: return named.name
    case let car as Car: return "\(car.doors) doors"
    case let list as [Any]: return list.map(inspect).joined(separator: ", ")
    case Expression.name(let name): return "variable " + name
    default: return "unknown"
    }
}

struct Multiple { let of: Int }
func ~= (pattern: Multiple, value: Int) -> Bool { print("try", pattern.of, terminator: " "); return value % pattern.of == 0 }

enum Buffer {
    case empty
    case filled([Int])
    mutating func push(_ value: Int) {
        switch self {
        case .empty: self = .filled([value])
        case .filled(var values):
            self = .empty
            values.append(value)
            self = .filled(values)
        }
    }
}

let samples: [Expression] = [
    .negated(.negated(.name("x"))), .sum(.name("y"), .number(0)), .sum(.number(2), .number(3)),
    .product(left: .name("z"), right: .number(0)), .call("identity", [.sum(.number(0), .number(9))]),
    .call("f", [.product(left: .sum(.number(1), .number(1)), right: .name("w"))]),
]
for sample in samples { print(simplify(sample)) }
print([0, 2, -1, 8, 7, 11, 21, 23, 40].map(classify))
print([(0, 0), (5, 0), (0, 6), (1, -1), (7, 7), (7, 8)].map { locate($0, visible: true) }, locate((1, 1), visible: false))
print(inspect([0, -4, 2.5, (1, "a"), Taxi(), Car(), Vehicle(), Expression.name("v")] as [Any]))
for value in [9, 10, 7] {
    switch value {
    case Multiple(of: 2): print("two")
    case Multiple(of: 3): print("three")
    default: print("neither")
    }
}
let nested: [Int??] = [1, .some(nil), nil, 4]
for case let value?? in nested where value > 1 { print("deep", value) }
for item in nested {
    switch item {
    case 1?: print("one")
    case .some(.some(let value)): print(value)
    case .some(nil): print("inner nil")
    case nil: print("outer nil")
    }
}
var buffer = Buffer.empty
for value in 1...3 { buffer.push(value) }
if case .filled(let values) = buffer, let last = values.last, case 1...5 = last { print(values) }
var stack = [(1, "a"), (2, "b"), (3, "c")]
search: while let (number, letter) = stack.popLast() {
    switch (number, letter) {
    case (3, _): continue search
    case (_, "b"): print("found", number); break search
    default: print("never")
    }
}
let byte: UInt8 = 200
switch byte {
case 200: print("two hundred")
case 255: print("maximum")
default: print("other")
}
switch Character("é") {
case "a"..."z": print("plain")
case "é", "è": print("accented")
default: print("other")
}
