// Small algorithms over arrays, written as programs commonly write them.

private func quickSorted(_ values: [Int]) -> [Int] {
    guard values.count > 1 else { return values }
    let pivot = values[values.count / 2]
    return quickSorted(values.filter { $0 < pivot }) + values.filter { $0 == pivot }
        + quickSorted(values.filter { $0 > pivot })
}

private func mergeSorted<T: Comparable>(_ values: [T]) -> [T] {
    guard values.count > 1 else { return values }
    let left = mergeSorted(Array(values[..<(values.count / 2)]))
    let right = mergeSorted(Array(values[(values.count / 2)...]))
    var merged: [T] = [], i = 0, j = 0
    merged.reserveCapacity(values.count)
    while i < left.count && j < right.count {
        if left[i] <= right[j] {
            merged.append(left[i])
            i += 1
        } else {
            merged.append(right[j])
            j += 1
        }
    }
    return merged + left[i...] + right[j...]
}

private func quickSort(_ values: inout [Int], _ low: Int, _ high: Int) {
    guard low < high else { return }
    var boundary = low
    for index in low..<high where values[index] < values[high] {
        values.swapAt(boundary, index)
        boundary += 1
    }
    values.swapAt(boundary, high)
    quickSort(&values, low, boundary - 1)
    quickSort(&values, boundary + 1, high)
}

private func permutations<T>(_ items: [T]) -> [[T]] {
    guard items.count > 1 else { return [items] }
    return items.indices.flatMap { index -> [[T]] in
        var rest = items
        let first = rest.remove(at: index)
        return permutations(rest).map { [first] + $0 }
    }
}

private struct Grid<Element> {
    let rows: Int, columns: Int
    var cells: [Element]

    subscript(row: Int, column: Int) -> Element {
        get {
            precondition(row >= 0 && row < rows && column >= 0 && column < columns, "outside the grid")
            return cells[row * columns + column]
        }
        set {
            precondition(row >= 0 && row < rows && column >= 0 && column < columns, "outside the grid")
            cells[row * columns + column] = newValue
        }
    }
}

private struct FenwickTree {
    var sums: [Int]

    mutating func add(_ amount: Int, at position: Int) {
        var index = position + 1
        while index < sums.count {
            sums[index] += amount
            index += index & -index
        }
    }

    func sum(upTo position: Int) -> Int {
        var index = position, total = 0
        while index > 0 {
            total += sums[index]
            index -= index & -index
        }
        return total
    }
}

private struct RingBuffer<Element> {
    var slots = [Element?](repeating: nil, count: 24)
    var head = 0, count = 0

    mutating func push(_ element: Element) {
        slots[(head + count) % slots.count] = element
        count += 1
    }

    mutating func pop() -> Element? {
        defer {
            slots[head] = nil
            head = (head + 1) % slots.count
            count -= 1
        }
        return slots[head]
    }
}

private struct ChainedTable<Key: Hashable, Value> {
    var buckets: [[(key: Key, value: Value)]]

    subscript(key: Key) -> Value? {
        get { buckets[abs(key.hashValue % buckets.count)].first { $0.key == key }?.value }
        set {
            let bucket = abs(key.hashValue % buckets.count)
            buckets[bucket].removeAll { $0.key == key }
            if let newValue { buckets[bucket].append((key, newValue)) }
        }
    }
}

private var globalCounts: [Int] = []
private var globalTotal = 0

private func countGlobally(_ number: Int) {
    globalCounts[number] += 1
    globalTotal += globalCounts[number]
}

