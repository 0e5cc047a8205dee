// Loops that take several turns at once give what they would one at a time, for every length and every overlap.

var digest = 0

func record<T>(_ values: [T], _ bits: (T) -> Int) {
    for value in values { digest = digest &* 31 &+ bits(value) }
}

func report(_ name: String) {
    print(name, digest)
    digest = 0
}

@inline(never) func rise<T: FixedWidthInteger>(_ values: inout [T], from: Int, to: Int, turns: Int) {
    for i in 0..<turns { values[to + i] = (values[from + i] &+ 3) ^ (values[to + i] &>> 1) }
}

@inline(never) func fall<T: FixedWidthInteger>(_ values: inout [T], from: Int, to: Int, turns: Int) {
    for i in (0..<turns).reversed() { values[to + i] = max(values[from + i] &- 5, ~values[to + i]) }
}

@inline(never) func storeThenLoad<T: FixedWidthInteger>(_ values: inout [T], from: Int, to: Int, turns: Int) {
    for i in 0...turns {
        values[from + i] = 7
        values[to + i] = values[to + i] &<< 1 &+ 1
    }
}

@inline(never) func totals<T: FixedWidthInteger>(of values: [T], from first: T) -> [T] {
    var (sum, mixed, least, running) = (first, first, first, values)
    for value in values {
        sum &+= value
        mixed ^= value &>> 1
    }
    for value in values { least = min(least, value) }
    // Here each turn needs the total so far.
    for i in running.indices {
        sum &+= running[i]
        running[i] = sum
    }
    return [sum, mixed, least, values.reduce(first, |)] + running
}

func overlap<T: FixedWidthInteger>(_: T.Type) {
    let start = (0..<400).map { T(truncatingIfNeeded: $0 &* 0x1234_5677_89AB_CDEF) }
    for turns in [0, 1, 11, 12, 13, 14, 15, 16, 17, 18, 32, 33, 34, 100] {
        for to in 0...280 {
            for change in [rise, fall, storeThenLoad] as [(inout [T], Int, Int, Int) -> Void] {
                var values = start
                change(&values, 140, to, turns)
                record(values) { Int(truncatingIfNeeded: $0) }
            }
        }
    }
    for count in 0..<70 {
        record(totals(of: Array(start[count..<2 * count]), from: start[count])) { Int(truncatingIfNeeded: $0) }
    }
    report("\(T.self)")
}

overlap(Int.self)
overlap(UInt64.self)
overlap(Int32.self)
overlap(UInt16.self)
overlap(Int8.self)

@inline(never) func blend(_ out: inout [Double], _ input: [Double], scale: Double) -> Int {
    var i = 0
    while i < out.count {
        let value = abs(input[i] * scale).squareRoot() - out[i] / 3
        let negative = -value
        out[i] = input[i] <= scale ? negative : value
        i += 1
    }
    return i
}

@inline(never) func clamp(_ values: [Float]) -> [Float] { values.map { $0 > 0 ? $0 : 0.5 } }

let odd = [Double.nan, .infinity, -0.0, 1e-300, 2.5, -7, 0.1]
for count in 0..<40 {
    let input = (0..<count).map { odd[$0 % odd.count] }
    var out = (0..<count).map(Double.init)
    digest &+= blend(&out, input, scale: 0.1)
    record(out) { $0.isNaN ? 1 : Int(truncatingIfNeeded: $0.bitPattern) }
    record(clamp(input.map(Float.init))) { Int($0.bitPattern) }
}
report("floats")
