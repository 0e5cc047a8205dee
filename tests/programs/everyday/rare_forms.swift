// Forms that are rare, but each of which has its own path through the checker.
struct Odd: Error {}

struct Number {
    let value: Int
    var half: Int {
        get throws {
            if value % 2 == 1 { throw Odd() }
            return value / 2
        }
    }
    init(even value: Int) throws {
        if value % 2 == 1 { throw Odd() }
        self.value = value
    }
    init?(maybe value: Int) { try? self.init(even: value) }
    init(sure value: Int) { self.init(maybe: value)! }
}
print(Number(maybe: 3) as Any, Number(sure: 4), try Number(sure: 6).half)

extension String.StringInterpolation {
    mutating func appendInterpolation(_ value: Int, radix: Int) { appendLiteral(String(value, radix: radix)) }
}
print("\(255, radix: 16) is \(255)")

guard let limit = Int("12") else { fatalError() }
func belowLimit(_ n: Int) -> Bool { n < limit }
print(belowLimit(3))

func firstAnswer(_ test: (Int) -> Bool) -> Bool { withoutActuallyEscaping(test) { [$0][0](1) } }
print(firstAnswer { $0 > 0 })

struct Outer {
    enum Kind { case plain }
    func describe() -> String {
        struct Local { var kind = Kind.plain }
        return "\(Local())"
    }
}
print(Outer().describe())

class Source<Value> {}
final class Wrapper<Base: Sequence>: Source<Base.Element> {
    init(_ base: Base) {}
}
let source: Source<Int> = Wrapper([1])
print(type(of: source))

protocol Shape {}
struct Dot: Shape {}
func pick(_ shape: any Shape) -> String { "existential" }
func pick<S: Shape>(_ shape: S) -> String { "generic" }
print(pick(Dot()))
