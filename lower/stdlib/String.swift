// How a string holds its UTF-8 bytes, and how it grows.
//
// A string is two words, the second a bridge object whose top byte is a tag:
//
//     form      _low           _object, bits 0 to 55    bits 56 to 59       bit 60    bit 62    bit 63
//     small     bytes 0 to 7   bytes 8 to 14            count               special   0         1
//     literal   count          address of the bytes     0                   special   1         1
//     heap      count          a `_Buffer<UInt8>`       words to its tail   special   1         0
//
// Every string of up to 15 bytes is small, and its unused bytes are zero. A string that is not *special* is *plain*:
// ASCII without a carriage return, so that each byte is one character. The flag is exact in a small string, so equal
// bytes make equal words. A longer one may keep it after losing its special bytes.

struct String {
    var _low: UInt64
    var _object: Builtin.BridgeObject

    @_transparent init(_low: UInt64, word: UInt64) {
        self._low = _low
        _object = Builtin.valueToBridgeObject(Builtin.bitcast(word))
    }

    @_transparent init() { self.init(_low: 0, word: 0x8000_0000_0000_0000) }

    @_transparent init(_low: UInt64, high: UInt64, count: Int, flags: UInt64) {
        let tag: UInt64 = Builtin.or(Builtin.bitcast(Builtin.shl(Builtin.or(count, 0x80), 56)), flags)
        self.init(_low: _low, word: Builtin.or(high, tag))
    }

    @_transparent init(_smallLiteral low: UInt64, high: UInt64, count: Int, isPlain: Bool) {
        self.init(_low: low, high: high, count: count, flags: Builtin.select(isPlain, 0, String._special))
    }

    @_transparent init(_staticLiteral bytes: Builtin.RawPointer, count: Int, isPlain: Bool) {
        let tag: UInt64 = Builtin.select(isPlain, 0xC000_0000_0000_0000, 0xD000_0000_0000_0000)
        self.init(_low: Builtin.bitcast(count), word: Builtin.or(Builtin.bitcast(bytes), tag))
    }

    /// Copies valid UTF-8. The flags are 0 if it is known to be plain.
    @inline(never) init(_bytes bytes: Builtin.RawPointer, count: Int, flags: UInt64) {
        if count > 15 {
            self.init()
            _reallocate(for: count, flags: flags == 0 ? 0 : _flags(of: bytes, count: count))
            _low = Builtin.bitcast(count)
            Builtin.copyArray(UInt8.self, _largeBytes, bytes, count)
            Builtin.fixLifetime(_object)
            return
        }
        var low: UInt64 = 0
        var high: UInt64 = 0
        if count >= 8 {
            low = _loadWord(bytes, at: 0)
            high = (_loadWord(bytes, at: count &- 8) &>> 8) &>> (120 &- count &* 8)
        } else {
            var index: Int = count
            while index > 0 {
                index &-= 1
                low = low &<< 8 | Builtin.zextOrBitCast(_loadByte(bytes, at: index))
            }
        }
        self.init(_low: low, high: high, count: count, flags: _flags(of: low) | _flags(of: high))
    }

    /// Copies the text that the runtime has just made.
    @inline(never) init(_result count: Int) {
        self.init(_bytes: _runtimeResult(), count: count, flags: String._special)
    }
}

// Reading.
extension String {
    @_transparent static var _special: UInt64 { 0x1000_0000_0000_0000 }
    @_transparent static var _large: UInt64 { 0x4000_0000_0000_0000 }
    @_transparent var _word: UInt64 { Builtin.bitcast(Builtin.castBitPatternFromBridgeObject(_object)) }
    @_transparent var _words: (UInt64, UInt64) { (_low, _word) }
    @_transparent var _payload: UInt64 { Builtin.and(_word, 0x00FF_FFFF_FFFF_FFFF) }
    @_transparent var _nibble: Int { Builtin.bitcast(Builtin.and(Builtin.lshr(_word, 56), 15)) }
    @_transparent var _specialFlag: UInt64 { Builtin.and(_word, String._special) }
    @_transparent var _isPlain: Bool { Builtin.cmp_eq(_specialFlag, 0) }
    @_transparent var _isSmall: Bool { Builtin.cmp_eq(Builtin.and(_word, String._large), 0) }
    @inline(__always) var _count: Int { Builtin.select(_isSmall, _nibble, Builtin.bitcast(_low)) }

    /// The bytes of a string that is not small. The caller keeps the string alive while it uses them.
    @inline(__always) var _largeBytes: Builtin.RawPointer {
        Builtin.offset(Builtin.bitcast(_payload), Builtin.shl(_nibble, 3))
    }

    /// `words` points to a copy of `_words`, which holds the bytes of a small string.
    @inline(__always) func _bytes(orAt words: Builtin.RawPointer) -> Builtin.RawPointer {
        _isSmall ? words : _largeBytes
    }

    @inline(__always) func _withBytes<Result>(_ body: (Builtin.RawPointer, Int) -> Result) -> Result {
        var words: (UInt64, UInt64) = _words
        let result: Result = body(_bytes(orAt: Builtin.addressOf(&words)), _count)
        Builtin.fixLifetime(self)
        return result
    }

    @inline(__always) func _byte(at offset: Int) -> UInt8 {
        if _isSmall { return Builtin.truncOrBitCast(Builtin.select(offset < 8, _low, _word) &>> (offset &* 8)) }
        let byte: UInt8 = _loadByte(_largeBytes, at: offset)
        Builtin.fixLifetime(self)
        return byte
    }

