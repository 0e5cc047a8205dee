// Random numbers. A seeded generator is drawn on as Swift draws on it, so a program gets the same values.

protocol RandomNumberGenerator {
    mutating func next() -> UInt64
}

struct SystemRandomNumberGenerator: RandomNumberGenerator {
    init() {}
    mutating func next() -> UInt64 { _runtimeRandom() }
}

extension RandomNumberGenerator {
    @inline(__always) mutating func _next<T: FixedWidthInteger>(_ type: T.Type) -> T {
        let bits: UInt64 = next()
        return T(truncatingIfNeeded: bits)
    }

    @_disfavoredOverload mutating func next<T: FixedWidthInteger & UnsignedInteger>() -> T { _next(T.self) }

    /// Lemire's method: the high half of a product is uniform once the few products with a small low half are refused.
    mutating func next<T: FixedWidthInteger & UnsignedInteger>(upperBound: T) -> T {
        Builtin.condFail(upperBound._wide == 0, "upperBound cannot be zero.")
        while true {
            let bits: T = _next(T.self)
            let low: T = bits &* upperBound
            if low >= upperBound || low >= (T.zero &- upperBound) % upperBound {
                return Builtin.umulhi(bits, upperBound)
            }
        }
    }
}

extension FixedWidthInteger {
    static func random<G: RandomNumberGenerator>(in range: Range<Self>, using generator: inout G) -> Self {
        Builtin.condFail(range.lowerBound == range.upperBound, "Can't get random value with an empty range")
        let span: Magnitude = Builtin.bitcast(range.upperBound &- range.lowerBound)
        return range.lowerBound &+ Self(truncatingIfNeeded: generator.next(upperBound: span))
    }

    static func random<G: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout G) -> Self {
        let span: Magnitude = Builtin.bitcast((range.upperBound &- range.lowerBound)._successor)
        if span._wide == 0 { return generator._next(Self.self) }
        return range.lowerBound &+ Self(truncatingIfNeeded: generator.next(upperBound: span))
    }

    static func random(in range: Range<Self>) -> Self {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        return random(in: range, using: &generator)
    }

    static func random(in range: ClosedRange<Self>) -> Self {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        return random(in: range, using: &generator)
    }
}

extension BinaryFloatingPoint {
    /// The point so many steps along an interval that has one step for each value of the significand.
    static func _point(_ steps: UInt64, from lower: Self, to upper: Self) -> Self {
        Builtin.condFail(!(upper - lower).isFinite, "There is no uniform distribution on an infinite range")
        return (upper - lower) * (Self(steps) / Self(_exponentUnit &* 2)) + lower
    }

    static func random<G: RandomNumberGenerator>(in range: Range<Self>, using generator: inout G) -> Self {
        Builtin.condFail(range.lowerBound == range.upperBound, "Can't get random value with an empty range")
        while true {
            let steps: UInt64 = generator._next(UInt64.self) & (_exponentUnit &* 2 &- 1)
            let value: Self = _point(steps, from: range.lowerBound, to: range.upperBound)
            if value != range.upperBound { return value }
        }
    }

    static func random<G: RandomNumberGenerator>(in range: ClosedRange<Self>, using generator: inout G) -> Self {
        let last: UInt64 = _exponentUnit &* 2
        let steps: UInt64 =
            _fractionWidth > 32
            ? generator.next(upperBound: last &+ 1) : UInt64(generator.next(upperBound: UInt32(last &+ 1)))
        return steps == last ? range.upperBound : _point(steps, from: range.lowerBound, to: range.upperBound)
    }

    static func random(in range: Range<Self>) -> Self {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        return random(in: range, using: &generator)
    }

    static func random(in range: ClosedRange<Self>) -> Self {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        return random(in: range, using: &generator)
    }
}

extension Bool {
    static func random<G: RandomNumberGenerator>(using generator: inout G) -> Bool {
        generator._next(UInt64.self) &>> 17 & 1 == 0
    }

    static func random() -> Bool { _runtimeRandom() & 1 == 0 }
}

extension Collection {
    func randomElement<G: RandomNumberGenerator>(using generator: inout G) -> Element? {
        if isEmpty { return .none }
        return .some(self[index(startIndex, offsetBy: Int.random(in: 0..<count, using: &generator))])
    }

    func randomElement() -> Element? {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        return randomElement(using: &generator)
    }
}

extension MutableCollection where Self: RandomAccessCollection {
    /// Fisher and Yates's shuffle, from the front.
    mutating func shuffle<G: RandomNumberGenerator>(using generator: inout G) {
        var position: Index = startIndex
        var remaining: Int = count
        while remaining > 1 {
            swapAt(position, index(position, offsetBy: Int.random(in: 0..<remaining, using: &generator)))
            position = index(after: position)
            remaining &-= 1
        }
    }

    mutating func shuffle() {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        shuffle(using: &generator)
    }
}

extension Sequence {
    func shuffled<G: RandomNumberGenerator>(using generator: inout G) -> [Element] {
        var result: [Element] = Array<Element>(self)
        result.shuffle(using: &generator)
        return result
    }

    func shuffled() -> [Element] {
        var generator: SystemRandomNumberGenerator = SystemRandomNumberGenerator()
        return shuffled(using: &generator)
    }
}
