// Arithmetic that integers and floating-point numbers share.

protocol AdditiveArithmetic: Equatable {
    static var zero: Self { get }
    static func + (a: Self, b: Self) -> Self
    static func - (a: Self, b: Self) -> Self
    static func += (a: inout Self, b: Self)
    static func -= (a: inout Self, b: Self)
}

extension AdditiveArithmetic {
    @_transparent static func += (a: inout Self, b: Self) { a = a + b }
    @_transparent static func -= (a: inout Self, b: Self) { a = a - b }
    @_transparent static prefix func + (a: Self) -> Self { a }
}

extension AdditiveArithmetic where Self: ExpressibleByIntegerLiteral {
    @_transparent static var zero: Self { 0 }
}

protocol Numeric: AdditiveArithmetic, ExpressibleByIntegerLiteral {
    associatedtype Magnitude: Comparable, Numeric
    init?<T: BinaryInteger>(exactly source: T)
    var magnitude: Magnitude { get }
    static func * (a: Self, b: Self) -> Self
    static func *= (a: inout Self, b: Self)
}

protocol SignedNumeric: Numeric {
    static prefix func - (a: Self) -> Self
    mutating func negate()
    /// Floating-point numbers clear their sign instead, which `-0.0` has without being negative.
    func _absolute(isNegative: Bool) -> Self
}

extension SignedNumeric {
    @_transparent static prefix func - (a: Self) -> Self {
        var negated: Self = a
        negated.negate()
        return negated
    }

    @_transparent mutating func negate() { self = Self.zero - self }
    @inline(__always) func _absolute(isNegative: Bool) -> Self { isNegative ? -self : self }
}

@_transparent func abs<T: SignedNumeric & Comparable>(_ value: T) -> T { value._absolute(isNegative: value < T.zero) }
