// Unicode scalars: every code point but the surrogates.

enum Unicode {
    enum UTF8 {
        typealias CodeUnit = UInt8

        static func width(_ scalar: Unicode.Scalar) -> Int { scalar._length }
        static func isContinuation(_ byte: UInt8) -> Bool { _isContinuation(byte) }
    }

    enum UTF16 {
        typealias CodeUnit = UInt16

        static func width(_ scalar: Unicode.Scalar) -> Int { scalar.value < 0x10000 ? 1 : 2 }
        static func isLeadSurrogate(_ unit: UInt16) -> Bool { unit & 0xFC00 == 0xD800 }
        static func isTrailSurrogate(_ unit: UInt16) -> Bool { unit & 0xFC00 == 0xDC00 }
    }

    struct Scalar: Hashable, Comparable, CustomStringConvertible, CustomDebugStringConvertible,
        ExpressibleByUnicodeScalarLiteral
    {
        typealias UnicodeScalarLiteralType = Unicode.Scalar
        let value: UInt32

        @_transparent init(_literal value: UInt32) { self.value = value }
        @_transparent init(unicodeScalarLiteral scalar: Unicode.Scalar) { self = scalar }
        @_transparent init(_ scalar: Unicode.Scalar) { self = scalar }
        @_transparent init(_ byte: UInt8) { value = Builtin.zextOrBitCast(byte) }
        init?(_ value: UInt16) { self.init(value._wide) }
        init?(_ value: UInt32) { self.init(value._wide) }

        init?(_ value: Int) {
            guard Builtin.cmp_ult(value, 0x11_0000), value & -0x800 != 0xD800 else { return nil }
            self.value = Builtin.truncOrBitCast(value)
        }

        init?(_ text: String) {
            guard text.unicodeScalars.count == 1 else { return nil }
            self = text._scalar(at: 0)
        }

        @_transparent static func == (a: Unicode.Scalar, b: Unicode.Scalar) -> Bool { a.value == b.value }
        @_transparent static func < (a: Unicode.Scalar, b: Unicode.Scalar) -> Bool { a.value < b.value }
        @inline(__always) func hash(into hasher: inout Hasher) { value.hash(into: &hasher) }

        @_transparent var isASCII: Bool { value < 0x80 }
        @inline(__always) var _length: Int { value < 0x80 ? 1 : value < 0x800 ? 2 : value < 0x10000 ? 3 : 4 }
        var utf8: String.UTF8View { description.utf8 }
        var utf16: String.UTF16View { description.utf16 }
        var properties: Unicode.Scalar.Properties { Properties(_scalar: self) }
        var debugDescription: String { "\"" + escaped(asASCII: true) + "\"" }

        var description: String {
            var bytes: UInt64 = Builtin.zextOrBitCast(value)
            if !isASCII {
                // Each round moves six bits out of the lead byte, and adds one to its marker.
                var lead: UInt64 = bytes
                var marker: UInt64 = 0x80
                bytes = 0
                for _ in 1..<_length {
                    bytes = (bytes | 0x80 | lead & 0x3F) &<< 8
                    lead = lead &>> 6
                    marker = marker &>> 1 | 0x80
                }
                bytes |= marker | lead
            }
            return String(_low: bytes, high: 0, count: _length, flags: _flags(of: bytes))
        }

        func escaped(asASCII: Bool) -> String {
            if isASCII || !asASCII {
                let quoted: String = _quoted(description)
                return quoted._copy(from: 1, to: quoted._count &- 1)
            }
            let digits: String = String(value, radix: 16, uppercase: true)
            return "\\u{" + String(repeating: "0", count: (value < 0x10000 ? 4 : 8) - digits._count) + digits + "}"
        }

        /// The bits are those of `_runtimeScalarProperties`.
        struct Properties {
            let _scalar: Unicode.Scalar

            var _bits: Int { _runtimeScalarProperties(_scalar.value) }
            var isHexDigit: Bool { Character(_scalar).isHexDigit }
            var isASCIIHexDigit: Bool { _scalar.isASCII && isHexDigit }
            var isAlphabetic: Bool { _bits & 1 != 0 }
            var isUppercase: Bool { _bits & 2 != 0 }
            var isLowercase: Bool { _bits & 4 != 0 }
            var isWhitespace: Bool { _bits & 8 != 0 }
            var isCased: Bool { Character(_scalar).isCased }
            var isMath: Bool { Character(_scalar).isMathSymbol }
            var uppercaseMapping: String { _scalar.description.uppercased() }
            var lowercaseMapping: String { _scalar.description.lowercased() }
        }
    }
}

typealias UnicodeScalar = Unicode.Scalar
typealias UTF8 = Unicode.UTF8
typealias UTF16 = Unicode.UTF16

extension UInt8 {
    @inline(__always) init(ascii scalar: Unicode.Scalar) {
        Builtin.condFail(!scalar.isASCII, "Code point value does not fit into ASCII")
        self = Builtin.truncOrBitCast(scalar.value)
    }
}

extension UInt32 {
    @_transparent init(_ scalar: Unicode.Scalar) { self = scalar.value }
}

@_transparent func _isContinuation(_ byte: UInt8) -> Bool { Builtin.cmp_eq(Builtin.and(byte, 0xC0), 0x80) }
@inline(__always) func _scalarLength(lead: UInt8) -> Int { lead < 0x80 ? 1 : (~lead).leadingZeroBitCount }
