// Leans on sets and dictionaries: a sparse Game of Life, a cache of recent keys and a trie.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

struct Point: Hashable {
    let x: Int, y: Int

    var neighbours: [Point] {
        var points: [Point] = []
        for dx in -1...1 {
            for dy in -1...1 where dx != 0 || dy != 0 { points.append(Point(x: x + dx, y: y + dy)) }
        }
        return points
    }
}

func nextGeneration(of living: Set<Point>) -> Set<Point> {
    var counts: [Point: Int] = [:]
    for cell in living {
        for neighbour in cell.neighbours { counts[neighbour, default: 0] += 1 }
    }
    return Set(counts.filter { $0.value == 3 || $0.value == 2 && living.contains($0.key) }.keys)
}

final class Cache<Key: Hashable, Value> {
    private final class Entry {
        let key: Key
        var value: Value
        var older: Entry?
        weak var newer: Entry?

        init(_ key: Key, _ value: Value) {
            self.key = key
            self.value = value
        }
    }

    private var entries: [Key: Entry] = [:]
    private var newest: Entry?
    private var oldest: Entry?
    private let capacity: Int
    private(set) var misses = 0

    init(capacity: Int) { self.capacity = capacity }

    func value(for key: Key, orMake make: () -> Value) -> Value {
        if let entry = entries[key] {
            unlink(entry)
            link(entry)
            return entry.value
        }
        misses += 1
        if entries.count == capacity, let last = oldest {
            unlink(last)
            entries[last.key] = nil
        }
        let entry = Entry(key, make())
        entries[key] = entry
        link(entry)
        return entry.value
    }

    private func unlink(_ entry: Entry) {
        if let newer = entry.newer { newer.older = entry.older } else { newest = entry.older }
        if let older = entry.older { older.newer = entry.newer } else { oldest = entry.newer }
    }

    private func link(_ entry: Entry) {
        entry.newer = nil
        entry.older = newest
        newest?.newer = entry
        newest = entry
        if oldest == nil { oldest = entry }
    }
}

final class Trie {
    var children: [Character: Trie] = [:]
    var uses = 0

    func insert(_ word: String) {
        var node = self
        for character in word {
            if node.children[character] == nil { node.children[character] = Trie() }
            node = node.children[character]!
        }
        node.uses += 1
    }

    var size: Int { children.values.reduce(1) { $0 + $1.size } }
}

func run() {
    var random = Random(state: 25)
    var living = Set((0..<4_000).map { _ in Point(x: random.next(below: 100), y: random.next(below: 100)) })
    for _ in 0..<400 { living = nextGeneration(of: living) }
    print("living \(living.count)")

    let cache = Cache<Int, Int>(capacity: 2_000)
    var total = 0
    for _ in 0..<1_500_000 {
        let key = random.next(below: 1 + random.next(below: 6_000))
        total += cache.value(for: key) { key * key % 1_001 }
    }
    print("total \(total), misses \(cache.misses)")

    var nodes = 0
    for _ in 0..<20 {
        let trie = Trie()
        for _ in 0..<15_000 { trie.insert(String(random.next(below: 500_000), radix: 12)) }
        nodes += trie.size
    }
    print("nodes \(nodes)")
}

run()
