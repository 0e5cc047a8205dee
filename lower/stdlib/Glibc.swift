// What `import Glibc` and `import Foundation` offer of the C library.

// Mathematics.

@_transparent func sqrt<T: FloatingPoint>(_ x: T) -> T { x.squareRoot() }
@_transparent func fabs<T: FloatingPoint>(_ x: T) -> T { x.magnitude }
@_transparent func floor<T: FloatingPoint>(_ x: T) -> T { Builtin.int_floor(x) }
@_transparent func ceil<T: FloatingPoint>(_ x: T) -> T { Builtin.int_ceil(x) }
@_transparent func trunc<T: FloatingPoint>(_ x: T) -> T { Builtin.int_trunc(x) }
@_transparent func rint<T: FloatingPoint>(_ x: T) -> T { Builtin.int_rint(x) }
@_transparent func round<T: FloatingPoint>(_ x: T) -> T { x.rounded() }
@_transparent func fmin<T: FloatingPoint>(_ x: T, _ y: T) -> T { T.minimum(x, y) }
@_transparent func fmax<T: FloatingPoint>(_ x: T, _ y: T) -> T { T.maximum(x, y) }
@_transparent func fmod<T: FloatingPoint>(_ x: T, _ y: T) -> T { x.truncatingRemainder(dividingBy: y) }
@_transparent func remainder<T: FloatingPoint>(_ x: T, _ y: T) -> T { x.remainder(dividingBy: y) }
@_transparent func copysign<T: FloatingPoint>(_ x: T, _ y: T) -> T { T(signOf: y, magnitudeOf: x) }
@_transparent func fma<T: FloatingPoint>(_ x: T, _ y: T, _ z: T) -> T { z.addingProduct(x, y) }
func modf<T: FloatingPoint>(_ x: T) -> (T, T) { (trunc(x), copysign(x.isInfinite ? T.zero : x - trunc(x), x)) }
func lround(_ x: Double) -> Int { Int(x.rounded()) }
func sqrtf(_ x: Float) -> Float { x.squareRoot() }

var M_PI: Double { Double.pi }
var M_E: Double { 2.718281828459045 }
var M_SQRT2: Double { 1.4142135623730951 }
var M_LN2: Double { 0.6931471805599453 }
var M_LN10: Double { 2.302585092994046 }

@_extern(c, "sin") func sin(_ x: Double) -> Double
@_extern(c, "cos") func cos(_ x: Double) -> Double
@_extern(c, "tan") func tan(_ x: Double) -> Double
@_extern(c, "asin") func asin(_ x: Double) -> Double
@_extern(c, "acos") func acos(_ x: Double) -> Double
@_extern(c, "atan") func atan(_ x: Double) -> Double
@_extern(c, "sinh") func sinh(_ x: Double) -> Double
@_extern(c, "cosh") func cosh(_ x: Double) -> Double
@_extern(c, "tanh") func tanh(_ x: Double) -> Double
@_extern(c, "asinh") func asinh(_ x: Double) -> Double
@_extern(c, "acosh") func acosh(_ x: Double) -> Double
@_extern(c, "atanh") func atanh(_ x: Double) -> Double
@_extern(c, "exp") func exp(_ x: Double) -> Double
@_extern(c, "exp2") func exp2(_ x: Double) -> Double
@_extern(c, "expm1") func expm1(_ x: Double) -> Double
@_extern(c, "log") func log(_ x: Double) -> Double
@_extern(c, "log2") func log2(_ x: Double) -> Double
@_extern(c, "log10") func log10(_ x: Double) -> Double
@_extern(c, "log1p") func log1p(_ x: Double) -> Double
@_extern(c, "cbrt") func cbrt(_ x: Double) -> Double
@_extern(c, "erf") func erf(_ x: Double) -> Double
@_extern(c, "erfc") func erfc(_ x: Double) -> Double
@_extern(c, "tgamma") func tgamma(_ x: Double) -> Double
@_extern(c, "pow") func pow(_ x: Double, _ y: Double) -> Double
@_extern(c, "atan2") func atan2(_ x: Double, _ y: Double) -> Double
@_extern(c, "hypot") func hypot(_ x: Double, _ y: Double) -> Double
@_extern(c, "fdim") func fdim(_ x: Double, _ y: Double) -> Double

@_extern(c, "sinf") func sin(_ x: Float) -> Float
@_extern(c, "cosf") func cos(_ x: Float) -> Float
@_extern(c, "tanf") func tan(_ x: Float) -> Float
@_extern(c, "asinf") func asin(_ x: Float) -> Float
@_extern(c, "acosf") func acos(_ x: Float) -> Float
@_extern(c, "atanf") func atan(_ x: Float) -> Float
@_extern(c, "sinhf") func sinh(_ x: Float) -> Float
@_extern(c, "coshf") func cosh(_ x: Float) -> Float
@_extern(c, "tanhf") func tanh(_ x: Float) -> Float
@_extern(c, "asinhf") func asinh(_ x: Float) -> Float
@_extern(c, "acoshf") func acosh(_ x: Float) -> Float
@_extern(c, "atanhf") func atanh(_ x: Float) -> Float
@_extern(c, "expf") func exp(_ x: Float) -> Float
@_extern(c, "exp2f") func exp2(_ x: Float) -> Float
@_extern(c, "expm1f") func expm1(_ x: Float) -> Float
@_extern(c, "logf") func log(_ x: Float) -> Float
@_extern(c, "log2f") func log2(_ x: Float) -> Float
@_extern(c, "log10f") func log10(_ x: Float) -> Float
@_extern(c, "log1pf") func log1p(_ x: Float) -> Float
@_extern(c, "cbrtf") func cbrt(_ x: Float) -> Float
@_extern(c, "erff") func erf(_ x: Float) -> Float
@_extern(c, "erfcf") func erfc(_ x: Float) -> Float
@_extern(c, "tgammaf") func tgamma(_ x: Float) -> Float
@_extern(c, "powf") func pow(_ x: Float, _ y: Float) -> Float
@_extern(c, "atan2f") func atan2(_ x: Float, _ y: Float) -> Float
@_extern(c, "hypotf") func hypot(_ x: Float, _ y: Float) -> Float
@_extern(c, "fdimf") func fdim(_ x: Float, _ y: Float) -> Float

