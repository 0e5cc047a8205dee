// Layouts, lifetimes and unchecked casts.

typealias AnyClass = AnyObject.Type

enum MemoryLayout<T> {
    @_transparent static var size: Int { Builtin.sizeof(T.self) }
    @_transparent static var stride: Int { Builtin.strideof(T.self) }
    @_transparent static var alignment: Int { Builtin.alignof(T.self) }
    @_transparent static func size(ofValue value: T) -> Int { size }
    @_transparent static func stride(ofValue value: T) -> Int { stride }
    @_transparent static func alignment(ofValue value: T) -> Int { alignment }
}

@inline(__always) func swap<T>(_ a: inout T, _ b: inout T) {
    let first: T = a
    a = b
    b = first
}

@inline(__always) func exchange<T>(_ item: inout T, with new: T) -> T {
    let old: T = item
    item = new
    return old
}

@_transparent func unsafeBitCast<T, U>(_ value: T, to type: U.Type) -> U {
    if Builtin.cmp_eq(Builtin.sizeof(T.self), Builtin.sizeof(U.self)) { return Builtin.reinterpretCast(value) }
    _trap("Can't unsafeBitCast between types of different sizes")
}

@_transparent func unsafeDowncast<T: AnyObject>(_ object: AnyObject, to type: T.Type) -> T {
    Builtin.condFail(!(object is T), "invalid unsafeDowncast")
    return Builtin.castReference(object)
}

@_transparent func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T) -> Bool { Builtin.isUnique(&object) }
@_transparent func isKnownUniquelyReferenced<T: AnyObject>(_ object: inout T?) -> Bool { Builtin.isUnique(&object) }

/// Flow checking lets a non-escaping closure be the first argument.
@inline(__always) func withoutActuallyEscaping<Closure, Result>(
    _ closure: Closure, do body: (Closure) throws -> Result
) rethrows -> Result {
    try body(closure)
}

@inline(__always) func withExtendedLifetime<T, Result>(_ value: T, _ body: () throws -> Result) rethrows -> Result {
    defer { Builtin.fixLifetime(value) }
    return try body()
}

@inline(__always) func withExtendedLifetime<T, Result>(_ value: T, _ body: (T) throws -> Result) rethrows -> Result {
    defer { Builtin.fixLifetime(value) }
    return try body(value)
}

/// A reference whose count the program keeps.
struct Unmanaged<Instance: AnyObject> {
    let _address: Builtin.RawPointer

    @_transparent static func passUnretained(_ object: Instance) -> Unmanaged<Instance> {
        Unmanaged<Instance>(_address: Builtin.bridgeToRawPointer(object))
    }

    @_transparent static func passRetained(_ object: Instance) -> Unmanaged<Instance> {
        Builtin.retain(object)
        return passUnretained(object)
    }

    @_transparent static func fromOpaque(_ pointer: UnsafeRawPointer) -> Unmanaged<Instance> {
        Unmanaged<Instance>(_address: pointer._value)
    }

    @_transparent func toOpaque() -> UnsafeMutableRawPointer { UnsafeMutableRawPointer(_value: _address) }
    @_transparent func takeUnretainedValue() -> Instance { Builtin.bridgeFromRawPointer(_address) }
    @_transparent func release() { Builtin.release(takeUnretainedValue()) }

    @_transparent func takeRetainedValue() -> Instance {
        let object: Instance = takeUnretainedValue()
        Builtin.release(object)
        return object
    }

    @_transparent func retain() -> Unmanaged<Instance> { Unmanaged<Instance>.passRetained(takeUnretainedValue()) }
}
