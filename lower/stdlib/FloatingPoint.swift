// `Double` and `Float`.
//
// They alone conform to these protocols, so builtins apply to `Self` directly. The rarer operations work in `Double`.

protocol FloatingPoint: SignedNumeric, Strideable, Hashable where Magnitude == Self, Stride == Self {
    associatedtype RawSignificand: UnsignedInteger
    static var _fractionWidth: Int { get }
    static var pi: Self { get }
    /// The bit pattern, extended with zeros.
    var _bits: UInt64 { get }
    init(_bits: UInt64)
}

protocol BinaryFloatingPoint: FloatingPoint, ExpressibleByFloatLiteral {}

protocol _LibraryFloat: BinaryFloatingPoint, _SharesKeys, LosslessStringConvertible, CustomDebugStringConvertible,
    TextOutputStreamable {}

// Unlike `description`, printing shows the sign of a NaN.
extension _LibraryFloat {
    var debugDescription: String { isNaN && _bits >= Self._signBit ? "-nan" : description }
    func write<Target: TextOutputStream>(to target: inout Target) { target.write(debugDescription) }
}

struct Double: _LibraryFloat {
    typealias IntegerLiteralType = Double
    typealias FloatLiteralType = Double
    typealias Magnitude = Double
    typealias Stride = Double
    typealias RawSignificand = UInt64
    var _value: Builtin.FPIEEE64

    @_transparent static var _fractionWidth: Int { 52 }
    @_transparent static var pi: Double { 3.141592653589793 }
    @_transparent var _bits: UInt64 { Builtin.bitcast(self) }
    @_transparent init(_bits: UInt64) { self = Builtin.bitcast(_bits) }
    @_transparent var bitPattern: UInt64 { Builtin.bitcast(self) }
    @_transparent init(bitPattern: UInt64) { self = Builtin.bitcast(bitPattern) }
    var description: String { String(_result: _runtimeDescribeDouble(self)) }

    init?<S: StringProtocol>(_ text: S) {
        var value: Double = 0
        let result: Builtin.RawPointer = Builtin.addressOf(&value)
        guard text._string._withBytes({ _runtimeParseDouble($0, $1, result) }) != 0 else { return nil }
        self = value
    }
}

struct Float: _LibraryFloat {
    typealias IntegerLiteralType = Float
    typealias FloatLiteralType = Float
    typealias Magnitude = Float
    typealias Stride = Float
    typealias RawSignificand = UInt32
    var _value: Builtin.FPIEEE32

    @_transparent static var _fractionWidth: Int { 23 }
    /// Rounded towards zero, so that it stays in the quadrant that the true value is in.
    @_transparent static var pi: Float { 3.1415925 }
    @_transparent var _bits: UInt64 { Builtin.zextOrBitCast(bitPattern) }
    @_transparent init(_bits: UInt64) { self.init(bitPattern: Builtin.truncOrBitCast(_bits)) }
    @_transparent var bitPattern: UInt32 { Builtin.bitcast(self) }
    @_transparent init(bitPattern: UInt32) { self = Builtin.bitcast(bitPattern) }
    var description: String { String(_result: _runtimeDescribeFloat(self)) }

    init?<S: StringProtocol>(_ text: S) {
        var value: Float = 0
        let result: Builtin.RawPointer = Builtin.addressOf(&value)
        guard text._string._withBytes({ _runtimeParseFloat($0, $1, result) }) != 0 else { return nil }
        self = value
    }
}

typealias Float64 = Double
typealias Float32 = Float

enum FloatingPointSign: Int {
    case plus, minus
}

enum FloatingPointRoundingRule {
    case toNearestOrAwayFromZero, toNearestOrEven, up, down, towardZero, awayFromZero
}

// Arithmetic and comparison.
extension FloatingPoint {
    @_transparent static func + (a: Self, b: Self) -> Self { Builtin.fadd(a, b) }
    @_transparent static func - (a: Self, b: Self) -> Self { Builtin.fsub(a, b) }
    @_transparent static func * (a: Self, b: Self) -> Self { Builtin.fmul(a, b) }
    @_transparent static func / (a: Self, b: Self) -> Self { Builtin.fdiv(a, b) }
    @_transparent static func += (a: inout Self, b: Self) { a = Builtin.fadd(a, b) }
    @_transparent static func -= (a: inout Self, b: Self) { a = Builtin.fsub(a, b) }
    @_transparent static func *= (a: inout Self, b: Self) { a = Builtin.fmul(a, b) }
    @_transparent static func /= (a: inout Self, b: Self) { a = Builtin.fdiv(a, b) }
    /// As in Swift, a NaN keeps its sign.
    @_transparent static prefix func - (a: Self) -> Self { Builtin.fsub(Builtin.fneg(0 as Self), a) }
    @_transparent mutating func negate() { self = -self }
    @_transparent var magnitude: Self { Builtin.int_fabs(self) }
    @_transparent func _absolute(isNegative: Bool) -> Self { Builtin.int_fabs(self) }

