// Ranges: intervals of any comparable type, and collections where the type can be counted through.

protocol RangeExpression<Bound> {
    associatedtype Bound: Comparable
    func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound
    func contains(_ value: Bound) -> Bool
}

extension RangeExpression {
    @_transparent static func ~= (pattern: Self, value: Bound) -> Bool { pattern.contains(value) }
}

extension Comparable {
    @_transparent static func ..< (lower: Self, upper: Self) -> Range<Self> {
        Builtin.condFail(!(lower <= upper), "Range requires lowerBound <= upperBound")
        return Range<Self>(_lower: lower, upper: upper)
    }

    @_transparent static func ... (lower: Self, upper: Self) -> ClosedRange<Self> {
        Builtin.condFail(!(lower <= upper), "Range requires lowerBound <= upperBound")
        return ClosedRange<Self>(_lower: lower, upper: upper)
    }

    @_transparent static prefix func ..< (upper: Self) -> PartialRangeUpTo<Self> { PartialRangeUpTo<Self>(upper) }
    @_transparent static prefix func ... (upper: Self) -> PartialRangeThrough<Self> { PartialRangeThrough<Self>(upper) }
    @_transparent static postfix func ... (lower: Self) -> PartialRangeFrom<Self> { PartialRangeFrom<Self>(lower) }

    func _clamped(from lower: Self, to upper: Self) -> Self { self < lower ? lower : upper < self ? upper : self }
}

struct Range<Bound: Comparable>: RangeExpression, Equatable, CustomStringConvertible, CustomDebugStringConvertible {
    let lowerBound: Bound
    let upperBound: Bound

    @_transparent init(_lower: Bound, upper: Bound) {
        lowerBound = _lower
        upperBound = upper
    }

    init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { self.init(_lower: bounds.lower, upper: bounds.upper) }

    @inline(__always) var isEmpty: Bool { lowerBound == upperBound }
    @inline(__always) func contains(_ value: Bound) -> Bool { lowerBound <= value && value < upperBound }
    @_transparent func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound { self }

    func overlaps(_ other: Range<Bound>) -> Bool {
        !isEmpty && !other.isEmpty && lowerBound < other.upperBound && other.lowerBound < upperBound
    }

    func overlaps(_ other: ClosedRange<Bound>) -> Bool {
        !isEmpty && lowerBound <= other.upperBound && other.lowerBound < upperBound
    }

    func clamped(to limits: Range<Bound>) -> Range<Bound> {
        let lower: Bound = lowerBound._clamped(from: limits.lowerBound, to: limits.upperBound)
        return lower..<upperBound._clamped(from: limits.lowerBound, to: limits.upperBound)
    }

    static func == (a: Range<Bound>, b: Range<Bound>) -> Bool {
        a.lowerBound == b.lowerBound && a.upperBound == b.upperBound
    }

    var description: String { "\(lowerBound)..<\(upperBound)" }
    var debugDescription: String { "Range(\(String(reflecting: lowerBound))..<\(String(reflecting: upperBound)))" }
}

extension Range: Hashable where Bound: Hashable {
    func hash(into hasher: inout Hasher) {
        lowerBound.hash(into: &hasher)
        upperBound.hash(into: &hasher)
    }
}

