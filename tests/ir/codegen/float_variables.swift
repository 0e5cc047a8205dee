// A loop's constant is made before it, and its sum is copied before the call that follows.
// RUN: silo build %s --emit clif

@inline(never) func pause() { print("") }

// CHECK-LABEL: ; main.halves
// CHECK: f64const 0x1.0000000000000p-1
// CHECK: jump
// CHECK: fmul
// CHECK: bor
// CHECK: call
@inline(never) func halves(_ values: [Double]) -> Double {
    let sum = values.reduce(0) { $0 + $1 * 0.5 }
    pause()
    return sum
}

print(halves(CommandLine.arguments.map { Double($0.count) }))
