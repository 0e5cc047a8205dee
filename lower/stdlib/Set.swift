// Sets: an array of distinct elements, and a table that finds them. The order is that of insertion, except that
// removing an element moves the last one to its place.

struct Set<Element: Hashable>: _HashedCollection, ExpressibleByArrayLiteral {
    typealias Index = _HashedPosition
    typealias Iterator = IndexingIterator<Set<Element>>
    typealias SubSequence = Slice<Set<Element>>
    typealias ArrayLiteralElement = Element
    var _elements: [Element] = Array<Element>()
    var _table: _HashIndex = _HashIndex()

    @inline(__always) init() {}
    @inline(never) init(arrayLiteral elements: Element...) { self.init(elements) }

    init(minimumCapacity: Int) {
        self.init()
        reserveCapacity(minimumCapacity)
    }

    init<S: Sequence>(_ elements: S) where S.Element == Element {
        self.init(minimumCapacity: Swift.min(elements.underestimatedCount, Set._mostGuessedCapacity))
        formUnion(elements)
    }

    /// A long sequence may well hold few distinct elements.
    @_transparent static var _mostGuessedCapacity: Int { 0x1_0000 }

    /// Compares no elements, and makes its table only once.
    @inline(never) init(_distinct elements: [Element]) {
        _elements = elements
        if elements.isEmpty { return }
        _table.reserve(elements.count)
        for position in 0..<elements.count {
            _table.place(_HashIndex.entry(tag: _HashIndex.tag(of: _element(position)), position: position))
        }
    }

    @_transparent var count: Int { _elements.count }
    var capacity: Int { _HashIndex.capacity(ofSize: _table.slots.count) }
    @_transparent func _element(_ position: Int) -> Element { _elements._element(position) }
    @_transparent var _asArray: [Element] { _elements }

    mutating func reserveCapacity(_ capacity: Int) {
        if capacity <= count { return }
        _elements.reserveCapacity(capacity)
        _table.reserve(capacity)
    }

    func _search(_ element: Element) -> _Search {
        let tag: UInt64 = _HashIndex.tag(of: element)
        if _table.slots.isEmpty { return _Search(position: -1, slot: 0, tag: tag) }
        var slot: Int = _table.home(of: tag)
        while true {
            let entry: UInt64 = _table.slots._element(slot)
            let position: Int = _HashIndex.position(in: entry)
            if entry == 0 || (entry ^ tag) &>> 32 == 0 && _elements._element(position) == element {
                return _Search(position: position, slot: slot, tag: tag)
            }
            slot = _table.slot(after: slot)
        }
    }

    /// Adds an element that the search did not find.
    @inline(never) mutating func _add(_ element: Element, after search: _Search) {
        _table.insert(tag: search.tag, position: count, at: search.slot)
        _elements.append(element)
    }

    /// Removes the element that the search found.
    @inline(never) mutating func _remove(_ search: _Search) -> Element {
        let last: Int = count &- 1
        _table.remove(at: search.slot)
        if search.position != last {
            _table.move(tag: _HashIndex.tag(of: _element(last)), from: last, to: search.position)
        }
        return _elements._swapRemove(at: search.position)
    }

    /// Does not compare elements, so it finds even a NaN.
    func _search(at position: Int) -> _Search {
        let tag: UInt64 = _HashIndex.tag(of: _element(position))
        return _Search(position: position, slot: _table.slot(tag: tag, position: position), tag: tag)
    }

    @inline(__always) func contains(_ element: Element) -> Bool { _search(element).isFound }
    func _lookUp(_ element: Element) -> Bool? { .some(contains(element)) }

    func firstIndex(of element: Element) -> _HashedPosition? {
        let search: _Search = _search(element)
        return search.isFound ? .some(_HashedPosition(_offset: search.position)) : .none
    }

    @discardableResult @inline(__always)
    mutating func insert(_ element: Element) -> (inserted: Bool, memberAfterInsert: Element) {
        let search: _Search = _search(element)
        if search.isFound { return (inserted: false, memberAfterInsert: _element(search.position)) }
        _add(element, after: search)
        return (inserted: true, memberAfterInsert: element)
    }

    @discardableResult mutating func update(with element: Element) -> Element? {
        let search: _Search = _search(element)
        guard search.isFound else {
            _add(element, after: search)
            return .none
        }
        let old: Element = _element(search.position)
        _elements[search.position] = element
        return .some(old)
    }

