// The operations of the integer types, each written once.
//
// Only the library's ten scalar types conform to these protocols, so builtins apply to `Self` directly.

protocol BinaryInteger: Hashable, Numeric, Strideable, CustomStringConvertible, _SharesKeys
where Magnitude: FixedWidthInteger, Magnitude: UnsignedInteger, Stride == Int {
    static var _width: Int { get }
    static var isSigned: Bool { get }
    /// The value extended to 64 bits. An unsigned one above `Int.max` reads as negative.
    var _wide: Int { get }
    static func / (a: Self, b: Self) -> Self
    static func % (a: Self, b: Self) -> Self
    /// Takes the count modulo the width.
    func _shiftedRight(_ count: Self) -> Self
}

protocol FixedWidthInteger: BinaryInteger, LosslessStringConvertible {
    static var min: Self { get }
    static var max: Self { get }
}

protocol SignedInteger: BinaryInteger, SignedNumeric {}
protocol UnsignedInteger: BinaryInteger {}

extension SignedInteger {
    @_transparent static var isSigned: Bool { true }
    @_transparent var _wide: Int { Builtin.sextOrBitCast(self) }
    @_transparent func _shiftedRight(_ count: Self) -> Self { Builtin.ashr(self, count) }

    @_transparent static func + (a: Self, b: Self) -> Self { Builtin.sadd_checked(a, b) }
    @_transparent static func - (a: Self, b: Self) -> Self { Builtin.ssub_checked(a, b) }
    @_transparent static func * (a: Self, b: Self) -> Self { Builtin.smul_checked(a, b) }
    @_transparent static func += (a: inout Self, b: Self) { a = Builtin.sadd_checked(a, b) }
    @_transparent static func -= (a: inout Self, b: Self) { a = Builtin.ssub_checked(a, b) }
    @_transparent static prefix func - (a: Self) -> Self { Builtin.ssub_checked(Builtin.truncOrBitCast(0), a) }

    /// Without a branch, which the signs of real data would mispredict.
    @inline(__always) func _absolute(isNegative: Bool) -> Self {
        let sign: Self = Builtin.truncOrBitCast(Builtin.ashr(_wide, 63))
        return Builtin.assumeNonNegative(Builtin.ssub_checked(Builtin.xor(self, sign), sign))
    }

    @_transparent static func / (a: Self, b: Self) -> Self {
        Builtin.condFail(Builtin.cmp_eq(b._wide, 0), "Division by zero")
        Builtin.condFail(a._overflows(dividedBy: b), "Division results in an overflow")
        return Builtin.sdiv(a, b)
    }

    @_transparent static func % (a: Self, b: Self) -> Self {
        Builtin.condFail(Builtin.cmp_eq(b._wide, 0), "Division by zero in remainder operation")
        Builtin.condFail(a._overflows(dividedBy: b), "Division results in an overflow in remainder operation")
        return Builtin.srem(a, b)
    }

    @_transparent static func < (a: Self, b: Self) -> Bool { Builtin.cmp_slt(a, b) }
    @_transparent static func <= (a: Self, b: Self) -> Bool { Builtin.cmp_sle(a, b) }
    @_transparent static func > (a: Self, b: Self) -> Bool { Builtin.cmp_sgt(a, b) }
    @_transparent static func >= (a: Self, b: Self) -> Bool { Builtin.cmp_sge(a, b) }
}

extension UnsignedInteger {
    @_transparent static var isSigned: Bool { false }
    @_transparent var _wide: Int { Builtin.zextOrBitCast(self) }
    @_transparent func _shiftedRight(_ count: Self) -> Self { Builtin.lshr(self, count) }

    @_transparent static func + (a: Self, b: Self) -> Self { Builtin.uadd_checked(a, b) }
    @_transparent static func - (a: Self, b: Self) -> Self { Builtin.usub_checked(a, b) }
    @_transparent static func * (a: Self, b: Self) -> Self { Builtin.umul_checked(a, b) }

    @_transparent static func / (a: Self, b: Self) -> Self {
        Builtin.condFail(Builtin.cmp_eq(b._wide, 0), "Division by zero")
        return Builtin.udiv(a, b)
    }

