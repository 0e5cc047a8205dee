// A loop whose checks have become guards does what it did, whether or not they hold.
// RUN: silo run %s
// RUN: silo run %s --interpret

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

// A global that is not yet initialised is not followed, unless the loop gets to it.
@inline(never) func total(below limit: Int, from first: Int) -> Int {
    var sum = 0
    for i in 0..<limit where i >= first { sum += late[i] }
    return sum
}
print(total(below: 3, from: 5))  // CHECK-NEXT: 0
var late = [1, 2, 4]
late.append(8)
print(total(below: 4, from: 1))  // CHECK-NEXT: 14

// The first turn differs from the others: it finds the buffer shared, and `previous` not yet set.
@inline(never) func mark(_ values: inout [Int], with mark: Int) {
    var (i, previous) = (0, -1)
    while i < values.count {
        values[i] += previous
        previous = mark
        i += 1
    }
}
values = shared
mark(&values, with: 2)
print(values, shared)  // CHECK-NEXT: [6, 9, 9, 9, 11] [7, 7, 7, 7, 9]
