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

    var _isWholeScalars: Bool { _whole._scalarStart(_start) == _start && _whole._scalarStart(_end) == _end }

    /// The bounds may lie within a scalar.
    @inline(__always) func _units(in bounds: Range<String.Index>) -> Self {
        _checkRange(bounds)
        let (start, end): (Int, Int) = (bounds.lowerBound._offset, bounds.upperBound._offset)
        return Self(_text: Substring(_whole: _whole, _start: start, _end: end))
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
            let unit: (value: UInt16, end: Int) =
                lead < 0x80 ? (UInt16(lead), offset &+ 1) : _whole._longUnit(at: offset)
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
            let (scalar, end): (Unicode.Scalar, Int) = _whole._scalarAndEnd(at: offset)
            position = String.Index(_offset: end)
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

extension Substring {
    init(_ scalars: String.UnicodeScalarView) { self = scalars._text }

    init?(_ bytes: String.UTF8View) {
        guard bytes._isWholeScalars else { return nil }
        self = bytes._text
    }
}

// An index of one view may lie within an element of another.
extension String.Index {
    init?<S: StringProtocol>(_ index: String.Index, within text: S) {
        guard index == text.endIndex || index >= text.startIndex && index < text.endIndex else { return nil }
        if index != text.endIndex && text.index(before: text.index(after: index)) != index { return nil }
        self = index
    }

    func samePosition(in text: String) -> String.Index? { String.Index(self, within: text) }
    func samePosition(in bytes: String.UTF8View) -> String.Index? { self }

    func samePosition(in scalars: String.UnicodeScalarView) -> String.Index? {
        scalars._whole._scalarStart(_offset) == _offset ? .some(self) : .none
    }
}

extension StringProtocol {
    var isContiguousUTF8: Bool { true }
    mutating func makeContiguousUTF8() {}

    mutating func withUTF8<Result>(_ body: (UnsafeBufferPointer<UInt8>) throws -> Result) rethrows -> Result {
        var words: (UInt64, UInt64) = _whole._words
        let bytes: Builtin.RawPointer = Builtin.offset(_whole._bytes(orAt: Builtin.addressOf(&words)), _start)
        defer { Builtin.fixLifetime(self) }
        return try body(UnsafeBufferPointer<UInt8>(_start: bytes, count: _end &- _start))
    }
}
