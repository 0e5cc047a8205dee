// Sequences that work out their elements as they are asked for.

struct EnumeratedSequence<Base: Sequence>: Sequence {
    typealias Element = (offset: Int, element: Base.Element)
    typealias Iterator = _EnumeratingIterator<Base.Iterator>
    let _base: Base

    @_transparent var underestimatedCount: Int { _base.underestimatedCount }
    @_transparent func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _offset: 0) }
}

struct _EnumeratingIterator<Base: IteratorProtocol>: IteratorProtocol {
    typealias Element = (offset: Int, element: Base.Element)
    var _base: Base
    var _offset: Int

    @inline(__always) mutating func next() -> Element? {
        guard let element = _base.next() else { return nil }
        let offset: Int = _offset
        _offset &+= 1
        return (offset: offset, element: element)
    }
}

@_transparent func zip<A: Sequence, B: Sequence>(_ first: A, _ second: B) -> Zip2Sequence<A, B> {
    Zip2Sequence<A, B>(_sequence1: first, _sequence2: second)
}

struct Zip2Sequence<A: Sequence, B: Sequence>: Sequence {
    typealias Element = (A.Element, B.Element)
    typealias Iterator = _ZipIterator<A.Iterator, B.Iterator>
    let _sequence1: A
    let _sequence2: B

    var underestimatedCount: Int { Swift.min(_sequence1.underestimatedCount, _sequence2.underestimatedCount) }

    @inline(__always) func makeIterator() -> Iterator {
        Iterator(_first: _sequence1.makeIterator(), _second: _sequence2.makeIterator(), _isDone: false)
    }
}

struct _ZipIterator<A: IteratorProtocol, B: IteratorProtocol>: IteratorProtocol {
    typealias Element = (A.Element, B.Element)
    var _first: A
    var _second: B
    var _isDone: Bool

    @inline(__always) mutating func next() -> Element? {
        if !_isDone, let a = _first.next(), let b = _second.next() { return (a, b) }
        _isDone = true
        return nil
    }
}

struct PrefixSequence<Base: Sequence>: Sequence {
    typealias Element = Base.Element
    typealias Iterator = _PrefixIterator<Base.Iterator>
    let _base: Base
    let _limit: Int

    func makeIterator() -> Iterator { Iterator(_base: _base.makeIterator(), _remaining: _limit) }
}

struct _PrefixIterator<Base: IteratorProtocol>: IteratorProtocol {
    typealias Element = Base.Element
    var _base: Base
    var _remaining: Int

    mutating func next() -> Base.Element? {
        if _remaining == 0 { return nil }
        _remaining &-= 1
        return _base.next()
    }
}

struct DropFirstSequence<Base: Sequence>: Sequence {
    typealias Element = Base.Element
    typealias Iterator = Base.Iterator
    let _base: Base
    let _dropped: Int

    func makeIterator() -> Base.Iterator {
        var iterator: Base.Iterator = _base.makeIterator()
        var remaining: Int = _dropped
        while remaining > 0, !iterator.next()._isNil { remaining &-= 1 }
        return iterator
    }
}

struct DropWhileSequence<Base: Sequence>: Sequence, IteratorProtocol {
    typealias Element = Base.Element
    typealias Iterator = DropWhileSequence<Base>
    var _first: Base.Element?
    var _rest: Base.Iterator

    mutating func next() -> Base.Element? { _first._isNil ? _rest.next() : _first.take() }
}

struct UnfoldSequence<Element, State>: Sequence, IteratorProtocol {
    typealias Iterator = UnfoldSequence<Element, State>
    var _state: State
    let _next: (inout State) -> Element?
    var _isDone: Bool

    @inline(__always) mutating func next() -> Element? {
        if _isDone { return nil }
        let element: Element? = _next(&_state)
        _isDone = element._isNil
        return element
    }
}

typealias UnfoldFirstSequence<T> = UnfoldSequence<T, (T?, Bool)>

func sequence<T, State>(state: State, next: @escaping (inout State) -> T?) -> UnfoldSequence<T, State> {
    UnfoldSequence<T, State>(_state: state, _next: next, _isDone: false)
}

/// The state is the latest element, and whether it is the first and still to be given.
func sequence<T>(first: T, next: @escaping (T) -> T?) -> UnfoldSequence<T, (T?, Bool)> {
    let start: (T?, Bool) = (.some(first), true)
    return sequence(state: start, next: { (state: inout (T?, Bool)) -> T? in
        if !state.1, let latest = state.0 { state.0 = next(latest) }
        state.1 = false
        return state.0
    })
}

struct IteratorSequence<Base: IteratorProtocol>: Sequence, IteratorProtocol {
    typealias Element = Base.Element
    typealias Iterator = IteratorSequence<Base>
    var _base: Base

    init(_ base: Base) { _base = base }
    mutating func next() -> Base.Element? { _base.next() }
}

struct AnyIterator<Element>: Sequence, IteratorProtocol {
    typealias Iterator = AnyIterator<Element>
    let _next: () -> Element?

    init(_ body: @escaping () -> Element?) { _next = body }

    init<I: IteratorProtocol>(_ base: I) where I.Element == Element {
        var iterator: I = base
        _next = { () -> Element? in iterator.next() }
    }

    func next() -> Element? { _next() }
}

struct AnySequence<Element>: Sequence {
    typealias Iterator = AnyIterator<Element>
    let _makeIterator: () -> AnyIterator<Element>

    init<I: IteratorProtocol>(_ makeIterator: @escaping () -> I) where I.Element == Element {
        _makeIterator = { () -> AnyIterator<Element> in AnyIterator<Element>(makeIterator()) }
    }

    init<S: Sequence>(_ base: S) where S.Element == Element {
        _makeIterator = { () -> AnyIterator<Element> in AnyIterator<Element>(base.makeIterator()) }
    }

    func makeIterator() -> AnyIterator<Element> { _makeIterator() }
    func prefix(_ maxLength: Int) -> Self { Self(prefix(maxLength) as PrefixSequence<Self>) }
    func dropFirst(_ count: Int = 1) -> Self { Self(dropFirst(count) as DropFirstSequence<Self>) }

    func drop(while isDropped: (Element) throws -> Bool) rethrows -> Self {
        Self(try drop(while: isDropped) as DropWhileSequence<Self>)
    }
}
