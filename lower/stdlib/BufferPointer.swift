// Unsafe pointers with a count. Their subscripts are checked.

protocol _BufferPointer: RandomAccessCollection where Index == Int {
    /// Null only if the count is zero.
    var _start: Builtin.RawPointer { get }
    init(_start: Builtin.RawPointer, count: Int)
}

extension _BufferPointer {
    @inline(__always) init<P: _Pointer>(_base: P?, count: Int) {
        Builtin.condFail(count < 0, "A buffer pointer cannot have a negative count")
        Builtin.condFail(count > 0 && _base._isNil, "A buffer pointer has a nil start and nonzero count")
        self.init(_start: Builtin.bitcast(Int(bitPattern: _base)), count: count)
    }

    init<Base: _BufferPointer>(rebasing slice: Slice<Base>) where Base.Element == Element {
        self.init(_start: slice.base._address(slice.startIndex), count: slice.count)
    }

    @_transparent var startIndex: Int { 0 }
    @_transparent var endIndex: Int { count }
    @_transparent var _bits: Int { Builtin.bitcast(_start) }
    @_transparent var _byteCount: Int { count &* Builtin.strideof(Element.self) }

    @_transparent func _address(_ index: Int) -> Builtin.RawPointer {
        Builtin.offset(_start, index &* Builtin.strideof(Element.self))
    }

    @inline(__always) subscript(index: Int) -> Element { Builtin.load(_checkedAddress(index)) }
    func deallocate() { _free(_start) }

    /// The same bytes, as a buffer of another type.
    func _rebound<Other: _BufferPointer>() -> Other {
        Other(_start: _start, count: _byteCount / Builtin.strideof(Other.Element.self))
    }

    @inline(__always) func _checkedAddress(_ index: Int) -> Builtin.RawPointer {
        Builtin.condFail(Builtin.cmp_uge(index, count), "Index out of range")
        return _address(index)
    }
}

struct UnsafeBufferPointer<Element>: _BufferPointer {
    typealias Index = Int
    typealias Iterator = IndexingIterator<UnsafeBufferPointer<Element>>
    typealias SubSequence = Slice<UnsafeBufferPointer<Element>>
    let _start: Builtin.RawPointer
    let count: Int

    @inline(__always) var baseAddress: UnsafePointer<Element>? { UnsafePointer<Element>(bitPattern: _bits) }
}

extension UnsafeBufferPointer {
    @inline(__always) init(start: UnsafePointer<Element>?, count: Int) { self.init(_base: start, count: count) }
    init(_ other: UnsafeMutableBufferPointer<Element>) { self.init(_start: other._start, count: other.count) }

    func withMemoryRebound<T, Result>(
        to type: T.Type, _ body: (UnsafeBufferPointer<T>) throws -> Result
    ) rethrows -> Result {
        try body(_rebound())
    }
}

struct UnsafeMutableBufferPointer<Element>: _BufferPointer, MutableCollection {
    typealias Index = Int
    typealias Iterator = IndexingIterator<UnsafeMutableBufferPointer<Element>>
    typealias SubSequence = Slice<UnsafeMutableBufferPointer<Element>>
    let _start: Builtin.RawPointer
    let count: Int

    @inline(__always) var baseAddress: UnsafeMutablePointer<Element>? {
        UnsafeMutablePointer<Element>(bitPattern: _bits)
    }

    @_transparent var _base: UnsafeMutablePointer<Element> { UnsafeMutablePointer<Element>(_value: _start) }

    subscript(index: Int) -> Element {
        @inline(__always) get { Builtin.load(_checkedAddress(index)) }
        @inline(__always) nonmutating _modify { yield &Builtin[pointee: _checkedAddress(index)] }
    }

    subscript(bounds: Range<Int>) -> Slice<Self> {
        get { _slice(bounds) }
        nonmutating set { _overwrite(bounds, with: newValue) }
    }
}

extension UnsafeMutableBufferPointer {
    @inline(__always) init(start: UnsafeMutablePointer<Element>?, count: Int) { self.init(_base: start, count: count) }
    init(mutating other: UnsafeBufferPointer<Element>) { self.init(_start: other._start, count: other.count) }

    static func allocate(capacity: Int) -> UnsafeMutableBufferPointer<Element> {
        UnsafeMutableBufferPointer<Element>(
            start: UnsafeMutablePointer<Element>.allocate(capacity: capacity), count: capacity)
    }

