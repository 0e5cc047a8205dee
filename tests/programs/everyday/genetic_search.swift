// A genetic algorithm and simulated annealing, generic over the problem and the generator.
import Glibc

struct LCG: RandomNumberGenerator {
    private var state: UInt64
    init(seed: some BinaryInteger) { state = UInt64(truncatingIfNeeded: seed) }
    mutating func next() -> UInt64 {
        state = 2862933555777941757 &* state &+ 3037000493
        return state ^ state >> 29
    }
}

protocol Problem {
    associatedtype Candidate: MutableCollection & RandomAccessCollection
    associatedtype Cost: Comparable = Int
    func random(using rng: inout some RandomNumberGenerator) -> Candidate
    func cost(_ candidate: Candidate) -> Cost
}

struct Queens: Problem {
    let n: Int
    func random(using rng: inout some RandomNumberGenerator) -> [Int] { (0..<n).shuffled(using: &rng) }
    func cost(_ rows: [Int]) -> Int {
        2 * n - Set(rows.enumerated().map(+)).count - Set(rows.enumerated().map { $0 - $1 }).count
    }
}

struct Tour: Problem {
    typealias City = (x: Double, y: Double)
    let cities: [City] = (0..<8).map { (cos(Double($0) * .pi / 4), sin(Double($0) * .pi / 4)) }
    func random(using rng: inout some RandomNumberGenerator) -> [City] { cities.shuffled(using: &rng) }
    func cost(_ path: [City]) -> Double { zip(path, path.dropFirst() + path.prefix(1)).map { hypot($0.x - $1.x, $0.y - $1.y) }.reduce(0, +) }
}

extension Problem {
    func mutated<G: RandomNumberGenerator>(_ candidate: Candidate, using rng: inout G) -> Candidate {
        var copy = candidate
        if let i = copy.indices.randomElement(using: &rng), let j = copy.indices.randomElement(using: &rng) {
            if Bool.random(using: &rng) { copy.swapAt(i, j) } else { copy[min(i, j)...max(i, j)].reverse() }
        }
        return copy
    }

    func evolve(generations: Int, using rng: inout LCG) -> (best: Candidate, history: [Cost]) {
        var population = (0..<12).map { _ in random(using: &rng) }
        var history: [Cost] = []
        for _ in 1...generations {
            population += population.map { mutated($0, using: &rng) }
            population = population.map { (cost: cost($0), candidate: $0) }.sorted { $0.cost < $1.cost }.prefix(12).map(\.candidate)
            history.append(cost(population[0]))
        }
        return (population[0], history)
    }
}

extension Problem where Cost: BinaryFloatingPoint {
    func anneal(using rng: inout LCG) -> Cost {
        var state = random(using: &rng)
        for temperature in sequence(first: 1.0, next: { $0 > 0.01 ? $0 * 0.99 : nil }) {
            let next = mutated(state, using: &rng)
            if exp(Double(cost(state) - cost(next)) / temperature) > .random(in: 0..<1, using: &rng) { state = next }
        }
        return cost(state)
    }
}

var rng = LCG(seed: 42)
let (queens, history) = Queens(n: 8).evolve(generations: 40, using: &rng)
print(queens, history.first!, history.firstIndex(of: 0) as Any)
print(round(Tour().anneal(using: &rng) * 1000) / 1000, floor(Tour().evolve(generations: 30, using: &rng).history.last! * 100))
