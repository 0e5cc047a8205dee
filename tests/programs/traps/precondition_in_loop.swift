// trap: there is no 3
@inline(never) func sum(_ values: [Int], upTo end: Int) -> Int {
    var total = 0
    for index in 0..<end {
        precondition(index < values.count - 1, "there is no \(index)")
        total += values[index]
    }
    return total
}

print(sum([1, 2, 3, 4], upTo: 3))
print(sum([1, 2, 3, 4], upTo: 4))
