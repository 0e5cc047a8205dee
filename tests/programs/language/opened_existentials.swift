// An existential is opened for a generic function of any kind, and is changed in place only where it is not shared.
protocol Queue {
    associatedtype Element
    var count: Int { get }
    var front: Element { get throws }
    mutating func push(_ element: Element)
    mutating func pop() -> Element?
}
protocol NumberQueue: Queue where Element == Int {}
struct Empty: Error {}

struct Line: NumberQueue {
    var numbers: [Int] = []
    var count: Int { numbers.count }
    var front: Int {
        get throws {
            guard let first = numbers.first else { throw Empty() }
            return first
        }
    }
    mutating func push(_ element: Int) { numbers.append(element) }
    mutating func pop() -> Int? { numbers.isEmpty ? nil : numbers.removeFirst() }
}

final class Office {
    var main: any NumberQueue = Line()
    var spare: (any NumberQueue)? = Line()
    var named: [String: any NumberQueue] = ["post": Line()]
}

func drain(_ queue: inout some Queue) -> Int {
    var count = 0
    while queue.pop() != nil { count += 1 }
    return count
}

func countEqual(_ values: [any Equatable], to wanted: any Equatable) -> Int {
    var count = 0
    func compare<Value: Equatable>(_ value: Value) {
        if value == wanted as? Value { count += 1 }
    }
    for value in values { compare(value) }
    return count
}

let office = Office()
office.main.push(1)
let snapshot = office.main
office.main.push(2)
office.spare?.push(3)
office.named["post"]?.push(4)
print(snapshot.count, office.main.count, try office.spare!.front, try office.named["post"]!.front)
print(drain(&office.main), (try? office.main.front) == nil, try snapshot.front)
print(countEqual([1, "one", 1, 1.0], to: 1))

// A cast keeps its result from being opened, unless it stands in parentheses.
func route<Q: Queue>(_ queue: Q) -> String { "opened" }
func route(_ value: Any) -> String { "closed" }
let unknown: Any = snapshot
print(route(snapshot), route(snapshot as any Queue), route((snapshot as any Queue)), route(unknown as! any Queue))