    @discardableResult mutating func remove(_ element: Element) -> Element? {
        let search: _Search = _search(element)
        return search.isFound ? .some(_remove(search)) : .none
    }

    @discardableResult mutating func remove(at index: _HashedPosition) -> Element {
        _remove(_search(at: _checked(index)))
    }

    mutating func popFirst() -> Element? { isEmpty ? .none : .some(remove(at: startIndex)) }

    @discardableResult mutating func removeFirst() -> Element {
        Builtin.condFail(isEmpty, "Can't removeFirst from an empty Set")
        return remove(at: startIndex)
    }

    mutating func removeAll(keepingCapacity: Bool = false) {
        self = Set<Element>(minimumCapacity: keepingCapacity ? count : 0)
    }

    func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Set<Element> {
        Set<Element>(_distinct: try _elements.filter(isIncluded))
    }
}

// Algebra with any sequence.
extension Set {
    mutating func formUnion<S: Sequence>(_ other: S) where S.Element == Element {
        for element in other { insert(element) }
    }

    mutating func subtract<S: Sequence>(_ other: S) where S.Element == Element {
        for element in other { remove(element) }
    }

    mutating func formIntersection<S: Sequence>(_ other: S) where S.Element == Element { self = intersection(other) }

    mutating func formSymmetricDifference<S: Sequence>(_ other: S) where S.Element == Element {
        for element in _asSet(other) where remove(element)._isNil { insert(element) }
    }

    func union<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
        var result: Set<Element> = self
        result.formUnion(other)
        return result
    }

    func subtracting<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
        if let removed = other as? Set<Element>, removed.count > count / 4 {
            return filter({ (element: Element) -> Bool in !removed.contains(element) })
        }
        var result: Set<Element> = self
        result.subtract(other)
        return result
    }

    /// The elements are this set's own. Of two sets, the smaller is walked.
    func intersection<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
        if let larger = other as? Set<Element>, larger.count > count {
            return filter({ (element: Element) -> Bool in larger.contains(element) })
        }
        var common: Set<Element> = Set<Element>()
        for element in other {
            let search: _Search = _search(element)
            if search.isFound { common.insert(_element(search.position)) }
        }
        return common
    }

    func symmetricDifference<S: Sequence>(_ other: S) -> Set<Element> where S.Element == Element {
        var result: Set<Element> = self
        result.formSymmetricDifference(other)
        return result
    }

    func isSuperset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
        for element in other where !contains(element) { return false }
        return true
    }

    func isSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
        _asSet(other).isSuperset(of: _elements)
    }

    func isStrictSubset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
        _asSet(other).isStrictSuperset(of: self)
    }

    func isStrictSuperset<S: Sequence>(of other: S) -> Bool where S.Element == Element {
        let part: Set<Element> = _asSet(other)
        return part.count < count && isSuperset(of: part._elements)
    }

    func isDisjoint<S: Sequence>(with other: S) -> Bool where S.Element == Element {
        if let larger = other as? Set<Element>, larger.count > count { return larger.isDisjoint(with: _elements) }
        for element in other where contains(element) { return false }
        return true
    }

    func _asSet<S: Sequence>(_ elements: S) -> Set<Element> where S.Element == Element {
        if let set = elements as? Set<Element> { return set }
        return Set<Element>(elements)
    }
}

extension Set: SetAlgebra, Hashable {
    static func == (a: Set<Element>, b: Set<Element>) -> Bool { a.count == b.count && a.isSuperset(of: b._elements) }

    /// A sum does not depend on the order.
    func hash(into hasher: inout Hasher) {
        var sum: Int = count
        for element in _elements { sum &+= _hash(element) }
        sum.hash(into: &hasher)
    }
}

extension Set: CustomStringConvertible, CustomDebugStringConvertible {
    var description: String { _describeElements(_elements) }
    var debugDescription: String { "Set(" + description + ")" }
}

// The compiler calls this for casts between set types.
func _setCast<A: Hashable, B: Hashable>(_ set: Set<A>) -> Set<B>? {
    let cast: [B]? = _arrayCast(set._elements)
    guard let elements = cast else { return nil }
    return Set<B>(elements)
}
