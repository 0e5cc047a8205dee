// A signed multiplication traps on overflow, and not on an unsigned carry.
// trap: overflow
@inline(never) func combine(_ values: [Int]) -> Int {
    var total = values[0]
    for value in values.dropFirst() { total = total * value }
    return total
}

let one = CommandLine.arguments.count
print(combine([-one, -1, 7, -9]), combine([-5, 3 * one]))
print(combine([Int.max / 2, 3 * one]))
