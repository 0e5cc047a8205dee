// A stable merge sort: O(n log n) comparisons at worst, and O(n) on input that is reversed or made of a few
// sorted runs.

extension Sequence {
    @inline(__always) func sorted(by precedes: (Element, Element) throws -> Bool) rethrows -> [Element] {
        var result: [Element] = Array<Element>(self)
        try result.sort(by: precedes)
        return result
    }
}

extension Sequence where Element: Comparable {
    func sorted() -> [Element] { sorted(by: { (a: Element, b: Element) -> Bool in a < b }) }
}

extension MutableCollection where Self: RandomAccessCollection {
    mutating func sort(by precedes: (Element, Element) throws -> Bool) rethrows {
        let elements: [Element] = try sorted(by: precedes)
        _overwrite(from: startIndex, with: elements)
    }
}

extension MutableCollection where Self: RandomAccessCollection, Element: Comparable {
    mutating func sort() { sort(by: { (a: Element, b: Element) -> Bool in a < b }) }
}

extension Array where Element: Comparable {
    mutating func sort() { sort(by: { (a: Element, b: Element) -> Bool in a < b }) }
}

extension Array {
    /// If a comparison throws, or contradicts another, no element is lost.
    @inline(__always) mutating func sort(by precedes: (Element, Element) throws -> Bool) rethrows {
        let total: Int = count
        if total < 2 { return }
        _makeUnique()
        let items: _Buffer<Element> = _buffer
        let bounds: [Int] = try items._sortIntoRuns(by: precedes)
        if bounds.isEmpty { return }
        let spare: _Buffer<Element> = _Buffer<Element>._allocate(capacity: total)
        // Each block of runs is merged while it is in the cache. The last round merges the blocks.
        let runs: Int = bounds.count &- 1
        let block: Int = 1024
        var first: Int = 0
        while true {
            let isLast: Bool = first >= runs
            let limit: Int = runs &- first < block ? runs : first &+ block
            try items._mergeRuns(
                isLast ? 0 : first, upTo: limit, width: isLast ? block : 1, bounds: bounds, using: spare, by: precedes)
            if isLast { return }
            first = limit
        }
    }
}

// These move elements without regard to a buffer's count, and check nothing.
extension _Buffer {
    @_transparent func _move(_ index: Int, to place: Int, of target: _Buffer<Element>) {
        let element: Element = Builtin.takeElement(index, self)
        Builtin.initializeElement(element, place, target)
    }

    @inline(__always) func _move(_ index: Int, count: Int, to place: Int, of target: _Buffer<Element>) {
        if count > 0 { Builtin.moveArray(Element.self, target._address(place), _address(index), count) }
        Builtin.fixLifetime(self)
        Builtin.fixLifetime(target)
    }

    func _reverse(count: Int) {
        var low: Int = 0
        while low < count &>> 1 {
            let element: Element = Builtin.takeElement(low, self)
            _move(count &- 1 &- low, to: low, of: self)
            Builtin.initializeElement(element, count &- 1 &- low, self)
            low &+= 1
        }
    }

    /// Sorts by insertion for as long as that stays cheap. From there on, an element that is out of order starts a new
    /// run, unless the run before it is short. Gives the bounds of the runs, or none if all the elements are in order.
    @inline(__always)
    func _sortIntoRuns(by precedes: (Element, Element) throws -> Bool) rethrows -> [Int] {
        let (total, shortRun): (Int, Int) = (count, 8)
        var bounds: [Int] = Array<Int>(_uninitializedCount: total > 2 &* shortRun ? total / shortRun &+ 2 : 0)
        var start: Int = 0
        var moves: Int = 0
        var index: Int = 1
        var descends: Bool = false
        while index < total {
            let drops: Bool = try precedes(Builtin[element: index, of: self], Builtin[element: index &- 1, of: self])
            if index == 1 { descends = drops } else if drops != descends { break }
            index &+= 1
        }
        // Elements that strictly descend have no order among equals to keep.
        if descends { _reverse(count: index) }
        while index < total {
            let element: Element = Builtin.takeElement(index, self)
            var hole: Int = index
            defer { Builtin.initializeElement(element, hole, self) }
            let isRunFull: Bool = index &- start >= shortRun && moves > index &+ 32 && total &- index > shortRun
            while hole > start, try precedes(element, Builtin[element: hole &- 1, of: self]) {
                if isRunFull {
                    bounds._appendReserved(start)
                    start = index
                    break
                }
                _move(hole &- 1, to: hole, of: self)
                hole &-= 1
            }
            moves &+= index &- hole
            index &+= 1
        }
        if start > 0 {
            bounds._appendReserved(start)
            bounds._appendReserved(total)
        }
        return bounds
    }