let algorithmCases = [
    Case("algorithm/quicksort-filtering") { input in quickSorted(input.numbers)[3] },
    Case("algorithm/quicksort-in-place") { input in
        var values = input.numbers
        quickSort(&values, 0, values.count - 1)
        return values[3]
    },
    Case("algorithm/merge-sort") { input in mergeSorted(input.numbers)[3] },
    Case("algorithm/insertion-sort") { input in
        var values = input.numbers
        for index in 1..<values.count {
            var hole = index
            while hole > 0 && hole > index - 16 && values[hole - 1] > values[hole] {
                values.swapAt(hole - 1, hole)
                hole -= 1
            }
        }
        return values[0]
    },
    Case("algorithm/binary-search") { input in
        let sorted = Array(0..<input.size)
        return input.numbers.reduce(0) { total, number in
            var low = 0, high = sorted.count
            while low < high {
                let middle = (low + high) / 2
                if sorted[middle] < number { low = middle + 1 } else { high = middle }
            }
            return total + low
        }
    },
    Case("algorithm/permutations") { input in
        (0..<input.size / 20).reduce(0) { $0 + permutations(Array(input.numbers[$1..<$1 + 4])).count }
    },
    Case("algorithm/flood-fill") { input in
        let side = Int(Double(input.size).squareRoot())
        var distance = [[Int?]](repeating: [Int?](repeating: nil, count: side), count: side)
        var queue = [(0, 0)], head = 0
        distance[0][0] = 0
        while head < queue.count {
            let (x, y) = queue[head]
            head += 1
            for (dx, dy) in [(0, 1), (1, 0), (0, -1), (-1, 0)] {
                let (nextX, nextY) = (x + dx, y + dy)
                guard (0..<side).contains(nextX), (0..<side).contains(nextY) else { continue }
                guard distance[nextY][nextX] == nil else { continue }
                distance[nextY][nextX] = distance[y][x]! + 1
                queue.append((nextX, nextY))
            }
        }
        return queue.count
    },
    Case("algorithm/long-queue") { input in
        var queue = Array(input.numbers.prefix(2000)), total = 0
        for number in input.numbers {
            total += queue.removeFirst()
            queue.append(number)
        }
        return total
    },
    Case("algorithm/life") { input in
        let old = Grid(rows: input.size / 20, columns: 20, cells: input.numbers.map { $0 % 3 == 0 })
        var new = old
        for row in 0..<old.rows {
            for column in 0..<old.columns {
                var alive = 0
                for dy in -1...1 {
                    for dx in -1...1 where dx != 0 || dy != 0 {
                        let (y, x) = ((row + dy + old.rows) % old.rows, (column + dx + old.columns) % old.columns)
                        if old[y, x] { alive += 1 }
                    }
                }
                new[row, column] = alive == 3 || alive == 2 && old[row, column]
            }
        }
        return new.cells.filter { $0 }.count
    },
    Case("algorithm/fenwick") { input in
        var tree = FenwickTree(sums: Array(repeating: 0, count: input.size + 1)), inversions = 0
        for number in input.numbers {
            inversions += tree.sum(upTo: number)
            tree.add(1, at: number)
        }
        return inversions
    },
    Case("algorithm/ring-buffer") { input in
        var ring = RingBuffer<String>(), total = 0
        for word in input.words {
            ring.push(word)
            if ring.count > 10 { total += ring.pop()!.utf8.count }
        }
        return total
    },
    Case("algorithm/chained-table") { input in
        var table = ChainedTable<Int, Int>(buckets: Array(repeating: [], count: input.size / 2))
        for number in input.numbers { table[number] = (table[number] ?? 0) + 1 }
        return table[input.numbers[0]]!
    },
    Case("algorithm/memoised") { input in
        var known = [1: 0]
        func steps(_ number: Int) -> Int {
            if let count = known[number] { return count }
            let count = 1 + steps(number % 2 == 0 ? number / 2 : 3 * number + 1)
            known[number] = count
            return count
        }
        return (1...input.size).map(steps).max()!
    },
    Case("algorithm/modular-power") { input in
        let modulus = 1_000_003 + input.size
        return input.numbers.reduce(0) { total, number in
            var (result, base, exponent) = (1, number, number)
            while exponent > 0 {
                if exponent % 2 == 1 { result = result * base % modulus }
                base = base * base % modulus
                exponent /= 2
            }
            return total + result
        }
    },
    Case("algorithm/mandelbrot") { input in
        input.numbers.reduce(0) { total, number in
            let real = Double(number) / Double(input.size) - 1.2
            var (x, y, turns) = (0.0, 0.0, 0)
            while x * x + y * y <= 4 && turns < 30 {
                (x, y, turns) = (x * x - y * y + real, 2 * x * y + 0.3, turns + 1)
            }
            return total + turns
        }
    },
    Case("algorithm/globals") { input in
        (globalCounts, globalTotal) = (Array(repeating: 0, count: input.size), 0)
        for number in input.numbers { countGlobally(number) }
        return globalTotal
    },
    Case("algorithm/anagrams") { input in Dictionary(grouping: input.words) { String($0.sorted()) }.count },
    Case("algorithm/run-lengths") { input in
        var encoded = "", previous: Character?, length = 0
        for character in input.text {
            if character == previous { length += 1; continue }
            if let previous { encoded += "\(length)\(previous)" }
            (previous, length) = (character, 1)
        }
        return encoded.count
    },
    Case("algorithm/cipher") { input in
        String(input.text.map {
            $0.isLowercase ? Character(UnicodeScalar(($0.asciiValue! - 97 + 3) % 26 + 97)) : $0
        }).count
    },
]