extension Range: Sequence, Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
    typealias Element = Bound
    typealias Index = Bound
    typealias Iterator = _RangeIterator<Bound>
    typealias SubSequence = Range<Bound>

    init(_ other: ClosedRange<Bound>) { self.init(_lower: other.lowerBound, upper: other.upperBound.advanced(by: 1)) }

    @_transparent func makeIterator() -> _RangeIterator<Bound> {
        _RangeIterator<Bound>(_next: lowerBound, _end: upperBound)
    }

    @_transparent var startIndex: Bound { lowerBound }
    @_transparent var endIndex: Bound { upperBound }
    @_transparent var indices: Range<Bound> { self }
    @inline(__always) func index(after i: Bound) -> Bound { i.advanced(by: 1) }
    @inline(__always) func index(before i: Bound) -> Bound { i.advanced(by: -1) }
    @inline(__always) func index(_ i: Bound, offsetBy distance: Int) -> Bound { i.advanced(by: Bound.Stride(distance)) }
    @inline(__always) func distance(from start: Bound, to end: Bound) -> Int { Int(start.distance(to: end)) }

    @inline(__always) subscript(position: Bound) -> Bound {
        Builtin.condFail(position < lowerBound || position >= upperBound, "Index out of range")
        return position
    }

    func _lookUp(_ value: Bound) -> Bool? { .some(lowerBound <= value && value < upperBound) }
    func firstIndex(of value: Bound) -> Bound? { _lookUp(value)! ? .some(value) : .none }

    subscript(bounds: Range<Bound>) -> Range<Bound> {
        _check(bounds)
        return bounds
    }
}

struct _RangeIterator<Element: Strideable>: IteratorProtocol {
    var _next: Element
    let _end: Element

    @_transparent mutating func next() -> Element? {
        let value: Element = _next
        guard value < _end else { return nil }
        _next = value._successor
        return value
    }
}

struct ClosedRange<Bound: Comparable>: RangeExpression, Equatable, CustomStringConvertible,
    CustomDebugStringConvertible
{
    let lowerBound: Bound
    let upperBound: Bound

    @_transparent init(_lower: Bound, upper: Bound) {
        lowerBound = _lower
        upperBound = upper
    }

    init(uncheckedBounds bounds: (lower: Bound, upper: Bound)) { self.init(_lower: bounds.lower, upper: bounds.upper) }

    var isEmpty: Bool { false }
    @inline(__always) func contains(_ value: Bound) -> Bool { lowerBound <= value && value <= upperBound }
    func overlaps(_ other: Range<Bound>) -> Bool { other.overlaps(self) }

    func overlaps(_ other: ClosedRange<Bound>) -> Bool {
        lowerBound <= other.upperBound && other.lowerBound <= upperBound
    }

    @inline(__always) func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        Range<Bound>(_lower: lowerBound, upper: collection.index(after: upperBound))
    }

    func clamped(to limits: ClosedRange<Bound>) -> ClosedRange<Bound> {
        let lower: Bound = lowerBound._clamped(from: limits.lowerBound, to: limits.upperBound)
        return lower...upperBound._clamped(from: limits.lowerBound, to: limits.upperBound)
    }

    static func == (a: ClosedRange<Bound>, b: ClosedRange<Bound>) -> Bool {
        a.lowerBound == b.lowerBound && a.upperBound == b.upperBound
    }

    var description: String { "\(lowerBound)...\(upperBound)" }

    var debugDescription: String {
        "ClosedRange(\(String(reflecting: lowerBound))...\(String(reflecting: upperBound)))"
    }
}

extension ClosedRange: Hashable where Bound: Hashable {
    func hash(into hasher: inout Hasher) {
        lowerBound.hash(into: &hasher)
        upperBound.hash(into: &hasher)
    }
}

/// A distance from the lower bound, since the value after the upper bound may not exist.
struct _ClosedRangeIndex: Comparable, Hashable {
    let _offset: Int
    @_transparent static func == (a: _ClosedRangeIndex, b: _ClosedRangeIndex) -> Bool { a._offset == b._offset }
    @_transparent static func < (a: _ClosedRangeIndex, b: _ClosedRangeIndex) -> Bool { a._offset < b._offset }
    func hash(into hasher: inout Hasher) { _offset.hash(into: &hasher) }
}

