// RUN: silo run %s
// RUN: silo run %s --interpret
// RUN: silo run %s -O0
// Each guess about a retain is right on some calls and wrong on others, and no `deinit` moves.

final class Node {
    let id: Int
    var next: Node?
    init(_ id: Int, _ next: Node? = nil) { (self.id, self.next) = (id, next) }
    deinit { print("freed", id) }
}

@inline(never) func move(_ from: Node, _ middle: Node, _ to: Node) {
    to.next = from.next
    middle.next = nil
    from.next = nil
    print("moved", to.next?.id ?? 0)
}

@inline(never) func exchange(_ nodes: inout [Node], _ first: Int, _ second: Int) {
    let held = nodes[first]
    nodes[first] = nodes[second]
    nodes[second] = held
}

func run() {
    let (a, b, c) = (Node(1), Node(2), Node(3))
    for (turn, (from, middle, to)) in [(a, b, c), (a, a, c), (a, b, a), (a, b, b)].enumerated() {
        a.next = Node(10 + turn)
        move(from, middle, to)
    }
    // CHECK: moved 10
    // CHECK-NEXT: freed 10
    // CHECK-NEXT: moved 11
    // CHECK-NEXT: freed 12
    // CHECK-NEXT: moved 0
    // CHECK-NEXT: freed 13
    // CHECK-NEXT: moved 0
    var nodes = [Node(20), Node(21)]
    let before = nodes
    for second in [1, 0, 1, 1] { exchange(&nodes, 0, second) }
    print(nodes[0].id, before[0].id)   // CHECK-NEXT: 21 20
}

run()
