// A part of an array that keeps the array's indices and shares its buffer until either changes.

struct ArraySlice<Element>: RandomAccessCollection, MutableCollection, RangeReplaceableCollection,
    ExpressibleByArrayLiteral
{
    typealias Index = Int
    typealias Indices = Range<Int>
    typealias Iterator = IndexingIterator<ArraySlice<Element>>
    typealias SubSequence = ArraySlice<Element>
    typealias ArrayLiteralElement = Element
    var _array: [Element]
    /// The index that the first element of `_array` has in the slice.
    var _origin: Int
    var startIndex: Int
    var endIndex: Int

    @inline(__always) init(_array: [Element], origin: Int, bounds: Range<Int>) {
        self._array = _array
        _origin = origin
        startIndex = bounds.lowerBound
        endIndex = bounds.upperBound
    }

    init() { self.init(_array: Array<Element>(), origin: 0, bounds: 0..<0) }
    init(arrayLiteral elements: Element...) { self.init(_array: elements, origin: 0, bounds: 0..<elements.count) }

    @_transparent var count: Int { endIndex &- startIndex }
    @_transparent static var _isCountExact: Bool { true }
    var capacity: Int { _endsWithArray ? _array.capacity &- (startIndex &- _origin) : count }
    @inline(__always) var _endsWithArray: Bool { endIndex &- _origin == _array.count }

    subscript(index: Int) -> Element {
        @inline(__always) get {
            Builtin.condFail(Builtin.cmp_uge(index &- startIndex, count), "Index out of bounds")
            return _array._element(index &- _origin)
        }
        _modify {
            Builtin.condFail(Builtin.cmp_uge(index &- startIndex, count), "Index out of bounds")
            if !Builtin.isUnique(&_array._buffer) { _detach() }
            yield &_array[index &- _origin]
        }
    }

    subscript(bounds: Range<Int>) -> ArraySlice<Element> {
        @inline(__always) get {
            _checkRange(bounds)
            return ArraySlice<Element>(_array: _array, origin: _origin, bounds: bounds)
        }
        set { _assign(newValue, to: bounds) }
    }

    @inline(__always) func _checkRange(_ bounds: Range<Int>) {
        Builtin.condFail(bounds.lowerBound < startIndex, "ArraySlice index is out of range (before startIndex)")
        Builtin.condFail(bounds.upperBound > endIndex, "ArraySlice index is out of range")
    }

    @inline(__always) func _next(_ position: inout Int) -> Element? {
        let index: Int = position
        guard index < endIndex else { return .none }
        position = index &+ 1
        return .some(_array._element(index &- _origin))
    }

    func _append(to array: inout [Element]) {
        array._append(copying: _array, from: startIndex &- _origin, count: count)
    }

    /// Copies the slice's own elements to a buffer that holds no others.
    @inline(never) mutating func _detach() {
        _array = Array<Element>(self)
        _origin = startIndex
    }

    /// A slice used as a queue sheds its dropped elements once they outnumber the live ones.
    @inline(__always) mutating func _prepareToResize() {
        if startIndex &- _origin > count || !_endsWithArray || !Builtin.isUnique(&_array._buffer) { _detach() }
    }

    mutating func append(_ element: Element) {
        _prepareToResize()
        _array.append(element)
        endIndex &+= 1
    }

    mutating func replaceSubrange<C: Collection>(_ bounds: Range<Int>, with elements: C) where C.Element == Element {
        _checkRange(bounds)
        _prepareToResize()
        _array.replaceSubrange((bounds.lowerBound - _origin)..<(bounds.upperBound - _origin), with: elements)
        endIndex = _origin + _array.count
    }

    mutating func _assign(_ elements: ArraySlice<Element>, to bounds: Range<Int>) {
        replaceSubrange(bounds, with: elements)
    }

    /// An array, where any other collection that can grow gives one of its own type.
    @inline(__always) func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
        try makeIterator().filter(isIncluded)
    }

    mutating func _removePrefix(upTo end: Int) { startIndex = end }
    mutating func _removeSuffix(from start: Int) { endIndex = start }
}

extension ArraySlice: Equatable where Element: Equatable {
    static func == (a: ArraySlice<Element>, b: ArraySlice<Element>) -> Bool { a.count == b.count && a.elementsEqual(b) }
}

extension ArraySlice: Hashable where Element: Hashable {
    func hash(into hasher: inout Hasher) { _hashElements(into: &hasher) }
}

extension ArraySlice: CustomStringConvertible, CustomDebugStringConvertible {
    var description: String { _describeElements(self) }
    var debugDescription: String { "ArraySlice(" + description + ")" }
}
