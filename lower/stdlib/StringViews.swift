// A string's UTF-8 bytes, UTF-16 code units and Unicode scalars.

/// Another way to see the bytes of a substring.
protocol _TextView: _TextSpan {
    var _text: Substring { get }
    init(_text: Substring)
}

extension _TextView {
    @_transparent var _whole: String { _text._whole }
    @_transparent var _start: Int { _text._start }
    @_transparent var _end: Int { _text._end }

    /// The bounds may lie within a scalar.
    @inline(__always) func _units(in bounds: Range<String.Index>) -> Self {
        _checkRange(bounds)
        return Self(_text: Substring(_whole: _whole, _start: bounds.lowerBound._offset, _end: bounds.upperBound._offset))
    }
}

extension StringProtocol {
    @_transparent var _asSubstring: Substring { Substring(_whole: _whole, _start: _start, _end: _end) }
    @inline(__always) var utf8: String.UTF8View { String.UTF8View(_text: _asSubstring) }
    @inline(__always) var utf16: String.UTF16View { String.UTF16View(_text: _asSubstring) }
    @inline(__always) var unicodeScalars: String.UnicodeScalarView { String.UnicodeScalarView(_text: _asSubstring) }
}

extension String {
    var unicodeScalars: String.UnicodeScalarView {
        @inline(__always) get { String.UnicodeScalarView(_text: _asSubstring) }
        _modify {
            var view: String.UnicodeScalarView = String.UnicodeScalarView(_text: _asSubstring)
            self = String()
            defer { self = view._string }
            yield &view
        }
    }

    struct UTF8View: _TextView, CustomStringConvertible {
        typealias Element = UInt8
        typealias Index = String.Index
        typealias Iterator = IndexingIterator<String.UTF8View>
        typealias SubSequence = String.UTF8View
        let _text: Substring

        @_transparent var count: Int { _end &- _start }
        var description: String { String(decoding: self, as: UTF8.self) }
        @inline(__always) subscript(position: String.Index) -> UInt8 { _whole._byte(at: _checked(position._offset)) }
        @inline(__always) func index(after i: String.Index) -> String.Index { _index(at: i._offset &+ 1) }
        @inline(__always) func index(before i: String.Index) -> String.Index { _index(at: i._offset &- 1) }
        func index(_ i: String.Index, offsetBy distance: Int) -> String.Index { _index(at: i._offset &+ distance) }
        func distance(from start: String.Index, to end: String.Index) -> Int { end._offset &- start._offset }

        func index(_ i: String.Index, offsetBy distance: Int, limitedBy limit: String.Index) -> String.Index? {
            _index(i, bytes: distance, limit: limit)
        }

        subscript(bounds: Range<String.Index>) -> String.UTF8View { _units(in: bounds) }

        @inline(__always) func _next(_ position: inout String.Index) -> UInt8? {
            let offset: Int = position._offset
            guard offset < _end else { return .none }
            position = String.Index(_offset: offset &+ 1)
            return .some(_whole._byte(at: offset))
        }

        func _append(to array: inout [UInt8]) {
            if isEmpty { return }
            array._reserveRoom(for: count)
            if Builtin.isErased(UInt8.self) {
                for byte in self { array.append(byte) }
                return
            }
            var words: (UInt64, UInt64) = _whole._words
            let bytes: Builtin.RawPointer = Builtin.offset(_whole._bytes(orAt: Builtin.addressOf(&words)), _start)
            Builtin.copyArray(UInt8.self, array._buffer._address(array.count), bytes, count)
            array._buffer.count = array.count &+ count
            Builtin.fixLifetime(self)
        }
    }

    struct UTF16View: _TextView, CustomStringConvertible {
        typealias Element = UInt16
        typealias Index = String.Index
        typealias Iterator = IndexingIterator<String.UTF16View>
        typealias SubSequence = String.UTF16View
        let _text: Substring

        var description: String { String(decoding: self, as: UTF16.self) }

        subscript(position: String.Index) -> UInt16 {
            var cursor: String.Index = String.Index(_offset: _checked(position._offset))
            return _next(&cursor)!
        }

        @inline(__always) func _next(_ position: inout String.Index) -> UInt16? {
            let offset: Int = position._offset
            guard offset < _end else { return .none }
            let lead: UInt8 = _whole._byte(at: offset)
            let unit: (value: UInt16, end: Int) = lead < 0x80 ? (UInt16(lead), offset &+ 1) : _whole._longUnit(at: offset)
            position = String.Index(_offset: unit.end)
            return .some(unit.value)
        }

        subscript(bounds: Range<String.Index>) -> String.UTF16View { _units(in: bounds) }

        func index(after i: String.Index) -> String.Index {
            var cursor: String.Index = String.Index(_offset: _checked(i._offset))
            _ = _next(&cursor)
            return cursor
        }

        func index(before i: String.Index) -> String.Index {
            let start: Int = _whole._scalarStart(_checked(i._offset &- 1))
            return String.Index(_offset: i._offset &- start == 4 ? start &+ 1 : start)
        }

        func index(_ i: String.Index, offsetBy distance: Int) -> String.Index {
            _whole._isPlain ? _index(at: i._offset &+ distance) : _step(i, by: distance)
        }

        func distance(from start: String.Index, to end: String.Index) -> Int {
            _whole._isPlain ? end._offset &- start._offset : _steps(from: start, to: end)
        }
    }

    struct UnicodeScalarView: _TextView, RangeReplaceableCollection, CustomStringConvertible {
        typealias Element = Unicode.Scalar
        typealias Index = String.Index
        typealias Iterator = IndexingIterator<String.UnicodeScalarView>
        typealias SubSequence = String.UnicodeScalarView
        var _text: Substring

