// C's types, strings and variadic arguments, on x86-64 Linux.

typealias CChar = Int8
typealias CSignedChar = Int8
typealias CUnsignedChar = UInt8
typealias CShort = Int16
typealias CUnsignedShort = UInt16
typealias CInt = Int32
typealias CUnsignedInt = UInt32
typealias CLong = Int
typealias CUnsignedLong = UInt
typealias CLongLong = Int64
typealias CUnsignedLongLong = UInt64
typealias CFloat = Float
typealias CDouble = Double
typealias CBool = Bool

extension String {
    init(cString: UnsafePointer<CChar>) { self.init(_repairing: cString._value, count: _strlen(cString._value)) }

    @_disfavoredOverload
    init(cString: UnsafePointer<UInt8>) { self.init(_repairing: cString._value, count: _strlen(cString._value)) }

    init?(validatingUTF8 cString: UnsafePointer<CChar>) {
        self.init(cString: cString)
        if !utf8.elementsEqual(UnsafeRawBufferPointer(_start: cString._value, count: _strlen(cString._value))) {
            return nil
        }
    }

    /// The bytes and a zero. The compiler passes a string as a pointer by way of this array.
    var utf8CString: [CChar] {
        var bytes: [CChar] = Array<CChar>(repeating: 0, count: _count &+ 1)
        let target: Builtin.RawPointer = bytes._lendMutably()
        _withBytes({ (source: Builtin.RawPointer, count: Int) -> Void in
            Builtin.copyArray(CChar.self, target, source, count)
        })
        bytes._endMutableLoan(target, count: _count &+ 1)
        return bytes
    }

    mutating func withUTF8<Result>(_ body: (UnsafeBufferPointer<UInt8>) throws -> Result) rethrows -> Result {
        var words: (UInt64, UInt64) = _words
        defer { Builtin.fixLifetime(self) }
        return try body(UnsafeBufferPointer<UInt8>(_start: _bytes(orAt: Builtin.addressOf(&words)), count: _count))
    }
}

extension StringProtocol {
    func withCString<Result>(_ body: (UnsafePointer<CChar>) throws -> Result) rethrows -> Result {
        let bytes: [CChar] = _string.utf8CString
        let start: Builtin.RawPointer = bytes._lend()
        defer { bytes._endLoan(start) }
        return try body(UnsafePointer<CChar>(_value: start))
    }
}

/// A value after C's default promotions.
struct _VariadicArgument {
    let bits: Int
    let isFloat: Bool
}

protocol CVarArg {
    var _argument: _VariadicArgument { get }
}

extension BinaryInteger {
    var _argument: _VariadicArgument { _VariadicArgument(bits: _wide, isFloat: false) }
}

extension FloatingPoint {
    var _argument: _VariadicArgument { _VariadicArgument(bits: Builtin.bitcast(_wide), isFloat: true) }
}

extension Int: CVarArg {}
extension UInt: CVarArg {}
extension Int8: CVarArg {}
extension UInt8: CVarArg {}
extension Int16: CVarArg {}
extension UInt16: CVarArg {}
extension Int32: CVarArg {}
extension UInt32: CVarArg {}
extension Int64: CVarArg {}
extension UInt64: CVarArg {}
extension Double: CVarArg {}
extension Float: CVarArg {}

extension Bool: CVarArg {
    var _argument: _VariadicArgument { _VariadicArgument(bits: self ? 1 : 0, isFloat: false) }
}

/// C's `va_list`, as a parameter.
struct CVaListPointer {
    let _value: Builtin.RawPointer
}

/// The list says that its 48 bytes of integer registers and 128 of vector registers are used up, so `va_arg` takes
/// every argument from the area in memory.
func withVaList<Result>(_ arguments: [any CVarArg], _ body: (CVaListPointer) -> Result) -> Result {
    let area: [Int] = arguments.map({ (argument: any CVarArg) -> Int in argument._argument.bits })
    let start: Builtin.RawPointer = area._lend()
    defer { area._endLoan(start) }
    var list: (UInt32, UInt32, Builtin.RawPointer, Int) = (48, 176, start, 0)
    return body(CVaListPointer(_value: Builtin.addressOf(&list)))
}
