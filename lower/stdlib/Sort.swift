// A stable merge sort: O(n log n) comparisons at worst, and O(n) on sorted input.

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
    /// Sorts short runs by insertion, and then merges ever longer ones. If a comparison throws, no element is lost.
    @inline(__always) mutating func sort(by precedes: (Element, Element) throws -> Bool) rethrows {
        let total: Int = count
        if total < 2 { return }
        _makeUnique()
        let items: _Buffer<Element> = _buffer
        var width: Int = 16
        var index: Int = 1
        while index < total {
            try items._insert(index, intoRunFrom: index & -width, by: precedes)
            index &+= 1
        }
        if total <= width { return }
        let spare: _Buffer<Element> = _Buffer<Element>._allocate(capacity: total)
        while width < total {
            var middle: Int = width
            while middle < total {
                let end: Int = total &- middle < width ? total : middle &+ width
                try items._merge(middle &- width, middle, end, using: spare, by: precedes)
                middle &+= width &* 2
            }
            width &*= 2
        }
    }
}

extension _Buffer {
    @_transparent func _move(_ index: Int, to target: Int, of buffer: _Buffer<Element>) {
        let element: Element = Builtin.takeElement(index, self)
        Builtin.initializeElement(element, target, buffer)
    }

    @inline(__always)
    func _insert(_ index: Int, intoRunFrom start: Int, by precedes: (Element, Element) throws -> Bool) rethrows {
        let element: Element = Builtin.takeElement(index, self)
        var hole: Int = index
        defer { Builtin.initializeElement(element, hole, self) }
        while hole > start, try precedes(element, Builtin[element: hole &- 1, of: self]) {
            _move(hole &- 1, to: hole, of: self)
            hole &-= 1
        }
    }

    /// Sets the first run aside. The gap before the rest of the second always fits the rest of the first.
    @inline(__always) func _merge(
        _ start: Int, _ middle: Int, _ end: Int, using spare: _Buffer<Element>,
        by precedes: (Element, Element) throws -> Bool
    ) rethrows {
        guard try precedes(Builtin[element: middle, of: self], Builtin[element: middle &- 1, of: self]) else { return }
        let length: Int = middle &- start
        Builtin.moveArray(Element.self, spare._address(0), _address(start), length)
        var left: Int = 0
        var right: Int = middle
        var target: Int = start
        defer {
            Builtin.moveArray(Element.self, _address(target), spare._address(left), length &- left)
            Builtin.fixLifetime(spare)
        }
        while left < length && right < end {
            if try precedes(Builtin[element: right, of: self], Builtin[element: left, of: spare]) {
                _move(right, to: target, of: self)
                right &+= 1
            } else {
                spare._move(left, to: target, of: self)
                left &+= 1
            }
            target &+= 1
        }
    }
}