    func initialize(repeating value: Element) { _base.initialize(repeating: value, count: count) }
    func update(repeating value: Element) { _base.update(repeating: value, count: count) }
    func initializeElement(at index: Int, to value: Element) { Builtin.initialize(value, _checkedAddress(index)) }
    func moveElement(from index: Int) -> Element { Builtin.take(_checkedAddress(index)) }
    func deinitializeElement(at index: Int) { _ = moveElement(from: index) }

    @discardableResult func deinitialize() -> UnsafeMutableRawBufferPointer {
        Builtin.destroyArray(Element.self, _start, count)
        return UnsafeMutableRawBufferPointer(self)
    }

    @discardableResult func initialize<C: Collection>(fromContentsOf source: C) -> Int where C.Element == Element {
        for (index, element) in source.enumerated() { initializeElement(at: index, to: element) }
        return source.count
    }

    func initialize<S: Sequence>(from source: S) -> (unwritten: S.Iterator, index: Int) where S.Element == Element {
        var rest: S.Iterator = source.makeIterator()
        var index: Int = 0
        while index < count, let element = rest.next() {
            initializeElement(at: index, to: element)
            index &+= 1
        }
        return (unwritten: rest, index: index)
    }

    @discardableResult func update<C: Collection>(fromContentsOf source: C) -> Int where C.Element == Element {
        for (index, element) in source.enumerated() { self[index] = element }
        return source.count
    }

    @discardableResult func moveInitialize(fromContentsOf source: UnsafeMutableBufferPointer<Element>) -> Int {
        Builtin.condFail(source.count > count, "buffer cannot contain every element from source.")
        _base.moveInitialize(from: source._base, count: source.count)
        return source.count
    }

    func withMemoryRebound<T, Result>(
        to type: T.Type, _ body: (UnsafeMutableBufferPointer<T>) throws -> Result
    ) rethrows -> Result {
        try body(_rebound())
    }

    @inline(__always) func swapAt(_ i: Int, _ j: Int) {
        let first: Element = self[i]
        self[i] = self[j]
        self[j] = first
    }
}

protocol _RawBufferPointer: _BufferPointer where Element == UInt8 {}

extension _RawBufferPointer {
    init<Other: _BufferPointer>(_ other: Other) { self.init(_start: other._start, count: other._byteCount) }

    @inline(__always) func _checkedAddress<T>(_ offset: Int, of type: T.Type) -> Builtin.RawPointer {
        Builtin.condFail(offset < 0 || offset + Builtin.sizeof(T.self) > count, "Raw buffer access is out of bounds")
        return _address(offset)
    }

    func load<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        Builtin.load(_checkedAddress(offset, of: type))
    }

    func loadUnaligned<T>(fromByteOffset offset: Int = 0, as type: T.Type) -> T {
        load(fromByteOffset: offset, as: type)
    }
}

struct UnsafeRawBufferPointer: _RawBufferPointer {
    typealias Element = UInt8
    typealias Index = Int
    typealias Iterator = IndexingIterator<UnsafeRawBufferPointer>
    typealias SubSequence = Slice<UnsafeRawBufferPointer>
    let _start: Builtin.RawPointer
    let count: Int

    var baseAddress: UnsafeRawPointer? { UnsafeRawPointer(bitPattern: _bits) }
}

extension UnsafeRawBufferPointer {
    init(start: UnsafeRawPointer?, count: Int) { self.init(_base: start, count: count) }

    @discardableResult func bindMemory<T>(to type: T.Type) -> UnsafeBufferPointer<T> { _rebound() }
    func assumingMemoryBound<T>(to type: T.Type) -> UnsafeBufferPointer<T> { _rebound() }
}

struct UnsafeMutableRawBufferPointer: _RawBufferPointer, MutableCollection {
    typealias Element = UInt8
    typealias Index = Int
    typealias Iterator = IndexingIterator<UnsafeMutableRawBufferPointer>
    typealias SubSequence = Slice<UnsafeMutableRawBufferPointer>
    let _start: Builtin.RawPointer
    let count: Int

    var baseAddress: UnsafeMutableRawPointer? { UnsafeMutableRawPointer(bitPattern: _bits) }

    subscript(index: Int) -> UInt8 {
        @inline(__always) get { Builtin.load(_checkedAddress(index)) }
        @inline(__always) nonmutating set { Builtin.initialize(newValue, _checkedAddress(index)) }
    }

    subscript(bounds: Range<Int>) -> Slice<Self> {
        get { _slice(bounds) }
        nonmutating set { _overwrite(bounds, with: newValue) }
    }
}

