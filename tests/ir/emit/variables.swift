// RUN: silo build %s --emit sil-raw
// A variable takes the cheapest home that its uses allow, and has a flag only if its paths differ.
final class Item {}
func now(_ body: () -> Void) { body() }

// CHECK-LABEL: sil ...@"main.lent()"
// CHECK-NOT: alloc_box
// CHECK: partial_apply [callee_guaranteed] [on_stack]
func lent() {
    var count = 0
    now { count += 1 }
}

// CHECK-LABEL: sil ...@"main.escaping()"
// CHECK: alloc_box
func escaping() -> () -> Void {
    var count = 0
    return { count += 1 }
}

// CHECK-LABEL: sil ...@"main.certain(_:)"
// CHECK-NOT: Builtin.Int1
// CHECK: return
func certain(_ first: Bool) {
    let item: Item
    if first { item = Item() } else { item = Item() }
    _ = item
}

// CHECK-LABEL: sil ...@"main.uncertain(_:)"
// CHECK: alloc_stack $Builtin.Int1
func uncertain(_ wanted: Bool) {
    let item: Item
    if wanted {
        item = Item()
        _ = item
    }
}
