// Collections: sequences that can be indexed, sliced and passed over again.

protocol Collection<Element>: Sequence {
    associatedtype Iterator = IndexingIterator<Self>
    associatedtype Index: Comparable
    associatedtype SubSequence: Collection = Slice<Self>
    where SubSequence.Index == Index, SubSequence.Element == Element, SubSequence.SubSequence == SubSequence
    associatedtype Indices: Collection
    where Indices.Element == Index, Indices.Index == Index, Indices.SubSequence == Indices

    var indices: Indices { get }
    var startIndex: Index { get }
    var endIndex: Index { get }
    subscript(position: Index) -> Element { get }
    subscript(bounds: Range<Index>) -> SubSequence { get }
    var isEmpty: Bool { get }
    var count: Int { get }
    func index(after i: Index) -> Index
    func index(_ i: Index, offsetBy distance: Int) -> Index
    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index?
    func distance(from start: Index, to end: Index) -> Int
    /// One step of iteration. A type may skip the checks that a valid position makes needless.
    func _next(_ position: inout Index) -> Element?
    /// The index that has at most `count` elements after it.
    func _index(fromEnd count: Int) -> Index
    /// Whether an iterator is sure to give `count` elements. A program's own type may be wrong about that.
    static var _isCountExact: Bool { get }
}

protocol BidirectionalCollection<Element>: Collection
where SubSequence: BidirectionalCollection, Indices: BidirectionalCollection {
    func index(before i: Index) -> Index
}

protocol RandomAccessCollection<Element>: BidirectionalCollection
where SubSequence: RandomAccessCollection, Indices: RandomAccessCollection {}

struct IndexingIterator<Elements: Collection>: IteratorProtocol, Sequence {
    typealias Element = Elements.Element
    typealias Iterator = IndexingIterator<Elements>
    let _elements: Elements
    var _position: Elements.Index

    @_transparent mutating func next() -> Elements.Element? { _elements._next(&_position) }
}

extension Collection where Iterator == IndexingIterator<Self> {
    @_transparent func makeIterator() -> IndexingIterator<Self> {
        IndexingIterator<Self>(_elements: self, _position: startIndex)
    }
}

extension Collection where SubSequence == Slice<Self> {
    subscript(bounds: Range<Index>) -> Slice<Self> {
        _check(bounds)
        return Slice<Self>(base: self, bounds: bounds)
    }
}

// Indices.
extension Collection {
    @inline(__always) var isEmpty: Bool { startIndex == endIndex }
    @inline(__always) var count: Int { distance(from: startIndex, to: endIndex) }
    @_transparent var underestimatedCount: Int { count }
    @inline(__always) var first: Element? { isEmpty ? .none : .some(self[startIndex]) }
    var indices: DefaultIndices<Self> { DefaultIndices<Self>(_base: self, startIndex: startIndex, endIndex: endIndex) }

    @inline(__always) func _next(_ position: inout Index) -> Element? {
        if position == endIndex { return .none }
        let element: Element = self[position]
        position = index(after: position)
        return .some(element)
    }

    @inline(__always) func _check(_ bounds: Range<Index>) {
        Builtin.condFail(bounds.lowerBound < startIndex || bounds.upperBound > endIndex, "Range out of bounds")
    }

    func index(_ i: Index, offsetBy distance: Int) -> Index {
        Builtin.condFail(distance < 0, "Only BidirectionalCollections can be advanced by a negative amount")
        var position: Index = i
        for _ in 0..<distance { position = index(after: position) }
        return position
    }

    func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
        _step(i, by: distance, limit: limit)
    }

    func distance(from start: Index, to end: Index) -> Int { _steps(from: start, to: end) }

    func _step(_ i: Index, by distance: Int, limit: Index) -> Index? {
        var position: Index = i
        for _ in 0..<abs(distance) {
            if position == limit { return .none }
            position = distance < 0 ? index(position, offsetBy: -1) : index(after: position)
        }
        return .some(position)
    }

    func _steps(from start: Index, to end: Index) -> Int {
        var position: Index = start < end ? start : end
        let limit: Index = start < end ? end : start
        var steps: Int = 0
        while position < limit {
            position = index(after: position)
            steps &+= 1
        }
        return start < end ? steps : -steps
    }

    func _index(fromEnd count: Int) -> Index { index(startIndex, offsetBy: Swift.max(0, self.count - count)) }
    func _index(fromStart count: Int) -> Index { index(startIndex, offsetBy: count, limitedBy: endIndex) ?? endIndex }
    @inline(__always) func formIndex(after i: inout Index) { i = index(after: i) }
    func formIndex(_ i: inout Index, offsetBy distance: Int) { i = index(i, offsetBy: distance) }

    func formIndex(_ i: inout Index, offsetBy distance: Int, limitedBy limit: Index) -> Bool {
        let moved: Index? = index(i, offsetBy: distance, limitedBy: limit)
        i = moved ?? limit
        return !moved._isNil
    }

    @inline(__always) func firstIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
        var position: Index = startIndex
        while position != endIndex {
            if try predicate(self[position]) { return .some(position) }
            position = index(after: position)
        }
        return .none
    }
}

// The count is known, so these never have to grow an array.
extension Collection {
    @_transparent static var _isCountExact: Bool { false }

    func _append(to array: inout [Element]) {
        let extra: Int = count
        if extra <= 0 { return }
        array._reserveRoom(for: extra)
        var filled: Int = array.count
        let total: Int = filled &+ extra
        var iterator: Iterator = makeIterator()
        while Self._isCountExact || filled < total, let element = iterator.next() {
            Builtin.initializeElement(element, filled, array._buffer)
            filled &+= 1
        }
        array._buffer.count = filled
    }

