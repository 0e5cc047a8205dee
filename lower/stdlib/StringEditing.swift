// Making, joining and editing strings.

extension String: StringProtocol, RangeReplaceableCollection, CustomDebugStringConvertible {
    typealias Element = Character
    typealias Iterator = IndexingIterator<String>
    typealias SubSequence = Substring
    typealias StringLiteralType = String

    @_transparent var _whole: String { self }
    @_transparent var _start: Int { 0 }
    @_transparent var _end: Int { _count }
    @_transparent var isEmpty: Bool { Builtin.cmp_eq(_word, 0x8000_0000_0000_0000) }
    @_transparent var description: String { self }
    var debugDescription: String { _quoted(self) }

    @_transparent init(stringLiteral value: String) { self = value }
    @_transparent init(_ text: String) { self = text }
    @_transparent init(_ character: Character) { self = character._string }
    @inline(__always) init(_ text: Substring) { self = text._string }
    @inline(__always) init(_ scalar: Unicode.Scalar) { self = scalar.description }
    @inline(__always) init<T: LosslessStringConvertible>(_ value: T) { self = value.description }
    init(_ scalars: String.UnicodeScalarView) { self = scalars._string }

    init<S: Sequence>(_ characters: S) where S.Element == Character {
        self.init()
        append(contentsOf: characters)
    }

    init<S: StringProtocol>(_ text: S) { self = text._string }

    @inline(never) init(repeating text: String, count: Int) {
        Builtin.condFail(count < 0, "Negative count not allowed")
        self.init()
        var block: String = text
        var rest: Int = count
        while rest > 0 {
            if rest & 1 == 1 { append(block) }
            rest = rest &>> 1
            if rest > 0 { block = block + block }
        }
    }

    init(repeating character: Character, count: Int) { self.init(repeating: character._string, count: count) }

    @inline(__always) mutating func append(_ character: Character) { append(character._string) }
    @inline(__always) mutating func append(contentsOf text: String) { append(text) }
    mutating func append(contentsOf text: Substring) { append(text._string) }
    mutating func write(_ text: String) { append(text) }

    mutating func append<S: Sequence>(contentsOf characters: S) where S.Element == Character {
        for character in characters { append(character._string) }
    }

    @inline(__always) static func += (a: inout String, b: String) { a.append(b) }

    @inline(__always) static func + (a: String, b: String) -> String {
        var result: String = a
        result.append(b)
        return result
    }

    mutating func replaceSubrange<C: Collection>(_ bounds: Range<String.Index>, with characters: C)
    where C.Element == Character {
        _replace(bounds, with: String(characters))
    }

    @inline(never) mutating func _replace(_ bounds: Range<String.Index>, with replacement: String) {
        _checkRange(bounds)
        let start: Int = _scalarStart(bounds.lowerBound._offset)
        let end: Int = _scalarStart(bounds.upperBound._offset)
        let count: Int = _count
        let total: Int = count &- (end &- start) &+ replacement._count
        if total < 16 || _isSmall {
            let rest: String = _copy(from: end, to: count)
            _truncate(to: start)
            append(replacement)
            append(rest)
            return
        }
        _ = _grow(by: Swift.max(0, total &- count), flags: replacement._specialFlag)
        let gap: Builtin.RawPointer = Builtin.offset(_largeBytes, start)
        replacement._withBytes({ (bytes: Builtin.RawPointer, length: Int) -> Void in
            Builtin.moveArray(UInt8.self, Builtin.offset(gap, length), Builtin.offset(gap, end &- start), count &- end)
            Builtin.copyArray(UInt8.self, gap, bytes, length)
        })
        _low = Builtin.bitcast(total)
        Builtin.fixLifetime(_object)
    }

    mutating func _removePrefix(upTo end: String.Index) { _replace(startIndex..<end, with: String()) }
    mutating func _removeSuffix(from start: String.Index) { _truncate(to: start._offset) }
}

struct Substring: StringProtocol, RangeReplaceableCollection, CustomDebugStringConvertible {
    typealias Element = Character
    typealias Index = String.Index
    typealias Iterator = IndexingIterator<Substring>
    typealias SubSequence = Substring
    typealias StringLiteralType = String
    typealias UTF8View = String.UTF8View
    typealias UTF16View = String.UTF16View
    typealias UnicodeScalarView = String.UnicodeScalarView
    var _whole: String
    var _start: Int
    var _end: Int

    @_transparent init(_whole: String, _start: Int, _end: Int) {
        self._whole = _whole
        self._start = _start
        self._end = _end
    }

    @inline(__always) init(_ text: String) { self.init(_whole: text, _start: 0, _end: text._count) }
    init() { self.init(String()) }
    @inline(__always) init(stringLiteral value: String) { self.init(value) }

    var base: String { _whole }
    var debugDescription: String { _quoted(_string) }
    static func == (a: Substring, b: Substring) -> Bool { a._compare(b) == 0 }
    static func < (a: Substring, b: Substring) -> Bool { a._compare(b) < 0 }
    func hash(into hasher: inout Hasher) { _string.hash(into: &hasher) }
    mutating func write(_ text: String) { append(contentsOf: text) }
    func filter(_ isIncluded: (Character) throws -> Bool) rethrows -> String { try _string.filter(isIncluded) }

    mutating func replaceSubrange<C: Collection>(_ bounds: Range<String.Index>, with characters: C)
    where C.Element == Character {
        _replace(bounds, with: String(characters))
    }

    /// The text before the substring stays, so that its indices do.
    mutating func _replace(_ bounds: Range<String.Index>, with replacement: String) {
        _checkRange(bounds)
        _whole._truncate(to: _end)
        _whole._replace(bounds, with: replacement)
        _end = _whole._count
    }

    mutating func _removePrefix(upTo end: String.Index) { _start = end._offset }
    mutating func _removeSuffix(from start: String.Index) { _end = start._offset }
}

extension Sequence where Element: StringProtocol {
    @inline(never) func joined(separator: String = "") -> String {
        var result: String = String()
        var isFirst: Bool = true
        for part in self {
            if !isFirst { result.append(separator) }
            result.append(part.description)
            isFirst = false
        }
        return result
    }
}
