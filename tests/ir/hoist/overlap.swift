// A load that guards keep apart from the loop's stores still sees them when the two do meet.
// RUN: silo run %s
// RUN: silo run %s -O0

@inline(never) func addPivot(_ rows: inout [[Int]], from source: Int, to target: Int) {
    for column in 0..<rows[target].count { rows[target][column] += rows[source][1] }
}

var rows = [[1, 2, 3, 4], [10, 20, 30, 40]]
addPivot(&rows, from: 0, to: 1)
print(rows)  // CHECK: [1, 2, 3, 4], [12, 22, 32, 42]
addPivot(&rows, from: 0, to: 0)
print(rows)  // CHECK-NEXT: [3, 4, 7, 8], [12, 22, 32, 42]

@inline(never) func exchange(_ values: inout [Int], at fixed: Int, upTo end: Int) {
    for other in (fixed + 1)..<end {
        values[fixed] += values[other]
        values[other] -= values[fixed]
    }
}

var values = [1, 2, 3, 4]
exchange(&values, at: 1, upTo: 4)
print(values)  // CHECK-NEXT: [1, 9, -2, -5]

// The first turn runs before any test, and so does meet the fixed index.
@inline(never) func accumulate(_ values: inout [Int], from start: Int, into fixed: Int) {
    var other = start
    repeat {
        values[fixed] += 1
        values[other] *= 2
        values[fixed] += 1
        other += 1
    } while other < fixed
}

accumulate(&values, from: 0, into: 2)
print(values)  // CHECK-NEXT: [2, 18, 2, -5]
accumulate(&values, from: 2, into: 2)
print(values)  // CHECK-NEXT: [2, 18, 7, -5]

@inline(never) func sum(_ values: [Int], upTo end: Int, stopAt stop: Int) -> Int {
    var total = 0
    for index in 0..<end {
        precondition(index < values.count, "there is no \(index)")
        if values[index] == stop { break }
        total += values[index]
    }
    return total
}
print(sum(values, upTo: 4, stopAt: 0), sum(values, upTo: 9, stopAt: 7))  // CHECK-NEXT: 22 20
