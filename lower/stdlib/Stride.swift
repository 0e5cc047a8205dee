// Values that can be stepped through, and sequences of evenly spaced ones.

protocol Strideable: Comparable {
    associatedtype Stride: SignedNumeric, Comparable
    func distance(to other: Self) -> Stride
    func advanced(by distance: Stride) -> Self
    /// The next value, which the caller knows to exist.
    var _successor: Self { get }
    /// The next value if there is said to be one, and otherwise any.
    func _successor(exists: Bool) -> Self
    /// How many values a new iterator has, if that is known, and else zero.
    static func _count(of iterator: _StrideIterator<Self>) -> Int
    static func _next(of iterator: inout _StrideIterator<Self>) -> Self?
}

extension Strideable {
    static func == (a: Self, b: Self) -> Bool { a.distance(to: b) == Stride.zero }
    static func < (a: Self, b: Self) -> Bool { a.distance(to: b) > Stride.zero }
    var _successor: Self { advanced(by: 1) }
    func _successor(exists: Bool) -> Self { exists ? advanced(by: 1) : self }

    @_transparent static func _count(of iterator: _StrideIterator<Self>) -> Int { 0 }

    static func _next(of iterator: inout _StrideIterator<Self>) -> Self? {
        let value: Self = iterator._base
        guard iterator._includes(value) else { return .none }
        iterator._base = value.advanced(by: iterator._stride)
        return .some(value)
    }
}

extension FloatingPoint {
    /// Works from the start, so that rounding errors do not add up.
    @inline(__always) static func _next(of iterator: inout _StrideIterator<Self>) -> Self? {
        let base: Self = iterator._base
        let value: Self = iterator._steps == 0 ? base : base.addingProduct(Self(iterator._steps), iterator._stride)
        guard iterator._includes(value) else { return .none }
        iterator._steps &+= 1
        return .some(value)
    }
}

// The value past the end may not fit, so integers count their steps. That also gives the loop passes a plain counter.
extension BinaryInteger {
    @inline(__always) static func _count(of iterator: _StrideIterator<Self>) -> Int {
        guard iterator._includes(iterator._base) else { return 0 }
        let rise: Int = iterator._end._wide &- iterator._base._wide
        let span: Int = (iterator._stride > 0 ? rise : 0 &- rise) &- Builtin.zextOrBitCast(!iterator._includesEnd)
        let steps: Int = Builtin.udiv(span, iterator._stride.magnitude._wide)
        // No program lives to take more steps than this.
        return Builtin.cmp_ult(steps, Int.max) ? steps &+ 1 : Int.max
    }

    @inline(__always) static func _next(of iterator: inout _StrideIterator<Self>) -> Self? {
        let steps: Int = iterator._steps
        guard steps < iterator._count else { return .none }
        iterator._steps = steps &+ 1
        return .some(Self(truncatingIfNeeded: iterator._base._wide &+ steps &* iterator._stride))
    }
}

struct _StrideIterator<Element: Strideable>: IteratorProtocol {
    /// The next value is `_steps` strides from this one.
    var _base: Element
    var _steps: Int = 0
    var _count: Int = 0
    let _end: Element
    let _stride: Element.Stride
    let _includesEnd: Bool

    @inline(__always) init(from start: Element, end: Element, by stride: Element.Stride, includesEnd: Bool) {
        Builtin.condFail(stride == Element.Stride.zero, "Stride size must not be zero")
        _base = start
        _end = end
        _stride = stride
        _includesEnd = includesEnd
        _count = Element._count(of: self)
    }

    @inline(__always) func _includes(_ value: Element) -> Bool {
        if _stride > Element.Stride.zero { return _includesEnd ? value <= _end : value < _end }
        return _includesEnd ? value >= _end : value > _end
    }

    @inline(__always) mutating func next() -> Element? { Element._next(of: &self) }
}

typealias StrideToIterator<Element: Strideable> = _StrideIterator<Element>
typealias StrideThroughIterator<Element: Strideable> = _StrideIterator<Element>

struct StrideTo<Element: Strideable>: Sequence {
    typealias Iterator = _StrideIterator<Element>
    let _iterator: _StrideIterator<Element>
    @_transparent var underestimatedCount: Int { _iterator._count }
    @_transparent func makeIterator() -> _StrideIterator<Element> { _iterator }
}

struct StrideThrough<Element: Strideable>: Sequence {
    typealias Iterator = _StrideIterator<Element>
    let _iterator: _StrideIterator<Element>
    @_transparent var underestimatedCount: Int { _iterator._count }
    @_transparent func makeIterator() -> _StrideIterator<Element> { _iterator }
}

@inline(__always) func stride<T: Strideable>(from start: T, to end: T, by stride: T.Stride) -> StrideTo<T> {
    StrideTo<T>(_iterator: _StrideIterator<T>(from: start, end: end, by: stride, includesEnd: false))
}

@inline(__always) func stride<T: Strideable>(from start: T, through end: T, by stride: T.Stride) -> StrideThrough<T> {
    StrideThrough<T>(_iterator: _StrideIterator<T>(from: start, end: end, by: stride, includesEnd: true))
}
