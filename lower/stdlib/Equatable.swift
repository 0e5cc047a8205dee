// Equality, order and identity.

protocol Equatable {
    static func == (a: Self, b: Self) -> Bool
}

extension Equatable {
    @_transparent static func != (a: Self, b: Self) -> Bool { !(a == b) }
}

@_transparent func ~= <T: Equatable>(pattern: T, value: T) -> Bool { pattern == value }

protocol Comparable: Equatable {
    static func < (a: Self, b: Self) -> Bool
    static func <= (a: Self, b: Self) -> Bool
    static func > (a: Self, b: Self) -> Bool
    static func >= (a: Self, b: Self) -> Bool
}

extension Comparable {
    @inline(__always) static func <= (a: Self, b: Self) -> Bool { !(b < a) }
    @inline(__always) static func > (a: Self, b: Self) -> Bool { b < a }
    @inline(__always) static func >= (a: Self, b: Self) -> Bool { !(a < b) }
}

// Of equal values, `min` gives the first and `max` the last.

@inline(__always) func min<T: Comparable>(_ a: T, _ b: T) -> T { b < a ? b : a }
@inline(__always) func max<T: Comparable>(_ a: T, _ b: T) -> T { b >= a ? b : a }
@inline(__always) func min<T: Comparable>(_ a: T, _ b: T, _ c: T) -> T { min(min(a, b), c) }
@inline(__always) func max<T: Comparable>(_ a: T, _ b: T, _ c: T) -> T { max(max(a, b), c) }

func min<T: Comparable>(_ a: T, _ b: T, _ c: T, _ d: T, _ rest: T...) -> T {
    var least: T = min(min(a, b), min(c, d))
    for value in rest { least = min(least, value) }
    return least
}

func max<T: Comparable>(_ a: T, _ b: T, _ c: T, _ d: T, _ rest: T...) -> T {
    var greatest: T = max(max(a, b), max(c, d))
    for value in rest { greatest = max(greatest, value) }
    return greatest
}

protocol Identifiable<ID> {
    associatedtype ID: Hashable
    var id: ID { get }
}

extension Identifiable where Self: AnyObject {
    var id: ObjectIdentifier { ObjectIdentifier(_value: Builtin.bridgeToRawPointer(self)) }
}

struct ObjectIdentifier: Hashable, Comparable {
    var _value: Builtin.RawPointer

    @_transparent init(_value: Builtin.RawPointer) { self._value = _value }
    @_transparent init(_ object: AnyObject) { _value = Builtin.bridgeToRawPointer(object) }
    @_transparent init(_ type: Any.Type) { _value = Builtin.reinterpretCast(type) }

    @_transparent static func == (a: ObjectIdentifier, b: ObjectIdentifier) -> Bool { Builtin.cmp_eq(a, b) }
    @_transparent static func < (a: ObjectIdentifier, b: ObjectIdentifier) -> Bool { Builtin.cmp_ult(a, b) }
    func hash(into hasher: inout Hasher) { hasher._combine(Builtin.bitcast(self)) }
}

@inline(__always) func === (a: AnyObject?, b: AnyObject?) -> Bool {
    guard let first = a else { return b._isNil }
    guard let second = b else { return false }
    return Builtin.cmp_eq(Builtin.bridgeToRawPointer(first), Builtin.bridgeToRawPointer(second))
}

@_transparent func !== (a: AnyObject?, b: AnyObject?) -> Bool { !(a === b) }

@inline(__always) func == (a: Any.Type?, b: Any.Type?) -> Bool {
    guard let first = a else { return b._isNil }
    guard let second = b else { return false }
    return ObjectIdentifier(first) == ObjectIdentifier(second)
}

@_transparent func != (a: Any.Type?, b: Any.Type?) -> Bool { !(a == b) }
