// What the compiler calls for `type(of:)` in generic code, and for casts to and from `AnyObject`.

/// An existential that stands for a generic parameter is not looked into.
@_transparent func _genericTypeOf<T>(_ value: T) -> T.Type {
    Builtin.cmp_eq(Builtin.typeClass(T.self), 7) ? T.self : type(of: value)
}

/// Holds a value that is not an object.
final class __SwiftValue: CustomStringConvertible {
    let _value: Any

    init(_ value: Any) { _value = value }
    var description: String { (_value as? any CustomStringConvertible)?.description ?? "Swift.__SwiftValue" }
}

@inline(__always) func _bridgeToObject<T>(_ value: T) -> AnyObject? { value as? AnyObject ?? __SwiftValue(value) }

func _bridgeFromObject<T, U>(_ object: T) -> U? {
    guard let box = object as? __SwiftValue, let value = box._value as? U else { return object as? U }
    return value
}
