// Arrays: one reference to a buffer, which is copied before a change if another array shares it.

struct Array<Element>: RandomAccessCollection, MutableCollection, RangeReplaceableCollection,
    ExpressibleByArrayLiteral
{
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<Array<Element>>
    typealias SubSequence = ArraySlice<Element>
    typealias ArrayLiteralElement = Element
    var _buffer: _Buffer<Element>

    @_transparent init() { _buffer = Builtin.emptyRef(_Buffer<Element>.self) }
    @_transparent init(_buffer: _Buffer<Element>) { self._buffer = _buffer }
    @_transparent init(arrayLiteral elements: Element...) { self = elements }

    /// An empty array with room for this many elements.
    @inline(__always) init(_uninitializedCount count: Int) {
        _buffer = count > 0 ? _Buffer<Element>._allocate(capacity: count) : Builtin.emptyRef(_Buffer<Element>.self)
    }

    @inline(__always) init(repeating element: Element, count: Int) {
        Builtin.condFail(count < 0, "Can't construct Array with count < 0")
        let buffer: _Buffer<Element> = _Buffer<Element>._allocate(capacity: count)
        // A long run of plain data is copied from its own start.
        let written: Int = Builtin.and(_Buffer<Element>._isPlain, count > 128) ? 32 : count
        var index: Int = 0
        while index < written {
            Builtin.initializeElement(element, index, buffer)
            index &+= 1
        }
        if written < count { buffer._repeat(first: written, upTo: count) }
        buffer.count = count
        _buffer = buffer
    }

    @inline(__always) init<S: Sequence>(_ elements: S) where S.Element == Element { self = elements._asArray }

    @_transparent var count: Int { Builtin.assumeNonNegative(_buffer.count) }
    @_transparent var capacity: Int { _buffer.capacity }
    @_transparent var isEmpty: Bool { Builtin.cmp_eq(_buffer.count, 0) }
    @_transparent var startIndex: Int { 0 }
    @_transparent var endIndex: Int { count }
    @_transparent var _asArray: [Element] { self }
    @_transparent static var _isCountExact: Bool { true }

    subscript(index: Int) -> Element {
        @_transparent get {
            Builtin.condFail(Builtin.cmp_uge(index, _buffer.count), "Index out of range")
            return Builtin[element: index, of: _buffer]
        }
        @inline(__always) _modify {
            Builtin.condFail(Builtin.cmp_uge(index, _buffer.count), "Index out of range")
            _makeUnique()
            yield &Builtin[element: index, of: _buffer]
        }
    }

    subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        @inline(__always) get {
            _checkRange(bounds)
            return ArraySlice<Element>(_array: self, origin: 0, bounds: bounds)
        }
        set { _assign(newValue, to: bounds) }
    }

    @_transparent func _element(_ index: Int) -> Element { Builtin[element: index, of: _buffer] }

    @_transparent func _next(_ position: inout Int) -> Element? {
        let index: Int = position
        guard Builtin.cmp_slt(index, _buffer.count) else { return .none }
        position = Builtin.add(index, 1)
        let element: Element = Builtin[element: index, of: _buffer]
        return .some(element)
    }

    @inline(__always) func _checkRange(_ bounds: Range<Int>) {
        Builtin.condFail(bounds.lowerBound < 0, "Negative Array index is out of range")
        Builtin.condFail(bounds.upperBound > count, "Array index is out of range")
    }

    @inline(__always) mutating func _makeUnique() {
        if !Builtin.isUnique(&_buffer) { _buffer = _buffer._reallocated(for: _buffer.count, isUnique: false) }
    }

    /// Makes the buffer unique, with room for this many elements in all.
    @inline(__always) mutating func _reserve(_ needed: Int) {
        let isUnique: Bool = Builtin.isUnique(&_buffer)
        if Builtin.or(!isUnique, needed > _buffer.capacity) {
            _buffer = _buffer._reallocated(for: needed, isUnique: isUnique)
        }
    }

    @inline(__always) mutating func _reserveRoom(for extra: Int) {
        if extra <= 0 { return }
        if _buffer.capacity == 0 { self = Array<Element>(_uninitializedCount: extra) } else { _reserve(count + extra) }
    }

    mutating func reserveCapacity(_ capacity: Int) { _reserveRoom(for: capacity - count) }
}