        @_transparent init(_text: Substring) { self._text = _text }
        init() { _text = Substring() }

        var description: String { _string }

        @inline(__always) subscript(position: String.Index) -> Unicode.Scalar {
            _whole._scalar(at: _whole._scalarStart(_checked(position._offset)))
        }

        subscript(bounds: Range<String.Index>) -> String.UnicodeScalarView { _text[bounds].unicodeScalars }

        @inline(__always) func index(after i: String.Index) -> String.Index {
            let start: Int = _whole._scalarStart(_checked(i._offset))
            return String.Index(_offset: start &+ _scalarLength(lead: _whole._byte(at: start)))
        }

        func index(before i: String.Index) -> String.Index {
            String.Index(_offset: _whole._scalarStart(_checked(i._offset &- 1)))
        }

        func distance(from start: String.Index, to end: String.Index) -> Int {
            _whole._isPlain ? end._offset &- start._offset : _steps(from: start, to: end)
        }

        @inline(__always) func _next(_ position: inout String.Index) -> Unicode.Scalar? {
            let offset: Int = position._offset
            guard offset < _end else { return .none }
            let scalar: Unicode.Scalar = _whole._scalar(at: offset)
            position = String.Index(_offset: offset &+ scalar._length)
            return .some(scalar)
        }

        mutating func replaceSubrange<C: Collection>(_ bounds: Range<String.Index>, with scalars: C)
        where C.Element == Unicode.Scalar {
            var replacement: String = String()
            for scalar in scalars { replacement.append(scalar.description) }
            _text._replace(bounds, with: replacement)
        }

        mutating func _removePrefix(upTo end: String.Index) { _text._removePrefix(upTo: end) }
        mutating func _removeSuffix(from start: String.Index) { _text._removeSuffix(from: start) }
    }
}

// Decoding.
extension String {
    @inline(__always) func _scalar(at offset: Int) -> Unicode.Scalar {
        let lead: UInt8 = _byte(at: offset)
        return lead < 0x80 ? Unicode.Scalar(lead) : _longScalar(at: offset)
    }

    @inline(never) func _longScalar(at offset: Int) -> Unicode.Scalar {
        var words: (UInt64, UInt64) = _words
        let bytes: Builtin.RawPointer = Builtin.offset(_bytes(orAt: Builtin.addressOf(&words)), offset)
        let length: Int = (~_loadByte(bytes, at: 0)).leadingZeroBitCount
        // Reads as if there were four bytes, with the last repeated, and then drops the bits that are too many.
        let lead: Int = _loadByte(bytes, at: 0)._wide & 0x7F &>> length
        let second: Int = _loadByte(bytes, at: 1)._wide & 0x3F
        let third: Int = _loadByte(bytes, at: Builtin.select(length > 2, 2, 1))._wide & 0x3F
        let fourth: Int = _loadByte(bytes, at: length &- 1)._wide & 0x3F
        Builtin.fixLifetime(self)
        let value: Int = (lead &<< 18 | second &<< 12 | third &<< 6 | fourth) &>> (24 &- length &* 6)
        return Unicode.Scalar(_literal: Builtin.truncOrBitCast(value))
    }

    /// The UTF-16 code unit at a byte that is not ASCII, and the offset of the next.
    @inline(never) func _longUnit(at offset: Int) -> (value: UInt16, end: Int) {
        let start: Int = _leadOffset(offset)
        let scalar: Unicode.Scalar = _longScalar(at: start)
        if scalar.value < 0x10000 { return (UInt16(scalar.value), start &+ scalar._length) }
        if start == offset { return (UInt16(0xD7C0 &+ scalar.value &>> 10), start &+ 1) }
        return (UInt16(0xDC00 | scalar.value & 0x3FF), start &+ 4)
    }

    init(_repairing bytes: Builtin.RawPointer, count: Int) {
        self.init(_bytes: bytes, count: count, flags: String._special)
        if !_isPlain { self = String(_result: _runtimeRepairUTF8(bytes, count)) }
    }

    init<C: Collection>(decoding units: C, as encoding: UTF8.Type) where C.Element == UInt8 {
        let bytes: [UInt8] = Array<UInt8>(units)
        if Builtin.isErased(UInt8.self) {
            let copy: Builtin.RawPointer = _allocate(bytes.count, alignment: 1)
            for index in 0..<bytes.count { Builtin.initialize(bytes[index], Builtin.offset(copy, index)) }
            self.init(_repairing: copy, count: bytes.count)
            _free(copy)
            return
        }
        self.init(_repairing: bytes._buffer._address(0), count: bytes.count)
        Builtin.fixLifetime(bytes)
    }

    init<C: Collection>(decoding units: C, as encoding: UTF16.Type) where C.Element == UInt16 {
        self.init()
        var leading: UInt32 = 0
        for unit in units {
            var value: UInt32 = UInt32(unit)
            if leading != 0 {
                if value & 0xFC00 == 0xDC00 {
                    value = (leading &- 0xD7C0) &<< 10 | value & 0x3FF
                } else {
                    append("\u{FFFD}")
                }
            }
            leading = value & 0xFFFF_FC00 == 0xD800 ? value : 0
            if leading == 0 { append(Unicode.Scalar(value)?.description ?? "\u{FFFD}") }
        }
        if leading != 0 { append("\u{FFFD}") }
    }

    /// Fails if the bytes begin or end inside a scalar.
    init?(_ bytes: String.UTF8View) {
        let whole: String = bytes._whole
        guard whole._scalarStart(bytes._start) == bytes._start, whole._scalarStart(bytes._end) == bytes._end else {
            return nil
        }
        self = bytes._string
    }
}
