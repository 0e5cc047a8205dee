// What `import Foundation` adds to `Glibc.swift`: formatting, and the commonest operations on text.

typealias TimeInterval = Double

extension String {
    init(format: String, _ arguments: any CVarArg...) { self.init(format: format, arguments: arguments) }

    /// C formats each item, but for `%@`.
    init(format: String, arguments: [any CVarArg]) {
        self.init()
        var used: Int = 0
        var copied: Int = 0
        var offset: Int = 0
        while offset < format._count {
            guard format._byte(at: offset) == 37 else {
                offset &+= 1
                continue
            }
            append(format._copy(from: copied, to: offset))
            var item: _FormatItem = _FormatItem(in: format, at: offset)
            if let dollar = item.text.firstIndex(of: "$") {
                used = (Int(item.text[..<dollar].dropFirst()) ?? 1) - 1
                item.text = "%" + item.text[dollar...].dropFirst()
            }
            while used < arguments.count, let star = item.text.utf8.firstIndex(of: 42) {
                let number: Int32 = Int32(truncatingIfNeeded: arguments[used]._argument.bits)
                item.text._replace(star..<String.Index(_offset: star._offset &+ 1), with: number.description)
                used &+= 1
            }
            if item.conversion == 37 {
                append("%")
            } else if item.conversion != 0 {
                Builtin.condFail(used >= arguments.count, "Too few arguments for the format")
                append(item.format(arguments[used]))
                used &+= 1
            }
            offset = item.end
            copied = offset
        }
        append(format._copy(from: copied, to: offset))
    }
}

extension String {
    /// Only UTF-8.
    struct Encoding {
        static var utf8: Encoding { Encoding() }
    }

    init?<S: Sequence>(bytes: S, encoding: Encoding) where S.Element == UInt8 {
        let all: [UInt8] = Array<UInt8>(bytes)
        self.init(decoding: all, as: UTF8.self)
        if !utf8.elementsEqual(all) { return nil }
    }
}

enum ComparisonResult: Int {
    case orderedAscending = -1, orderedSame, orderedDescending
}

protocol LocalizedError: Error {
    var errorDescription: String? { get }
}

extension LocalizedError {
    var errorDescription: String? { nil }
}

extension Error {
    var localizedDescription: String {
        if let text = (self as? any LocalizedError)?.errorDescription { return text }
        _trap("not supported: the localizedDescription of an error that has no errorDescription")
    }
}

extension String: CVarArg {
    var _argument: _VariadicArgument { _trap("A String can only be formatted with %@") }
}

/// One item of a format, from its percent sign to its conversion.
struct _FormatItem {
    var text: String
    /// Zero if the format ends first.
    let conversion: UInt8
    let end: Int

    init(in format: String, at start: Int) {
        var offset: Int = start &+ 1
        while offset < format._count && _FormatItem.modifiers.utf8.contains(format._byte(at: offset)) { offset &+= 1 }
        conversion = offset < format._count ? format._byte(at: offset) : 0
        let isKnown: Bool = conversion == 0 || _FormatItem.conversions.utf8.contains(conversion)
        Builtin.condFail(!isKnown, "not supported: this format item")
        end = conversion == 0 ? offset : offset &+ 1
        text = format._copy(from: start, to: end)
    }

    static var modifiers: String { "0123456789$.-+ #*'lhqzjt" }
    static var conversions: String { "fFeEgGaAdiuxXocsp@%" }

    func format(_ argument: any CVarArg) -> String {
        if conversion == 64 { return String(describing: argument) }
        let value: _VariadicArgument = argument._argument
        // An argument of the wrong class is not where C looks for it, which reads as zero.
        let wantsFloat: Bool = "fFeEgGaA".utf8.contains(conversion)
        let bits: Int = value.isFloat == wantsFloat ? value.bits : 0
        let length: Int = (text + "\0")._withBytes({ (item: Builtin.RawPointer, _: Int) -> Int in
            wantsFloat ? _runtimeFormatDouble(item, Builtin.bitcast(bits)) : _runtimeFormatInteger(item, bits)
        })
        return String(_result: length)
    }
}

/// Only the predefined sets and those listed in a string.
struct CharacterSet {
    let _contains: (Unicode.Scalar) -> Bool

    init(_contains: @escaping (Unicode.Scalar) -> Bool) { self._contains = _contains }

    init(charactersIn text: String) {
        _contains = { (scalar: Unicode.Scalar) -> Bool in text.unicodeScalars.contains(scalar) }
    }