    @inline(__always) func map<T>(_ transform: (Element) throws -> T) rethrows -> [T] {
        let total: Int = count
        let buffer: _Buffer<T> = _Buffer<T>._allocate(capacity: total)
        var filled: Int = 0
        var iterator: Iterator = makeIterator()
        defer { buffer.count = filled }
        while Self._isCountExact || filled < total, let element = iterator.next() {
            Builtin.initializeElement(try transform(element), filled, buffer)
            filled &+= 1
        }
        return Array<T>(_buffer: buffer)
    }
}

// Slices.
extension Collection {
    @inline(__always) subscript<R: RangeExpression>(bounds: R) -> SubSequence where R.Bound == Index {
        let range: Range<Index> = bounds.relative(to: self)
        return self[range]
    }

    subscript(whole: UnboundedRange) -> SubSequence { suffix(from: startIndex) }

    func prefix(upTo end: Index) -> SubSequence { self[startIndex..<end] }
    func prefix(through last: Index) -> SubSequence { prefix(upTo: index(after: last)) }
    func suffix(from start: Index) -> SubSequence { self[start..<endIndex] }

    func prefix(_ maxLength: Int) -> SubSequence {
        Builtin.condFail(maxLength < 0, "Can't take a prefix of negative length from a collection")
        return prefix(upTo: _index(fromStart: maxLength))
    }

    func suffix(_ maxLength: Int) -> SubSequence {
        Builtin.condFail(maxLength < 0, "Can't take a suffix of negative length from a collection")
        return suffix(from: _index(fromEnd: maxLength))
    }

    func dropFirst(_ count: Int = 1) -> SubSequence {
        Builtin.condFail(count < 0, "Can't drop a negative number of elements from a collection")
        return suffix(from: _index(fromStart: count))
    }

    func dropLast(_ count: Int = 1) -> SubSequence {
        Builtin.condFail(count < 0, "Can't drop a negative number of elements from a collection")
        return prefix(upTo: _index(fromEnd: count))
    }

    @inline(__always) func _endOfPrefix(while predicate: (Element) throws -> Bool) rethrows -> Index {
        var position: Index = startIndex
        while position != endIndex, try predicate(self[position]) { position = index(after: position) }
        return position
    }

    func prefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
        prefix(upTo: try _endOfPrefix(while: predicate))
    }

    func drop(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
        suffix(from: try _endOfPrefix(while: predicate))
    }

    @inline(__always) func split(
        maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true,
        whereSeparator isSeparator: (Element) throws -> Bool
    ) rethrows -> [SubSequence] {
        Builtin.condFail(maxSplits < 0, "Must take zero or more splits")
        var parts: [SubSequence] = Array<SubSequence>()
        var start: Index = startIndex
        var position: Index = start
        while position != endIndex && parts.count < maxSplits {
            let following: Index = index(after: position)
            if try isSeparator(self[position]) {
                if start != position || !omittingEmptySubsequences { parts.append(self[start..<position]) }
                start = following
            }
            position = following
        }
        if start != endIndex || !omittingEmptySubsequences { parts.append(suffix(from: start)) }
        return parts
    }
}

extension Collection where Element: Equatable {
    func firstIndex(of value: Element) -> Index? {
        firstIndex(where: { (element: Element) -> Bool in element == value })
    }

    func split(separator: Element, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true) -> [SubSequence] {
        split(
            maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences,
            whereSeparator: { (element: Element) -> Bool in element == separator })
    }
}

extension BidirectionalCollection {
    @inline(__always) var last: Element? { isEmpty ? .none : .some(self[index(before: endIndex)]) }
    @inline(__always) func formIndex(before i: inout Index) { i = index(before: i) }
    @_transparent func reversed() -> ReversedCollection<Self> { ReversedCollection<Self>(_base: self) }
    func _index(fromEnd count: Int) -> Index { index(endIndex, offsetBy: -count, limitedBy: startIndex) ?? startIndex }

    func index(_ i: Index, offsetBy distance: Int) -> Index { _step(i, by: distance) }

    func _step(_ i: Index, by distance: Int) -> Index {
        var position: Index = i
        for _ in 0..<abs(distance) { position = distance < 0 ? index(before: position) : index(after: position) }
        return position
    }

    @inline(__always) func lastIndex(where predicate: (Element) throws -> Bool) rethrows -> Index? {
        var position: Index = endIndex
        while position != startIndex {
            position = index(before: position)
            if try predicate(self[position]) { return .some(position) }
        }
        return .none
    }

    func last(where predicate: (Element) throws -> Bool) rethrows -> Element? {
        guard let position = try lastIndex(where: predicate) else { return .none }
        return .some(self[position])
    }
}

extension BidirectionalCollection where Element: Equatable {
    func lastIndex(of value: Element) -> Index? { lastIndex(where: { (element: Element) -> Bool in element == value }) }
}

extension RandomAccessCollection {
    @inline(__always) func index(_ i: Index, offsetBy distance: Int, limitedBy limit: Index) -> Index? {
        let room: Int = self.distance(from: i, to: limit)
        if distance > 0 ? room >= 0 && room < distance : room <= 0 && distance < room { return .none }
        return .some(index(i, offsetBy: distance))
    }
}

extension RandomAccessCollection where Index == Int {
    @_transparent var indices: Range<Int> { Range<Int>(_lower: startIndex, upper: endIndex) }
    @_transparent func index(after i: Int) -> Int { i + 1 }
    @_transparent func index(before i: Int) -> Int { i - 1 }
    @_transparent func index(_ i: Int, offsetBy distance: Int) -> Int { i + distance }
    @_transparent func distance(from start: Int, to end: Int) -> Int { end - start }
}
