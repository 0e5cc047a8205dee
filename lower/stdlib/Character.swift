// Characters: extended grapheme clusters.
//
// A character is the two words of a string that needs no counting, so copying one is free. The rare cluster that is
// too long for a small string is kept, once, for the rest of the run.

struct Character: Hashable, Comparable, LosslessStringConvertible, CustomDebugStringConvertible,
    ExpressibleByExtendedGraphemeClusterLiteral
{
    typealias ExtendedGraphemeClusterLiteralType = Character
    typealias UnicodeScalarLiteralType = Character
    let _low: UInt64
    let _word: UInt64

    @_transparent init(_literal text: String) {
        _low = text._low
        _word = text._word
    }

    @_transparent init(_plain byte: UInt8) {
        _low = Builtin.zextOrBitCast(byte)
        _word = 0x8100_0000_0000_0000
    }

    @_transparent init(extendedGraphemeClusterLiteral character: Character) { self = character }
    init(_ scalar: Unicode.Scalar) { self.init(_literal: scalar.description) }

    init(_cluster text: String) {
        if text._isSmall {
            self.init(_literal: text)
            return
        }
        let kept: Builtin.RawPointer = _runtimeIntern(text._largeBytes, text._count)
        Builtin.fixLifetime(text)
        self.init(_literal: String(_staticLiteral: kept, count: text._count, isPlain: false))
    }

    init(_ text: String) {
        Builtin.condFail(text.isEmpty, "Can't form a Character from an empty String")
        let isSeveral: Bool = text.index(after: text.startIndex) != text.endIndex
        Builtin.condFail(
            isSeveral, "Can't form a Character from a String containing more than one extended grapheme cluster")
        self.init(_cluster: text)
    }

    @_transparent var _string: String { String(_low: _low, word: _word) }
    @_transparent var description: String { _string }
    var debugDescription: String { _quoted(_string) }
    var utf8: String.UTF8View { _string.utf8 }
    var utf16: String.UTF16View { _string.utf16 }
    var unicodeScalars: String.UnicodeScalarView { _string.unicodeScalars }

    /// Beside most literals, the second test folds away and takes the call with it.
    @inline(__always) static func == (a: Character, b: Character) -> Bool {
        if Builtin.and(a._isPlain, b._isPlain) { return a._low == b._low }
        return !b._hasOneSpelling && a._equals(b)
    }

    /// Cold, so that a loop which compares characters counts as making no calls.
    @inline(never) @_cold func _equals(_ other: Character) -> Bool {
        !_hasOneSpelling && _string._equals(other._string)
    }

    /// Of ASCII, only `K`, `;` and the backtick are also the normal forms of other scalars.
    @_transparent var _hasOneSpelling: Bool {
        let isShared: Bool = Builtin.or(_low == 75, Builtin.or(_low == 59, _low == 96))
        return Builtin.and(_isPlain, !isShared)
    }

    @inline(__always) static func < (a: Character, b: Character) -> Bool {
        a._string._isSmallAndPlain(with: b._string) ? a._low < b._low : a._string._order(b._string) < 0
    }

    @inline(__always) func hash(into hasher: inout Hasher) { _string.hash(into: &hasher) }
}

// Properties. Most are those of the first scalar.
extension Character {
    @_transparent var _isPlain: Bool { Builtin.cmp_eq(_word, 0x8100_0000_0000_0000) }
    @inline(never) var _firstScalar: UInt32 { _string._scalar(at: 0).value }
    var _isOneScalar: Bool { _string._scalar(at: 0)._length == _string._count }

    /// The bits are those of `_runtimeScalarProperties`.
    @inline(never) func _hasProperty(_ bits: Int) -> Bool { _runtimeScalarProperties(_firstScalar) & bits != 0 }

    @inline(__always) var asciiValue: UInt8? {
        if _string._count == 1 { return .some(Builtin.truncOrBitCast(_low)) }
        return _low == 0x0A0D ? .some(10) : .none
    }

