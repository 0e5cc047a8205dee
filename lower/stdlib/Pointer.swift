// Unsafe pointers. Each is a scalar, so an optional one is null when it is `nil`, as C expects.

protocol _Pointer: Hashable, CustomDebugStringConvertible, CVarArg {
    var _value: Builtin.RawPointer { get }
    init(_value: Builtin.RawPointer)
}

extension _Pointer {
    @_transparent var _bits: Int { Builtin.bitcast(_value) }
    @_transparent init(_ other: OpaquePointer) { self.init(_value: other._value) }
    init?(_ other: OpaquePointer?) { self.init(bitPattern: Int(bitPattern: other)) }
    init?(bitPattern: UInt) { self.init(bitPattern: Int(bitPattern: bitPattern)) }

    @inline(__always) init?(bitPattern: Int) {
        if bitPattern == 0 { return nil }
        self.init(_value: Builtin.bitcast(bitPattern))
    }

    @_transparent static func == (a: Self, b: Self) -> Bool { Builtin.cmp_eq(a._bits, b._bits) }
    func hash(into hasher: inout Hasher) { _bits.hash(into: &hasher) }
    var _argument: _VariadicArgument { _VariadicArgument(bits: _bits, isFloat: false) }

    var debugDescription: String {
        let digits: String = String(UInt(bitPattern: _bits), radix: 16)
        return "0x" + String(repeating: "0", count: 16 - digits._count) + digits
    }
}

extension Int {
    init<P: _Pointer>(bitPattern pointer: P?) { self = pointer?._bits ?? 0 }
    init(bitPattern identifier: ObjectIdentifier) { self = Builtin.bitcast(identifier) }
}

extension UInt {
    init<P: _Pointer>(bitPattern pointer: P?) { self = Builtin.bitcast(pointer?._bits ?? 0) }
    init(bitPattern identifier: ObjectIdentifier) { self = Builtin.bitcast(identifier) }
}

struct OpaquePointer: _Pointer {
    let _value: Builtin.RawPointer

    @_transparent init(_value: Builtin.RawPointer) { self._value = _value }
    @_transparent init<P: _SteppingPointer>(_ other: P) { _value = other._value }
    init?<P: _SteppingPointer>(_ other: P?) { self.init(bitPattern: Int(bitPattern: other)) }
}

/// A pointer that arithmetic moves in steps of some number of bytes.
protocol _SteppingPointer: _Pointer, Strideable where Stride == Int {
    static var _step: Int { get }
}

extension _SteppingPointer {
    @_transparent func advanced(by steps: Int) -> Self {
        Self(_value: Builtin.offset(_value, Builtin.mul(steps, Self._step)))
    }

    @inline(__always) func distance(to other: Self) -> Int { Builtin.sdiv(other._bits &- _bits, Self._step) }
    func successor() -> Self { advanced(by: 1) }
    func predecessor() -> Self { advanced(by: -1) }
    func deallocate() { _free(_value) }

    @_transparent static func == (a: Self, b: Self) -> Bool { Builtin.cmp_eq(a._bits, b._bits) }
    @_transparent static func < (a: Self, b: Self) -> Bool { Builtin.cmp_ult(a._bits, b._bits) }
    @_transparent static func + (pointer: Self, steps: Int) -> Self { pointer.advanced(by: steps) }
    @_transparent static func + (steps: Int, pointer: Self) -> Self { pointer.advanced(by: steps) }
    @_transparent static func - (pointer: Self, steps: Int) -> Self { pointer.advanced(by: 0 &- steps) }
    @_transparent static func - (end: Self, start: Self) -> Int { start.distance(to: end) }
    @_transparent static func += (pointer: inout Self, steps: Int) { pointer = pointer + steps }
    @_transparent static func -= (pointer: inout Self, steps: Int) { pointer = pointer - steps }
}

protocol _TypedPointer: _SteppingPointer {
    associatedtype Pointee
}

extension _TypedPointer {
    @_transparent static var _step: Int { Builtin.strideof(Pointee.self) }
}

protocol _ConstantPointer: _SteppingPointer {}
protocol _MutablePointer: _SteppingPointer {}

extension _ConstantPointer {
    func withMemoryRebound<T, Result>(
        to type: T.Type, capacity: Int, _ body: (UnsafePointer<T>) throws -> Result
    ) rethrows -> Result {
        try body(UnsafePointer<T>(_value: _value))
    }
}

