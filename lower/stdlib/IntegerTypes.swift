// The ten integer types. Their operations are in `Integer.swift`.

struct Int: FixedWidthInteger, SignedInteger {
    typealias IntegerLiteralType = Int
    typealias Magnitude = UInt
    typealias Stride = Int
    var _value: Builtin.Int64
    @_transparent static var _width: Int { 64 }
    @_transparent static var min: Int { -0x8000_0000_0000_0000 }
    @_transparent static var max: Int { 0x7FFF_FFFF_FFFF_FFFF }
    @_transparent init(bitPattern: UInt) { self = Builtin.bitcast(bitPattern) }
}

struct UInt: FixedWidthInteger, UnsignedInteger {
    typealias IntegerLiteralType = UInt
    typealias Magnitude = UInt
    typealias Stride = Int
    var _value: Builtin.Int64
    @_transparent static var _width: Int { 64 }
    @_transparent static var min: UInt { 0 }
    @_transparent static var max: UInt { 0xFFFF_FFFF_FFFF_FFFF }
    @_transparent init(bitPattern: Int) { self = Builtin.bitcast(bitPattern) }
}

struct Int8: FixedWidthInteger, SignedInteger {
    typealias IntegerLiteralType = Int8
    typealias Magnitude = UInt8
    typealias Stride = Int
    var _value: Builtin.Int8
    @_transparent static var _width: Int { 8 }
    @_transparent static var min: Int8 { -0x80 }
    @_transparent static var max: Int8 { 0x7F }
    @_transparent init(bitPattern: UInt8) { self = Builtin.bitcast(bitPattern) }
}

struct UInt8: FixedWidthInteger, UnsignedInteger {
    typealias IntegerLiteralType = UInt8
    typealias Magnitude = UInt8
    typealias Stride = Int
    var _value: Builtin.Int8
    @_transparent static var _width: Int { 8 }
    @_transparent static var min: UInt8 { 0 }
    @_transparent static var max: UInt8 { 0xFF }
    @_transparent init(bitPattern: Int8) { self = Builtin.bitcast(bitPattern) }
}

struct Int16: FixedWidthInteger, SignedInteger {
    typealias IntegerLiteralType = Int16
    typealias Magnitude = UInt16
    typealias Stride = Int
    var _value: Builtin.Int16
    @_transparent static var _width: Int { 16 }
    @_transparent static var min: Int16 { -0x8000 }
    @_transparent static var max: Int16 { 0x7FFF }
    @_transparent init(bitPattern: UInt16) { self = Builtin.bitcast(bitPattern) }
}

struct UInt16: FixedWidthInteger, UnsignedInteger {
    typealias IntegerLiteralType = UInt16
    typealias Magnitude = UInt16
    typealias Stride = Int
    var _value: Builtin.Int16
    @_transparent static var _width: Int { 16 }
    @_transparent static var min: UInt16 { 0 }
    @_transparent static var max: UInt16 { 0xFFFF }
    @_transparent init(bitPattern: Int16) { self = Builtin.bitcast(bitPattern) }
}

struct Int32: FixedWidthInteger, SignedInteger {
    typealias IntegerLiteralType = Int32
    typealias Magnitude = UInt32
    typealias Stride = Int
    var _value: Builtin.Int32
    @_transparent static var _width: Int { 32 }
    @_transparent static var min: Int32 { -0x8000_0000 }
    @_transparent static var max: Int32 { 0x7FFF_FFFF }
    @_transparent init(bitPattern: UInt32) { self = Builtin.bitcast(bitPattern) }
}

struct UInt32: FixedWidthInteger, UnsignedInteger {
    typealias IntegerLiteralType = UInt32
    typealias Magnitude = UInt32
    typealias Stride = Int
    var _value: Builtin.Int32
    @_transparent static var _width: Int { 32 }
    @_transparent static var min: UInt32 { 0 }
    @_transparent static var max: UInt32 { 0xFFFF_FFFF }
    @_transparent init(bitPattern: Int32) { self = Builtin.bitcast(bitPattern) }
}

struct Int64: FixedWidthInteger, SignedInteger {
    typealias IntegerLiteralType = Int64
    typealias Magnitude = UInt64
    typealias Stride = Int
    var _value: Builtin.Int64
    @_transparent static var _width: Int { 64 }
    @_transparent static var min: Int64 { -0x8000_0000_0000_0000 }
    @_transparent static var max: Int64 { 0x7FFF_FFFF_FFFF_FFFF }
    @_transparent init(bitPattern: UInt64) { self = Builtin.bitcast(bitPattern) }
}

struct UInt64: FixedWidthInteger, UnsignedInteger {
    typealias IntegerLiteralType = UInt64
    typealias Magnitude = UInt64
    typealias Stride = Int
    var _value: Builtin.Int64
    @_transparent static var _width: Int { 64 }
    @_transparent static var min: UInt64 { 0 }
    @_transparent static var max: UInt64 { 0xFFFF_FFFF_FFFF_FFFF }
    @_transparent init(bitPattern: Int64) { self = Builtin.bitcast(bitPattern) }
}
