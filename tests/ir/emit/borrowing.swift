// RUN: silo build %s --emit sil-raw
// Nothing is copied where the source plainly keeps it alive and unchanged.
final class Node { let next: Node?; init(next: Node?) { self.next = next } }
indirect enum Tree { case leaf, fork(Tree, Tree) }
func look(_ node: Node?, _ count: Int) {}
func replace(_ node: inout Node) -> Int { 0 }

// CHECK-LABEL: sil ...@"main.constants(_:)"
// CHECK-NOT: copy
// CHECK: return
func constants(_ node: Node) {
    if let next = node.next { look(next.next, 0) }
}

// CHECK-LABEL: sil ...@"main.subject(_:)"
// CHECK-NOT: copy
// CHECK: return
func subject(_ tree: Tree) {
    switch tree {
    case .fork(let left, .leaf): subject(left)
    case .fork(_, let right): subject(right)
    case .leaf: break
    }
}

// CHECK-LABEL: sil ...@"main.steady(_:)"
// CHECK: load_borrow
// CHECK-NOT: copy
// CHECK: return
func steady(_ node: inout Node) { constants(node) }

// A later argument changes the variable, so the first must be a copy.
// CHECK-LABEL: sil ...@"main.changing(_:)"
// CHECK: load [copy]
func changing(_ node: inout Node) { look(node, replace(&node)) }
