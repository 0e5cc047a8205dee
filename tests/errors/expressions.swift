// Values are used as their types allow.
struct Point { var x: Int; static let zero = Point(x: 0); func norm() -> Int { x } }
enum Shape { case dot, line(Int) }
protocol Animal { func speak() }
func pair(_ a: Int, _ b: Int) {}

func mixed(_ a: Int, _ b: Double) { _ = a + b } // error: +
func truthy(_ n: Int) { if n { } } // error: Bool
func overflow() { let n: Int8 = 200; _ = n } // error: 200
func negative() { let n: UInt = -1; _ = n } // error: -1
func character() { let c: Character = "ab"; _ = c } // error:
func nothing() { let n: Int = nil; _ = n } // error: nil
func untyped() { let n = nil } // error:
func few() { pair(1) } // error:
func many() { pair(1, 2, 3) } // error:
func called(_ n: Int) { n() } // error: Int
func indexed(_ n: Int) { _ = n[0] } // error: subscript
func position(_ s: String) { _ = s[0] } // error:
func forced(_ n: Int) { _ = n! } // error: Int
func chained(_ p: Point) { _ = p?.x } // error: Point
func bound(_ n: Int) { if let m = n { _ = m } } // error: Int
func member(_ p: Point?) { _ = p.x } // error: Point
func instance() { _ = Point.x } // error: x
func statically(_ p: Point) { _ = p.zero } // error: zero
func element(_ t: (Int, Int)) { _ = t.2 } // error: 2
func destructure() { let (a, b) = (1, 2, 3) } // error:
func iterate(_ n: Int) { for _ in n {} } // error: Int
func unknownCase(_ s: Shape) { if case .circle = s {} } // error: circle
func payload(_ s: Shape) { if case .dot(let n) = s {} } // error: dot
func arity(_ s: Shape) { if case .line(let a, let b) = s {} } // error:
func pattern(_ n: Int) { switch n { case "a": break; default: break } } // error:
func compare(_ a: Shape, _ b: Shape) { _ = a == b } // error: ==
func construct() { _ = Animal() } // error: Animal
func thrown() throws { throw 1 } // error: Error
func void() { return 1 } // error:
func bare() -> Int { return } // error:
func branches(_ b: Bool) { _ = b ? 1 : "a" } // error:
func coerce(_ n: Int) { _ = n as String } // error: String
func closure() { let f: (Int) -> Int = { a, b in a }; _ = f } // error:
func throwing() { let f: () -> Void = thrown; _ = f } // error:
func key() { let d: [Point: Int] = [:]; _ = d } // error: Hashable
func redeclared() { let a = 1; let a = 2 } // error: a
func early() { print(late); let late = 1 } // error: late
func outside() { print(self) } // error: self
func parent() { super.run() } // error: super
func opaque(_ b: Bool) -> some Equatable { if b { return 1 }; return "a" } // error:
func weakValue() { weak var p: Point? = nil } // error: weak
func unbound(_ s: Shape) { switch s { case .line(let n), .dot: print(n) } } // error: n
func falls(_ s: Shape) { switch s { case .dot: fallthrough; case .line(let n): print(n) } } // error: n
func lonely(_ b: Bool) { let n = if b { 1 } } // error:
func nested() { func inner(); } // error: body
func joined(_ text: String) { _ = text + 1 } // error: operator
func unknown(_ number: Int?) { print(number.flatMap { _ in nil }?.first) } // error: infer