extension _MutablePointer {
    func withMemoryRebound<T, Result>(
        to type: T.Type, capacity: Int, _ body: (UnsafeMutablePointer<T>) throws -> Result
    ) rethrows -> Result {
        try body(UnsafeMutablePointer<T>(_value: _value))
    }
}

struct UnsafePointer<Pointee>: _TypedPointer, _ConstantPointer {
    typealias Stride = Int
    let _value: Builtin.RawPointer

    @_transparent init(_value: Builtin.RawPointer) { self._value = _value }
    @_transparent init<P: _TypedPointer>(_ other: P) where P.Pointee == Pointee { _value = other._value }
    init?<P: _TypedPointer>(_ other: P?) where P.Pointee == Pointee { self.init(bitPattern: Int(bitPattern: other)) }

    @_transparent var pointee: Pointee { Builtin.load(_value) }
    @_transparent subscript(index: Int) -> Pointee { advanced(by: index).pointee }
}

struct UnsafeMutablePointer<Pointee>: _TypedPointer, _MutablePointer {
    typealias Stride = Int
    let _value: Builtin.RawPointer

    @_transparent init(_value: Builtin.RawPointer) { self._value = _value }
    @_transparent init(_ other: UnsafeMutablePointer<Pointee>) { self = other }
    init?(_ other: UnsafeMutablePointer<Pointee>?) { self.init(bitPattern: Int(bitPattern: other)) }
    @_transparent init(mutating other: UnsafePointer<Pointee>) { _value = other._value }
    init?(mutating other: UnsafePointer<Pointee>?) { self.init(bitPattern: Int(bitPattern: other)) }

    static func allocate(capacity: Int) -> UnsafeMutablePointer<Pointee> {
        UnsafeMutablePointer<Pointee>(_value: _allocate(capacity * _step, alignment: Builtin.alignof(Pointee.self)))
    }

    var pointee: Pointee {
        @_transparent get { Builtin.load(_value) }
        @inline(__always) nonmutating _modify { yield &Builtin[pointee: _value] }
    }

    subscript(index: Int) -> Pointee {
        @_transparent get { advanced(by: index).pointee }
        @inline(__always) nonmutating _modify { yield &Builtin[pointee: advanced(by: index)._value] }
    }

    @_transparent func initialize(to value: consuming Pointee) { Builtin.initialize(value, _value) }
    @_transparent func move() -> Pointee { Builtin.take(_value) }

    func initialize(repeating value: Pointee, count: Int) {
        for index in 0..<count { advanced(by: index).initialize(to: value) }
    }

    func initialize(from source: UnsafePointer<Pointee>, count: Int) {
        Builtin.copyArray(Pointee.self, _value, source._value, count)
    }

    func moveInitialize(from source: UnsafeMutablePointer<Pointee>, count: Int) {
        Builtin.moveArray(Pointee.self, _value, source._value, count)
    }

    func update(repeating value: Pointee, count: Int) {
        for index in 0..<count { self[index] = value }
    }

    /// The two runs may overlap.
    func update(from source: UnsafePointer<Pointee>, count: Int) {
        for step in 0..<count {
            let index: Int = _bits < source._bits ? step : count &- 1 &- step
            self[index] = source[index]
        }
    }

    func moveUpdate(from source: UnsafeMutablePointer<Pointee>, count: Int) {
        for index in 0..<count { self[index] = source.advanced(by: index).move() }
    }

    @discardableResult func deinitialize(count: Int) -> UnsafeMutableRawPointer {
        Builtin.destroyArray(Pointee.self, _value, count)
        return UnsafeMutableRawPointer(_value: _value)
    }
}

func _allocate(_ size: Int, alignment: Int) -> Builtin.RawPointer {
    let unit: Int = alignment < 16 ? 16 : alignment
    let memory: Builtin.RawPointer = _alignedAlloc(unit, (size + unit) & -unit)
    Builtin.condFail(UnsafeRawPointer(_value: memory)._bits == 0, "Could not allocate memory")
    return memory
}

protocol _RawPointer: _SteppingPointer {}

extension _RawPointer {
    @_transparent static var _step: Int { 1 }

    @_transparent func load<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        Builtin.load(Builtin.offset(_value, offset))
    }

    @_transparent func loadUnaligned<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        load(fromByteOffset: offset, as: type)
    }

    func alignedDown(toMultipleOf alignment: Int) -> Self { Self(_value: Builtin.bitcast(_bits & -alignment)) }
    func alignedUp(toMultipleOf alignment: Int) -> Self {
        (self + (alignment - 1)).alignedDown(toMultipleOf: alignment)
    }
    func alignedDown<T>(for type: T.Type) -> Self { alignedDown(toMultipleOf: Builtin.alignof(T.self)) }
    func alignedUp<T>(for type: T.Type) -> Self { alignedUp(toMultipleOf: Builtin.alignof(T.self)) }
}

