// Text as a collection of characters. Strings and substrings share all of this.

/// A run of a string's bytes. All views of a string share its indices.
protocol _TextSpan: BidirectionalCollection where Index == String.Index {
    var _whole: String { get }
    var _start: Int { get }
    var _end: Int { get }
}

extension _TextSpan {
    @_transparent var startIndex: String.Index { String.Index(_offset: _start) }
    @_transparent var endIndex: String.Index { String.Index(_offset: _end) }
    @inline(__always) var isEmpty: Bool { _start == _end }
    @inline(__always) var _string: String { _whole._copy(from: _start, to: _end) }

    /// The offset of an element, which must exist.
    @inline(__always) func _checked(_ offset: Int) -> Int {
        Builtin.condFail(Builtin.cmp_uge(offset &- _start, _end &- _start), "String index is out of bounds")
        return offset
    }

    /// An index that may also be the end.
    @inline(__always) func _index(at offset: Int) -> String.Index {
        Builtin.condFail(Builtin.cmp_ugt(offset &- _start, _end &- _start), "String index is out of bounds")
        return String.Index(_offset: offset)
    }

    @inline(__always) func _checkRange(_ bounds: Range<String.Index>) {
        let isOutside: Bool = Builtin.or(bounds.lowerBound._offset < _start, bounds.upperBound._offset > _end)
        Builtin.condFail(isOutside, "String index range is out of bounds")
    }

    /// `index(_:offsetBy:limitedBy:)` where every element is one byte.
    @inline(__always) func _index(_ i: String.Index, bytes: Int, limit: String.Index) -> String.Index? {
        let room: Int = limit._offset &- i._offset
        if bytes > 0 ? room >= 0 && room < bytes : room <= 0 && bytes < room { return .none }
        return .some(_index(at: i._offset &+ bytes))
    }
}

protocol StringProtocol: _TextSpan, Hashable, Comparable, LosslessStringConvertible, TextOutputStream,
    ExpressibleByStringInterpolation
where Element == Character, SubSequence == Substring, StringLiteralType == String {}

extension StringProtocol {
    @inline(__always) var count: Int { _whole._isPlain ? _end &- _start : _whole._characterCount(_start, _end) }
    @inline(__always) var description: String { _string }

    @inline(__always) subscript(position: String.Index) -> Character {
        let offset: Int = _checked(position._offset)
        if _whole._isPlain { return Character(_plain: _whole._byte(at: offset)) }
        return _whole._character(from: offset, limit: _end)
    }

    @inline(__always) subscript(bounds: Range<String.Index>) -> Substring {
        _checkRange(bounds)
        let start: Int = _whole._scalarStart(bounds.lowerBound._offset)
        return Substring(_whole: _whole, _start: start, _end: _whole._scalarStart(bounds.upperBound._offset))
    }

    @inline(__always) func _next(_ position: inout String.Index) -> Character? {
        let offset: Int = position._offset
        guard offset < _end else { return .none }
        if _whole._isPlain {
            position = String.Index(_offset: offset &+ 1)
            return .some(Character(_plain: _whole._byte(at: offset)))
        }
        let character: Character = _whole._character(from: offset, limit: _end)
        position = String.Index(_offset: offset &+ character._string._count)
        return .some(character)
    }

    @inline(__always) func index(after i: String.Index) -> String.Index {
        let offset: Int = _checked(i._offset)
        return String.Index(_offset: _whole._isPlain ? offset &+ 1 : _whole._boundary(after: offset, limit: _end))
    }

    @inline(__always) func index(before i: String.Index) -> String.Index {
        let offset: Int = _checked(i._offset &- 1)
        return String.Index(_offset: _whole._isPlain ? offset : _whole._boundary(before: i._offset, limit: _start))
    }

    func index(_ i: String.Index, offsetBy distance: Int) -> String.Index {
        _whole._isPlain ? _index(at: i._offset &+ distance) : _step(i, by: distance)
    }

    func index(_ i: String.Index, offsetBy distance: Int, limitedBy limit: String.Index) -> String.Index? {
        _whole._isPlain ? _index(i, bytes: distance, limit: limit) : _step(i, by: distance, limit: limit)
    }

    func distance(from start: String.Index, to end: String.Index) -> Int {
        guard _whole._isPlain else { return _steps(from: start, to: end) }
        return _index(at: end._offset)._offset &- _index(at: start._offset)._offset
    }

