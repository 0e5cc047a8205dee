// A loop whose checks have become guards does what it did, whether or not they hold.
// RUN: silo run %s

@inline(never) func fill(_ values: inout [Int], from start: Int, to end: Int, stopAt stop: Int) {
    for i in start..<end {
        if values[i] == stop { return }
        values[i] = i * i
    }
}

var values = [7, 7, 7, 7, 9]
let shared = values
fill(&values, from: 1, to: 4, stopAt: 0)
print(values, shared)  // CHECK: [7, 1, 4, 9, 9] [7, 7, 7, 7, 9]

// The last index is out of range, but the loop never gets there.
values = shared
fill(&values, from: 0, to: 100, stopAt: 9)
print(values)  // CHECK-NEXT: [0, 1, 4, 9, 9]

@inline(never) func countUp(from start: Int, through end: Int) -> Int {
    var turns = 0
    for i in start...end { turns += i - start + 1 }
    return turns
}
print(countUp(from: Int.max - 2, through: Int.max))  // CHECK-NEXT: 6
