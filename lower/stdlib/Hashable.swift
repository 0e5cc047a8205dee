// Hashing. There is no random seed, so a program behaves alike on every run.

protocol Hashable: Equatable {
    func hash(into hasher: inout Hasher)
}

extension Hashable {
    @inline(__always) var hashValue: Int { _hash(self) }
}

/// Unlike `hashValue`, this cannot be replaced by a program's own.
@inline(__always) func _hash<T: Hashable>(_ value: T) -> Int {
    var hasher: Hasher = Hasher()
    value.hash(into: &hasher)
    return hasher.finalize()
}

struct Hasher {
    var _state: UInt64

    @_transparent init() { _state = 0x243F_6A88_85A3_08D3 }

    /// Folds the two halves of a full product together, so that every bit of the word reaches every bit of the state.
    @inline(__always) mutating func _combine(_ word: UInt64) {
        let mixed: UInt64 = Builtin.xor(_state, word)
        let factor: UInt64 = 0x9E37_79B9_7F4A_7C15
        _state = Builtin.xor(Builtin.umulhi(mixed, factor), Builtin.mul(mixed, factor))
    }

    @_transparent mutating func combine<T: Hashable>(_ value: T) { value.hash(into: &self) }

    @inline(__always) func finalize() -> Int {
        let factor: UInt64 = 0xD6E8_FEB8_6659_FD93
        return Builtin.bitcast(Builtin.mul(_state, factor))
    }
}

/// Any hashable value. Values of different types are unequal.
struct AnyHashable: Hashable, CustomStringConvertible, CustomDebugStringConvertible {
    /// A cast from this type is a cast from its first field.
    let base: Any
    let _baseHash: Int
    let _equals: (Any) -> Bool

    init<T: Hashable>(_ value: T) {
        if Builtin.isSubtype(T.self, AnyHashable.self) {
            self = Builtin.reinterpretCast(value)
            return
        }
        base = value
        _baseHash = _hash(value)
        _equals = { (other: Any) -> Bool in
            guard let same = other as? T else { return false }
            return same == value
        }
    }

    static func == (a: AnyHashable, b: AnyHashable) -> Bool { a._equals(b.base) }
    func hash(into hasher: inout Hasher) { _baseHash.hash(into: &hasher) }
    var description: String { String(describing: base) }
    var debugDescription: String { "AnyHashable(" + String(reflecting: base) + ")" }
}

// The compiler calls this for the implicit conversion.
func _anyHashable<T: Hashable>(_ value: T) -> AnyHashable { AnyHashable(value) }
