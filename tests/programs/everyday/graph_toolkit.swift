// Graph algorithms written against a protocol.
protocol Graph {
    associatedtype Vertex: Hashable & Comparable
    associatedtype Neighbours: Sequence where Neighbours.Element == Vertex
    var vertices: [Vertex] { get }
    func neighbours(of vertex: Vertex) -> Neighbours
}

extension Graph {
    func breadthFirst(from start: Vertex) -> AnySequence<(vertex: Vertex, depth: Int)> {
        AnySequence { () -> AnyIterator<(vertex: Vertex, depth: Int)> in
            var queue = [(vertex: start, depth: 0)], seen: Set = [start]
            return AnyIterator {
                guard !queue.isEmpty else { return nil }
                let item = queue.removeFirst()
                queue += neighbours(of: item.vertex).sorted().filter { seen.insert($0).inserted }.map { ($0, item.depth + 1) }
                return item
            }
        }
    }

    func stronglyConnected() -> [[Vertex]] {
        var index = [Vertex: Int](), low = index, stack = [Vertex](), result = [[Vertex]]()
        func connect(_ v: Vertex) {
            let n = index.count
            index[v] = n; low[v] = n
            stack.append(v)
            for w in neighbours(of: v) {
                if index[w] == nil { connect(w); low[v] = min(low[v]!, low[w]!) }
                else if stack.contains(w) { low[v] = min(low[v]!, index[w]!) }
            }
            if low[v] == index[v], let at = stack.lastIndex(of: v) {
                result.append(stack[at...].sorted())
                stack.removeSubrange(at...)
            }
        }
        for v in vertices where !index.keys.contains(v) { connect(v) }
        return result.sorted { $0[0] < $1[0] }
    }

    func pageRank(iterations: Int = 20, damping d: Double = 0.85) -> [Vertex: Double] {
        let n = Double(vertices.count)
        var rank = Dictionary(uniqueKeysWithValues: zip(vertices, repeatElement(1 / n, count: .max)))
        for _ in 0..<iterations {
            var next = rank.mapValues { _ in (1 - d) / n }
            for v in vertices {
                let out = Array(neighbours(of: v))
                out.forEach { next[$0]! += d * rank[v]! / Double(out.count) }
            }
            rank = next
        }
        return rank
    }
}

extension Dictionary: Graph where Key: Comparable, Value == Set<Key> {
    var vertices: [Key] { values.reduce(Set(keys)) { $0.union($1) }.sorted() }
    func neighbours(of vertex: Key) -> Set<Key> { self[vertex] ?? [] }
}

struct Divisors: Graph {
    let limit: Int
    var vertices: [Int] { Array(1...limit) }
    func neighbours(of n: Int) -> some Sequence<Int> { stride(from: 2 * n, through: limit, by: n) }
}

func summary(_ graph: some Graph) -> String { "\(graph.vertices.count) vertices, \(graph.stronglyConnected().count) parts" }

let web: [String: Set<String>] = ["a": ["b"], "b": ["c", "d"], "c": ["a"], "d": ["e"], "e": ["d"], "f": ["a"]]
print(web.stronglyConnected(), web.breadthFirst(from: "f").map { "\($0.vertex)\($0.depth)" })
print(web.pageRank().sorted { $0.value > $1.value }.prefix(3).map { ($0.key, Int($0.value * 1000)) })
let graphs: [any Graph] = [web, Divisors(limit: 12)]
print(graphs.map { summary($0) }, Divisors(limit: 12).breadthFirst(from: 2).drop { $0.depth == 0 }.map(\.vertex))
