// The heap storage behind arrays and long strings.

/// The first `count` elements are initialised, and die with the buffer.
@_tailElements(Element) final class _Buffer<Element> {
    var count: Int = 0
    var capacity: Int = 0

    @inline(__always) static func _allocate(capacity: Int) -> _Buffer<Element> {
        let buffer: _Buffer<Element> = Builtin.allocWithTailElements(_Buffer<Element>.self, capacity)
        buffer.count = 0
        buffer.capacity = capacity
        return buffer
    }

    /// Whether elements need no copying or destruction, and so can be moved about as bytes.
    @_transparent static var _isPlain: Bool { Builtin.cmp_ne(Builtin.ispod(Element.self), 0) }

    /// The caller keeps the buffer alive while it uses the address.
    @_transparent func _address(_ index: Int) -> Builtin.RawPointer {
        Builtin.offset(Builtin.tailAddress(self, Element.self), Builtin.mul(index, Builtin.strideof(Element.self)))
    }

    /// A new buffer with these elements and room for `needed` in all. It takes them from this one if nothing else can
    /// see it.
    @inline(never) @_cold func _reallocated(for needed: Int, isUnique: Bool) -> _Buffer<Element> {
        let room: Int = _capacity(for: needed, count: count, capacity: capacity)
        let fresh: _Buffer<Element> = _Buffer<Element>._allocate(capacity: room)
        if count == 0 { return fresh }
        fresh.count = count
        if isUnique {
            Builtin.moveArray(Element.self, fresh._address(0), _address(0), count)
            count = 0
        } else {
            Builtin.copyArray(Element.self, fresh._address(0), _address(0), count)
        }
        Builtin.fixLifetime(self)
        return fresh
    }

    /// Initialises the places up to `end` with copies of the first few, in pieces that stay in the cache.
    @inline(__always) func _repeat(first: Int, upTo end: Int) {
        var filled: Int = first
        repeat {
            let piece: Int = Swift.min(filled, 2048, end &- filled)
            Builtin.copyArray(Element.self, _address(filled), _address(0), piece)
            filled &+= piece
        } while filled < end
    }

    /// Moves the elements from `start` on, so that they begin at `target`. Any gap is left uninitialised.
    @inline(__always) func _shift(from start: Int, to target: Int) {
        // C moves more than about 2 KiB downwards by an instruction that is slow if the two places overlap.
        let most: Int = target < start ? Builtin.udiv(2047, Builtin.strideof(Element.self)) &+ 1 : Int.max
        var from: Int = start
        repeat {
            let piece: Int = Swift.min(most, count &- from)
            Builtin.moveArray(Element.self, _address(from &+ target &- start), _address(from), piece)
            from &+= piece
        } while from < count
        count = count &+ target &- start
    }
}

/// Growth at least doubles the capacity, so that appending takes constant time on average.
@inline(__always) func _capacity(for needed: Int, count: Int, capacity: Int) -> Int {
    if needed <= capacity { return needed > count ? capacity : needed }
    let doubled: Int = capacity < 2 ? 4 : capacity &* 2
    return needed < doubled ? doubled : needed
}