    /// Merges some runs in ever larger groups, back and forth between this buffer and the spare one. Each `firstWidth`
    /// of them are one already.
    @inline(__always) func _mergeRuns(
        _ first: Int, upTo limit: Int, width firstWidth: Int, bounds: [Int], using spare: _Buffer<Element>,
        by precedes: (Element, Element) throws -> Bool
    ) rethrows {
        let (low, high): (Int, Int) = (bounds._element(first), bounds._element(limit))
        var source: _Buffer<Element> = self
        var target: _Buffer<Element> = spare
        defer { source._move(low, count: source.count == 0 ? high &- low : 0, to: low, of: self) }
        var width: Int = firstWidth
        while width < limit &- first {
            var run: Int = first
            var end: Int = low
            defer {
                source._move(end, count: high &- end, to: end, of: target)
                (source, target) = (target, source)
            }
            while run &+ width < limit {
                let (start, middle): (Int, Int) = (end, bounds._element(run &+ width))
                run = limit &- run < width &* 2 ? limit : run &+ width &* 2
                end = bounds._element(run)
                try source._merge(start, middle, end, into: target, by: precedes)
            }
            width &*= 2
        }
    }

    /// Moves two neighbouring runs to the same places in `target`, as one. Of plain data, a comparison picks an
    /// index rather than a branch, which could not be predicted, and both ends are worked on so that their loads
    /// overlap. Comparing other elements tends to miss the cache, and there a branch lets the processor run ahead.
    @inline(__always) func _merge(
        _ start: Int, _ middle: Int, _ end: Int, into target: _Buffer<Element>,
        by precedes: (Element, Element) throws -> Bool
    ) rethrows {
        var left: Int = start
        var leftLast: Int = middle &- 1
        var right: Int = middle
        var rightLast: Int = end &- 1
        defer {
            _move(left, count: leftLast &- left &+ 1, to: left &+ right &- middle, of: target)
            _move(right, count: rightLast &- right &+ 1, to: leftLast &+ 1 &+ right &- middle, of: target)
        }
        guard try precedes(Builtin[element: right, of: self], Builtin[element: leftLast, of: self]) else { return }
        while left <= leftLast && right <= rightLast {
            let takesRight: Bool =
                try precedes(Builtin[element: right, of: self], Builtin[element: left, of: self])
            if !_Buffer._isPlain {
                let place: Int = left &+ right &- middle
                if takesRight {
                    _move(right, to: place, of: target)
                    right &+= 1
                } else {
                    _move(left, to: place, of: target)
                    left &+= 1
                }
                continue
            }
            _move(Builtin.select(takesRight, right, left), to: left &+ right &- middle, of: target)
            right &+= Builtin.zextOrBitCast(takesRight)
            left &+= Builtin.zextOrBitCast(!takesRight)
            if left > leftLast || right > rightLast { return }
            let takesLeft: Bool =
                try precedes(Builtin[element: rightLast, of: self], Builtin[element: leftLast, of: self])
            _move(Builtin.select(takesLeft, leftLast, rightLast), to: leftLast &+ rightLast &+ 1 &- middle, of: target)
            leftLast &-= Builtin.zextOrBitCast(takesLeft)
            rightLast &-= Builtin.zextOrBitCast(!takesLeft)
        }
    }
}
