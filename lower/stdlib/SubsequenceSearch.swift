// Finding, splitting at and replacing runs of elements.

extension Collection where Element: Equatable {
    /// The matches that do not overlap, from the left, in linear time by the method of Knuth, Morris and Pratt.
    func _ranges(of pattern: [Element], limit: Int) -> [Range<Index>] {
        var found: [Range<Index>] = Array<Range<Index>>()
        var position: Index = startIndex
        if pattern.isEmpty {
            while found.count < limit {
                found.append(position..<position)
                if position == endIndex { break }
                position = index(after: position)
            }
            return found
        }
        let borders: [Int] = pattern._borders()
        var start: Index = position
        var matched: Int = 0
        while position != endIndex && found.count < limit {
            let kept: Int = pattern._extendMatch(matched, by: self[position], borders: borders)
            position = index(after: position)
            start = kept == 0 ? position : index(start, offsetBy: matched &+ 1 &- kept)
            matched = kept
            if matched == pattern.count {
                found.append(start..<position)
                start = position
                matched = 0
            }
        }
        return found
    }

    func ranges<C: Collection>(of pattern: C) -> [Range<Index>] where C.Element == Element {
        _ranges(of: Array<Element>(pattern), limit: Int.max)
    }

    func firstRange<C: Collection>(of pattern: C) -> Range<Index>? where C.Element == Element {
        _ranges(of: Array<Element>(pattern), limit: 1).first
    }

    @_disfavoredOverload func contains<C: Collection>(_ pattern: C) -> Bool where C.Element == Element {
        !firstRange(of: pattern)._isNil
    }

    @_disfavoredOverload func split<C: Collection>(
        separator: C, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true
    ) -> [SubSequence] where C.Element == Element {
        var parts: [SubSequence] = Array<SubSequence>()
        var start: Index = startIndex
        for match in ranges(of: separator) where parts.count < maxSplits {
            if start != match.lowerBound || !omittingEmptySubsequences { parts.append(self[start..<match.lowerBound]) }
            start = match.upperBound
        }
        if start != endIndex || !omittingEmptySubsequences { parts.append(suffix(from: start)) }
        return parts
    }

    func trimmingPrefix<S: Sequence>(_ prefix: S) -> SubSequence where S.Element == Element {
        let elements: [Element] = Array<Element>(prefix)
        return dropFirst(starts(with: elements) ? elements.count : 0)
    }
}

extension Collection {
    func trimmingPrefix(while predicate: (Element) throws -> Bool) rethrows -> SubSequence {
        try drop(while: predicate)
    }
}

extension Array where Element: Equatable {
    /// For each prefix, the length of the longest shorter prefix that also ends it.
    func _borders() -> [Int] {
        var borders: [Int] = Array<Int>(repeating: 0, count: count)
        for end in 1..<count { borders[end] = _extendMatch(borders[end &- 1], by: self[end], borders: borders) }
        return borders
    }

    /// How much of this pattern matches after one more element.
    @inline(__always) func _extendMatch(_ matched: Int, by element: Element, borders: [Int]) -> Int {
        var length: Int = matched
        while !(self[length] == element) {
            if length == 0 { return 0 }
            length = borders[length &- 1]
        }
        return length &+ 1
    }
}

extension RangeReplaceableCollection where Element: Equatable {
    func replacing<C: Collection, R: Collection>(
        _ pattern: C, with replacement: R, maxReplacements: Int = Int.max
    ) -> Self
    where C.Element == Element, R.Element == Element {
        var result: Self = Self()
        var start: Index = startIndex
        for match in _ranges(of: Array<Element>(pattern), limit: maxReplacements) {
            result.append(contentsOf: self[start..<match.lowerBound])
            result.append(contentsOf: replacement)
            start = match.upperBound
        }
        result.append(contentsOf: self[start..<endIndex])
        return result
    }

    mutating func replace<C: Collection, R: Collection>(
        _ pattern: C, with replacement: R, maxReplacements: Int = Int.max)
    where C.Element == Element, R.Element == Element {
        self = replacing(pattern, with: replacement, maxReplacements: maxReplacements)
    }

    mutating func trimPrefix<S: Sequence>(_ prefix: S) where S.Element == Element {
        let rest: SubSequence = trimmingPrefix(prefix)
        _removePrefix(upTo: rest.startIndex)
    }
}