    @_transparent static func == (a: Self, b: Self) -> Bool { Builtin.fcmp_oeq(a, b) }
    @_transparent static func != (a: Self, b: Self) -> Bool { Builtin.fcmp_une(a, b) }
    @_transparent static func < (a: Self, b: Self) -> Bool { Builtin.fcmp_olt(a, b) }
    @_transparent static func <= (a: Self, b: Self) -> Bool { Builtin.fcmp_ole(a, b) }
    @_transparent static func > (a: Self, b: Self) -> Bool { Builtin.fcmp_ogt(a, b) }
    @_transparent static func >= (a: Self, b: Self) -> Bool { Builtin.fcmp_oge(a, b) }
    func isEqual(to other: Self) -> Bool { self == other }
    func isLess(than other: Self) -> Bool { self < other }
    func isLessThanOrEqualTo(_ other: Self) -> Bool { self <= other }

    @_transparent func squareRoot() -> Self { Builtin.int_sqrt(self) }
    mutating func formSquareRoot() { self = squareRoot() }
    func truncatingRemainder(dividingBy other: Self) -> Self { Builtin.fpconvert(_fmod(_wide, other._wide)) }
    func remainder(dividingBy other: Self) -> Self { Builtin.fpconvert(_remainder(_wide, other._wide)) }
    mutating func formTruncatingRemainder(dividingBy other: Self) { self = truncatingRemainder(dividingBy: other) }
    mutating func formRemainder(dividingBy other: Self) { self = remainder(dividingBy: other) }
    func addingProduct(_ a: Self, _ b: Self) -> Self { Builtin.fpconvert(_fma(a._wide, b._wide, _wide)) }
    mutating func addProduct(_ a: Self, _ b: Self) { self = addingProduct(a, b) }
    static func minimum(_ a: Self, _ b: Self) -> Self { a <= b || b.isNaN ? a : b }
    static func maximum(_ a: Self, _ b: Self) -> Self { a > b || b.isNaN ? a : b }
    static func minimumMagnitude(_ a: Self, _ b: Self) -> Self { a.magnitude <= b.magnitude || b.isNaN ? a : b }
    static func maximumMagnitude(_ a: Self, _ b: Self) -> Self { a.magnitude > b.magnitude || b.isNaN ? a : b }

    /// Adding the greatest value below a half carries exactly those fractions that are a half or more.
    @inline(__always) func rounded() -> Self {
        let half: Self = Builtin.fpconvert(0.5)
        return Builtin.int_trunc(self + Self(signOf: self, magnitudeOf: Self(_bits: half._bits &- 1)))
    }

    @inline(__always) func rounded(_ rule: FloatingPointRoundingRule) -> Self {
        switch rule {
        case .toNearestOrAwayFromZero: return rounded()
        case .toNearestOrEven: return Builtin.int_rint(self)
        case .up: return Builtin.int_ceil(self)
        case .down: return Builtin.int_floor(self)
        case .towardZero: return Builtin.int_trunc(self)
        case .awayFromZero: return Self(signOf: self, magnitudeOf: Builtin.int_ceil(magnitude))
        }
    }

    mutating func round() { self = rounded() }
    mutating func round(_ rule: FloatingPointRoundingRule) { self = rounded(rule) }

    func hash(into hasher: inout Hasher) { hasher._combine(isZero ? 0 : _bits) }
    @_transparent func distance(to other: Self) -> Self { other - self }
    @_transparent func advanced(by distance: Self) -> Self { self + distance }
}

// Conversions.
extension FloatingPoint {
    @_transparent var _wide: Double { Builtin.fpconvert(self) }
    @_transparent init() { self = Builtin.fpconvert(0.0) }
    @_transparent init(integerLiteral value: Self) { self = value }
    @_transparent init(floatLiteral value: Self) { self = value }
    @_transparent init<T: BinaryFloatingPoint>(_ source: T) { self = Builtin.fpconvert(source) }

