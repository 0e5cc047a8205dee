// Fills tables: edit distances, a knapsack, coin changes and all shortest paths.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

func editDistance(_ first: String, _ second: String) -> Int {
    let a = Array(first), b = Array(second)
    var table = [[Int]](repeating: [Int](repeating: 0, count: b.count + 1), count: a.count + 1)
    for i in 0...a.count { table[i][0] = i }
    for j in 0...b.count { table[0][j] = j }
    for i in 1...a.count {
        for j in 1...b.count {
            let cost = a[i - 1] == b[j - 1] ? 0 : 1
            table[i][j] = min(table[i - 1][j] + 1, table[i][j - 1] + 1, table[i - 1][j - 1] + cost)
        }
    }
    return table[a.count][b.count]
}

func knapsack(_ items: [(weight: Int, value: Int)], capacity: Int) -> Int {
    var best = [Int](repeating: 0, count: capacity + 1)
    for item in items {
        for room in stride(from: capacity, through: item.weight, by: -1) {
            best[room] = max(best[room], best[room - item.weight] + item.value)
        }
    }
    return best[capacity]
}

func waysToPay(_ amount: Int, with coins: [Int]) -> Int {
    var ways = [Int](repeating: 0, count: amount + 1)
    ways[0] = 1
    for coin in coins {
        for total in coin...amount { ways[total] = (ways[total] + ways[total - coin]) % 1_000_000_007 }
    }
    return ways[amount]
}

func closeUnderPaths(_ distance: inout [[Int]]) {
    let count = distance.count
    for via in 0..<count {
        for from in 0..<count {
            for to in 0..<count where distance[from][via] + distance[via][to] < distance[from][to] {
                distance[from][to] = distance[from][via] + distance[via][to]
            }
        }
    }
}

func run() {
    var random = Random(state: 21)
    let letters = Array("acgt")
    var edits = 0, value = 0, ways = 0, paths = 0
    for _ in 0..<20 {
        let texts = (0..<2).map { _ in String((0..<900).map { _ in letters[random.next(below: 4)] }) }
        edits += editDistance(texts[0], texts[1])
        let items = (0..<200).map { _ in (weight: 1 + random.next(below: 400), value: random.next(below: 1000)) }
        value += knapsack(items, capacity: 15_000)
        ways ^= waysToPay(10_000, with: items.map { $0.weight })
        var distance = (0..<130).map { _ in (0..<130).map { _ in 1 + random.next(below: 10_000) } }
        closeUnderPaths(&distance)
        paths += distance.map { $0.reduce(0, +) }.reduce(0, +)
    }
    print("edits \(edits), value \(value), ways \(ways), paths \(paths)")
}

run()