extension UnsafeMutableRawBufferPointer {
    init(start: UnsafeMutableRawPointer?, count: Int) { self.init(_base: start, count: count) }

    static func allocate(byteCount: Int, alignment: Int) -> UnsafeMutableRawBufferPointer {
        UnsafeMutableRawBufferPointer(_start: _allocate(byteCount, alignment: alignment), count: byteCount)
    }

    func storeBytes<T>(of value: T, toByteOffset offset: Int = 0, as type: T.Type) {
        Builtin.initialize(value, _checkedAddress(offset, of: type))
    }

    func copyBytes<C: Collection>(from source: C) where C.Element == UInt8 {
        for (index, byte) in source.enumerated() { self[index] = byte }
    }

    func copyMemory(from source: UnsafeRawBufferPointer) {
        Builtin.condFail(source.count > count, "Raw buffer access is out of bounds")
        Builtin.moveArray(UInt8.self, _start, source._start, source.count)
    }

    @discardableResult func bindMemory<T>(to type: T.Type) -> UnsafeMutableBufferPointer<T> { _rebound() }
    func assumingMemoryBound<T>(to type: T.Type) -> UnsafeMutableBufferPointer<T> { _rebound() }

    @discardableResult func initializeMemory<T>(as type: T.Type, repeating value: T) -> UnsafeMutableBufferPointer<T> {
        let typed: UnsafeMutableBufferPointer<T> = _rebound()
        typed.initialize(repeating: value)
        return typed
    }
}

func withUnsafeTemporaryAllocation<T, Result>(
    of type: T.Type, capacity: Int, _ body: (UnsafeMutableBufferPointer<T>) throws -> Result
) rethrows -> Result {
    let memory: UnsafeMutableBufferPointer<T> = UnsafeMutableBufferPointer<T>.allocate(capacity: capacity)
    defer { memory.deallocate() }
    return try body(memory)
}

func withUnsafeTemporaryAllocation<Result>(
    byteCount: Int, alignment: Int, _ body: (UnsafeMutableRawBufferPointer) throws -> Result
) rethrows -> Result {
    let memory: UnsafeMutableRawBufferPointer = .allocate(byteCount: byteCount, alignment: alignment)
    defer { memory.deallocate() }
    return try body(memory)
}

extension String {
    init(
        unsafeUninitializedCapacity capacity: Int,
        initializingUTF8With initialize: (UnsafeMutableBufferPointer<UInt8>) throws -> Int
    ) rethrows {
        self = try withUnsafeTemporaryAllocation(of: UInt8.self, capacity: capacity) { memory in
            String(decoding: memory[..<(try initialize(memory))], as: UTF8.self)
        }
    }
}

extension Hasher {
    mutating func combine(bytes: UnsafeRawBufferPointer) {
        for byte in bytes { combine(byte) }
    }
}

func withUnsafeMutableBytes<T, Result>(
    of value: inout T, _ body: (UnsafeMutableRawBufferPointer) throws -> Result
) rethrows -> Result {
    try body(UnsafeMutableRawBufferPointer(_start: Builtin.addressOf(&value), count: Builtin.sizeof(T.self)))
}

func withUnsafeBytes<T, Result>(
    of value: inout T, _ body: (UnsafeRawBufferPointer) throws -> Result
) rethrows -> Result {
    try body(UnsafeRawBufferPointer(_start: Builtin.addressOf(&value), count: Builtin.sizeof(T.self)))
}

func withUnsafeBytes<T, Result>(of value: T, _ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
    var copy: T = value
    defer { Builtin.fixLifetime(value) }
    return try withUnsafeBytes(of: &copy, body)
}

extension Array {
    init(
        unsafeUninitializedCapacity capacity: Int,
        initializingWith initialize: (inout UnsafeMutableBufferPointer<Element>, inout Int) throws -> Void
    ) rethrows {
        if Builtin.isErased(Element.self) {
            var memory: UnsafeMutableBufferPointer<Element> = UnsafeMutableBufferPointer<Element>.allocate(
                capacity: capacity)
            var filled: Int = 0
            defer { memory.deallocate() }
            try initialize(&memory, &filled)
            Builtin.condFail(filled > capacity, "Initialized count set to greater than specified capacity.")
            self = Array<Element>(_moving: memory._start, count: filled)
            return
        }
        let buffer: _Buffer<Element> = _Buffer<Element>._allocate(capacity: capacity)
        var memory: UnsafeMutableBufferPointer<Element> = UnsafeMutableBufferPointer<Element>(
            _start: buffer._address(0), count: capacity)
        try initialize(&memory, &buffer.count)
        Builtin.condFail(buffer.count > capacity, "Initialized count set to greater than specified capacity.")
        self = Array<Element>(_buffer: buffer)
    }

