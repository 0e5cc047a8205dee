// Constant, lazy and local globals keep the order of their effects.
final class Noisy {
    let id: Int
    init(_ id: Int) { self.id = id; print("make", id) }
    deinit { print("drop", id, limit) }
}
let limit = 3
let doubled = limit * 2
let origin = (x: 1.5, y: doubled)
var seed = 1
var onlyHere = Noisy(1)
var total = 0

enum Table {
    static let primes = [2, 3, 5, 7]
    static let name = "a name that is too long to be small"
    static var count = 10
    static let snapshot = seed * 100
    static let noisy = Noisy(2)
    static let derived = primes.count + count
    static let neverUsed = Noisy(99)
    static let wouldTrap = Int.max + seed
    static var cache: [Int: Int] = [:]
}

func fibonacci(_ n: Int) -> Int {
    if n < 2 { return n }
    if let known = Table.cache[n] { return known }
    let result = fibonacci(n - 1) + fibonacci(n - 2)
    Table.cache[n] = result
    return result
}

seed = 7
print(Table.snapshot)
seed = 8
Table.count += doubled
print(Table.snapshot, Table.derived, Table.name, origin)
for prime in Table.primes where prime > limit { total += prime + Table.noisy.id }
onlyHere = Noisy(3)
let late: Int
if total > 5 { late = 1 } else { late = 2 }
func readLate() -> Int { late }
print(total, readLate(), onlyHere.id, fibonacci(40))
