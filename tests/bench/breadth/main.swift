// Microbenchmarks of the library and the language. Each case does work in proportion to the size of its input.
//
//     breadth              prints each case's name, its group and its checksum at a small size
//     breadth NAME SIZE    repeats one case, and ends with its checksum and its best nanoseconds a round

import Glibc

struct Case {
    let name: String
    let run: (Input) -> Int

    init(_ name: String, _ run: @escaping (Input) -> Int) {
        self.name = name
        self.run = run
    }
}

/// Everything here has about `size` elements.
final class Input {
    let size: Int
    /// From zero up to `size`, at random.
    let numbers: [Int]
    let words: [String]
    let text: String
    let accentedText: String
    let table: [Int: Int]

    init(size: Int) {
        var state: UInt64 = 1
        self.size = size
        numbers = (0..<size).map { _ in
            state = state &* 6364136223846793005 &+ 1442695040888963407
            return Int(state >> 33) % size
        }
        words = numbers.map { ($0 % 4 == 0 ? "a-rather-longer-word-" : "word") + String($0) }
        let plain = Array("abcdefgh Ij1,"), accented = Array("abcdéñßж 語j1,")
        text = String(numbers.map { plain[$0 % plain.count] })
        accentedText = String(numbers.map { accented[$0 % accented.count] })
        table = Dictionary(numbers.map { ($0, $0 + 1) }, uniquingKeysWith: +)
    }
}

/// Doubles the rounds until they take long enough for the clock, and keeps the best of three such batches.
func nanosecondsPerRound(of chosen: Case, on input: Input) -> Double {
    let leastMicroseconds = 4000
    var rounds = 1
    var times: [Double] = []
    while times.count < 3 {
        let start = clock()
        for _ in 0..<rounds { _ = chosen.run(input) }
        let microseconds = clock() - start
        if microseconds < leastMicroseconds {
            rounds *= 2
        } else {
            times.append(1000 * Double(microseconds) / Double(rounds))
        }
    }
    return times.min()!
}

let groups: KeyValuePairs = [
    "arrays": arrayCases, "sequences": sequenceCases, "hashing": hashingCases, "text": textCases,
    "streams": streamCases, "language": languageCases, "algorithms": algorithmCases, "structures": structureCases,
]
let cases = groups.flatMap(\.value)
let arguments = CommandLine.arguments
if arguments.count == 3, let chosen = cases.first(where: { $0.name == arguments[1] }), let size = Int(arguments[2]) {
    let input = Input(size: size)
    print(chosen.run(input), nanosecondsPerRound(of: chosen, on: input))
} else {
    let input = Input(size: 40)
    for (group, cases) in groups {
        for each in cases { print("case", each.name, group, each.run(input)) }
    }
}
