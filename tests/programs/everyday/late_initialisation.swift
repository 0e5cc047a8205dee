// Programs that look as if they might read too early, miss a case or let something escape, but do not.
struct Failure: Error {}
func risky(_ n: Int) throws -> Int { if n < 0 { throw Failure() }; return n }

func branches(_ n: Int) -> String {
    let word: String
    switch n {
    case ..<0: word = "negative"
    case 0: fallthrough
    case 1: word = "small"
    case 99: fatalError("never")
    default: word = "large"
    }
    return word
}

func caught(_ n: Int) -> Int {
    let value: Int
    do { value = try risky(n) } catch { value = -1 }
    return value
}

func search(_ values: [Int]) -> Int {
    let found: Int
    var i = 0
    while true {
        if values[i] > 2 { found = i; break }
        i += 1
    }
    return found
}

func forever(_ n: Int) -> Int {
    var n = n
    repeat { n += 1; if n > 3 { return n } } while true
}

func deferred() {
    let message: String
    defer { print(message) }
    message = "set after the defer"
}

func perRound() {
    for i in 0..<2 {
        let (a, b): (Int, String)
        (a, b) = (i, "round")
        print(a, b)
    }
}

func helpers() -> Int {
    func double() -> Int { triple() - base }
    let base = 7
    func triple() -> Int { base * 3 }
    return double()
}

func inPlace(_ total: inout Int) {
    let add = { (n: Int) in print("adding", n) }
    add(1)
    func bump() { total += 1 }
    bump()
    [1, 2].forEach { total += $0 }
}

func apply(_ n: Int, times: Int, _ step: (Int) throws -> Int) rethrows -> Int {
    func again(_ n: Int) throws -> Int { try step(n) }
    if times == 0 { return n }
    do { return try apply(step(n), times: times - 1, step) } catch { throw Failure() }
}

func settled(_ result: Result<Int, Never>) -> Int {
    switch result { case .success(let n): return n }
}

func table(_ a: Bool?, _ b: Bool) -> Int {
    switch (a, b) {
    case (nil, _): 0
    case (true?, true): 1
    case (.some(false), _): 2
    case (_, false): 3
    }
}

struct Range2 {
    let low: Int
    let high: Int
    var names = ["a"]
    var note: String?
    init?(low: Int, high: Int) {
        self.low = low
        guard self.low <= high else { return nil }
        names.append("b")
        self.high = high
    }
    init(point: Int) { self = Range2(low: point, high: point)! }
    mutating func trim() { names.removeAll { $0.count > low } }
}

class Base {
    let id: Int
    init(id: Int) { self.id = id; print(type(of: self)) }
    init() { id = 0 }
}

final class Derived: Base {
    let tag: String
    lazy var title = "\(tag)\(id)"
    init(tag: String) throws {
        self.tag = tag
        print(self.tag)
        super.init(id: try risky(tag.count))
        print(title)
    }
    override init() { tag = "plain"; super.init() }
}

print(branches(-1), branches(0), branches(5), caught(1), caught(-1), search([1, 3]), forever(0))
deferred()
perRound()
print(helpers())
var total = 0
inPlace(&total)
print(total, apply(1, times: 3) { $0 * 2 }, settled(.success(4)), table(true, false))
var range = Range2(point: 0)
range.trim()
print(range, Range2(low: 2, high: 1) as Any)
print(try Derived(tag: "t").id, Derived().tag)
let verdict: String
if total > 2 { verdict = "many" } else { verdict = "few" }
print(verdict)
do {
    var pair = (1, 2)
    swap(&pair.0, &pair.1)
    print(pair)
}