extension ClosedRange: Sequence, Collection, BidirectionalCollection, RandomAccessCollection
where Bound: Strideable, Bound.Stride: SignedInteger {
    typealias Element = Bound
    typealias Index = _ClosedRangeIndex
    typealias Iterator = _ClosedRangeIterator<Bound>
    typealias SubSequence = Slice<ClosedRange<Bound>>

    init(_ other: Range<Bound>) {
        Builtin.condFail(other.lowerBound == other.upperBound, "Can't form an empty closed range")
        self.init(_lower: other.lowerBound, upper: other.upperBound.advanced(by: -1))
    }

    @_transparent func makeIterator() -> _ClosedRangeIterator<Bound> {
        _ClosedRangeIterator<Bound>(_next: lowerBound, _last: upperBound, _isDone: false)
    }

    func _lookUp(_ value: Bound) -> Bool? { .some(lowerBound <= value && value <= upperBound) }
    @inline(__always) var count: Int { Int(lowerBound.distance(to: upperBound)) + 1 }
    @inline(__always) var startIndex: _ClosedRangeIndex { _ClosedRangeIndex(_offset: 0) }
    @inline(__always) var endIndex: _ClosedRangeIndex { _ClosedRangeIndex(_offset: count) }
    @inline(__always) func index(after i: _ClosedRangeIndex) -> _ClosedRangeIndex { index(i, offsetBy: 1) }
    @inline(__always) func index(before i: _ClosedRangeIndex) -> _ClosedRangeIndex { index(i, offsetBy: -1) }
    func distance(from start: _ClosedRangeIndex, to end: _ClosedRangeIndex) -> Int { end._offset - start._offset }

    @inline(__always) func index(_ i: _ClosedRangeIndex, offsetBy distance: Int) -> _ClosedRangeIndex {
        _ClosedRangeIndex(_offset: i._offset + distance)
    }

    @inline(__always) subscript(position: _ClosedRangeIndex) -> Bound {
        Builtin.condFail(Builtin.cmp_uge(position._offset, count), "Index out of range")
        return lowerBound.advanced(by: Bound.Stride(position._offset))
    }
}

struct _ClosedRangeIterator<Element: Strideable>: IteratorProtocol {
    var _next: Element
    let _last: Element
    var _isDone: Bool

    @inline(__always) mutating func next() -> Element? {
        if _isDone { return nil }
        let value: Element = _next
        _isDone = !(value < _last)
        _next = value._successor(exists: !_isDone)
        return value
    }
}

typealias CountableRange<Bound: Comparable> = Range<Bound>
typealias CountableClosedRange<Bound: Comparable> = ClosedRange<Bound>

struct PartialRangeUpTo<Bound: Comparable>: RangeExpression {
    let upperBound: Bound
    @_transparent init(_ upperBound: Bound) { self.upperBound = upperBound }
    @_transparent func contains(_ value: Bound) -> Bool { value < upperBound }

    @inline(__always) func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        collection.startIndex..<upperBound
    }
}

struct PartialRangeThrough<Bound: Comparable>: RangeExpression {
    let upperBound: Bound
    @_transparent init(_ upperBound: Bound) { self.upperBound = upperBound }
    @_transparent func contains(_ value: Bound) -> Bool { value <= upperBound }

    @inline(__always) func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        collection.startIndex..<collection.index(after: upperBound)
    }
}

struct PartialRangeFrom<Bound: Comparable>: RangeExpression {
    let lowerBound: Bound
    @_transparent init(_ lowerBound: Bound) { self.lowerBound = lowerBound }
    @_transparent func contains(_ value: Bound) -> Bool { lowerBound <= value }

    @inline(__always) func relative<C: Collection>(to collection: C) -> Range<Bound> where C.Index == Bound {
        lowerBound..<collection.endIndex
    }
}

extension PartialRangeFrom: Sequence where Bound: Strideable, Bound.Stride: SignedInteger {
    typealias Element = Bound
    typealias Iterator = _CountingIterator<Bound>
    @_transparent func makeIterator() -> _CountingIterator<Bound> { _CountingIterator<Bound>(_next: lowerBound) }
}

struct _CountingIterator<Element: Strideable>: IteratorProtocol {
    var _next: Element

    @inline(__always) mutating func next() -> Element? {
        let value: Element = _next
        _next = value.advanced(by: 1)
        return value
    }
}

/// `items[...]` passes this operator itself as the index.
enum _UnboundedRange {
    static postfix func ... (nothing: _UnboundedRange) {}
}

typealias UnboundedRange = (_UnboundedRange) -> Void
