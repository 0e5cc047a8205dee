// The memory of a part of an array or of a buffer.

extension ArraySlice {
    func withUnsafeBufferPointer<Result>(_ body: (UnsafeBufferPointer<Element>) throws -> Result) rethrows -> Result {
        try _array.withUnsafeBufferPointer { all in
            try body(UnsafeBufferPointer<Element>(_start: all._address(startIndex &- _origin), count: count))
        }
    }

    mutating func withUnsafeMutableBufferPointer<Result>(
        _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> Result
    ) rethrows -> Result {
        let own: Range<Int> = (startIndex &- _origin)..<(endIndex &- _origin)
        return try _array.withUnsafeMutableBufferPointer { all in
            var part: UnsafeMutableBufferPointer<Element> = all[own]._rebased
            return try body(&part)
        }
    }

    func withUnsafeBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try withUnsafeBufferPointer { try body(UnsafeRawBufferPointer($0)) }
    }

    mutating func withUnsafeMutableBytes<Result>(
        _ body: (UnsafeMutableRawBufferPointer) throws -> Result
    ) rethrows -> Result {
        try withUnsafeMutableBufferPointer { try body(UnsafeMutableRawBufferPointer($0)) }
    }
}

extension _BufferPointer where Self: MutableCollection {
    func _slice(_ bounds: Range<Int>) -> Slice<Self> {
        _check(bounds)
        return Slice<Self>(base: self, bounds: bounds)
    }

    /// The slice may overlap the bounds. After a change in place it is their very memory.
    func _overwrite(_ bounds: Range<Int>, with slice: Slice<Self>) {
        _check(bounds)
        Builtin.condFail(slice.count != bounds.count, "Cannot replace a slice of a buffer with one of a different size")
        let target: UnsafeMutablePointer<Element> = UnsafeMutablePointer<Element>(_value: _address(bounds.lowerBound))
        let source: UnsafePointer<Element> = UnsafePointer<Element>(_value: slice._rebased._start)
        if Int(bitPattern: source) != Int(bitPattern: target) { target.update(from: source, count: slice.count) }
    }
}

extension Slice where Base: _BufferPointer {
    var _rebased: Base { Base(rebasing: self) }

    func initialize<T>(repeating value: T) where Base == UnsafeMutableBufferPointer<T> {
        _rebased.initialize(repeating: value)
    }

    func update<T>(repeating value: T) where Base == UnsafeMutableBufferPointer<T> {
        _rebased.update(repeating: value)
    }
}

extension Slice where Base: _RawBufferPointer {
    func load<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        _rebased.load(fromByteOffset: offset, as: type)
    }

    func loadUnaligned<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        _rebased.loadUnaligned(fromByteOffset: offset, as: type)
    }
}

extension Slice where Base == UnsafeMutableRawBufferPointer {
    func copyBytes<C: Collection>(from source: C) where C.Element == UInt8 { _rebased.copyBytes(from: source) }

    func storeBytes<T>(of value: T, toByteOffset offset: Int = 0, as type: T.Type) {
        _rebased.storeBytes(of: value, toByteOffset: offset, as: type)
    }
}