    func uppercased() -> String { _string._mappingCase(toUpper: true) }
    func lowercased() -> String { _string._mappingCase(toUpper: false) }
}

extension String {
    /// A byte offset. In the UTF-16 view, the second byte of a scalar stands for its trailing surrogate.
    struct Index: Comparable, Hashable {
        let _offset: Int

        @_transparent init(_offset: Int) { self._offset = _offset }

        init<S: StringProtocol>(utf16Offset offset: Int, in text: S) {
            self = text.utf16.index(text.startIndex, offsetBy: offset, limitedBy: text.endIndex) ?? text.endIndex
        }

        func utf16Offset<S: StringProtocol>(in text: S) -> Int { text.utf16.distance(from: text.startIndex, to: self) }
        @_transparent static func == (a: Index, b: Index) -> Bool { Builtin.cmp_eq(a._offset, b._offset) }
        @_transparent static func < (a: Index, b: Index) -> Bool { Builtin.cmp_slt(a._offset, b._offset) }
        func hash(into hasher: inout Hasher) { _offset.hash(into: &hasher) }
    }
}

// The boundaries of characters in text that is not plain.
extension String {
    /// An index from another view may point into a scalar.
    @inline(__always) func _scalarStart(_ offset: Int) -> Int { _isPlain ? offset : _leadOffset(offset) }

    @inline(never) func _leadOffset(_ offset: Int) -> Int {
        var start: Int = offset
        while start < _count && _isContinuation(_byte(at: start)) { start &-= 1 }
        return start
    }

    @inline(never) func _characterCount(_ start: Int, _ end: Int) -> Int {
        _withBytes({ (bytes: Builtin.RawPointer, _: Int) -> Int in
            _runtimeCountGraphemes(Builtin.offset(bytes, start), end &- start)
        })
    }

    @inline(never) func _boundary(after offset: Int, limit: Int) -> Int {
        let start: Int = _leadOffset(offset)
        return start &+ _withBytes({ (bytes: Builtin.RawPointer, _: Int) -> Int in
            _runtimeFirstGrapheme(Builtin.offset(bytes, start), limit &- start)
        })
    }

    @inline(never) func _boundary(before offset: Int, limit: Int) -> Int {
        let end: Int = _leadOffset(offset)
        return end &- _withBytes({ (bytes: Builtin.RawPointer, _: Int) -> Int in
            _runtimeLastGrapheme(Builtin.offset(bytes, limit), end &- limit)
        })
    }

    @inline(never) func _character(from offset: Int, limit: Int) -> Character {
        var words: (UInt64, UInt64) = _words
        let bytes: Builtin.RawPointer = _bytes(orAt: Builtin.addressOf(&words))
        defer { Builtin.fixLifetime(self) }
        let lead: UInt8 = _loadByte(bytes, at: offset)
        let next: Int = offset &+ 1 &+ (lead &>> 7)._wide
        // No scalar below U+0300 joins another, but for a line feed after a carriage return.
        if lead < 0xCC && lead != 13 && !_isContinuation(lead) && (next == limit || _loadByte(bytes, at: next) < 0xCC) {
            if lead < 0x80 { return Character(_plain: lead) }
            let pair: UInt16 = Builtin.load(Builtin.offset(bytes, offset))
            let text: String = String(_low: Builtin.zextOrBitCast(pair), high: 0, count: 2, flags: String._special)
            return Character(_literal: text)
        }
        return Character(_cluster: _copy(from: _leadOffset(offset), to: _boundary(after: offset, limit: limit)))
    }

    @inline(never) func _mappingCase(toUpper: Bool) -> String {
        if _isSmallAndPlain(with: self) {
            let high: UInt64 = _mapCase(_payload, toUpper: toUpper)
            return String(_low: _mapCase(_low, toUpper: toUpper), high: high, count: _nibble, flags: 0)
        }
        return String(_result: toUpper ? _withBytes(_runtimeUppercase) : _withBytes(_runtimeLowercase))
    }
}

/// Maps eight ASCII bytes at once. A byte's top bit tells whether it has reached the first letter, or passed the last.
func _mapCase(_ word: UInt64, toUpper: Bool) -> UInt64 {
    let reached: UInt64 = word &+ (toUpper ? 0x1F1F_1F1F_1F1F_1F1F : 0x3F3F_3F3F_3F3F_3F3F)
    let passed: UInt64 = reached &- 0x1A1A_1A1A_1A1A_1A1A
    return word ^ (reached & ~passed & 0x8080_8080_8080_8080) &>> 2
}