    /// The bits are those of `_runtimeScalarProperties`.
    init(_properties bits: Int) {
        _contains = { (scalar: Unicode.Scalar) -> Bool in _runtimeScalarProperties(scalar.value) & bits != 0 }
    }

    static var newlines: CharacterSet { CharacterSet(charactersIn: "\n\u{B}\u{C}\r\u{85}\u{2028}\u{2029}") }
    static var whitespacesAndNewlines: CharacterSet { CharacterSet(_properties: 8) }
    static var whitespaces: CharacterSet { whitespacesAndNewlines.subtracting(newlines) }
    static var letters: CharacterSet { CharacterSet(_properties: 3072) }
    static var alphanumerics: CharacterSet { CharacterSet(_properties: 3088) }
    static var decimalDigits: CharacterSet { CharacterSet(_properties: 512) }
    static var punctuationCharacters: CharacterSet { CharacterSet(_properties: 32) }
    static var uppercaseLetters: CharacterSet { CharacterSet(_properties: 2).intersection(letters) }
    static var lowercaseLetters: CharacterSet { CharacterSet(_properties: 4).intersection(letters) }

    func contains(_ scalar: Unicode.Scalar) -> Bool { _contains(scalar) }

    var inverted: CharacterSet {
        CharacterSet(_contains: { (scalar: Unicode.Scalar) -> Bool in !self.contains(scalar) })
    }

    func subtracting(_ other: CharacterSet) -> CharacterSet { intersection(other.inverted) }
    func union(_ other: CharacterSet) -> CharacterSet { inverted.subtracting(other).inverted }

    func intersection(_ other: CharacterSet) -> CharacterSet {
        CharacterSet(_contains: { (scalar: Unicode.Scalar) -> Bool in self.contains(scalar) && other.contains(scalar) })
    }
}

extension StringProtocol {
    func trimmingCharacters(in set: CharacterSet) -> String {
        var rest: String.UnicodeScalarView = unicodeScalars.drop(while: set._contains)
        while let scalar = rest.last, set.contains(scalar) { rest.removeLast() }
        return String(rest)
    }

    func components(separatedBy set: CharacterSet) -> [String] {
        let parts: [String.UnicodeScalarView] = unicodeScalars.split(
            omittingEmptySubsequences: false, whereSeparator: set._contains)
        return parts.map({ (part: String.UnicodeScalarView) -> String in part._string })
    }

    func components<S: StringProtocol>(separatedBy separator: S) -> [String] {
        if separator.isEmpty { return [_string] }
        let parts: [Substring] = split(separator: separator, omittingEmptySubsequences: false)
        return parts.map({ (part: Substring) -> String in part._string })
    }

    func replacingOccurrences<S: StringProtocol, R: StringProtocol>(of target: S, with replacement: R) -> String {
        components(separatedBy: target).joined(separator: replacement._string)
    }

    /// Unlike the standard library's, this finds no empty text.
    @_disfavoredOverload func contains<S: StringProtocol>(_ other: S) -> Bool { !range(of: other)._isNil }

    func localizedCaseInsensitiveContains<S: StringProtocol>(_ other: S) -> Bool { _folded.contains(other._folded) }
    func caseInsensitiveCompare<S: StringProtocol>(_ other: S) -> ComparisonResult { _folded.compare(other._folded) }
    var _folded: String { uppercased().lowercased() }

    func compare<S: StringProtocol>(_ other: S) -> ComparisonResult {
        let order: Int = _compare(other)
        return order < 0 ? .orderedAscending : order > 0 ? .orderedDescending : .orderedSame
    }

    func rangeOfCharacter(from set: CharacterSet) -> Range<String.Index>? {
        guard let start = unicodeScalars.firstIndex(where: set._contains) else { return .none }
        return start..<unicodeScalars.index(after: start)
    }

    func range<S: StringProtocol>(of target: S) -> Range<String.Index>? {
        target.isEmpty ? .none : firstRange(of: target)
    }

    /// The lengths count UTF-16 code units.
    func padding<S: StringProtocol>(toLength length: Int, withPad pad: S, startingAt start: Int) -> String {
        var units: [UInt16] = Array<UInt16>(utf16.prefix(length))
        let filler: [UInt16] = Array<UInt16>(pad.utf16)
        for step in 0..<(length - units.count) { units.append(filler[(start + step) % filler.count]) }
        return String(decoding: units, as: UTF16.self)
    }

    var capitalized: String {
        var result: String = String()
        var isInWord: Bool = false
        for character in self {
            result.append(isInWord ? character.lowercased() : character.uppercased())
            isInWord = character.isCased || isInWord && (character == "'" || character == "." || character == ":")
        }
        return result
    }
}
