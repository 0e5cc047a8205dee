// RUN: silo build %s --emit sil
// RUN: silo run %s => RUNS

// CHECK-LABEL: sil ...main.name(_:)" :...{
// CHECK-NOT: alloc_ref
// CHECK: global_addr @constant.
@inline(never) func name(_ digit: Int) -> String {
    let names = ["zero", "one", "two, with more text than fits inline"]
    return names[digit]
}

// CHECK-LABEL: sil ...main.bumped(_:)" :...{
// CHECK-NOT: @constant.
// CHECK: alloc_ref
@inline(never) func bumped(_ index: Int) -> Int {
    var counts = [10, 20, 30]
    counts[index] += 1
    return counts[0] + counts[1] + counts[2]
}

for index in 0..<3 { print(name(index), bumped(index)) }
// RUNS: zero 61
// RUNS: one 61
// RUNS: two, with more text than fits inline 61