@_extern(c, "nextafter") func nextafter(_ x: Double, _ y: Double) -> Double

func ldexp(_ x: Double, _ exponent: Int32) -> Double { _scalbn(x, exponent) }

/// As in Swift, and unlike C, the fraction has no sign.
func frexp<T: BinaryFloatingPoint>(_ x: T) -> (T, Int) {
    x.isNormal || x.isSubnormal ? (x.significand / 2, x.exponent + 1) : (x, 0)
}

func sinf(_ x: Float) -> Float { sin(x) }
func cosf(_ x: Float) -> Float { cos(x) }
func expf(_ x: Float) -> Float { exp(x) }
func logf(_ x: Float) -> Float { log(x) }
func powf(_ x: Float, _ y: Float) -> Float { pow(x, y) }

// Random numbers.

var RAND_MAX: Int32 { Int32.max }
@_extern(c, "srand") func srand(_ seed: UInt32)
@_extern(c, "rand") func rand() -> Int32
@_extern(c, "srandom") func srandom(_ seed: UInt32)
@_extern(c, "random") func random() -> Int
@_extern(c, "srand48") func srand48(_ seed: Int)
@_extern(c, "drand48") func drand48() -> Double

// Text.

@_extern(c, "atoi") func atoi(_ text: UnsafePointer<CChar>) -> Int32
@_extern(c, "atof") func atof(_ text: UnsafePointer<CChar>) -> Double
@_extern(c, "strcmp") func strcmp(_ a: UnsafePointer<CChar>, _ b: UnsafePointer<CChar>) -> Int32
@_extern(c, "toupper") func toupper(_ character: Int32) -> Int32
@_extern(c, "tolower") func tolower(_ character: Int32) -> Int32
@_extern(c, "isdigit") func isdigit(_ character: Int32) -> Int32
@_extern(c, "isalpha") func isalpha(_ character: Int32) -> Int32
@_extern(c, "isspace") func isspace(_ character: Int32) -> Int32

// The process.

var CLOCKS_PER_SEC: Int { 1_000_000 }
@_extern(c, "clock") func clock() -> Int

var EXIT_SUCCESS: Int32 { 0 }
var EXIT_FAILURE: Int32 { 1 }

func exit(_ status: Int32) -> Never {
    _runtimeExit(status)
    Builtin.unreachable()
}

func abort() -> Never { Builtin.int_trap() }

// Memory.

func malloc(_ size: Int) -> UnsafeMutableRawPointer! { UnsafeMutableRawPointer(_value: _allocate(size, alignment: 16)) }
func free(_ pointer: UnsafeMutableRawPointer?) { pointer?.deallocate() }
func strlen(_ text: UnsafePointer<CChar>) -> Int { _strlen(text._value) }
func memcmp(_ a: UnsafeRawPointer, _ b: UnsafeRawPointer, _ count: Int) -> Int32 { _memcmp(a._value, b._value, count) }

func calloc(_ count: Int, _ size: Int) -> UnsafeMutableRawPointer! {
    memset(UnsafeMutableRawPointer.allocate(byteCount: count * size, alignment: 16), 0, count * size)
}

@_extern(c, "realloc") func realloc(_ pointer: UnsafeMutableRawPointer?, _ size: Int) -> UnsafeMutableRawPointer!

@discardableResult
func memset(_ target: UnsafeMutableRawPointer, _ byte: Int32, _ count: Int) -> UnsafeMutableRawPointer! {
    target.initializeMemory(as: UInt8.self, repeating: UInt8(truncatingIfNeeded: byte), count: count)
    return target
}

@discardableResult
func memmove(_ target: UnsafeMutableRawPointer, _ source: UnsafeRawPointer, _ count: Int) -> UnsafeMutableRawPointer! {
    target.copyMemory(from: source, byteCount: count)
    return target
}

@discardableResult
func memcpy(_ target: UnsafeMutableRawPointer, _ source: UnsafeRawPointer, _ count: Int) -> UnsafeMutableRawPointer! {
    memmove(target, source, count)
}

// The standard streams.

@discardableResult @_extern(c, "putchar") func putchar(_ byte: Int32) -> Int32
@discardableResult @_extern(c, "puts") func puts(_ text: UnsafePointer<CChar>) -> Int32

struct _Stream {
    let _isError: Bool
}

var stdout: _Stream { _Stream(_isError: false) }
var stderr: _Stream { _Stream(_isError: true) }

@discardableResult func fflush(_ stream: _Stream?) -> Int32 {
    _runtimeFlush()
    return 0
}

@discardableResult func fputs(_ text: String, _ stream: _Stream) -> Int32 {
    if stream._isError {
        text._withBytes({ (bytes: Builtin.RawPointer, count: Int) -> Void in _runtimeWriteError(bytes, count) })
    } else {
        _write(text)
    }
    return 1
}
