// RUN: silo run %s --count-rc
// RUN: silo run %s --count-rc --interpret
// A link moves out of a node that dies, without a count.

final class Node {
    let value: Int
    var next: Node?
    init(_ value: Int, _ next: Node?) { (self.value, self.next) = (value, next) }
}

final class Stack {
    var top: Node?

    @inline(never) func pop() -> Int? {
        guard let node = top else { return nil }
        let value = node.value
        top = node.next
        return value
    }
}

@inline(never) func drain(_ stack: Stack) -> Int {
    var total = 0
    while let value = stack.pop() { total += value }
    return total
}

let stack = Stack()
for value in 0..<1000 { stack.top = Node(value, stack.top) }
precondition(drain(stack) == 499_500)
// CHECK: "retains":0,
