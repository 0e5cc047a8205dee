// The table that finds a key's position in the array of a set or dictionary. It knows nothing of the keys, so one copy
// of this code serves them all.

/// Open addressing with linear probing. A slot is 0 if it is free. Otherwise its high half is a *tag*, the high half
/// of a hash, and its low half is a position plus one. The tag alone picks the first slot to try, so growing and
/// removing need not hash again.
struct _HashIndex {
    /// Their count is zero or a power of two.
    var slots: [UInt64] = Array<UInt64>()

    /// How many slots may be in use. A small table is kept emptier, where space is cheaper than a second probe.
    @inline(__always) static func capacity(ofSize size: Int) -> Int {
        size &- size &>> Builtin.select(size > 0x1_0000, 2, 1)
    }

    /// Fibonacci hashing of the last word: keys that count up spread evenly, and so collide less than by chance.
    @inline(__always) static func tag<Key: Hashable>(of key: Key) -> UInt64 {
        var hasher: Hasher = Hasher._seeded
        key.hash(into: &hasher)
        return Builtin.and(Builtin.mul(hasher._state, Hasher._goldenRatio), 0xFFFF_FFFF_0000_0000)
    }

    @_transparent static func entry(tag: UInt64, position: Int) -> UInt64 {
        Builtin.or(tag, Builtin.bitcast(Builtin.add(position, 1)))
    }

    @_transparent static func position(in entry: UInt64) -> Int {
        Builtin.sub(Builtin.bitcast(Builtin.and(entry, 0xFFFF_FFFF)), 1)
    }

    @inline(__always) func home(of entry: UInt64) -> Int { Builtin.umulhi(entry._wide, slots.count) }
    @inline(__always) func slot(after slot: Int) -> Int { (slot &+ 1) & (slots.count &- 1) }

    /// `slot` is the free one at which the search for the key ended.
    @inline(__always) mutating func insert(tag: UInt64, position: Int, at slot: Int) {
        let entry: UInt64 = _HashIndex.entry(tag: tag, position: position)
        if position >= _HashIndex.capacity(ofSize: slots.count) { grow(adding: entry) } else { slots[slot] = entry }
    }

    @inline(never) @_cold mutating func grow(adding entry: UInt64) {
        reserve(_HashIndex.position(in: entry) &+ 1)
        place(entry)
    }

    @inline(never) mutating func reserve(_ count: Int) {
        Builtin.condFail(count > 0x7FFF_FFFF, "Too many elements in a Set or Dictionary")
        var size: Int = 8
        while count > _HashIndex.capacity(ofSize: size) { size &*= 2 }
        if size <= slots.count { return }
        let old: [UInt64] = slots
        slots = Array<UInt64>(repeating: 0, count: size)
        for entry in old { place(entry) }
    }

    /// A free entry changes nothing. No branch asks whether it is one, since that could not be predicted.
    @inline(__always) mutating func place(_ entry: UInt64) {
        var free: Int = home(of: entry)
        while Builtin.select(entry == 0, 0, slots._element(free)) != 0 { free = slot(after: free) }
        Builtin[element: free, of: slots._buffer] = slots._element(free) | entry
    }

    /// The slot of a key that is in the table.
    func slot(tag: UInt64, position: Int) -> Int {
        var found: Int = home(of: tag)
        while _HashIndex.position(in: slots._element(found)) != position { found = slot(after: found) }
        return found
    }

    /// Frees a slot, and moves back each later entry that a search would no longer reach.
    @inline(never) mutating func remove(at freed: Int) {
        slots._makeUnique()
        let mask: Int = slots.count &- 1
        var hole: Int = freed
        var next: Int = slot(after: hole)
        while slots._element(next) != 0 {
            let entry: UInt64 = slots._element(next)
            if (next &- home(of: entry)) & mask >= (next &- hole) & mask {
                Builtin[element: hole, of: slots._buffer] = entry
                hole = next
            }
            next = slot(after: next)
        }
        Builtin[element: hole, of: slots._buffer] = 0 as UInt64
    }

    @inline(never) mutating func move(tag: UInt64, from position: Int, to target: Int) {
        let found: Int = slot(tag: tag, position: position)
        slots[found] = slots._element(found) &- Builtin.bitcast(position &- target)
    }
}

/// Where a key is, or where it would go.
struct _Search {
    /// Negative if the key is missing.
    let position: Int
    let slot: Int
    let tag: UInt64

    @_transparent var isFound: Bool { Builtin.cmp_sge(position, 0) }
}

/// The index of a set or dictionary.
struct _HashedPosition: Comparable, Hashable {
    let _offset: Int

    @_transparent static func == (a: _HashedPosition, b: _HashedPosition) -> Bool { a._offset == b._offset }
    @_transparent static func < (a: _HashedPosition, b: _HashedPosition) -> Bool { a._offset < b._offset }
    func hash(into hasher: inout Hasher) { _offset.hash(into: &hasher) }
}

/// A collection whose elements lie at the positions from zero up to its count.
protocol _HashedCollection: Collection where Index == _HashedPosition {
    func _element(_ position: Int) -> Element
}

extension _HashedCollection {
    @_transparent var startIndex: _HashedPosition { _HashedPosition(_offset: 0) }
    @_transparent var endIndex: _HashedPosition { _HashedPosition(_offset: count) }
    @inline(__always) var isEmpty: Bool { count == 0 }

    @inline(__always) func index(after i: _HashedPosition) -> _HashedPosition {
        _HashedPosition(_offset: _checked(i) &+ 1)
    }

    func distance(from start: _HashedPosition, to end: _HashedPosition) -> Int { end._offset - start._offset }
    @inline(__always) subscript(position: _HashedPosition) -> Element { _element(_checked(position)) }

    func index(_ i: _HashedPosition, offsetBy distance: Int) -> _HashedPosition {
        _HashedPosition(_offset: i._offset + distance)
    }

    @inline(__always) func _checked(_ position: _HashedPosition) -> Int {
        Builtin.condFail(
            Builtin.cmp_uge(position._offset, count), "Attempting to access elements using an invalid index")
        return position._offset
    }

    @inline(__always) func _next(_ position: inout _HashedPosition) -> Element? {
        let offset: Int = position._offset
        guard offset < count else { return .none }
        position = _HashedPosition(_offset: offset &+ 1)
        return .some(_element(offset))
    }
}
