// Strings compare and hash as their normal forms C do. Most text is in that form already, and is taken as bytes.

extension String: Hashable, Comparable {
    @inline(__always) static func == (a: String, b: String) -> Bool {
        if Builtin.and(a._low == b._low, a._word == b._word) { return true }
        return !a._isSmallAndPlain(with: b) && a._equals(b)
    }

    /// With their bytes reversed, the words of small strings order by text, and then by the count in the tag.
    @inline(__always) static func < (a: String, b: String) -> Bool {
        guard a._isSmallAndPlain(with: b) else { return a._order(b) < 0 }
        if a._low != b._low { return Builtin.int_bswap(a._low) < Builtin.int_bswap(b._low) }
        return Builtin.int_bswap(a._word) < Builtin.int_bswap(b._word)
    }

    @inline(__always) func hash(into hasher: inout Hasher) {
        if _isSmallAndPlain(with: self) { _hashWords(into: &hasher) } else { hasher = _hashed(from: hasher) }
    }

    @_transparent func _isSmallAndPlain(with other: String) -> Bool {
        Builtin.cmp_eq(Builtin.and(Builtin.or(_word, other._word), 0x5000_0000_0000_0000), 0)
    }

    @inline(never) func _equals(_ other: String) -> Bool {
        if _isPlain && other._isPlain && _count != other._count { return false }
        return _order(other) == 0
    }

    @inline(never) func _order(_ other: String) -> Int { _order(0, _count, other, 0, other._count) }

    /// Negative, zero or positive, as a part of this string compares with a part of the other.
    func _order(_ start: Int, _ end: Int, _ other: String, _ otherStart: Int, _ otherEnd: Int) -> Int {
        var words: (UInt64, UInt64) = _words
        var otherWords: (UInt64, UInt64) = other._words
        let order: Int = _compareText(
            Builtin.offset(_bytes(orAt: Builtin.addressOf(&words)), start), end &- start,
            Builtin.offset(other._bytes(orAt: Builtin.addressOf(&otherWords)), otherStart), otherEnd &- otherStart,
            arePlain: Builtin.and(_isPlain, other._isPlain))
        Builtin.fixLifetime(self)
        Builtin.fixLifetime(other)
        return order
    }

    @inline(__always) func _hashWords(into hasher: inout Hasher) {
        hasher._combine(_low)
        hasher._combine(_word)
    }

    @inline(never) func _hashed(from start: Hasher) -> Hasher {
        var hasher: Hasher = start
        let text: String = _isPlain ? self : _normalized()
        if text._isSmall {
            text._hashWords(into: &hasher)
            return hasher
        }
        let bytes: Builtin.RawPointer = text._largeBytes
        let last: Int = text._count &- 8
        var offset: Int = 0
        while offset < last {
            hasher._combine(_loadWord(bytes, at: offset))
            offset &+= 8
        }
        hasher._combine(_loadWord(bytes, at: last))
        hasher._combine(text._low)
        Builtin.fixLifetime(text)
        return hasher
    }

    func _normalized() -> String {
        var words: (UInt64, UInt64) = _words
        let bytes: Builtin.RawPointer = _bytes(orAt: Builtin.addressOf(&words))
        let count: Int = _count
        var offset: Int = 0
        while offset < count && _isStable(lead: _loadByte(bytes, at: offset)) { offset &+= 1 }
        let normal: String = offset == count ? self : String(_result: _runtimeNormalize(bytes, count))
        Builtin.fixLifetime(self)
        return normal
    }
}

/// Bytes decide, unless normalising could change a scalar at the first difference.
@inline(__always)
func _compareText(
    _ a: Builtin.RawPointer, _ aCount: Int, _ b: Builtin.RawPointer, _ bCount: Int, arePlain: Bool
) -> Int {
    let shared: Int = aCount < bCount ? aCount : bCount
    var offset: Int = _commonLength(a, b, limit: shared)
    var order: Int = aCount &- bCount
    if offset < shared {
        order = _loadByte(a, at: offset)._wide &- _loadByte(b, at: offset)._wide
        while _isContinuation(_loadByte(a, at: offset)) { offset &-= 1 }
    }
    if arePlain || order == 0 { return order }
    if _standsAlone(a, aCount, at: offset) && _standsAlone(b, bCount, at: offset) { return order }
    return _runtimeCompareNormalized(a, aCount, b, bCount)
}

/// Compares a word at a time. The last word may overlap the one before.
@inline(__always) func _commonLength(_ a: Builtin.RawPointer, _ b: Builtin.RawPointer, limit: Int) -> Int {
    var offset: Int = 0
    if limit < 8 {
        while offset < limit && _loadByte(a, at: offset) == _loadByte(b, at: offset) { offset &+= 1 }
        return offset
    }
    let last: Int = limit &- 8
    while offset < last && _loadWord(a, at: offset) == _loadWord(b, at: offset) { offset &+= 8 }
    offset = Builtin.select(offset < last, offset, last)
    return offset &+ (_loadWord(a, at: offset) ^ _loadWord(b, at: offset)).trailingZeroBitCount &>> 3
}

/// Whether the scalar at an offset and the one after it are stable, as far as the text goes.
func _standsAlone(_ bytes: Builtin.RawPointer, _ count: Int, at offset: Int) -> Bool {
    if offset == count { return true }
    let lead: UInt8 = _loadByte(bytes, at: offset)
    let next: Int = offset &+ _scalarLength(lead: lead)
    return _isStable(lead: lead) && (next == count || _isStable(lead: _loadByte(bytes, at: next)))
}

/// True of all scalars below U+0300, of basic Cyrillic, of the common ideographs, and of continuation bytes.
/// Normalising leaves a run of such scalars alone, and each is a character, but for the pair CR LF.
@inline(__always) func _isStable(lead: UInt8) -> Bool { lead < 0xCC || lead &- 0xD0 < 2 || lead &- 0xE4 < 6 }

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
        return _whole._order(offset, end, other._whole, other._start, other._end) == 0
    }
}
