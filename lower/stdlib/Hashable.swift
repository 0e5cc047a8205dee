// Hashing. The hashes that a program can see are the same on every run. Those within a table have a random seed, on
// which no order depends.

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

    /// The seed is an address, which the system chooses at random for each run and which costs nothing to fetch.
    @inline(__always) static var _seeded: Hasher {
        var hasher: Hasher = Hasher()
        hasher._state = Builtin.bitcast(Builtin.bridgeToRawPointer(Array<UInt8>()._buffer))
        return hasher
    }

    @_transparent static var _goldenRatio: UInt64 { 0x9E37_79B9_7F4A_7C15 }

    /// Folds the two halves of a full product together, so that every bit of the state reaches every other.
    @inline(__always) var _mixed: UInt64 {
        Builtin.xor(Builtin.umulhi(_state, Hasher._goldenRatio), Builtin.mul(_state, Hasher._goldenRatio))
    }

    /// The last word is left unmixed, for `_HashIndex.tag(of:)`.
    @inline(__always) mutating func _combine(_ word: UInt64) { _state = Builtin.xor(_mixed, word) }
    @_transparent mutating func combine<T: Hashable>(_ value: T) { value.hash(into: &self) }
    mutating func combine(bytes: UnsafeRawBufferPointer) { for byte in bytes { combine(byte) } }
    @inline(__always) func finalize() -> Int { Builtin.bitcast(Builtin.mul(_mixed, 0xD6E8_FEB8_6659_FD93)) }
}
