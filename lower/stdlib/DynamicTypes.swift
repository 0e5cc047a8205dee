// What the compiler calls for metatypes in generic code, and for casts to and from `AnyObject`.

@_transparent func _isExistential<T>(_ type: T.Type) -> Bool { Builtin.cmp_eq(Builtin.typeClass(type), 7) }

/// An existential that stands for a generic parameter is not looked into.
@_transparent func _genericTypeOf<T>(_ value: T) -> T.Type { _isExistential(T.self) ? T.self : type(of: value) }

/// No existential conforms to its own protocol, but for `any Error`.
@inline(__always) func _castToConformingType<T, U>(_ type: T.Type) -> U? {
    _isExistential(T.self) && !Builtin.isSubtype(T.self, (any Error).self) ? nil : type as? U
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
