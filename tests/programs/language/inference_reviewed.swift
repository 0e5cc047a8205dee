// Choices that can only be made well once the whole statement is known.

let bosses: [String?] = [nil, "Ann", "Bo"]
print(bosses.reduce(nil) { $0 ?? $1 } ?? "nobody")

enum Team { case red, blue }
print(bosses.isEmpty ? .red : Team.blue)

func kind<T: Equatable>(_ value: T) -> String { "equatable" }
func kind(_ value: [Any]) -> String { "array" }
print(kind([1]), kind([1, "a"]))

print([3, 1, 2].sorted(by: bosses.isEmpty ? (<) : (>)))
print([Optional("ab"), nil].map(\.?.count))

func lengths() {
    func length(_ text: String!) -> Int! { text?.count }
    print(length("abc") + 1, length(nil) == nil)
}
lengths()

protocol Graph<Node> {
    associatedtype Node
    func neighbours(of node: Node) -> [Node]
}

extension Graph {
    func around(_ node: Node) -> some Sequence<Node> { [node] + neighbours(of: node) }
}

struct Line: Graph {
    func neighbours(of node: Int) -> [Int] { [node - 1, node + 1] }
}

let graph: any Graph<Int> = Line()
print(Array(graph.around(5)))

guard var total = Int("3") else { fatalError() }
func bump() { total += 1 }
bump()
print(total)
