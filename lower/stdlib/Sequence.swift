// Sequences, and the algorithms that need only one pass over them.

protocol IteratorProtocol<Element> {
    associatedtype Element
    mutating func next() -> Element?
}

protocol Sequence<Element> {
    associatedtype Element
    associatedtype Iterator: IteratorProtocol where Iterator.Element == Element
    func makeIterator() -> Iterator
    var underestimatedCount: Int { get }
    /// Lets a type that holds its elements side by side copy them in one go.
    func _append(to array: inout [Element])
    /// Lets a type that holds its elements in an array share that.
    var _asArray: [Element] { get }
    /// Lets a type that need not search say whether it has an element.
    func _lookUp(_ element: Element) -> Bool?
}

extension Sequence where Self: IteratorProtocol {
    @_transparent func makeIterator() -> Self { self }
}

// Transforming.
extension Sequence {
    @_transparent var underestimatedCount: Int { 0 }
    @_transparent func _lookUp(_ element: Element) -> Bool? { .none }

    func _append(to array: inout [Element]) {
        array._reserveRoom(for: underestimatedCount)
        for element in self { array.append(element) }
    }

    @inline(__always) var _asArray: [Element] {
        var array: [Element] = Array<Element>()
        _append(to: &array)
        return array
    }

    @inline(__always) func map<T>(_ transform: (Element) throws -> T) rethrows -> [T] {
        var result: [T] = Array<T>(_uninitializedCount: underestimatedCount)
        for element in self { result._appendUnique(try transform(element)) }
        return result
    }

    @inline(__always) func filter(_ isIncluded: (Element) throws -> Bool) rethrows -> [Element] {
        var result: [Element] = Array<Element>()
        for element in self { result._appendUnique(element, if: try isIncluded(element)) }
        return result
    }

    @inline(__always) func compactMap<T>(_ transform: (Element) throws -> T?) rethrows -> [T] {
        var result: [T] = Array<T>()
        for element in self {
            if let value = try transform(element) { result._appendUnique(value) }
        }
        return result
    }

    @inline(__always) func flatMap<S: Sequence>(_ transform: (Element) throws -> S) rethrows -> [S.Element] {
        var result: [S.Element] = Array<S.Element>()
        for element in self { try transform(element)._append(to: &result) }
        return result
    }

    @_disfavoredOverload func flatMap<T>(_ transform: (Element) throws -> T?) rethrows -> [T] {
        try compactMap(transform)
    }

    @inline(__always) func forEach(_ body: (Element) throws -> Void) rethrows {
        for element in self { try body(element) }
    }

    @inline(__always) func reduce<T>(_ initial: T, _ combine: (T, Element) throws -> T) rethrows -> T {
        var result: T = initial
        for element in self { result = try combine(result, element) }
        return result
    }

    @inline(__always)
    func reduce<T>(into initial: consuming T, _ update: (inout T, Element) throws -> Void) rethrows -> T {
        var result: T = initial
        for element in self { try update(&result, element) }
        return result
    }

    @_transparent func enumerated() -> EnumeratedSequence<Self> { EnumeratedSequence<Self>(_base: self) }

    func reversed() -> [Element] {
        var result: [Element] = Array<Element>(self)
        result.reverse()
        return result
    }
}

// Searching.
extension Sequence {
    @inline(__always) func first(where predicate: (Element) throws -> Bool) rethrows -> Element? {
        for element in self where try predicate(element) { return .some(element) }
        return .none
    }

    @inline(__always) func contains(where predicate: (Element) throws -> Bool) rethrows -> Bool {
        for element in self where try predicate(element) { return true }
        return false
    }

    @inline(__always) func allSatisfy(_ predicate: (Element) throws -> Bool) rethrows -> Bool {
        for element in self where try !predicate(element) { return false }
        return true
    }

    @inline(__always) func count(where predicate: (Element) throws -> Bool) rethrows -> Int {
        var total: Int = 0
        for element in self where try predicate(element) { total &+= 1 }
        return total
    }

    /// The first element that no later one beats.
    @inline(__always) func min(by precedes: (Element, Element) throws -> Bool) rethrows -> Element? {
        var iterator: Iterator = makeIterator()
        guard var best = iterator.next() else { return .none }
        while let element = iterator.next() {
            if try precedes(element, best) { best = element }
        }
        return .some(best)
    }

    @inline(__always) func max(by precedes: (Element, Element) throws -> Bool) rethrows -> Element? {
        try self.min(by: { (a: Element, b: Element) throws -> Bool in try precedes(b, a) })
    }
}