    /// The bytes between two scalar boundaries.
    @inline(never) func _copy(from start: Int, to end: Int) -> String {
        if end &- start == _count { return self }
        var words: (UInt64, UInt64) = _words
        let bytes: Builtin.RawPointer = Builtin.offset(_bytes(orAt: Builtin.addressOf(&words)), start)
        let part: String = String(_bytes: bytes, count: end &- start, flags: _specialFlag)
        Builtin.fixLifetime(self)
        return part
    }
}

// Changing.
extension String {
    /// The two quick cases call nothing, and so need no frame.
    @inline(never) mutating func append(_ other: String) {
        let (low, word): (UInt64, UInt64) = other._words
        let extra: Int = other._nibble
        if (_word | word) & String._large == 0 && _nibble &+ extra < 16 {
            let shift: Int = _nibble &* 8
            let high: UInt64 = other._payload
            let spilled: UInt64 = Builtin.select(
                shift < 64, (low &>> 1) &>> (63 &- shift) | high &<< shift, low &<< shift)
            let tagged: UInt64 = (_word &+ (word & 0x0F00_0000_0000_0000)) | other._specialFlag
            let words: (UInt64, UInt64) = (_low | Builtin.select(shift < 64, low &<< shift, 0), tagged | spilled)
            // An assignment would ask whether the old value has to be released.
            Builtin.initialize(words, Builtin.addressOf(&self))
        } else if other._isSmall && _hasRoom(for: extra, flags: other._specialFlag) {
            Builtin.initialize((low, word), Builtin.offset(_largeBytes, Builtin.bitcast(_low)))
            _low &+= Builtin.bitcast(extra)
            Builtin.fixLifetime(_object)
        } else {
            _append(copying: other)
        }
    }

    @inline(never) mutating func _append(copying other: String) {
        let extra: Int = other._count
        let end: Builtin.RawPointer = _grow(by: extra, flags: other._specialFlag)
        if other._isSmall {
            Builtin.initialize(other._words, end)
        } else {
            Builtin.copyArray(UInt8.self, end, other._largeBytes, extra)
        }
        Builtin.fixLifetime(_object)
        Builtin.fixLifetime(other)
    }

    /// Whether more bytes, with these flags, can go in the present buffer, and two whole words after them.
    @inline(__always) mutating func _hasRoom(for extra: Int, flags: UInt64) -> Bool {
        Builtin.isUnique(&_object) && _low._wide &+ extra &+ 16 <= _storage.capacity && flags & ~_word == 0
    }

    /// Adds to the count, which must pass 15, and returns the place for the new bytes. There is room for two whole
    /// words there, however few bytes are added.
    @inline(__always) mutating func _grow(by extra: Int, flags: UInt64) -> Builtin.RawPointer {
        let count: Int = _count
        if !_hasRoom(for: extra, flags: flags) { _reallocate(for: count &+ extra, flags: flags) }
        _low = Builtin.bitcast(count &+ extra)
        return Builtin.offset(_largeBytes, count)
    }

    @_transparent var _storage: _Buffer<UInt8> { Builtin.castReferenceFromBridgeObject(_object) }

    /// A string that outgrows its own buffer doubles it, so that appending takes constant time on average.
    @inline(never) mutating func _reallocate(for needed: Int, flags: UInt64) {
        let count: Int = _count
        let room: Int = Builtin.isUnique(&_object) && count &* 2 > needed ? count &* 2 : needed
        let buffer: _Buffer<UInt8> = _Buffer<UInt8>._allocate(capacity: (room &+ 23) & -8)
        let tail: Builtin.RawPointer = buffer._address(0)
        if _isSmall {
            Builtin.initialize(_words, tail)
        } else {
            Builtin.copyArray(UInt8.self, tail, _largeBytes, count)
            Builtin.fixLifetime(self)
        }
        let tailAddress: UInt64 = Builtin.bitcast(tail)
        let distance: UInt64 = tailAddress &- Builtin.bitcast(Builtin.bridgeToRawPointer(buffer))
        let tag: UInt64 = String._large | distance &<< 53 | flags | _specialFlag
        _object = Builtin.castToBridgeObject(buffer, Builtin.bitcast(tag))
        _low = Builtin.bitcast(count)
    }

    /// The count is not in the buffer, so even a shared one can stay.
    mutating func _truncate(to count: Int) {
        if count > 15 { _low = Builtin.bitcast(count) } else { self = _copy(from: 0, to: count) }
    }
}

@_transparent func _loadByte(_ bytes: Builtin.RawPointer, at offset: Int) -> UInt8 {
    Builtin.load(Builtin.offset(bytes, offset))
}

@_transparent func _loadWord(_ bytes: Builtin.RawPointer, at offset: Int) -> UInt64 {
    Builtin.load(Builtin.offset(bytes, offset))
}

/// The flag of eight bytes. Of ASCII bytes, only a carriage return becomes zero and then borrows.
@inline(__always) func _flags(of word: UInt64) -> UInt64 {
    let borrowed: UInt64 = (word ^ 0x0D0D_0D0D_0D0D_0D0D) &- 0x0101_0101_0101_0101
    return Builtin.select((word | borrowed) & 0x8080_8080_8080_8080 == 0, 0, String._special)
}

/// The flag of at least eight bytes.
func _flags(of bytes: Builtin.RawPointer, count: Int) -> UInt64 {
    var flags: UInt64 = _flags(of: _loadWord(bytes, at: count &- 8))
    var offset: Int = 0
    while flags == 0 && offset &+ 8 < count {
        flags = _flags(of: _loadWord(bytes, at: offset))
        offset &+= 8
    }
    return flags
}
