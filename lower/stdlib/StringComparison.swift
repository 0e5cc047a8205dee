// Strings compare and hash as their normal forms C do. Plain text is in that form already, and is taken as bytes.

extension String: Hashable, Comparable {
    @inline(__always) static func == (a: String, b: String) -> Bool {
        if Builtin.and(a._low == b._low, a._word == b._word) { return true }
        // Plain strings with different words are equal only if both are long.
        let flags: UInt64 = (a._word | b._word) & String._special | a._word & b._word & String._large
        return flags != 0 && a._equals(b)
    }

    /// With their bytes reversed, the words of small strings order by text, and then by the count in the tag.
    @inline(__always) static func < (a: String, b: String) -> Bool {
        guard a._isSmallAndPlain(with: b) else { return a._order(b) < 0 }
        if a._low != b._low { return Builtin.int_bswap(a._low) < Builtin.int_bswap(b._low) }
        return Builtin.int_bswap(a._word) < Builtin.int_bswap(b._word)
    }

    @inline(__always) func hash(into hasher: inout Hasher) {
        let words: (UInt64, UInt64) = _isSmallAndPlain(with: self) ? _words : _hashWords(seed: hasher._mixed)
        hasher._combine(words.0)
        hasher._combine(words.1)
    }

    @_transparent func _isSmallAndPlain(with other: String) -> Bool {
        Builtin.cmp_eq(Builtin.and(Builtin.or(_word, other._word), 0x5000_0000_0000_0000), 0)
    }

    /// Whether it is small, and all its scalars are below U+0300, which normalising leaves alone. Adding 0x34 to the
    /// low seven bits of a byte carries if the byte is 0x4C, 0xCC or more than either.
    @inline(__always) var _isSmallAndLatin: Bool {
        let low: UInt64 = _low & (_low & 0x7F7F_7F7F_7F7F_7F7F &+ 0x3434_3434_3434_3434)
        let high: UInt64 = _payload & (_word & 0x7F7F_7F7F_7F7F_7F7F &+ 0x3434_3434_3434_3434)
        return Builtin.and(_isSmall, (low | high) & 0x8080_8080_8080_8080 == 0)
    }

    @inline(never) func _equals(_ other: String) -> Bool {
        if Builtin.and(_isSmallAndLatin, other._isSmallAndLatin) { return _low == other._low && _word == other._word }
        if _isPlain && other._isPlain && _count != other._count { return false }
        return _order(0, _count, other, 0, other._count) == 0
    }

    @inline(never) func _order(_ other: String) -> Int { _order(0, _count, other, 0, other._count) }

    /// Negative, zero or positive, as a part of this string compares with a part of the other.
    @inline(never) func _order(_ start: Int, _ end: Int, _ other: String, _ otherStart: Int, _ otherEnd: Int) -> Int {
        var words: (UInt64, UInt64) = _words
        var otherWords: (UInt64, UInt64) = other._words
        let a: Builtin.RawPointer = Builtin.offset(_bytes(orAt: Builtin.addressOf(&words)), start)
        let b: Builtin.RawPointer = Builtin.offset(other._bytes(orAt: Builtin.addressOf(&otherWords)), otherStart)
        let count: Int = end &- start
        let otherCount: Int = otherEnd &- otherStart
        var order: Int = 0
        if Builtin.and(_isPlain, other._isPlain) {
            order = _memcmp(a, b, Builtin.select(count < otherCount, count, otherCount))._wide
            order = Builtin.select(order == 0, count &- otherCount, order)
        } else {
            order = _runtimeCompareNormalized(a, count, b, otherCount)
        }
        Builtin.fixLifetime(self)
        Builtin.fixLifetime(other)
        return order
    }

    /// Two words that are the same for all strings that equal this one.
    @inline(never) func _hashWords(seed: UInt64) -> (UInt64, UInt64) {
        if _isSmallAndLatin { return _words }
        var text: String = self
        if !_isPlain && _withBytes(_runtimeIsNormal) == 0 { text = String(_result: _withBytes(_runtimeNormalize)) }
        if text._isSmall { return text._words }
        let hash: UInt64 = _runtimeHashText(text._largeBytes, text._count, seed)
        Builtin.fixLifetime(text)
        return (hash, 0)
    }
}

extension StringProtocol {
    @inline(__always) func _compare<Other: StringProtocol>(_ other: Other) -> Int {
        _whole._order(_start, _end, other._whole, other._start, other._end)
    }

    static func == <Other: StringProtocol>(a: Self, b: Other) -> Bool { a._compare(b) == 0 }
    static func != <Other: StringProtocol>(a: Self, b: Other) -> Bool { a._compare(b) != 0 }
    static func < <Other: StringProtocol>(a: Self, b: Other) -> Bool { a._compare(b) < 0 }
    static func <= <Other: StringProtocol>(a: Self, b: Other) -> Bool { a._compare(b) <= 0 }
    static func > <Other: StringProtocol>(a: Self, b: Other) -> Bool { a._compare(b) > 0 }
    static func >= <Other: StringProtocol>(a: Self, b: Other) -> Bool { a._compare(b) >= 0 }

    func hasPrefix<Other: StringProtocol>(_ prefix: Other) -> Bool {
        guard _whole._isPlain && prefix._whole._isPlain else { return starts(with: prefix) }
        return _hasBytes(of: prefix, at: _start)
    }

    func hasSuffix<Other: StringProtocol>(_ suffix: Other) -> Bool {
        guard _whole._isPlain && suffix._whole._isPlain else { return self.suffix(suffix.count)._compare(suffix) == 0 }
        return _hasBytes(of: suffix, at: _end &- (suffix._end &- suffix._start))
    }

    /// Both texts are plain.
    func _hasBytes<Other: StringProtocol>(of other: Other, at offset: Int) -> Bool {
        let end: Int = offset &+ other._end &- other._start
        if offset < _start || end > _end { return false }
        if offset < end && _whole._byte(at: offset) != other._whole._byte(at: other._start) { return false }
        return _whole._order(offset, end, other._whole, other._start, other._end) == 0
    }
}
