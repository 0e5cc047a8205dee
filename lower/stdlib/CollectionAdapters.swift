// Collections that view another collection, or that need no storage.

struct Slice<Base: Collection>: Collection {
    typealias Element = Base.Element
    typealias Index = Base.Index
    typealias Iterator = IndexingIterator<Slice<Base>>
    typealias SubSequence = Slice<Base>
    var base: Base
    var startIndex: Base.Index
    var endIndex: Base.Index

    init(base: Base, bounds: Range<Base.Index>) {
        self.base = base
        startIndex = bounds.lowerBound
        endIndex = bounds.upperBound
    }

    func _check(position: Base.Index) {
        Builtin.condFail(position < startIndex || position >= endIndex, "Index out of bounds")
    }

    subscript(position: Base.Index) -> Base.Element {
        _check(position: position)
        return base[position]
    }

    subscript(bounds: Range<Base.Index>) -> Slice<Base> {
        _check(bounds)
        return Slice<Base>(base: base, bounds: bounds)
    }

    func index(after i: Base.Index) -> Base.Index { base.index(after: i) }
    func index(_ i: Base.Index, offsetBy distance: Int) -> Base.Index { base.index(i, offsetBy: distance) }
    func distance(from start: Base.Index, to end: Base.Index) -> Int { base.distance(from: start, to: end) }
}

extension Slice: BidirectionalCollection where Base: BidirectionalCollection {
    func index(before i: Base.Index) -> Base.Index { base.index(before: i) }
}

extension Slice: RandomAccessCollection where Base: RandomAccessCollection {}

extension Slice: MutableCollection where Base: MutableCollection {
    subscript(position: Base.Index) -> Base.Element {
        get {
            _check(position: position)
            return base[position]
        }
        set {
            _check(position: position)
            base[position] = newValue
        }
    }
}

extension Slice: RangeReplaceableCollection where Base: RangeReplaceableCollection {
    init() {
        let empty: Base = Base()
        self.init(base: empty, bounds: empty.startIndex..<empty.endIndex)
    }

    /// Changing the base may move every index, so the bounds are found again by counting.
    mutating func replaceSubrange<C: Collection>(_ bounds: Range<Base.Index>, with elements: C)
    where C.Element == Base.Element {
        let offset: Int = base.distance(from: base.startIndex, to: startIndex)
        let length: Int = count - distance(from: bounds.lowerBound, to: bounds.upperBound) + elements.count
        base.replaceSubrange(bounds, with: elements)
        startIndex = base.index(base.startIndex, offsetBy: offset)
        endIndex = base.index(startIndex, offsetBy: length)
    }

    mutating func _removePrefix(upTo end: Base.Index) { startIndex = end }
    mutating func _removeSuffix(from start: Base.Index) { endIndex = start }
}

struct DefaultIndices<Base: Collection>: Collection {
    typealias Element = Base.Index
    typealias Index = Base.Index
    typealias Iterator = IndexingIterator<DefaultIndices<Base>>
    typealias SubSequence = DefaultIndices<Base>
    let _base: Base
    let startIndex: Base.Index
    let endIndex: Base.Index

    subscript(position: Base.Index) -> Base.Index { position }
    func index(after i: Base.Index) -> Base.Index { _base.index(after: i) }
    func index(_ i: Base.Index, offsetBy distance: Int) -> Base.Index { _base.index(i, offsetBy: distance) }
    func distance(from start: Base.Index, to end: Base.Index) -> Int { _base.distance(from: start, to: end) }

    subscript(bounds: Range<Base.Index>) -> DefaultIndices<Base> {
        DefaultIndices<Base>(_base: _base, startIndex: bounds.lowerBound, endIndex: bounds.upperBound)
    }
}

extension DefaultIndices: BidirectionalCollection where Base: BidirectionalCollection {
    func index(before i: Base.Index) -> Base.Index { _base.index(before: i) }
}

extension DefaultIndices: RandomAccessCollection where Base: RandomAccessCollection {}

/// Stands for the element before `base`.
struct _ReversedIndex<Base: Comparable>: Comparable {
    let base: Base
    @_transparent static func == (a: _ReversedIndex<Base>, b: _ReversedIndex<Base>) -> Bool { a.base == b.base }
    @_transparent static func < (a: _ReversedIndex<Base>, b: _ReversedIndex<Base>) -> Bool { b.base < a.base }
}

