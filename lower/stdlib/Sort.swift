// A stable merge sort: O(n log n) comparisons at worst, and O(n) on input that is almost sorted.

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
        let items: _Elements<Element> = _Elements<Element>(start: _mutableAddress())
        defer { Builtin.fixLifetime(_buffer) }
        if try items.sortByInsertion(count: total, by: precedes) { return }
        let spare: _Buffer<Element> = _Buffer<Element>._allocate(capacity: total)
        var source: _Elements<Element> = items
        var target: _Elements<Element> = _Elements<Element>(start: spare._address(0))
        defer {
            source.move(0, count: total, to: 0, of: items)
            Builtin.fixLifetime(spare)
        }
        var width: Int = _Elements<Element>.shortRun
        while width < total {
            var end: Int = 0
            defer {
                source.move(end, count: total &- end, to: end, of: target)
                (source, target) = (target, source)
            }
            while end &+ width < total {
                let start: Int = end
                end = total &- start < width &* 2 ? total : start &+ width &* 2
                try source.merge(start, start &+ width, end, into: target, by: precedes)
            }
            width &*= 2
        }
    }
}

/// Memory that elements are moved into and out of. Nothing is checked.
struct _Elements<Element> {
    let start: Builtin.RawPointer

    @_transparent static var shortRun: Int { 8 }

    @_transparent func address(_ index: Int) -> Builtin.RawPointer {
        Builtin.offset(start, Builtin.mul(index, Builtin.strideof(Element.self)))
    }

    @_transparent func move(_ index: Int, to place: Int, of target: _Elements<Element>) {
        let element: Element = Builtin.take(address(index))
        Builtin.initialize(element, target.address(place))
    }

    @inline(__always) func move(_ index: Int, count: Int, to place: Int, of target: _Elements<Element>) {
        if count > 0 { Builtin.moveArray(Element.self, target.address(place), address(index), count) }
    }

    /// Sorts all the elements for as long as that stays cheap, and from there on only each short run of them.
    /// Returns whether all are in order.
    @inline(__always)
    func sortByInsertion(count: Int, by precedes: (Element, Element) throws -> Bool) rethrows -> Bool {
        var runMask: Int = 0
        var moves: Int = 0
        var index: Int = 1
        while index < count {
            let element: Element = Builtin.take(address(index))
            var hole: Int = index
            defer { Builtin.initialize(element, address(hole)) }
            while hole > index & runMask, try precedes(element, Builtin[pointee: address(hole &- 1)]) {
                move(hole &- 1, to: hole, of: self)
                hole &-= 1
            }
            moves &+= index &- hole
            index &+= 1
            if moves > index &+ 32 && count &- index > Self.shortRun { runMask = 0 &- Self.shortRun }
        }
        return runMask == 0
    }

    /// Moves two neighbouring runs to the same places in `target`, as one. Of plain data, a comparison picks an
    /// index rather than a branch, which could not be predicted, and both ends are worked on so that their loads
    /// overlap. Comparing other elements tends to miss the cache, and there a branch lets the processor run ahead.
    @inline(__always) func merge(
        _ start: Int, _ middle: Int, _ end: Int, into target: _Elements<Element>,
        by precedes: (Element, Element) throws -> Bool
    ) rethrows {
        var left: Int = start
        var leftLast: Int = middle &- 1
        var right: Int = middle
        var rightLast: Int = end &- 1
        defer {
            move(left, count: leftLast &- left &+ 1, to: left &+ right &- middle, of: target)
            move(right, count: rightLast &- right &+ 1, to: leftLast &+ 1 &+ right &- middle, of: target)
        }
        guard try precedes(Builtin[pointee: address(right)], Builtin[pointee: address(leftLast)]) else { return }
        while left <= leftLast && right <= rightLast {
            let takesRight: Bool = try precedes(Builtin[pointee: address(right)], Builtin[pointee: address(left)])
            if Builtin.cmp_eq(Builtin.ispod(Element.self), 0) {
                let place: Int = left &+ right &- middle
                if takesRight {
                    move(right, to: place, of: target)
                    right &+= 1
                } else {
                    move(left, to: place, of: target)
                    left &+= 1
                }
                continue
            }
            move(Builtin.select(takesRight, right, left), to: left &+ right &- middle, of: target)
            right &+= Builtin.zextOrBitCast(takesRight)
            left &+= Builtin.zextOrBitCast(!takesRight)
            if left > leftLast || right > rightLast { return }
            let takesLeft: Bool = try precedes(Builtin[pointee: address(rightLast)], Builtin[pointee: address(leftLast)])
            move(Builtin.select(takesLeft, leftLast, rightLast), to: leftLast &+ rightLast &+ 1 &- middle, of: target)
            leftLast &-= Builtin.zextOrBitCast(takesLeft)
            rightLast &-= Builtin.zextOrBitCast(!takesLeft)
        }
    }
}
