// Dividing by a constant, which multiplies instead, agrees with the processor's own division.

@inline(never) func divided<T: FixedWidthInteger>(_ number: T, by divisors: [T]) -> (quotient: T, remainder: T) {
    number.quotientAndRemainder(dividingBy: divisors[0])
}

@inline(__always) func agrees<T: FixedWidthInteger>(_ number: T, _ divisor: T) -> Bool {
    let expected = divided(number, by: [divisor])
    return number / divisor == expected.quotient && number - number / divisor * divisor == expected.remainder
        && (number % divisor == 0) == (expected.remainder == 0)
}

/// The numbers around zero, both ends, and the multiples that are nearest to the ends.
func edges<T: FixedWidthInteger>(for divisor: T) -> [T] {
    let centres = [0, divisor, 0 &- divisor, T.max / divisor * divisor, T.min / divisor * divisor, T.max]
    return centres.flatMap { centre in (-40...40).map { centre &+ T(truncatingIfNeeded: $0) } }
}

print((Int8.min...Int8.max).allSatisfy { agrees($0, 3) && agrees($0, 6) && agrees($0, 96) && agrees($0, 127) })
print((Int16.min...Int16.max).allSatisfy { agrees($0, 7) && agrees($0, 1000) })
print(edges(for: Int32(100)).allSatisfy { agrees($0, 100) })
print(edges(for: 3).allSatisfy { agrees($0, 3) })
print(edges(for: 7).allSatisfy { agrees($0, 7) })
print(edges(for: 15).allSatisfy { agrees($0, 15) })
print(edges(for: 100).allSatisfy { agrees($0, 100) })
print(edges(for: -100).allSatisfy { agrees($0, -100) })
print(edges(for: 1_000_000_007).allSatisfy { agrees($0, 1_000_000_007) })
print(edges(for: 3 << 61).allSatisfy { agrees($0, 3 << 61) })
print(edges(for: Int.max).allSatisfy { agrees($0, Int.max) })
print(edges(for: 1_000_000_007).reduce(0) { $0 &* 31 &+ $1 % 1_000_000_007 })