    @_transparent static func % (a: Self, b: Self) -> Self {
        Builtin.condFail(Builtin.cmp_eq(b._wide, 0), "Division by zero in remainder operation")
        return Builtin.urem(a, b)
    }

    @_transparent static func < (a: Self, b: Self) -> Bool { Builtin.cmp_ult(a, b) }
    @_transparent static func <= (a: Self, b: Self) -> Bool { Builtin.cmp_ule(a, b) }
    @_transparent static func > (a: Self, b: Self) -> Bool { Builtin.cmp_ugt(a, b) }
    @_transparent static func >= (a: Self, b: Self) -> Bool { Builtin.cmp_uge(a, b) }
}

// Arithmetic and comparison.
extension BinaryInteger {
    @_transparent static func *= (a: inout Self, b: Self) { a = a * b }
    @_transparent static func /= (a: inout Self, b: Self) { a = a / b }
    @_transparent static func %= (a: inout Self, b: Self) { a = a % b }
    @_transparent static func == (a: Self, b: Self) -> Bool { Builtin.cmp_eq(a, b) }
    @_transparent static func != (a: Self, b: Self) -> Bool { Builtin.cmp_ne(a, b) }

    @_transparent func _equals<Other: BinaryInteger>(_ other: Other) -> Bool {
        let sameBits: Bool = Builtin.cmp_eq(_wide, other._wide)
        return Builtin.and(sameBits, Builtin.cmp_eq(_isNegative, other._isNegative))
    }

    @inline(__always) static func < <Other: BinaryInteger>(a: Self, b: Other) -> Bool {
        a._isNegative == b._isNegative ? Builtin.cmp_ult(a._wide, b._wide) : a._isNegative
    }

    @_transparent static func == <Other: BinaryInteger>(a: Self, b: Other) -> Bool { a._equals(b) }
    @_transparent static func != <Other: BinaryInteger>(a: Self, b: Other) -> Bool { !a._equals(b) }
    @_transparent static func <= <Other: BinaryInteger>(a: Self, b: Other) -> Bool { !(b < a) }
    @_transparent static func > <Other: BinaryInteger>(a: Self, b: Other) -> Bool { b < a }
    @_transparent static func >= <Other: BinaryInteger>(a: Self, b: Other) -> Bool { !(a < b) }

    @_transparent var _isNegative: Bool { Builtin.and(Self.isSigned, Builtin.cmp_slt(_wide, 0)) }

    /// Whether this is the least signed value and the divisor is -1.
    @_transparent func _overflows(dividedBy divisor: Self) -> Bool {
        Builtin.and(Builtin.cmp_eq(divisor._wide, -1), Builtin.cmp_eq(_wide, Self._least))
    }

    @inline(__always) var magnitude: Magnitude {
        Builtin.truncOrBitCast(Builtin.select(_isNegative, Builtin.sub(0, _wide), _wide))
    }

    @inline(__always) func signum() -> Self {
        Builtin.truncOrBitCast(Builtin.select(_isNegative, -1, Builtin.select(_wide == 0, 0, 1)))
    }

    @inline(__always) func isMultiple(of other: Self) -> Bool {
        other._wide == 0 ? _wide == 0 : (magnitude % other.magnitude)._wide == 0
    }

    @inline(__always) func quotientAndRemainder(dividingBy divisor: Self) -> (quotient: Self, remainder: Self) {
        (quotient: self / divisor, remainder: self % divisor)
    }

    @inline(__always) func hash(into hasher: inout Hasher) { hasher._combine(Builtin.zextOrBitCast(self)) }
}

// Bits.
extension BinaryInteger {
    @_transparent static func & (a: Self, b: Self) -> Self { Builtin.and(a, b) }
    @_transparent static func | (a: Self, b: Self) -> Self { Builtin.or(a, b) }
    @_transparent static func ^ (a: Self, b: Self) -> Self { Builtin.xor(a, b) }
    @_transparent static func &= (a: inout Self, b: Self) { a = Builtin.and(a, b) }
    @_transparent static func |= (a: inout Self, b: Self) { a = Builtin.or(a, b) }
    @_transparent static func ^= (a: inout Self, b: Self) { a = Builtin.xor(a, b) }
    @_transparent static prefix func ~ (a: Self) -> Self { Builtin.xor(a, Builtin.truncOrBitCast(-1)) }

