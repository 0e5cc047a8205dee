// Collections whose own type is hidden.

/// An index of a hidden collection. Two of them compare by their distance from its start.
struct AnyIndex: Comparable {
    let _base: Any
    let _offset: Int

    static func == (a: AnyIndex, b: AnyIndex) -> Bool { a._offset == b._offset }
    static func < (a: AnyIndex, b: AnyIndex) -> Bool { a._offset < b._offset }
}

/// What a collection can do, as closures over it.
struct _HiddenCollection<Element> {
    var start: AnyIndex
    var end: AnyIndex
    let element: (AnyIndex) -> Element
    let advance: (AnyIndex, Int) -> AnyIndex

    init<C: Collection>(_ base: C) where C.Element == Element {
        start = AnyIndex(_base: base.startIndex, _offset: 0)
        end = AnyIndex(_base: base.endIndex, _offset: base.count)
        element = { (index: AnyIndex) -> Element in base[index._base as! C.Index] }
        advance = { (index: AnyIndex, steps: Int) -> AnyIndex in
            AnyIndex(_base: base.index(index._base as! C.Index, offsetBy: steps), _offset: index._offset + steps)
        }
    }
}

protocol _AnyCollection: Collection where Index == AnyIndex {
    var _hidden: _HiddenCollection<Element> { get }
    init(_hidden: _HiddenCollection<Element>)
}

extension _AnyCollection {
    var startIndex: AnyIndex { _hidden.start }
    var endIndex: AnyIndex { _hidden.end }
    subscript(position: AnyIndex) -> Element { _hidden.element(position) }
    func index(after i: AnyIndex) -> AnyIndex { _hidden.advance(i, 1) }
    func distance(from start: AnyIndex, to end: AnyIndex) -> Int { end._offset - start._offset }

    subscript(bounds: Range<AnyIndex>) -> Self {
        _check(bounds)
        var part: _HiddenCollection<Element> = _hidden
        (part.start, part.end) = (bounds.lowerBound, bounds.upperBound)
        return Self(_hidden: part)
    }
}

struct AnyCollection<Element>: _AnyCollection {
    typealias Index = AnyIndex
    typealias SubSequence = AnyCollection<Element>
    let _hidden: _HiddenCollection<Element>
}

struct AnyBidirectionalCollection<Element>: _AnyCollection, BidirectionalCollection {
    typealias Index = AnyIndex
    typealias SubSequence = AnyBidirectionalCollection<Element>
    let _hidden: _HiddenCollection<Element>
}

struct AnyRandomAccessCollection<Element>: _AnyCollection, RandomAccessCollection {
    typealias Index = AnyIndex
    typealias SubSequence = AnyRandomAccessCollection<Element>
    let _hidden: _HiddenCollection<Element>
}

extension AnyCollection {
    init<C: Collection>(_ base: C) where C.Element == Element { _hidden = _HiddenCollection(base) }
}

extension AnyBidirectionalCollection {
    init<C: BidirectionalCollection>(_ base: C) where C.Element == Element { _hidden = _HiddenCollection(base) }
    func index(before i: AnyIndex) -> AnyIndex { _hidden.advance(i, -1) }
    func distance(from start: AnyIndex, to end: AnyIndex) -> Int { end._offset - start._offset }
}

extension AnyRandomAccessCollection {
    init<C: RandomAccessCollection>(_ base: C) where C.Element == Element { _hidden = _HiddenCollection(base) }
    func index(before i: AnyIndex) -> AnyIndex { _hidden.advance(i, -1) }
    func index(_ i: AnyIndex, offsetBy distance: Int) -> AnyIndex { _hidden.advance(i, distance) }
    func distance(from start: AnyIndex, to end: AnyIndex) -> Int { end._offset - start._offset }
}
