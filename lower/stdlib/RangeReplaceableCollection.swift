// Collections that can grow and shrink. Everything follows from `replaceSubrange`.

protocol RangeReplaceableCollection<Element>: Collection where SubSequence: RangeReplaceableCollection {
    init()
    mutating func replaceSubrange<C: Collection>(_ bounds: Range<Index>, with elements: C) where C.Element == Element
    mutating func reserveCapacity(_ capacity: Int)
    mutating func append(_ element: Element)
    mutating func append<S: Sequence>(contentsOf elements: S) where S.Element == Element
    /// Removes the elements before, or from, an index. A slice just narrows, so its other indices stay valid.
    mutating func _removePrefix(upTo end: Index)
    mutating func _removeSuffix(from start: Index)
}

extension RangeReplaceableCollection {
    init<S: Sequence>(_ elements: S) where S.Element == Element {
        self.init()
        append(contentsOf: elements)
    }

    init(repeating element: Element, count: Int) { self.init(repeatElement(element, count: count)) }

    mutating func reserveCapacity(_ capacity: Int) {}
    mutating func append(_ element: Element) { insert(element, at: endIndex) }

    mutating func append<S: Sequence>(contentsOf elements: S) where S.Element == Element {
        for element in elements { append(element) }
    }

    mutating func insert(_ element: Element, at position: Index) {
        replaceSubrange(position..<position, with: CollectionOfOne<Element>(element))
    }

    mutating func insert<C: Collection>(contentsOf elements: C, at position: Index) where C.Element == Element {
        replaceSubrange(position..<position, with: elements)
    }

    mutating func replaceSubrange<C: Collection, R: RangeExpression>(_ bounds: R, with elements: C)
    where C.Element == Element, R.Bound == Index {
        let range: Range<Index> = bounds.relative(to: self)
        replaceSubrange(range, with: elements)
    }

    mutating func removeSubrange<R: RangeExpression>(_ bounds: R) where R.Bound == Index {
        let range: Range<Index> = bounds.relative(to: self)
        replaceSubrange(range, with: EmptyCollection<Element>())
    }

    mutating func _removePrefix(upTo end: Index) { removeSubrange(startIndex..<end) }
    mutating func _removeSuffix(from start: Index) { removeSubrange(start..<endIndex) }

    @discardableResult mutating func remove(at position: Index) -> Element {
        Builtin.condFail(isEmpty, "Can't remove from an empty collection")
        let element: Element = self[position]
        removeSubrange(position..<index(after: position))
        return element
    }

    @discardableResult mutating func removeFirst() -> Element {
        Builtin.condFail(isEmpty, "Can't remove first element from an empty collection")
        let element: Element = self[startIndex]
        _removePrefix(upTo: index(after: startIndex))
        return element
    }

    mutating func removeFirst(_ count: Int) {
        Builtin.condFail(count < 0, "Number of elements to remove should be non-negative")
        let end: Index? = index(startIndex, offsetBy: count, limitedBy: endIndex)
        Builtin.condFail(end._isNil, "Can't remove more items from a collection than it has")
        _removePrefix(upTo: end!)
    }

    mutating func removeAll(keepingCapacity: Bool = false) {
        if keepingCapacity { _removeSuffix(from: startIndex) } else { self = Self() }
    }

    mutating func removeAll(where shouldRemove: (Element) throws -> Bool) rethrows {
        var kept: Self = Self()
        for element in self where try !shouldRemove(element) { kept.append(element) }
        self = kept
    }

    @inline(__always) func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> Self {
        var kept: Self = Self()
        for element in self where try isIncluded(element) { kept.append(element) }
        return kept
    }

    static func += <S: Sequence>(a: inout Self, b: S) where S.Element == Element { a.append(contentsOf: b) }
    static func + <S: Sequence>(a: Self, b: S) -> Self where S.Element == Element { a._appending(b) }
    static func + <S: Sequence>(a: S, b: Self) -> Self where S.Element == Element { Self(a)._appending(b) }
    static func + <C: RangeReplaceableCollection>(a: Self, b: C) -> Self where C.Element == Element { a._appending(b) }

    func _appending<S: Sequence>(_ elements: S) -> Self where S.Element == Element {
        var result: Self = self
        result.append(contentsOf: elements)
        return result
    }
}

extension RangeReplaceableCollection where Self: BidirectionalCollection {
    @discardableResult mutating func removeLast() -> Element {
        Builtin.condFail(isEmpty, "Can't remove last element from an empty collection")
        let position: Index = index(before: endIndex)
        let element: Element = self[position]
        _removeSuffix(from: position)
        return element
    }

    mutating func removeLast(_ count: Int) {
        Builtin.condFail(count < 0, "Number of elements to remove should be non-negative")
        let start: Index? = index(endIndex, offsetBy: -count, limitedBy: startIndex)
        Builtin.condFail(start._isNil, "Can't remove more items from a collection than it contains")
        _removeSuffix(from: start!)
    }

    mutating func popLast() -> Element? { isEmpty ? .none : .some(removeLast()) }
}

// A slice can shrink at its ends even if it cannot otherwise change.
extension Collection where SubSequence == Self {
    mutating func popFirst() -> Element? {
        if isEmpty { return .none }
        let element: Element = self[startIndex]
        self = suffix(from: index(after: startIndex))
        return .some(element)
    }

    @_disfavoredOverload @discardableResult mutating func removeFirst() -> Element {
        Builtin.condFail(isEmpty, "Can't remove items from an empty collection")
        return popFirst()!
    }

    @_disfavoredOverload mutating func removeFirst(_ count: Int) {
        self = suffix(from: index(startIndex, offsetBy: count))
    }
}

extension BidirectionalCollection where SubSequence == Self {
    @_disfavoredOverload mutating func popLast() -> Element? { isEmpty ? .none : .some(_takeLast()) }
    @_disfavoredOverload @discardableResult mutating func removeLast() -> Element { _takeLast() }

    @_disfavoredOverload mutating func removeLast(_ count: Int) {
        self = prefix(upTo: index(endIndex, offsetBy: -count))
    }

    mutating func _takeLast() -> Element {
        Builtin.condFail(isEmpty, "Can't remove last element from an empty collection")
        let position: Index = index(before: endIndex)
        let element: Element = self[position]
        self = prefix(upTo: position)
        return element
    }
}
