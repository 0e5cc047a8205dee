// Arrays, slices and sorting.

private struct Particle {
    var x = 0.0, y = 0.0, speed = 1.0
    var hits = 0
}

private final class Counters {
    var values: [Int]
    var total = 0

    init(count: Int) { values = Array(repeating: 0, count: count) }

    func record(_ index: Int) {
        values[index] += 1
        total += values[index]
    }
}

let arrayCases = [
    Case("array/append") { input in
        var values: [Int] = []
        for number in input.numbers { values.append(number) }
        return values.count
    },
    Case("array/append-contents") { input in
        var values: [Int] = []
        for number in input.numbers { values += [number, number + 1] }
        return values.count
    },
    Case("array/repeating") { input in
        let values = Array(repeating: input.size, count: input.size)
        let flags = Array(repeating: true, count: input.size)
        return flags[input.numbers[0]] ? values[input.numbers[1]] : 0
    },
    Case("array/from-range") { input in
        Array(0..<input.size)[input.numbers[0]] + Array(1...input.size)[input.numbers[1]]
    },
    Case("array/copy-on-write") { input in
        var copy = input.numbers
        copy[0] += 1
        return copy[copy[1]]
    },
    Case("array/sum") { input in input.numbers.reduce(0, +) },
    Case("array/equal") { input in
        var copy = input.numbers
        copy[copy.count - 1] += 1
        return copy == input.numbers ? 1 : 0
    },
    Case("array/search") { input in (input.numbers.contains(-1) ? 1 : 0) + (input.numbers.firstIndex(of: -2) ?? 3) },
    Case("array/min-max") { input in input.numbers.max()! - input.numbers.min()! },
    Case("array/reverse") { input in
        var copy = input.numbers
        copy.reverse()
        return copy[0] + Array(copy.reversed())[0]
    },
    Case("array/swap") { input in
        var copy = input.numbers
        for (index, number) in input.numbers.enumerated() { copy.swapAt(index, number) }
        return copy[0]
    },
    Case("array/stack") { input in
        var stack: [Int] = [], total = 0
        for number in input.numbers {
            if number % 3 == 0, let top = stack.popLast() { total += top } else { stack.append(number) }
        }
        return total
    },
    Case("array/queue") { input in
        var queue = [1, 2, 3, 4, 5, 6, 7, 8], total = 0
        for number in input.numbers {
            total += queue.removeFirst()
            queue.append(number)
        }
        return total
    },
    Case("array/insert-remove") { input in
        var values = Array(0..<16), total = 0
        for number in input.numbers {
            values.insert(number, at: number % 16)
            total += values.remove(at: 7)
        }
        return total
    },
    Case("array/remove-where") { input in
        var copy = input.numbers
        copy.removeAll { $0 % 3 == 0 }
        return copy.count
    },
    Case("array/concatenate") { input in
        input.numbers.reduce(0) { total, number in total + ([number] + [total & 7, 2]).count }
    },
    Case("array/nested") { input in
        var grid = Array(repeating: Array(repeating: 1, count: 16), count: input.size / 16 + 1)
        for row in 1..<grid.count {
            for column in 1..<16 { grid[row][column] = (grid[row - 1][column] + grid[row][column - 1]) & 0xFFFF }
        }
        return grid[grid.count - 1][15]
    },
    Case("array/of-structs") { input in
        var particles = Array(repeating: Particle(), count: input.size)
        for index in particles.indices {
            particles[index].x += particles[index].speed
            particles[input.numbers[index]].hits += 1
        }
        return particles[0].hits
    },
    Case("array/of-strings") { input in
        var copy = input.words
        copy.append("last")
        return copy.count
    },
    Case("array/in-class") { input in
        let counters = Counters(count: input.size)
        for number in input.numbers { counters.record(number) }
        return counters.total
    },
    Case("array/scale-doubles") { input in
        var values = input.numbers.map(Double.init)
        for index in values.indices { values[index] = values[index] * 1.5 + 2 }
        return Int(values[0])
    },
    Case("slice/windows") { input in
        (0..<input.size - 4).reduce(0) { total, start in total + input.numbers[start..<start + 4].reduce(0, +) }
    },
    Case("slice/drop-first") { input in
        var rest = input.numbers[...], total = 0
        while let first = rest.first {
            total += first
            rest = rest.dropFirst()
        }
        return total
    },
    Case("slice/append") { input in
        var queue = input.numbers.prefix(4), total = 0
        for number in input.numbers {
            total += queue.removeFirst()
            queue.append(number)
        }
        return total
    },
    Case("slice/split") { input in input.numbers.split { $0 % 8 == 0 }.count },
    Case("sort/integers") { input in input.numbers.sorted()[input.size / 2] },
    Case("sort/strings") { input in input.words.sorted()[input.size / 2].count },
    Case("sort/pairs") { input in input.numbers.enumerated().sorted { $0.element > $1.element }[0].offset },
    Case("sort/sorted-halves") { input in (Array(0..<input.size / 2) + Array(0..<input.size / 2)).sorted()[3] },
    Case("sort/after-append") { input in
        var best: [Int] = []
        for number in input.numbers {
            best.append(number)
            best.sort()
            if best.count > 40 { best.remove(at: 20) }
        }
        return best[0]
    },
]