    @inline(__always)
    func withUnsafeBufferPointer<Result>(_ body: (UnsafeBufferPointer<Element>) throws -> Result) rethrows -> Result {
        let start: Builtin.RawPointer = _lend()
        defer { _endLoan(start) }
        return try body(UnsafeBufferPointer<Element>(_start: start, count: count))
    }

    @inline(__always) mutating func withUnsafeMutableBufferPointer<Result>(
        _ body: (inout UnsafeMutableBufferPointer<Element>) throws -> Result
    ) rethrows -> Result {
        let count: Int = self.count
        let start: Builtin.RawPointer = _lendMutably()
        defer { _endMutableLoan(start, count: count) }
        var memory: UnsafeMutableBufferPointer<Element> = UnsafeMutableBufferPointer<Element>(
            _start: start, count: count)
        return try body(&memory)
    }

    func withContiguousStorageIfAvailable<Result>(
        _ body: (UnsafeBufferPointer<Element>) throws -> Result
    ) rethrows -> Result? {
        try withUnsafeBufferPointer(body)
    }

    func withUnsafeBytes<Result>(_ body: (UnsafeRawBufferPointer) throws -> Result) rethrows -> Result {
        try withUnsafeBufferPointer({ (memory: UnsafeBufferPointer<Element>) throws -> Result in
            try body(UnsafeRawBufferPointer(memory))
        })
    }

    mutating func withUnsafeMutableBytes<Result>(
        _ body: (UnsafeMutableRawBufferPointer) throws -> Result
    ) rethrows -> Result {
        try withUnsafeMutableBufferPointer({ (memory: inout UnsafeMutableBufferPointer<Element>) throws -> Result in
            try body(UnsafeMutableRawBufferPointer(memory))
        })
    }

    // To pass an array as a pointer, the compiler takes the address of one of these.

    var _contents: Element {
        get { self[0] }
        @inline(__always) nonmutating _modify {
            let start: Builtin.RawPointer = _lend()
            defer { _endLoan(start) }
            yield &Builtin[pointee: start]
        }
    }

    var _mutableContents: Element {
        get { self[0] }
        @inline(__always) _modify {
            let count: Int = self.count
            let start: Builtin.RawPointer = _lendMutably()
            defer { _endMutableLoan(start, count: count) }
            yield &Builtin[pointee: start]
        }
    }
}

// The address of the elements, which is valid until the loan ends. An erased array holds boxes, so it lends a copy.
extension Array {
    @_transparent func _lend() -> Builtin.RawPointer {
        if Builtin.isErased(Element.self) { return _copyOut() }
        return _buffer._address(0)
    }

    @_transparent func _endLoan(_ start: Builtin.RawPointer) {
        if Builtin.isErased(Element.self) {
            UnsafeMutablePointer<Element>(_value: start).deinitialize(count: count).deallocate()
        }
        Builtin.fixLifetime(self)
    }

    @inline(__always) mutating func _lendMutably() -> Builtin.RawPointer {
        if Builtin.isErased(Element.self) {
            let start: Builtin.RawPointer = _copyOut()
            // Only the copy may keep an element alive, so that one which is replaced dies at once.
            self = Array<Element>()
            return start
        }
        _makeUnique()
        return _buffer._address(0)
    }

    @inline(__always) mutating func _endMutableLoan(_ start: Builtin.RawPointer, count: Int) {
        if Builtin.isErased(Element.self) {
            self = Array<Element>(_moving: start, count: count)
            _free(start)
        }
        Builtin.fixLifetime(_buffer)
    }

    func _copyOut() -> Builtin.RawPointer {
        let copy: UnsafeMutablePointer<Element> = UnsafeMutablePointer<Element>.allocate(capacity: count)
        for index in 0..<count { copy.advanced(by: index).initialize(to: _element(index)) }
        return copy._value
    }

    init(_moving start: Builtin.RawPointer, count: Int) {
        self.init(_uninitializedCount: count)
        let source: UnsafeMutablePointer<Element> = UnsafeMutablePointer<Element>(_value: start)
        for index in 0..<count { _appendReserved(source.advanced(by: index).move()) }
    }
}
