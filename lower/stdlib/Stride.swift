// Values that can be stepped through, and sequences of evenly spaced ones.

protocol Strideable: Comparable {
    associatedtype Stride: SignedNumeric, Comparable
    func distance(to other: Self) -> Stride
    func advanced(by distance: Stride) -> Self
    /// The next value, which the caller knows to exist.
    var _successor: Self { get }
    /// The next value if there is said to be one, and otherwise any.
    func _successor(exists: Bool) -> Self
    /// Takes one stride.
    static func _advance(_ iterator: inout _StrideIterator<Self>)
}

extension Strideable {
    static func == (a: Self, b: Self) -> Bool { a.distance(to: b) == Stride.zero }
    static func < (a: Self, b: Self) -> Bool { a.distance(to: b) > Stride.zero }
    var _successor: Self { advanced(by: 1) }
    func _successor(exists: Bool) -> Self { exists ? advanced(by: 1) : self }

    static func _advance(_ iterator: inout _StrideIterator<Self>) {
        iterator._move(to: iterator._current.advanced(by: iterator._stride))
    }
}

struct _StrideIterator<Element: Strideable>: IteratorProtocol {
    let _start: Element
    let _end: Element
    let _stride: Element.Stride
    let _includesEnd: Bool
    var _current: Element
    var _steps: Int = 0
    var _isDone: Bool = false

    @inline(__always) init(from start: Element, end: Element, by stride: Element.Stride, includesEnd: Bool) {
        Builtin.condFail(stride == Element.Stride.zero, "Stride size must not be zero")
        _start = start
        _end = end
        _stride = stride
        _includesEnd = includesEnd
        _current = start
        _move(to: start)
    }

    @inline(__always) mutating func _move(to value: Element) {
        let isBeforeEnd: Bool = _stride > Element.Stride.zero ? value < _end : value > _end
        _isDone = !Builtin.or(isBeforeEnd, _includesEnd && value == _end)
        _current = value
    }

    @inline(__always) mutating func next() -> Element? {
        if _isDone { return nil }
        let value: Element = _current
        Element._advance(&self)
        return value
    }
}

struct StrideTo<Element: Strideable>: Sequence {
    typealias Iterator = _StrideIterator<Element>
    let _iterator: _StrideIterator<Element>
    @_transparent func makeIterator() -> _StrideIterator<Element> { _iterator }
}

struct StrideThrough<Element: Strideable>: Sequence {
    typealias Iterator = _StrideIterator<Element>
    let _iterator: _StrideIterator<Element>
    @_transparent func makeIterator() -> _StrideIterator<Element> { _iterator }
}

@inline(__always) func stride<T: Strideable>(from start: T, to end: T, by stride: T.Stride) -> StrideTo<T> {
    StrideTo<T>(_iterator: _StrideIterator<T>(from: start, end: end, by: stride, includesEnd: false))
}

@inline(__always) func stride<T: Strideable>(from start: T, through end: T, by stride: T.Stride) -> StrideThrough<T> {
    StrideThrough<T>(_iterator: _StrideIterator<T>(from: start, end: end, by: stride, includesEnd: true))
}
