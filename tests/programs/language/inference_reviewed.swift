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

func apply(_ body: (Int) -> Void) -> String { "nothing" }
func apply(_ body: (Int) -> Int) -> String { "number" }
func apply(_ body: (Int) -> String) -> String { "text" }
print(apply { $0 + 1 }, apply { print($0) })
print(apply { number in
    let doubled = number * 2
    return "\(doubled)"
})

protocol Visitable {
    func visit(_ visitor: (Self) -> Void)
}

extension Line: Visitable {
    func visit(_ visitor: (Line) -> Void) { visitor(self) }
}

let visitable: any Visitable = Line()
visitable.visit { print($0) }
let letters: any Collection = "ab"
letters.forEach { print($0) }

struct Refusal: Error {}

func checked(_ flag: Bool) throws -> Int {
    if flag {
        1
    } else {
        print("refused")
        throw Refusal()
    }
}
print(try checked(true), (try? checked(false)) as Any)
print(Swift.type(of: visitable))

let row = [1, 2]
let mirrored = [row, row.reversed()]
print(mirrored, type(of: [row, "a"]))
print(row.isEmpty ? nil : 2, row.isEmpty ? row.first : 2, row.isEmpty ? 1.5 : 0, row.isEmpty ? "none" : 1)

class Vehicle {}
final class Car: Vehicle {}
final class Bus: Vehicle {}

let chosen = row.isEmpty ? Car() : [Bus(), Vehicle()][row.count % 2]
print(type(of: chosen), [chosen].count)
