// Finds minimum spanning trees twice: with a heap, and by sorting edges and joining sets.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

struct Heap<Element> {
    private var elements: [Element] = []
    private let precedes: (Element, Element) -> Bool

    init(by precedes: @escaping (Element, Element) -> Bool) { self.precedes = precedes }

    mutating func push(_ element: Element) {
        elements.append(element)
        var child = elements.count - 1
        while child > 0 && precedes(elements[child], elements[(child - 1) / 2]) {
            elements.swapAt(child, (child - 1) / 2)
            child = (child - 1) / 2
        }
    }

    mutating func pop() -> Element? {
        guard !elements.isEmpty else { return nil }
        elements.swapAt(0, elements.count - 1)
        let top = elements.removeLast()
        var parent = 0
        while true {
            let left = 2 * parent + 1, right = left + 1
            var first = parent
            if left < elements.count && precedes(elements[left], elements[first]) { first = left }
            if right < elements.count && precedes(elements[right], elements[first]) { first = right }
            if first == parent { return top }
            elements.swapAt(parent, first)
            parent = first
        }
    }
}

final class DisjointSets {
    private var parent: [Int]
    private var size: [Int]

    init(count: Int) {
        parent = Array(0..<count)
        size = Array(repeating: 1, count: count)
    }

    func find(_ member: Int) -> Int {
        if parent[member] != member { parent[member] = find(parent[member]) }
        return parent[member]
    }

    func join(_ a: Int, _ b: Int) -> Bool {
        var small = find(a), large = find(b)
        if small == large { return false }
        if size[small] > size[large] { swap(&small, &large) }
        parent[small] = large
        size[large] += size[small]
        return true
    }
}

struct Edge {
    let from: Int, to: Int, weight: Int
}

struct Graph {
    private(set) var neighbours: [[Edge]]

    init(count: Int) { neighbours = Array(repeating: [], count: count) }

    mutating func connect(_ a: Int, _ b: Int, weight: Int) {
        neighbours[a].append(Edge(from: a, to: b, weight: weight))
        neighbours[b].append(Edge(from: b, to: a, weight: weight))
    }

    func weightByGrowing() -> Int {
        var isReached = Array(repeating: false, count: neighbours.count)
        var frontier = Heap<Edge> { $0.weight < $1.weight }
        frontier.push(Edge(from: 0, to: 0, weight: 0))
        var total = 0
        while let edge = frontier.pop() {
            if isReached[edge.to] { continue }
            isReached[edge.to] = true
            total += edge.weight
            for onward in neighbours[edge.to] where !isReached[onward.to] { frontier.push(onward) }
        }
        return total
    }

    func weightByJoining() -> Int {
        let sets = DisjointSets(count: neighbours.count)
        let edges = neighbours.flatMap { $0 }.filter { $0.from < $0.to }.sorted { $0.weight < $1.weight }
        return edges.filter { sets.join($0.from, $0.to) }.reduce(0) { $0 + $1.weight }
    }
}

func run() {
    var random = Random(state: 23)
    let count = 4_000
    var grown = 0, joined = 0
    for _ in 0..<50 {
        var graph = Graph(count: count)
        for node in 1..<count {
            for _ in 0..<4 { graph.connect(node, random.next(below: node), weight: random.next(below: 100_000)) }
        }
        grown += graph.weightByGrowing()
        joined += graph.weightByJoining()
    }
    print("grown \(grown), joined \(joined)")
}

run()