// Adding elements.
extension Array {
    /// The buffer is unique and has room.
    @_transparent mutating func _appendReserved(_ element: consuming Element) {
        let index: Int = _buffer.count
        Builtin.initializeElement(element, index, _buffer)
        _buffer.count = Builtin.add(index, 1)
    }

    /// The buffer is unique, or else it is the shared empty one.
    @inline(__always) mutating func _appendUnique(_ element: consuming Element) {
        let index: Int = _buffer.count
        if index == _buffer.capacity { _buffer = _buffer._reallocated(for: index &+ 1, isUnique: index != 0) }
        Builtin.initializeElement(element, index, _buffer)
        _buffer.count = index &+ 1
    }

    /// Small plain data is always written and only sometimes counted, so that no branch has to be predicted.
    @inline(__always) mutating func _appendUnique(_ element: Element, if isKept: Bool) {
        if Builtin.and(_Buffer<Element>._isPlain, Builtin.strideof(Element.self) <= 32) {
            let index: Int = _buffer.count
            _appendUnique(element)
            _buffer.count = index &+ Builtin.zextOrBitCast(isKept)
        } else if isKept {
            _appendUnique(element)
        }
    }

    @inline(__always) mutating func append(_ element: consuming Element) {
        let index: Int = _buffer.count
        _reserve(index &+ 1)
        Builtin.initializeElement(element, index, _buffer)
        _buffer.count = index &+ 1
    }

    @inline(__always) mutating func append<S: Sequence>(contentsOf elements: S) where S.Element == Element {
        elements._append(to: &self)
    }

    @_transparent func _append(to array: inout [Element]) { array._append(copying: self, from: 0, count: count) }

    @inline(never) mutating func _append(copying source: [Element], from start: Int, count extra: Int) {
        if extra == 0 { return }
        _reserveRoom(for: extra)
        let end: Int = count
        // A few elements are copied sooner than `memmove` is called.
        if extra <= 4 {
            for offset in 0..<extra {
                Builtin.initializeElement(source._element(start &+ offset), end &+ offset, _buffer)
            }
        } else {
            Builtin.copyArray(Element.self, _buffer._address(end), source._buffer._address(start), extra)
        }
        _buffer.count = end &+ extra
        Builtin.fixLifetime(source)
    }

    mutating func insert(_ element: consuming Element, at index: Int) {
        _checkRange(Range<Int>(_lower: index, upper: index))
        _reserve(count &+ 1)
        _buffer._shift(from: index, to: index &+ 1)
        Builtin.initializeElement(element, index, _buffer)
    }

    mutating func replaceSubrange<C: Collection>(_ bounds: Range<Int>, with elements: C) where C.Element == Element {
        _replace(bounds, with: Array<Element>(elements))
    }

    mutating func _assign(_ elements: ArraySlice<Element>, to bounds: Range<Int>) {
        _replace(bounds, with: Array<Element>(elements))
    }

    @inline(never) mutating func _replace(_ bounds: Range<Int>, with elements: [Element]) {
        Builtin.condFail(bounds.lowerBound < 0, "Array replace: subrange start is negative")
        Builtin.condFail(bounds.upperBound > count, "Array replace: subrange extends past the end")
        let removed: Int = bounds.upperBound &- bounds.lowerBound
        if removed == 0 && elements.isEmpty { return }
        _reserve(elements.count > removed ? count &+ elements.count &- removed : count)
        let gap: Builtin.RawPointer = _buffer._address(bounds.lowerBound)
        Builtin.destroyArray(Element.self, gap, removed)
        _buffer._shift(from: bounds.upperBound, to: bounds.lowerBound &+ elements.count)
        Builtin.copyArray(Element.self, gap, elements._buffer._address(0), elements.count)
        Builtin.fixLifetime(elements)
        Builtin.fixLifetime(_buffer)
    }

    static func + (a: [Element], b: [Element]) -> [Element] {
        // A caller that is done with `a` hands it over, and it then grows in place.
        var result: [Element] = a
        if !Builtin.isUnique(&result._buffer) {
            let shared: [Element] = result
            result = Array<Element>(_uninitializedCount: shared.count + b.count)
            result._append(copying: shared, from: 0, count: shared.count)
        }
        result._append(copying: b, from: 0, count: b.count)
        return result
    }

    @inline(__always) static func += (a: inout [Element], b: [Element]) { b._append(to: &a) }
}

