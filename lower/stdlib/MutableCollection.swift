// Collections whose elements can be replaced one for one.

protocol MutableCollection<Element>: Collection where SubSequence: MutableCollection {
    subscript(position: Index) -> Element { get set }
    mutating func swapAt(_ i: Index, _ j: Index)
    /// Assigns to a slice. A collection that can change its length accepts a slice of another.
    mutating func _assign(_ elements: SubSequence, to bounds: Range<Index>)
}

extension MutableCollection {
    mutating func swapAt(_ i: Index, _ j: Index) {
        if i == j { return }
        let element: Element = self[i]
        self[i] = self[j]
        self[j] = element
    }

    mutating func _assign(_ elements: SubSequence, to bounds: Range<Index>) {
        _check(bounds)
        let isSameSize: Bool = elements.count == distance(from: bounds.lowerBound, to: bounds.upperBound)
        Builtin.condFail(!isSameSize, "Cannot replace a slice of a MutableCollection with a slice of a different size")
        _overwrite(from: bounds.lowerBound, with: Array<Element>(elements))
    }

    mutating func _overwrite(from start: Index, with elements: [Element]) {
        var position: Index = start
        for element in elements {
            self[position] = element
            position = index(after: position)
        }
    }

    subscript<R: RangeExpression>(bounds: R) -> SubSequence where R.Bound == Index {
        @inline(__always) get { _slice(bounds.relative(to: self)) }
        set { _assign(newValue, to: bounds.relative(to: self)) }
    }

    subscript(whole: UnboundedRange) -> SubSequence {
        get { suffix(from: startIndex) }
        set { _assign(newValue, to: startIndex..<endIndex) }
    }

    mutating func partition(by belongsInSecond: (Element) throws -> Bool) rethrows -> Index {
        guard var boundary = try firstIndex(where: belongsInSecond) else { return endIndex }
        var position: Index = index(after: boundary)
        while position != endIndex {
            if try !belongsInSecond(self[position]) {
                swapAt(boundary, position)
                boundary = index(after: boundary)
            }
            position = index(after: position)
        }
        return boundary
    }
}

extension Collection {
    @_transparent func _slice(_ bounds: Range<Index>) -> SubSequence { self[bounds] }
}

extension MutableCollection where SubSequence == Slice<Self> {
    subscript(bounds: Range<Index>) -> Slice<Self> {
        get {
            _check(bounds)
            return Slice<Self>(base: self, bounds: bounds)
        }
        set { _assign(newValue, to: bounds) }
    }
}

extension MutableCollection where Self: BidirectionalCollection {
    mutating func reverse() {
        var low: Index = startIndex
        var high: Index = endIndex
        while low < high {
            high = index(before: high)
            if low == high { return }
            swapAt(low, high)
            low = index(after: low)
        }
    }

    /// Swaps misplaced elements from the two ends, which is the order that programs see from Swift.
    mutating func partition(by belongsInSecond: (Element) throws -> Bool) rethrows -> Index {
        var low: Index = startIndex
        var high: Index = endIndex
        while true {
            while low < high, try !belongsInSecond(self[low]) { low = index(after: low) }
            if low == high { return low }
            high = index(before: high)
            while low < high, try belongsInSecond(self[high]) { high = index(before: high) }
            if low == high { return low }
            swapAt(low, high)
            low = index(after: low)
        }
    }
}
