// Where a literal meets `Any`, Swift may erase the other operand rather than give the literal its type.
struct P { var x = 1.5; var o: Double? = nil; func m() -> Double? { nil } }
func f() -> Double? { nil }
struct E: Error {}
func t() throws -> Double { throw E() }
func gen<T>(_ a: [T]) -> T? { nil }
func id<T>(_ a: T, _ b: T) -> T { b }
let dict = ["a": 1.5], arr = [Double](), ps = [P](), p = P(), op: P? = nil, d: Double? = nil, e = 1.5, ch: Character? = nil
print(dict["z"] ?? 0)
print(ps.first?.x ?? 0)
print(op?.x ?? 0)
print(p.o ?? 0)
print(p.m() ?? 0)
print(f() ?? 0)
print(Double("x") ?? 0)
print((try? t()) ?? 0)
print(gen(arr) ?? 0)
print(arr.max() ?? 0)
print(ps.map { $0.x }.max() ?? 0)
print(d.map { $0 * 2 } ?? 0)
print(arr.first { $0 > 1 } ?? 0)
print(d ?? d ?? 0)
print(dict["z", default: 0])
print(id(e, 0))
print(id(0, e))
print((d as Any as? Double) ?? 0)
print(d ?? (0))
print(d ?? -1)
print(d.flatMap { $0 } ?? 0)
print([e, 0] as Any, [e, 0], [[e], [0]], ["a": e, "b": 0].count, [(e, 0), (0, e)])
print(arr.reduce(0) { $0 + $1 }, arr.isEmpty ? 0 : e, (arr.isEmpty ? 0 : e) * 1, [arr.isEmpty ? 0 : e])
let z: Any = op?.x ?? 0
print(z, "\(op?.x ?? 0) \((try? t()) ?? 0) \(arr.isEmpty ? 0 : e) \(d.map { $0 * 2 } ?? 0) \(id(e, 0))")
print(op?.o ?? 0, op?.m() ?? 0)

// Operands of different types meet in `Any`.
print(dict["z"] ?? "none")
print(dict["a"] ?? "none")
print(d ?? p.o ?? "neither")
print(id(1, "a"))
print(arr.max() ?? "none", terminator: "!\n")