    @inline(__always) static func << <Other: BinaryInteger>(a: Self, count: Other) -> Self {
        if Builtin.cmp_ult(count._wide, _width) { return Builtin.shl(a, Builtin.zextOrBitCast(count)) }
        return a._shifted(left: !count._isNegative, by: count.magnitude._wide)
    }

    @inline(__always) static func >> <Other: BinaryInteger>(a: Self, count: Other) -> Self {
        if Builtin.cmp_ult(count._wide, _width) { return a._shiftedRight(Builtin.zextOrBitCast(count)) }
        return a._shifted(left: count._isNegative, by: count.magnitude._wide)
    }

    @inline(never) @_cold func _shifted(left: Bool, by distance: Int) -> Self {
        guard Builtin.cmp_ult(distance, Self._width) else {
            return Builtin.truncOrBitCast(!left && _isNegative ? -1 : 0)
        }
        let count: Self = Builtin.truncOrBitCast(distance)
        return left ? Builtin.shl(self, count) : _shiftedRight(count)
    }

    @_transparent static func <<= <Other: BinaryInteger>(a: inout Self, count: Other) { a = a << count }
    @_transparent static func >>= <Other: BinaryInteger>(a: inout Self, count: Other) { a = a >> count }

    @_transparent var bitWidth: Int { Self._width }
    var words: CollectionOfOne<UInt> { CollectionOfOne<UInt>(UInt(bitPattern: _wide)) }
    @_transparent var trailingZeroBitCount: Int { Builtin.zextOrBitCast(Builtin.int_cttz(self)) }
}

// Conversions.
extension BinaryInteger {
    @_transparent init() { self = Builtin.truncOrBitCast(0) }
    @_transparent init(integerLiteral value: Self) { self = value }
    @_transparent init<T: BinaryInteger>(truncatingIfNeeded source: T) { self = Builtin.truncOrBitCast(source._wide) }

    @inline(__always) init<T: BinaryInteger>(_ source: T) {
        if Self.isSigned {
            Builtin.condFail(Self._isTooSmall(source), "Not enough bits to represent the passed value")
        } else {
            Builtin.condFail(source._isNegative, "Negative value is not representable")
        }
        Builtin.condFail(Self._isTooLarge(source), "Not enough bits to represent the passed value")
        self.init(truncatingIfNeeded: source)
    }

    @inline(__always) init?<T: BinaryInteger>(exactly source: T) {
        if Self._isTooSmall(source) || Self._isTooLarge(source) { return nil }
        self.init(truncatingIfNeeded: source)
    }

    @inline(__always) init<T: BinaryInteger>(clamping source: T) {
        let capped: Int = Self._isTooLarge(source) ? Self._greatest : source._wide
        self.init(truncatingIfNeeded: Self._isTooSmall(source) ? Self._least : capped)
    }

    /// The limits of the type, as `_wide` gives them.
    @_transparent static var _least: Int { Builtin.select(isSigned, Builtin.shl(-1, Builtin.sub(_width, 1)), 0) }
    @_transparent static var _greatest: Int { Builtin.lshr(-1, Builtin.sub(64, _valueWidth)) }
    @_transparent static var _valueWidth: Int { Builtin.sub(_width, Builtin.zextOrBitCast(isSigned)) }

    // Each of these is one comparison with a constant, which range analysis can decide, or else none.

    @inline(__always) static func _isTooSmall<T: BinaryInteger>(_ source: T) -> Bool {
        Builtin.and(T._least < _least, source._wide < _least)
    }

    @inline(__always) static func _isTooLarge<T: BinaryInteger>(_ source: T) -> Bool {
        let exceeds: Bool = T.isSigned ? source._wide > _greatest : Builtin.cmp_ugt(source._wide, _greatest)
        return Builtin.and(T._valueWidth > _valueWidth, exceeds)
    }