struct ReversedCollection<Base: BidirectionalCollection>: BidirectionalCollection {
    typealias Element = Base.Element
    typealias Index = _ReversedIndex<Base.Index>
    typealias Iterator = IndexingIterator<ReversedCollection<Base>>
    typealias SubSequence = Slice<ReversedCollection<Base>>
    let _base: Base

    @inline(__always) var startIndex: Index { Index(base: _base.endIndex) }
    @inline(__always) var endIndex: Index { Index(base: _base.startIndex) }
    subscript(position: Index) -> Base.Element { _base[_base.index(before: position.base)] }
    func index(after i: Index) -> Index { Index(base: _base.index(before: i.base)) }
    func index(before i: Index) -> Index { Index(base: _base.index(after: i.base)) }
    func index(_ i: Index, offsetBy distance: Int) -> Index { Index(base: _base.index(i.base, offsetBy: -distance)) }
    func distance(from start: Index, to end: Index) -> Int { _base.distance(from: end.base, to: start.base) }
    func reversed() -> Base { _base }
    @_transparent static var _isCountExact: Bool { Base._isCountExact }

    @inline(__always) func _next(_ position: inout Index) -> Base.Element? {
        guard _base.startIndex < position.base else { return .none }
        position = Index(base: _base.index(before: position.base))
        return .some(_base[position.base])
    }
}

extension ReversedCollection: RandomAccessCollection where Base: RandomAccessCollection {}

func repeatElement<T>(_ element: T, count: Int) -> Repeated<T> {
    Builtin.condFail(count < 0, "Repetition count should be non-negative")
    return Repeated<T>(count: count, repeatedValue: element)
}

struct Repeated<Element>: RandomAccessCollection {
    typealias Index = Int
    typealias Iterator = IndexingIterator<Repeated<Element>>
    typealias SubSequence = Slice<Repeated<Element>>
    let count: Int
    let repeatedValue: Element

    var startIndex: Int { 0 }
    var endIndex: Int { count }

    subscript(position: Int) -> Element {
        Builtin.condFail(Builtin.cmp_uge(position, count), "Index out of range")
        return repeatedValue
    }
}

struct CollectionOfOne<Element>: RandomAccessCollection, CustomDebugStringConvertible {
    typealias Index = Int
    typealias Iterator = IndexingIterator<CollectionOfOne<Element>>
    typealias SubSequence = Slice<CollectionOfOne<Element>>
    let _element: Element

    init(_ element: Element) { _element = element }
    var startIndex: Int { 0 }
    var endIndex: Int { 1 }
    var debugDescription: String { "CollectionOfOne(" + String(reflecting: _element) + ")" }

    subscript(position: Int) -> Element {
        Builtin.condFail(position != 0, "Index out of range")
        return _element
    }
}

struct EmptyCollection<Element>: RandomAccessCollection {
    typealias Index = Int
    typealias Iterator = IndexingIterator<EmptyCollection<Element>>
    typealias SubSequence = Slice<EmptyCollection<Element>>

    init() {}
    var startIndex: Int { 0 }
    var endIndex: Int { 0 }
    subscript(position: Int) -> Element { _trap("Index out of range") }
    func _append(to array: inout [Element]) {}
}

/// The pairs of a dictionary literal, in the order written.
struct KeyValuePairs<Key, Value>: RandomAccessCollection, ExpressibleByDictionaryLiteral, CustomStringConvertible {
    typealias Element = (key: Key, value: Value)
    typealias Index = Int
    typealias Iterator = IndexingIterator<KeyValuePairs<Key, Value>>
    typealias SubSequence = Slice<KeyValuePairs<Key, Value>>
    let _pairs: [(Key, Value)]

    init(dictionaryLiteral elements: (Key, Value)...) { _pairs = elements }
    var startIndex: Int { 0 }
    var endIndex: Int { _pairs.count }
    subscript(position: Int) -> (key: Key, value: Value) { (key: _pairs[position].0, value: _pairs[position].1) }
    var description: String { _describePairs(self) }
}
