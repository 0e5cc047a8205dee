// Dictionaries and sets.

private struct Cell: Hashable {
    let row: Int, column: Int
}

let hashingCases = [
    Case("dictionary/insert") { input in
        var table: [Int: Int] = [:]
        for number in input.numbers { table[number] = number }
        return table.count
    },
    Case("dictionary/look-up") { input in (0..<input.size).reduce(0) { $0 + (input.table[$1] ?? 0) } },
    Case("dictionary/count-words") { input in
        var counts: [String: Int] = [:]
        for word in input.words { counts[word, default: 0] += 1 }
        return counts.count
    },
    Case("dictionary/count-characters") { input in
        var counts: [Character: Int] = [:]
        for character in input.text { counts[character, default: 0] += 1 }
        return counts.count
    },
    Case("dictionary/struct-keys") { input in
        var table: [Cell: Bool] = [:]
        for number in input.numbers { table[Cell(row: number / 8, column: number % 8)] = true }
        return table.count
    },
    Case("dictionary/array-keys") { input in
        var table: [[Int]: Int] = [:]
        for number in input.numbers { table[[number / 8, number % 8, 1], default: 0] += 1 }
        return table.count
    },
    Case("dictionary/remove") { input in
        var copy = input.table
        for number in input.numbers { copy[number] = nil }
        return copy.count
    },
    Case("dictionary/iterate") { input in
        input.table.reduce(0) { $0 + $1.key + $1.value } + input.table.values.max()!
    },
    Case("dictionary/group") { input in Dictionary(grouping: input.numbers) { $0 % 7 }.count },
    Case("dictionary/transform") { input in input.table.mapValues { $0 + 1 }.filter { $0.key % 2 == 0 }.count },
    Case("dictionary/nested") { input in
        var table: [Int: [Int: Int]] = [:]
        for number in input.numbers { table[number % 5, default: [:]][number, default: 0] += 1 }
        return table.count
    },
    Case("set/build") { input in Set(input.numbers).count },
    Case("set/churn") { input in
        var live = Set<Int>()
        for number in input.numbers where !live.insert(number % 64).inserted { live.remove(number % 64) }
        return live.count
    },
    Case("set/algebra") { input in
        let some = Set(input.numbers), evens = Set(stride(from: 0, to: input.size, by: 2))
        return some.union(evens).count + some.intersection(evens).count + some.subtracting(evens).count
    },
    Case("set/strings") { input in Set(input.words).count },
]