    @inline(__always) init<T: BinaryFloatingPoint>(_ source: T) {
        let value: Double = source._wide
        if !Self._holds(value) { _conversionFailed(value, from: T.self, to: Self.self) }
        self = Self._truncating(value)
    }

    init?<T: BinaryFloatingPoint>(exactly source: T) {
        let value: Double = source._wide
        guard value == Builtin.int_trunc(value), Self._holds(value) else { return nil }
        self = Self._truncating(value)
    }

    /// Whether the whole part of a value is in range.
    @inline(__always) static func _holds(_ value: Double) -> Bool {
        let exponent: Int = 1023 &+ _valueWidth
        let end: Double = Builtin.bitcast(exponent &<< 52)
        // At 64 bits, the integer below the least value rounds to that value.
        if isSigned && _width == 64 { return Builtin.and(value >= -end, value < end) }
        return Builtin.and(value > (isSigned ? -end - 1 : -1), value < end)
    }

    @inline(__always) static func _truncating(_ value: Double) -> Self {
        let wide: Int = isSigned || _width < 64 ? Builtin.fptosi(value) : Builtin.fptoui(value)
        return Builtin.truncOrBitCast(wide)
    }
}

@inline(never) @_cold func _conversionFailed(_ value: Double, from: Any.Type, to: Any.Type) -> Never {
    let target: String = _typeName(to, qualified: false)
    var reason: String = "it is either infinite or NaN"
    if value.isFinite {
        reason = "the result would be " + (value < 0 ? "less than \(target).min" : "greater than \(target).max")
    }
    _trap("\(_typeName(from, qualified: false)) value cannot be converted to \(target) because \(reason)")
}

// Strides.
extension BinaryInteger {
    @inline(__always) func distance(to other: Self) -> Int {
        if Self.isSigned || Self._width < 64 { return other._wide - _wide }
        return other < self ? -Int(self - other) : Int(other - self)
    }

    @inline(__always) func advanced(by distance: Int) -> Self {
        if Self.isSigned || Self._width < 64 { return Self(_wide + distance) }
        return distance < 0 ? self - Self(distance.magnitude) : self + Self(distance)
    }

    @_transparent var _successor: Self { Builtin.add(self, Builtin.truncOrBitCast(1)) }
    @_transparent func _successor(exists: Bool) -> Self { Builtin.add(self, Builtin.truncOrBitCast(1)) }
}

@_transparent func numericCast<T: BinaryInteger, U: BinaryInteger>(_ value: T) -> U { U(value) }

// Wrapping and reporting arithmetic.
extension FixedWidthInteger {
    @_transparent static func &+ (a: Self, b: Self) -> Self { Builtin.add(a, b) }
    @_transparent static func &- (a: Self, b: Self) -> Self { Builtin.sub(a, b) }
    @_transparent static func &* (a: Self, b: Self) -> Self { Builtin.mul(a, b) }
    @_transparent static func &+= (a: inout Self, b: Self) { a = Builtin.add(a, b) }
    @_transparent static func &-= (a: inout Self, b: Self) { a = Builtin.sub(a, b) }
    @_transparent static func &*= (a: inout Self, b: Self) { a = Builtin.mul(a, b) }

    @_transparent static func &<< <Other: BinaryInteger>(a: Self, count: Other) -> Self {
        Builtin.shl(a, Builtin.zextOrBitCast(count))
    }

    @_transparent static func &>> <Other: BinaryInteger>(a: Self, count: Other) -> Self {
        a._shiftedRight(Builtin.zextOrBitCast(count))
    }

    @_transparent static func &<<= <Other: BinaryInteger>(a: inout Self, count: Other) { a = a &<< count }
    @_transparent static func &>>= <Other: BinaryInteger>(a: inout Self, count: Other) { a = a &>> count }

    @inline(__always) func addingReportingOverflow(_ other: Self) -> (partialValue: Self, overflow: Bool) {
        Self.isSigned ? Builtin.sadd_with_overflow(self, other) : Builtin.uadd_with_overflow(self, other)
    }

