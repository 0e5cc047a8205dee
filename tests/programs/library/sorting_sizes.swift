// Checks that sorting is right and stable at many sizes, and loses nothing when a comparison throws or lies.
var seed: UInt64 = 3
func draw(_ bound: Int) -> Int {
    seed = seed &* 6364136223846793005 &+ 1442695040888963407
    return Int(seed >> 33) % bound
}
struct Stop: Error {}
final class Token {
    static var live = 0
    let key: Int
    init(_ key: Int) { self.key = key; Token.live += 1 }
    deinit { Token.live -= 1 }
}
var faults = 0
for size in Array(0...40) + [63, 64, 65, 300, 8200] {
    let pairs = (0..<size).map { (key: size % 3 == 1 ? (size - $0) / 2 : draw(size / 2 + 1), place: $0) }
    let sorted = pairs.sorted { $0.key < $1.key }
    if sorted.count != size || !zip(sorted, sorted.dropFirst()).allSatisfy({ $0 < $1 }) { faults += 1 }
    if size > 300 { continue }
    var tokens = pairs.map { Token($0.key) }
    var numbers = Array(0..<size).reversed().map { $0 }
    var budget = size * 4
    try? tokens.sort {
        budget -= 1
        if budget < 0 { throw Stop() }
        return $0.key < $1.key
    }
    var calls = 0
    numbers.sort { _, _ in calls += 1; return calls * calls % 7 < 3 }
    if Set(tokens.map(ObjectIdentifier.init)).count != size || numbers.sorted() != Array(0..<size) { faults += 1 }
    if tokens.sorted(by: { $0.key < $1.key }).map(\.key) != sorted.map(\.key) { faults += 1 }
}
// Runs that are sorted already, short and long, with ties within them and between them.
for length in [1, 7, 8, 9, 100, 4000, 9000] {
    let pairs = (0..<20_000).map { (key: $0 % length / 2 + ($0 / length) % 3, place: $0) }
    let sorted = pairs.sorted { $0.key < $1.key }
    if !zip(sorted, sorted.dropFirst()).allSatisfy({ $0 < $1 }) { faults += 1 }
}
var comparisons = 0
_ = (Array(0..<5000) + Array(0..<5000)).sorted { comparisons += 1; return $0 < $1 }
if comparisons > 40_000 { faults += 1 }
print(faults, Token.live)
