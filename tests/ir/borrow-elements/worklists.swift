// RUN: silo build %s --emit sil-lowered
// RUN: silo run %s --interpret => RUNS
// RUN: silo run %s => RUNS

final class Node {
    let id: Int
    var children: [Node]
    init(_ id: Int, _ children: [Node] = []) { (self.id, self.children) = (id, children) }
}

final class Loud {
    let id: Int
    init(_ id: Int) { self.id = id }
    deinit { print("freed", id) }
}

// CHECK-LABEL: sil ...main.breadthFirst(_:)" :...{
// CHECK-NOT: retain
// CHECK: .borrowing<Node>
// CHECK-NOT: retain
// CHECK: return
@inline(never) func breadthFirst(_ root: Node) -> Int {
    var (queue, front, order) = ([root], 0, 0)
    while front < queue.count {
        let node = queue[front]
        front += 1
        order = order * 10 + node.id
        for child in node.children { queue.append(child) }
    }
    return order
}

// CHECK-LABEL: sil ...main.depths(_:)" :...{
// CHECK: _Buffer<(Builtin.Int64, Builtin.Int64)>
@inline(never) func depths(_ root: Node) -> Int {
    var (stack, total) = ([(root, 0)], 0)
    while let (node, depth) = stack.popLast() {
        total += depth * node.id
        for child in node.children { stack.append((child, depth + 1)) }
    }
    return total
}

// CHECK-LABEL: sil ...main.returned(_:)" :...{
// CHECK-NOT: .borrowing<
@inline(never) func returned(_ root: Node) -> [Node] {
    var odd: [Node] = []
    for child in root.children where child.id % 2 == 1 { odd.append(child) }
    return odd
}

// The parent lets go of a child that is still waiting.
// CHECK-LABEL: sil ...main.dismantle(_:)" :...{
// CHECK-NOT: .borrowing<
@inline(never) func dismantle(_ root: Node) -> Int {
    var (stack, order) = ([root], 0)
    while let node = stack.popLast() {
        order = order * 10 + node.id
        for child in node.children { stack.append(child) }
        node.children = []
    }
    return order
}

// Nothing but the array holds these.
// CHECK-LABEL: sil ...main.made(_:)" :...{
// CHECK-NOT: .borrowing<
// CHECK: return
@inline(never) func made(_ count: Int) {
    var all: [Loud] = []
    for id in 0..<count { all.append(Loud(id)) }
    print("made", all.count)
}

let root = Node(1, [Node(2, [Node(4), Node(5)]), Node(3, [Node(6)])])
print(breadthFirst(root), depths(root))   // RUNS: 123456 35
print(returned(root).count)               // RUNS-NEXT: 1
print(dismantle(root))                    // RUNS-NEXT: 136254
made(root.id + 1)                         // RUNS-NEXT: made 2
                                          // RUNS-NEXT: freed 0
                                          // RUNS-NEXT: freed 1
