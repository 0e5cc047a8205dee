// Properties and globals that one pattern declares share one evaluation of its value.
final class Noisy {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("drop", name) }
}
var calls = 0
func next() -> Int { calls += 1; return calls }
func pair() -> (Int, String) { let n = next(); return (n, "s\(n)") }
func three() -> (Noisy, (Noisy, Noisy)) { let n = next(); return (Noisy("a\(n)"), (Noisy("b\(n)"), Noisy("c\(n)"))) }

struct Value {
    var first = next()
    var (number, text) = pair()
    var (x, y): (Double, Int?) = (1, next())
    var last = next()
}
print(Value(), Value(number: 0, text: "given", x: 2, y: nil), calls)

struct Written {
    var (number, text) = pair()
    var extra: Int
    init(plain extra: Int) { self.extra = extra }
    init?(checked extra: Int) {
        guard extra > 0 else { return nil }
        self.extra = extra + number
    }
}
print(Written(plain: 1), Written(checked: 2)!, Written(checked: 0) == nil, calls)

class Holder<T> {
    var (a, (_, c)) = three()
    let (only, _) = pair()
    var (items, count) = ([T](), 0)
}
do {
    let holder = Holder<Int>()
    print(holder.a.name, holder.c.name, holder.only, holder.items, holder.count)
    holder.a = Noisy("new")
    print("end")
}

enum Shared {
    static var (a, (b, c)) = three()
    static let (low, high) = (next(), next())
}
Shared.c = Noisy("replaced")
print(Shared.b.name, Shared.a.name, Shared.c.name, Shared.high, Shared.low, calls)