// Comparing.
extension Sequence {
    func starts<S: Sequence>(with prefix: S, by matches: (Element, S.Element) throws -> Bool) rethrows -> Bool {
        var wanted: S.Iterator = prefix.makeIterator()
        for element in self {
            guard let expected = wanted.next() else { return true }
            guard try matches(element, expected) else { return false }
        }
        return wanted.next()._isNil
    }

    func elementsEqual<S: Sequence>(_ other: S, by matches: (Element, S.Element) throws -> Bool) rethrows -> Bool {
        var others: S.Iterator = other.makeIterator()
        for element in self {
            guard let expected = others.next(), try matches(element, expected) else { return false }
        }
        return others.next()._isNil
    }

    func lexicographicallyPrecedes<S: Sequence>(
        _ other: S, by precedes: (Element, Element) throws -> Bool
    ) rethrows -> Bool
    where S.Element == Element {
        var others: S.Iterator = other.makeIterator()
        for element in self {
            guard let rival = others.next() else { return false }
            if try precedes(element, rival) { return true }
            if try precedes(rival, element) { return false }
        }
        return !others.next()._isNil
    }
}

// Taking a part. Collections give slices instead.
extension Sequence {
    func prefix(_ maxLength: Int) -> PrefixSequence<Self> {
        Builtin.condFail(maxLength < 0, "Can't take a prefix of negative length")
        return PrefixSequence<Self>(_base: self, _limit: maxLength)
    }

    func dropFirst(_ count: Int = 1) -> DropFirstSequence<Self> {
        Builtin.condFail(count < 0, "Can't drop a negative number of elements from a sequence")
        return DropFirstSequence<Self>(_base: self, _dropped: count)
    }

    func prefix(while predicate: (Element) throws -> Bool) rethrows -> [Element] {
        var result: [Element] = Array<Element>()
        for element in self {
            if try !predicate(element) { break }
            result.append(element)
        }
        return result
    }

    func drop(while predicate: (Element) throws -> Bool) rethrows -> DropWhileSequence<Self> {
        var rest: Iterator = makeIterator()
        var first: Element? = rest.next()
        while let element = first, try predicate(element) { first = rest.next() }
        return DropWhileSequence<Self>(_first: first, _rest: rest)
    }

    func split(
        maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true,
        whereSeparator isSeparator: (Element) throws -> Bool
    ) rethrows -> [ArraySlice<Element>] {
        try Array<Element>(self).split(
            maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences, whereSeparator: isSeparator)
    }

    func suffix(_ maxLength: Int) -> [Element] {
        let all: [Element] = Array<Element>(self)
        let part: ArraySlice<Element> = all.suffix(maxLength)
        return Array<Element>(part)
    }

    func dropLast(_ count: Int = 1) -> [Element] {
        let all: [Element] = Array<Element>(self)
        let part: ArraySlice<Element> = all.dropLast(count)
        return Array<Element>(part)
    }
}

extension Sequence where Element: Equatable {
    func split(
        separator: Element, maxSplits: Int = Int.max, omittingEmptySubsequences: Bool = true
    ) -> [ArraySlice<Element>] {
        Array<Element>(self).split(
            separator: separator, maxSplits: maxSplits, omittingEmptySubsequences: omittingEmptySubsequences)
    }

    func contains(_ value: Element) -> Bool {
        if let isFound = _lookUp(value) { return isFound }
        for element in self where element == value { return true }
        return false
    }

    func starts<S: Sequence>(with prefix: S) -> Bool where S.Element == Element {
        starts(with: prefix, by: { (a: Element, b: Element) -> Bool in a == b })
    }

    func elementsEqual<S: Sequence>(_ other: S) -> Bool where S.Element == Element {
        elementsEqual(other, by: { (a: Element, b: Element) -> Bool in a == b })
    }
}

extension Sequence where Element: Comparable {
    func min() -> Element? { self.min(by: { (a: Element, b: Element) -> Bool in a < b }) }
    func max() -> Element? { self.min(by: { (a: Element, b: Element) -> Bool in b < a }) }

    func lexicographicallyPrecedes<S: Sequence>(_ other: S) -> Bool where S.Element == Element {
        lexicographicallyPrecedes(other, by: { (a: Element, b: Element) -> Bool in a < b })
    }
}

extension Sequence where Element: Sequence {
    func joined() -> [Element.Element] { joined(separator: Array<Element.Element>()) }

    func joined<S: Sequence>(separator: S) -> [Element.Element] where S.Element == Element.Element {
        let between: [Element.Element] = Array<Element.Element>(separator)
        var result: [Element.Element] = Array<Element.Element>()
        var isFirst: Bool = true
        for part in self {
            if !isFirst { between._append(to: &result) }
            part._append(to: &result)
            isFirst = false
        }
        return result
    }
}