struct UnsafeRawPointer: _RawPointer, _ConstantPointer {
    typealias Stride = Int
    let _value: Builtin.RawPointer

    @_transparent init(_value: Builtin.RawPointer) { self._value = _value }
    @_transparent init<P: _SteppingPointer>(_ other: P) { _value = other._value }
    init?<P: _SteppingPointer>(_ other: P?) { self.init(bitPattern: Int(bitPattern: other)) }

    @_transparent func assumingMemoryBound<T>(to type: T.Type) -> UnsafePointer<T> { UnsafePointer<T>(_value: _value) }

    @discardableResult func bindMemory<T>(to type: T.Type, capacity: Int) -> UnsafePointer<T> {
        assumingMemoryBound(to: type)
    }
}

struct UnsafeMutableRawPointer: _RawPointer, _MutablePointer {
    typealias Stride = Int
    let _value: Builtin.RawPointer

    @_transparent init(_value: Builtin.RawPointer) { self._value = _value }
    @_transparent init<P: _SteppingPointer>(_ other: P) { _value = other._value }
    init?<P: _SteppingPointer>(_ other: P?) { self.init(bitPattern: Int(bitPattern: other)) }
    @_transparent init<P: _SteppingPointer>(mutating other: P) { _value = other._value }
    init?<P: _SteppingPointer>(mutating other: P?) { self.init(bitPattern: Int(bitPattern: other)) }

    static func allocate(byteCount: Int, alignment: Int) -> UnsafeMutableRawPointer {
        UnsafeMutableRawPointer(_value: _allocate(byteCount, alignment: alignment))
    }

    @_transparent func storeBytes<T>(of value: T, toByteOffset offset: Int = 0, as type: T.Type) {
        Builtin.initialize(value, Builtin.offset(_value, offset))
    }

    func copyMemory(from source: UnsafeRawPointer, byteCount: Int) {
        Builtin.moveArray(UInt8.self, _value, source._value, byteCount)
    }

    @_transparent func assumingMemoryBound<T>(to type: T.Type) -> UnsafeMutablePointer<T> {
        UnsafeMutablePointer<T>(_value: _value)
    }

    @discardableResult func bindMemory<T>(to type: T.Type, capacity: Int) -> UnsafeMutablePointer<T> {
        assumingMemoryBound(to: type)
    }

    @discardableResult
    func initializeMemory<T>(as type: T.Type, repeating value: T, count: Int) -> UnsafeMutablePointer<T> {
        let typed: UnsafeMutablePointer<T> = assumingMemoryBound(to: type)
        typed.initialize(repeating: value, count: count)
        return typed
    }

    @discardableResult func initializeMemory<T>(as type: T.Type, to value: T) -> UnsafeMutablePointer<T> {
        initializeMemory(as: type, repeating: value, count: 1)
    }

    @discardableResult
    func initializeMemory<T>(as type: T.Type, from source: UnsafePointer<T>, count: Int) -> UnsafeMutablePointer<T> {
        Builtin.copyArray(T.self, _value, source._value, count)
        return assumingMemoryBound(to: type)
    }

    @discardableResult func moveInitializeMemory<T>(
        as type: T.Type, from source: UnsafeMutablePointer<T>, count: Int
    ) -> UnsafeMutablePointer<T> {
        Builtin.moveArray(T.self, _value, source._value, count)
        return assumingMemoryBound(to: type)
    }
}

@inline(__always)
func withUnsafeMutablePointer<T, Result>(
    to value: inout T, _ body: (UnsafeMutablePointer<T>) throws -> Result
) rethrows -> Result {
    try body(UnsafeMutablePointer<T>(_value: Builtin.addressOf(&value)))
}

@inline(__always)
func withUnsafePointer<T, Result>(to value: inout T, _ body: (UnsafePointer<T>) throws -> Result) rethrows -> Result {
    try body(UnsafePointer<T>(_value: Builtin.addressOf(&value)))
}

@inline(__always)
func withUnsafePointer<T, Result>(to value: T, _ body: (UnsafePointer<T>) throws -> Result) rethrows -> Result {
    var copy: T = value
    defer { Builtin.fixLifetime(value) }
    return try withUnsafePointer(to: &copy, body)
}
