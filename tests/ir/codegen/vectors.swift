// RUN: silo build %s --emit clif => SCALED
// RUN: silo build %s --emit clif => WRAPPING
// RUN: silo build %s --emit clif => SUM
// RUN: silo build %s --emit clif => CHECKED
// RUN: silo build %s --emit clif => GAPS

// SCALED: ; main.scale
// SCALED-NOT: }
// SCALED: load.f64x2
@inline(never) func scale(_ values: inout [Double], by factor: Double) {
    for i in values.indices { values[i] *= factor }
}

// WRAPPING: ; main.wrappingSum
// WRAPPING-NOT: }
// WRAPPING: load.i64x2
@inline(never) func wrappingSum(_ values: [Int]) -> Int { values.reduce(0, &+) }

// A sum of floats depends on the order of its terms.
// SUM: ; main.sum
// SUM-NOT: 64x2
// SUM: }
@inline(never) func sum(_ values: [Double]) -> Double { values.reduce(0, +) }

// CHECKED: ; main.raise
// CHECKED-NOT: 64x2
// CHECKED: }
@inline(never) func raise(_ values: inout [Int]) {
    for i in values.indices { values[i] += 1 }
}

// GAPS: ; main.negateEvens
// GAPS-NOT: 64x2
// GAPS: }
@inline(never) func negateEvens(_ values: inout [Double]) {
    for i in stride(from: 0, to: values.count, by: 2) { values[i].negate() }
}

var (doubles, integers) = (CommandLine.arguments.map { Double($0.count) }, CommandLine.arguments.map(\.count))
scale(&doubles, by: sum(doubles))
raise(&integers)
negateEvens(&doubles)
print(doubles, wrappingSum(integers))