    @inline(__always) var isASCII: Bool { !asciiValue._isNil }
    @inline(__always) var isLetter: Bool { _isPlain ? (_low | 32) &- 97 < 26 : _hasProperty(1) }
    @inline(__always) var isWhitespace: Bool { _isPlain ? _low == 32 || _low &- 9 < 4 : _hasProperty(8) }
    @inline(__always) var isNumber: Bool { _isPlain ? _low &- 48 < 10 : _hasProperty(16) || _ideographValue >= 0 }
    @inline(__always) var isUppercase: Bool { _isPlain ? _low &- 65 < 26 : _hasCase(upper: true) }
    @inline(__always) var isLowercase: Bool { _isPlain ? _low &- 97 < 26 : _hasCase(upper: false) }
    var isCased: Bool { isUppercase || isLowercase || uppercased() != lowercased() }
    var isPunctuation: Bool { _hasProperty(32) }
    var isSymbol: Bool { _hasProperty(64) }
    var isMathSymbol: Bool { _low == 94 || _hasProperty(128) }
    var isCurrencySymbol: Bool { _hasProperty(256) }
    var isWholeNumber: Bool { !wholeNumberValue._isNil }
    var isHexDigit: Bool { !hexDigitValue._isNil }
    func uppercased() -> String { _string._mappingCase(toUpper: true) }
    func lowercased() -> String { _string._mappingCase(toUpper: false) }

    var isNewline: Bool {
        let value: UInt32 = _isPlain ? Builtin.truncOrBitCast(_low) : _firstScalar
        return value &- 10 < 4 || value == 0x85 || value &- 0x2028 < 2
    }

    @inline(never) func _hasCase(upper: Bool) -> Bool {
        if _isOneScalar && _hasProperty(upper ? 2 : 4) { return true }
        return _string._mappingCase(toUpper: upper) == _string && _string._mappingCase(toUpper: !upper) != _string
    }

    @inline(__always) var wholeNumberValue: Int? {
        let value: Int = _isPlain ? (_low &- 48 < 10 ? _low._wide &- 48 : -1) : _otherNumberValue
        return value < 0 ? .none : .some(value)
    }

    /// Negative if there is none. Unicode keeps each script's decimal digits together, from zero to nine.
    @inline(never) var _otherNumberValue: Int {
        guard _isOneScalar else { return -1 }
        let value: UInt32 = _firstScalar
        guard _hasProperty(512) else { return _ideographValue >= 0 ? _ideographValue : _symbolValue(value._wide) }
        var zero: UInt32 = value
        while _runtimeScalarProperties(zero &- 1) & 512 != 0 { zero &-= 1 }
        return (value &- zero)._wide % 10
    }

    @inline(never) var _ideographValue: Int {
        switch _firstScalar {
        case 0x3007, 0x96F6: return 0
        case 0x4E00: return 1
        case 0x4E8C: return 2
        case 0x4E09: return 3
        case 0x56DB: return 4
        case 0x4E94: return 5
        case 0x516D: return 6
        case 0x4E03: return 7
        case 0x516B: return 8
        case 0x4E5D: return 9
        case 0x5341: return 10
        case 0x767E: return 100
        case 0x5343: return 1000
        case 0x4E07: return 10000
        default: return -1
        }
    }

    var hexDigitValue: Int? {
        guard _isOneScalar else { return .none }
        // The full-width forms lie at a fixed distance from ASCII.
        let value: UInt32 = _firstScalar &- 0xFF10 < 0x37 ? _firstScalar &- 0xFEE0 : _firstScalar
        let digit: Int = value < 0x80 ? _digitValue(Builtin.truncOrBitCast(value)) : 36
        return digit < 16 ? .some(digit) : .none
    }
}

/// The value of a superscript, subscript, Roman or circled number, or else -1.
func _symbolValue(_ scalar: Int) -> Int {
    if scalar == 0xB9 { return 1 }
    if scalar == 0xB2 || scalar == 0xB3 || scalar == 0x2070 || scalar >= 0x2074 && scalar <= 0x2079 {
        return scalar & 15
    }
    if scalar >= 0x2080 && scalar <= 0x2089 { return scalar & 15 }
    if scalar >= 0x2460 && scalar <= 0x249B { return (scalar - 0x2460) % 20 + 1 }
    guard scalar >= 0x2160 && scalar <= 0x217F else { return -1 }
    let position: Int = scalar & 15
    return position < 12 ? position + 1 : (position & 1 == 0 ? 50 : 100) * (position < 14 ? 1 : 10)
}