// Removing and moving elements.
extension Array {
    @inline(__always) mutating func _takeLast() -> Element {
        let index: Int = _buffer.count &- 1
        _makeUnique()
        _buffer.count = index
        return Builtin.takeElement(index, _buffer)
    }

    @inline(__always) mutating func popLast() -> Element? { isEmpty ? .none : .some(_takeLast()) }

    @discardableResult @inline(__always) mutating func removeLast() -> Element {
        Builtin.condFail(isEmpty, "Can't remove last element from an empty collection")
        return _takeLast()
    }

    @discardableResult mutating func remove(at index: Int) -> Element {
        Builtin.condFail(Builtin.cmp_uge(index, count), "Index out of range")
        _makeUnique()
        let element: Element = Builtin.takeElement(index, _buffer)
        _buffer._shift(from: index &+ 1, to: index)
        return element
    }

    @discardableResult mutating func removeFirst() -> Element {
        Builtin.condFail(isEmpty, "Can't remove first element from an empty collection")
        return remove(at: 0)
    }

    mutating func _removePrefix(upTo end: Int) { _replace(0..<end, with: Array<Element>()) }

    mutating func _removeSuffix(from start: Int) {
        let removed: Int = count &- start
        if removed == 0 { return }
        _makeUnique()
        _buffer.count = start
        Builtin.destroyArray(Element.self, _buffer._address(start), removed)
        Builtin.fixLifetime(_buffer)
    }

    /// Fills the place of an element that has been taken from the unique buffer with the last one.
    @inline(__always) mutating func _fillHole(at index: Int) {
        let last: Int = _buffer.count &- 1
        _buffer.count = last
        if index == last { return }
        let moved: Element = Builtin.takeElement(last, _buffer)
        Builtin.initializeElement(moved, index, _buffer)
    }

    /// Removes an element in constant time, by moving the last one to its place.
    @inline(__always) mutating func _swapRemove(at index: Int) -> Element {
        _makeUnique()
        let element: Element = Builtin.takeElement(index, _buffer)
        _fillHole(at: index)
        return element
    }

    @inline(__always) mutating func swapAt(_ i: Int, _ j: Int) {
        if i == j { return }
        Builtin.condFail(Builtin.or(Builtin.cmp_uge(i, count), Builtin.cmp_uge(j, count)), "Index out of range")
        _makeUnique()
        let first: Element = Builtin.takeElement(i, _buffer)
        let second: Element = Builtin.takeElement(j, _buffer)
        Builtin.initializeElement(second, i, _buffer)
        Builtin.initializeElement(first, j, _buffer)
    }

    mutating func removeAll(where shouldRemove: (Element) throws -> Bool) rethrows {
        var kept: Int = 0
        for index in 0..<count where try !shouldRemove(_element(index)) {
            swapAt(kept, index)
            kept &+= 1
        }
        _removeSuffix(from: kept)
    }

    @inline(__always) func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
        var kept: [Element] = Array<Element>()
        for element in self { kept._appendUnique(element, if: try isIncluded(element)) }
        return kept
    }
}

extension Array: Equatable where Element: Equatable {
    static func == (a: [Element], b: [Element]) -> Bool {
        if a.count != b.count { return false }
        // As in Swift, an array equals its own copy even if it holds a NaN.
        if Builtin.cmp_eq(a._buffer._address(0), b._buffer._address(0)) { return true }
        for index in 0..<a.count where !(a._element(index) == b._element(index)) { return false }
        return true
    }
}

extension Array: Hashable where Element: Hashable {
    func hash(into hasher: inout Hasher) { _hashElements(into: &hasher) }
}

extension Collection where Element: Hashable {
    func _hashElements(into hasher: inout Hasher) {
        count.hash(into: &hasher)
        for element in self { element.hash(into: &hasher) }
    }
}

extension Array: CustomStringConvertible, CustomDebugStringConvertible {
    var description: String { _describeElements(self) }
    var debugDescription: String { _describeElements(self) }
}

typealias ContiguousArray<Element> = Array<Element>

// The compiler calls these for conversions and casts between array types.

func _arrayConvert<A, B>(_ array: [A], _ convert: (A) -> B) -> [B] { array.map(convert) }

func _arrayCast<A, B>(_ array: [A]) -> [B]? {
    var result: [B] = Array<B>(_uninitializedCount: array.count)
    for element in array {
        guard let cast = element as? B else { return nil }
        result._appendReserved(cast)
    }
    return result
}
