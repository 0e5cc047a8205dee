// Writing integers as text, and reading them from it.

extension BinaryInteger {
    @inline(__always) var description: String {
        _decimal(Builtin.bitcast(magnitude._wide), isNegative: _isNegative)
    }
}

/// Builds the digits in registers, for all numbers that fit a small string.
@inline(never) func _decimal(_ magnitude: UInt64, isNegative: Bool) -> String {
    if magnitude >= 100_000_000_000_000 {
        return String(_result: _runtimeDescribeInteger(magnitude, isNegative, 10, 0))
    }
    let upper: UInt64 = Builtin.udiv(magnitude, 100_000_000)
    let leading: UInt64 = _eightDigits(upper == 0 ? magnitude : upper)
    // The last digit stays even if it is zero.
    let zeros: Int = (leading | 0x0100_0000_0000_0000).trailingZeroBitCount & -8
    var low: UInt64 = (leading | 0x3030_3030_3030_3030) &>> zeros
    var high: UInt64 = 0
    var count: Int = 8 &- zeros &>> 3
    if upper != 0 {
        let trailing: UInt64 = _eightDigits(magnitude &- upper &* 100_000_000) | 0x3030_3030_3030_3030
        low |= trailing &<< (64 &- zeros)
        high = trailing &>> zeros
        count &+= 8
    }
    if isNegative { return String(_low: low &<< 8 | 45, high: high &<< 8 | low &>> 56, count: count &+ 1, flags: 0) }
    return String(_low: low, high: high, count: count, flags: 0)
}

/// A digit in each byte, the first lowest. Each step splits every group of digits in two, by a multiplication that
/// divides them all at once.
@inline(never) func _eightDigits(_ number: UInt64) -> UInt64 {
    let firstFour: UInt64 = Builtin.udiv(number, 10_000)
    let fours: UInt64 = firstFour | (number &- firstFour &* 10_000) &<< 32
    let firstTwos: UInt64 = (fours &* 5243) &>> 19 & 0x7F_0000_007F
    let twos: UInt64 = firstTwos | (fours &- firstTwos &* 100) &<< 16
    let tens: UInt64 = (twos &* 103) &>> 10 & 0x000F_000F_000F_000F
    return tens | (twos &- tens &* 10) &<< 8
}

extension String {
    @_disfavoredOverload init<T: BinaryInteger>(_ value: T) { self = value.description }

    @_disfavoredOverload init<T: BinaryInteger>(_ value: T, radix: Int = 10, uppercase: Bool = false) {
        Builtin.condFail(radix < 2 || radix > 36, "Radix must be between 2 and 36")
        let magnitude: UInt64 = Builtin.bitcast(value.magnitude._wide)
        self.init(_result: _runtimeDescribeInteger(magnitude, value._isNegative, radix, uppercase ? 65 : 97))
    }
}

extension FixedWidthInteger {
    init?<S: StringProtocol>(_ text: S) { self.init(text, radix: 10) }

    init?<S: StringProtocol>(_ text: S, radix: Int) {
        guard let number = _parseInteger(text.utf8, radix: radix) else { return nil }
        let limit: Magnitude = number.isNegative ? Self.min.magnitude : Self.max.magnitude
        guard Builtin.cmp_ule(number.magnitude, Builtin.zextOrBitCast(limit)) else { return nil }
        self = Builtin.truncOrBitCast(number.isNegative ? 0 &- number.magnitude : number.magnitude)
    }
}

@inline(never) func _parseInteger(_ text: String.UTF8View, radix: Int) -> (magnitude: UInt64, isNegative: Bool)? {
    Builtin.condFail(radix < 2 || radix > 36, "Radix not in range 2...36")
    var offset: Int = text._start
    if offset == text._end { return nil }
    let sign: UInt8 = text._whole._byte(at: offset)
    if sign == 43 || sign == 45 { offset &+= 1 }
    if offset == text._end { return nil }
    var magnitude: UInt64 = 0
    while offset < text._end {
        let digit: Int = _digitValue(text._whole._byte(at: offset))
        let scaled: (UInt64, Bool) = Builtin.umul_with_overflow(magnitude, Builtin.bitcast(radix))
        let sum: (UInt64, Bool) = Builtin.uadd_with_overflow(scaled.0, Builtin.bitcast(digit))
        if digit >= radix || scaled.1 || sum.1 { return nil }
        magnitude = sum.0
        offset &+= 1
    }
    return (magnitude: magnitude, isNegative: sign == 45)
}

/// The value of a digit or letter, or 36 for any other byte.
@inline(__always) func _digitValue(_ byte: UInt8) -> Int {
    if byte &- 48 < 10 { return (byte &- 48)._wide }
    let letter: UInt8 = (byte | 32) &- 97
    return letter < 26 ? letter._wide &+ 10 : 36
}
