// Checks that a seeded generator gives the values that it gives in Swift.
struct SplitMix: RandomNumberGenerator {
    var state: UInt64
    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var z = state
        z = (z ^ (z >> 30)) &* 0xBF58_476D_1CE4_E5B9
        z = (z ^ (z >> 27)) &* 0x94D0_49BB_1331_11EB
        return z ^ (z >> 31)
    }
}
var generator = SplitMix(state: 1)
print((0..<5).map { _ in Int.random(in: 1...6, using: &generator) }, Int.random(in: -100..<100, using: &generator))
print(UInt8.random(in: 0...255, using: &generator), Int16.random(in: -5..<3000, using: &generator))
print(UInt32.random(in: 0..<4_000_000_000, using: &generator), Int.random(in: .min ... .max, using: &generator))
print(Double.random(in: 0..<1, using: &generator), Double.random(in: -2...2, using: &generator))
print(Float.random(in: 0..<10, using: &generator), Float.random(in: 0...1, using: &generator))
print((0..<6).map { _ in Bool.random(using: &generator) })
print(Array(1...8).shuffled(using: &generator), "abcdef".randomElement(using: &generator)!)
print(generator.next(upperBound: 10 as UInt), (1...6).contains(Int.random(in: 1...6)), [Int]().randomElement() as Any)