    @inline(__always) init<T: BinaryInteger>(_ source: T) {
        self = T.isSigned || T._width < 64 ? Builtin.sitofp(source._wide) : Builtin.uitofp(source._wide)
    }

    init?<T: BinaryInteger>(exactly source: T) {
        let result: Self = Self(source)
        guard let back = T(exactly: result._wide), back == source else { return nil }
        self = result
    }

    init?<T: BinaryFloatingPoint>(exactly source: T) {
        let result: Self = Builtin.fpconvert(source)
        guard result._wide == source._wide else { return nil }
        self = result
    }
}

// Representation.
extension FloatingPoint {
    @inline(__always) static var _signBit: UInt64 { 1 &<< (Builtin.sizeof(Self.self) &* 8 &- 1) }
    @inline(__always) static var _exponentUnit: UInt64 { 1 &<< _fractionWidth }
    @inline(__always) var _fraction: UInt64 { _bits & (Self._exponentUnit &- 1) }

    static var radix: Int { 2 }
    static var significandBitCount: Int { _fractionWidth }
    static var exponentBitCount: Int { Builtin.sizeof(Self.self) * 8 - 1 - _fractionWidth }
    @inline(__always) static var infinity: Self { Self(_bits: _signBit &- _exponentUnit) }
    @inline(__always) static var nan: Self { Self(_bits: _signBit &- _exponentUnit &>> 1) }
    @inline(__always) static var greatestFiniteMagnitude: Self { Self(_bits: infinity._bits &- 1) }
    static var leastNormalMagnitude: Self { Self(_bits: _exponentUnit) }
    static var leastNonzeroMagnitude: Self { Self(_bits: 1) }
    static var signalingNaN: Self { Self(_bits: infinity._bits | _exponentUnit &>> 2) }
    static var ulpOfOne: Self { Self(1) / Self(_exponentUnit) }

    @_transparent var isNaN: Bool { Builtin.fcmp_une(self, self) }
    @inline(__always) var isFinite: Bool { magnitude < Self.infinity }
    @inline(__always) var isInfinite: Bool { magnitude == Self.infinity }
    @inline(__always) var isZero: Bool { self == Self() }
    var isSignalingNaN: Bool { isNaN && _bits & Self._exponentUnit &>> 1 == 0 }
    var isNormal: Bool { isFinite && magnitude >= Self.leastNormalMagnitude }
    var isSubnormal: Bool { !isZero && magnitude < Self.leastNormalMagnitude }
    var sign: FloatingPointSign { _bits & Self._signBit == 0 ? .plus : .minus }
    var exponentBitPattern: UInt { UInt(magnitude._bits &>> Self._fractionWidth) }
    var significandBitPattern: RawSignificand { RawSignificand(_fraction) }
    var exponent: Int { isZero ? Int.min : isFinite ? Int(_ilogb(_wide)) : Int.max }

    var significand: Self {
        isZero || !isFinite ? magnitude : Self(sign: .plus, exponent: -exponent, significand: magnitude)
    }

    var nextUp: Self {
        if isNaN || self == Self.infinity { return self }
        if isZero { return Self.leastNonzeroMagnitude }
        return Self(_bits: self < Self() ? _bits &- 1 : _bits &+ 1)
    }

    var binade: Self { isFinite && !isZero ? self / significand : isZero ? self : Self.nan }
    var nextDown: Self { -(-self).nextUp }

    var ulp: Self {
        if !isFinite { return Self.nan }
        return isNormal ? Self(sign: .plus, exponent: exponent, significand: Self.ulpOfOne) : Self.leastNonzeroMagnitude
    }

    @inline(__always) init(signOf: Self, magnitudeOf: Self) {
        self.init(_bits: signOf._bits & Self._signBit | magnitudeOf.magnitude._bits)
    }

    init(sign: FloatingPointSign, exponentBitPattern: UInt, significandBitPattern: RawSignificand) {
        let exponent: UInt64 = UInt64(exponentBitPattern) &<< Self._fractionWidth & Self.infinity._bits
        let fraction: UInt64 = UInt64(significandBitPattern) & (Self._exponentUnit &- 1)
        self.init(_bits: (sign == .minus ? Self._signBit : 0) | exponent | fraction)
    }

    init(sign: FloatingPointSign, exponent: Int, significand: Self) {
        let scaled: Self = Builtin.fpconvert(_scalbn(significand._wide, Int32(clamping: exponent)))
        self = sign == .minus ? -scaled : scaled
    }
}
