// Types that come from further away than the operands.
class Animal { var legs = 4 }
final class Dog: Animal {}
protocol Pet where Self: Animal {}
extension Dog: Pet {}
extension Pet { var paws: Int { legs } }

// A collection converts to meet a requirement on its elements.
let dogs = [Dog()]
var animals = [Animal](dogs)
animals.append(contentsOf: dogs)
let legs = dogs.map(\.paws)
var readings: [Int?] = [nil]
readings.insert(contentsOf: legs, at: 0)
print(animals, readings, (dogs[0] as any Pet).legs)

// A closure's first result types the others.
let rate = 2.5
let rates = [1, 2].map { number in
    if number > 1 { return (rate, [rate]) }
    return (1 / 2, [0])
}
print(rates)

// An overload that keeps a closure's value is better than one that drops it.
func run(_ body: () -> Void) { print("dropped") }
func run<T>(_ body: () -> T) -> T { body() }
print(run { 2 })

typealias Point = (x: Int, y: Double)
print(Point(x: 1, y: 2), Point(3, 4), Void())

let total = 3
func total(_ numbers: [Int]) -> Int { numbers.count }
print(total, total([1, 2]))

// What is never evaluated may still be built of statements.
print(false && [1].contains(total), true ? "live" : "\(total)")

func traced(_ value: Int) -> Int { print("made", value); return value }
struct Pair { var (first, second) = (traced(1), traced(2)) }
print(Pair(), sequence(first: 1) { $0 < 3 ? $0 + 1 : nil }.split(separator: 2))

let ranking: [(word: String, count: Int)] = ["a": 2, "b": 1].sorted { $0.value > $1.value }.prefix(1).map { $0 }
print(ranking)

// Labels that only some tuples have stay only if they are needed. Keys of several types are `AnyHashable`.
let chosen = total > 0 ? (x: 1, y: 2) : (3, 4)
print([(x: 1, y: 2), (3, 4)], chosen)
print([(x: 1, y: 2), (3, 4)].map { $0.x }, ranking.last { $0.count > 2 } ?? ("", 0))
let mixed: [Any] = [[1: 1, "a": 2], [:]]
print(mixed.map { type(of: $0) })
