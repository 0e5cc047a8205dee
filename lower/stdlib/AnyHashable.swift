// A hashable value of any type.

/// Values of different types are unequal, but for numbers and collections of them.
struct AnyHashable: Hashable, CustomStringConvertible, CustomDebugStringConvertible {
    /// A cast from this type is a cast from its first field.
    let base: Any
    let _key: _HashKey

    init<T: Hashable>(_ value: T) {
        if Builtin.isSubtype(T.self, AnyHashable.self) {
            self = value as! AnyHashable
            return
        }
        base = value
        _key = (value as? any _SharesKeys)?._sharedKey ?? _HashKey(value)
    }

    static func == (a: AnyHashable, b: AnyHashable) -> Bool { a._key.equals(b._key.value) }
    func hash(into hasher: inout Hasher) { _key.hash.hash(into: &hasher) }
    var description: String { String(describing: base) }
    var debugDescription: String { "AnyHashable(" + String(reflecting: base) + ")" }
}

/// What an `AnyHashable` is compared by.
struct _HashKey {
    let value: Any
    let hash: Int
    let equals: (Any) -> Bool

    init<T: Hashable>(_ value: T) {
        self.value = value
        hash = _hash(value)
        equals = { (other: Any) -> Bool in other as? T == value }
    }
}

/// A type whose values may equal those of another.
protocol _SharesKeys {
    var _sharedKey: _HashKey { get }
}

extension BinaryInteger {
    var _sharedKey: _HashKey { self < 0 ? _HashKey(Int64(self)) : _HashKey(UInt64(self)) }
}

extension _LibraryFloat {
    var _sharedKey: _HashKey {
        Int64(exactly: self)?._sharedKey ?? UInt64(exactly: self)?._sharedKey ?? _HashKey(Double(self))
    }
}

extension Array: _SharesKeys where Element: Hashable {
    var _sharedKey: _HashKey { _HashKey(map(_anyHashable)) }
}

extension Set: _SharesKeys {
    var _sharedKey: _HashKey { _HashKey(_mapKeys(_anyHashable)) }
}

extension Dictionary: _SharesKeys where Value: Hashable {
    var _sharedKey: _HashKey { _HashKey(mapValues(_anyHashable)._mapKeys(_anyHashable)) }
}

// The compiler calls this for the implicit conversion.
func _anyHashable<T: Hashable>(_ value: T) -> AnyHashable { AnyHashable(value) }

// The compiler calls these for a cast to `AnyHashable`, and to convert a set or a dictionary.

func _castToAnyHashable<T>(_ value: T) -> AnyHashable? {
    guard let hashable = value as? any Hashable else { return .none }
    return .some(_anyHashable(hashable))
}

extension Set {
    func _mapKeys<T: Hashable>(_ convert: (Element) -> T) -> Set<T> { Set<T>(map(convert)) }
}

extension Dictionary {
    func _mapKeys<T: Hashable>(_ convert: (Key) -> T) -> [T: Value] {
        [T: Value](uniqueKeysWithValues: zip(keys.map(convert), values))
    }
}
