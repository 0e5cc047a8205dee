// In a chain of members, a temporary dies as soon as the getter that needs it has returned.
final class Node {
    let name: String
    var count = 1
    init(_ name: String) {
        self.name = name
        print("+" + name, terminator: " ")
    }
    deinit { print("-" + name, terminator: " ") }
    var child: Node { Node(name + "c") }
    var maybe: Node? { Node(name + "m") }
    var pair: Pair { Pair(left: Node(name + "l"), right: Node(name + "r")) }
    var list: [Node] { [Node(name + "0"), Node(name + "1")] }
    subscript(suffix: String) -> Node { Node(name + suffix) }
}

struct Pair {
    var left, right: Node
    var swapped: Pair { Pair(left: right.child, right: left.child) }
}

func show(_ value: Any) { print(value) }
let root = Node("root")
show(Node("a").child.name)
show(Node("a").child.child.count)
show(root.child.child.name)
show(Node("a").maybe?.maybe?.name ?? "none")
show(Node("a").maybe!.maybe!.count)
show(Node("a")["x"]["y"].name)
show(Node("a").pair.right.name)
show(Node("a").pair.swapped.left.name)
show(Node("a").list.first!.name)
show(Node("a").list.last?.name ?? "none")
show(Node("a").list.count)
show(Node("a").list[0].name)
show([Node("a"), Node("b")][0].name)
show(["k": Node("a")]["k"]!.child.name)
show(Node("a").pair.swapped.swapped.left.count)
show(Node("a").pair.left.child.name.count)

// A getter without a setter runs before the indices that follow it.
func index() -> Int {
    print("index", terminator: " ")
    return 1
}
show(root.list[index()].name)
show(root.pair.left.list[index()].child.list[index()].count)
