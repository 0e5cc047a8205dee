// Ranges, strides and chains of higher-order functions.

private struct Countdown: Sequence, IteratorProtocol {
    var remaining: Int

    mutating func next() -> Int? {
        guard remaining > 0 else { return nil }
        remaining -= 1
        return remaining
    }
}

let sequenceCases = [
    Case("range/closed") { input in
        var total = 0
        for index in 0...input.size - 1 { total += input.numbers[index] }
        return total
    },
    Case("range/reversed") { input in
        var total = 0
        for index in (0..<input.size).reversed() { total += input.numbers[index] }
        for index in (1...input.size).reversed() { total += input.numbers[index - 1] }
        return total
    },
    Case("range/match") { input in
        input.numbers.reduce(0) { total, number in
            switch number % 100 {
            case ..<10: return total + 1
            case 10...49: return total + 2
            default: return total + 3
            }
        }
    },
    Case("stride/up") { input in
        var total = 0
        for index in stride(from: 0, to: input.size, by: 2) { total += input.numbers[index] }
        return total
    },
    Case("stride/down") { input in
        var total = 0
        for index in stride(from: input.size - 1, through: 0, by: -1) { total += input.numbers[index] }
        return total
    },
    Case("stride/variable") { input in
        var marks = Array(repeating: false, count: input.size + 1)
        for step in 2...4 {
            for index in stride(from: step, through: input.size, by: step) { marks[index] = true }
        }
        return marks[input.numbers[0]] ? 1 : 0
    },
    Case("stride/doubles") { input in Int(stride(from: 0.0, to: Double(input.size), by: 0.5).reduce(0, +)) },
    Case("stride/map") { input in stride(from: 0, to: input.size, by: 2).map { $0 + 1 }.count },
    Case("chain/map-filter") { input in input.numbers.map { $0 * 3 }.filter { $0 % 2 == 0 }.reduce(0, +) },
    Case("chain/compact-map") { input in input.numbers.compactMap { $0 % 4 == 0 ? nil : $0 }.count },
    Case("chain/flat-map") { input in input.numbers.flatMap { [$0, -$0] }.count },
    Case("chain/zip") { input in zip(input.numbers, input.numbers.dropFirst()).map { $0 * $1 }.reduce(0, &+) },
    Case("chain/enumerated") { input in input.numbers.enumerated().filter { $0.offset < $0.element }.count },
    Case("chain/all-satisfy") { input in input.numbers.allSatisfy { $0 >= 0 } ? 1 : 0 },
    Case("chain/reduce-into") { input in input.numbers.reduce(into: [0]) { $0.append($0.last! + $1) }.last! },
    Case("chain/joined") { input in Array([input.numbers, input.numbers].joined()).count },
    Case("sequence/custom") { input in Countdown(remaining: input.size).reduce(0) { $0 ^ input.numbers[$1] } },
    Case("sequence/unfold") { input in sequence(first: 1) { $0 < input.size ? $0 + 1 : nil }.reduce(0) { $0 ^ $1 } },
    Case("sequence/erased") { input in AnySequence(input.numbers).reduce(0, +) },
]