    @inline(__always) func subtractingReportingOverflow(_ other: Self) -> (partialValue: Self, overflow: Bool) {
        Self.isSigned ? Builtin.ssub_with_overflow(self, other) : Builtin.usub_with_overflow(self, other)
    }

    @inline(__always) func multipliedReportingOverflow(by other: Self) -> (partialValue: Self, overflow: Bool) {
        Self.isSigned ? Builtin.smul_with_overflow(self, other) : Builtin.umul_with_overflow(self, other)
    }

    func dividedReportingOverflow(by other: Self) -> (partialValue: Self, overflow: Bool) {
        if other._wide == 0 || Self.isSigned && _overflows(dividedBy: other) { return (self, true) }
        return (self / other, false)
    }

    func remainderReportingOverflow(dividingBy other: Self) -> (partialValue: Self, overflow: Bool) {
        if other._wide == 0 { return (self, true) }
        if Self.isSigned && _overflows(dividedBy: other) { return (Self(), true) }
        return (self % other, false)
    }

    @inline(__always) func multipliedFullWidth(by other: Self) -> (high: Self, low: Magnitude) {
        let low: Magnitude = Builtin.bitcast(self &* other)
        return (Self.isSigned ? Builtin.smulhi(self, other) : Builtin.umulhi(self, other), low)
    }

    @_transparent static var bitWidth: Int { _width }
    @_transparent var nonzeroBitCount: Int { Builtin.zextOrBitCast(Builtin.int_ctpop(self)) }
    @_transparent var leadingZeroBitCount: Int { Builtin.zextOrBitCast(Builtin.int_ctlz(self)) }
    @inline(__always) var byteSwapped: Self { Builtin.truncOrBitCast(Builtin.int_bswap(_wide) &>> (64 &- Self._width)) }
    @_transparent var littleEndian: Self { self }
    @_transparent var bigEndian: Self { byteSwapped }
    @_transparent init(littleEndian value: Self) { self = value }
    @_transparent init(bigEndian value: Self) { self = value.byteSwapped }
}

extension FixedWidthInteger where Self: UnsignedInteger {
    func dividingFullWidth(_ dividend: (high: Self, low: Self)) -> (quotient: Self, remainder: Self) {
        _dividingFullWidth(high: dividend.high, low: dividend.low)
    }

    func _dividingFullWidth(high: Self, low: Self) -> (quotient: Self, remainder: Self) {
        Builtin.condFail(_wide == 0, "Division by zero")
        Builtin.condFail(high >= self, "Quotient is not representable")
        let whole: Int = Self._width < 64
            ? Builtin.udiv(high._wide &<< Self._width | low._wide, _wide)
            : _runtimeDivideWide(high._wide, low._wide, _wide)
        let quotient: Self = Builtin.truncOrBitCast(whole)
        return (quotient, low &- quotient &* self)
    }
}

extension FixedWidthInteger where Self: SignedInteger {
    func dividingFullWidth(_ dividend: (high: Self, low: Magnitude)) -> (quotient: Self, remainder: Self) {
        let isNegative: Bool = dividend.high._isNegative
        let high: Magnitude = Builtin.bitcast(dividend.high)
        let low: Magnitude = isNegative ? Magnitude.zero &- dividend.low : dividend.low
        let negatedHigh: Magnitude = low._wide == 0 ? Magnitude.zero &- high : ~high
        let parts: (quotient: Magnitude, remainder: Magnitude) =
            magnitude._dividingFullWidth(high: isNegative ? negatedHigh : high, low: low)
        let isFlipped: Bool = isNegative != _isNegative
        Builtin.condFail(parts.quotient > (isFlipped ? Self.min : Self.max).magnitude, "Quotient is not representable")
        let quotient: Self = Builtin.bitcast(parts.quotient)
        let remainder: Self = Builtin.bitcast(parts.remainder)
        return (isFlipped ? Self.zero &- quotient : quotient, isNegative ? -remainder : remainder)
    }
}
