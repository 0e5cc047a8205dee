// Dictionaries: a set of keys, and an array that holds each key's value at the key's position.

struct Dictionary<Key: Hashable, Value>: _HashedCollection, ExpressibleByDictionaryLiteral {
    typealias Element = (key: Key, value: Value)
    typealias Index = _HashedPosition
    typealias Iterator = IndexingIterator<Dictionary<Key, Value>>
    typealias SubSequence = Slice<Dictionary<Key, Value>>
    var _keys: Set<Key>
    var _values: [Value]

    @_transparent init(_keys: Set<Key>, values: [Value]) {
        self._keys = _keys
        _values = values
    }

    @inline(__always) init() { self.init(_keys: Set<Key>(), values: Array<Value>()) }

    init(minimumCapacity: Int) {
        self.init()
        reserveCapacity(minimumCapacity)
    }

    @inline(never) init(dictionaryLiteral pairs: (Key, Value)...) {
        self.init()
        for pair in pairs { _set(pair.1, for: pair.0) }
        Builtin.condFail(count != pairs.count, "Dictionary literal contains duplicate keys")
    }

    init<S: Sequence>(uniqueKeysWithValues pairs: S) where S.Element == (Key, Value) {
        self.init(minimumCapacity: pairs.underestimatedCount)
        for pair in pairs where !updateValue(pair.1, forKey: pair.0)._isNil {
            _trap("Duplicate values for key: '\(pair.0)'")
        }
    }

    init<S: Sequence>(uniqueKeysWithValues pairs: S) where S.Element == (key: Key, value: Value) {
        let unlabelled: [(Key, Value)] = pairs.map({ (pair: Element) -> (Key, Value) in (pair.key, pair.value) })
        self.init(uniqueKeysWithValues: unlabelled)
    }

    init<S: Sequence>(_ pairs: S, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
    where S.Element == (Key, Value) {
        self.init()
        try merge(pairs, uniquingKeysWith: combine)
    }

    init<S: Sequence>(
        grouping values: S, by keyForValue: (S.Element) throws -> Key
    ) rethrows where Value == [S.Element] {
        self.init()
        for value in values { self[try keyForValue(value), default: Array<S.Element>()].append(value) }
    }

    @_transparent var count: Int { _values.count }
    var capacity: Int { _keys.capacity }
    func index(forKey key: Key) -> _HashedPosition? { _keys.firstIndex(of: key) }

    @inline(__always) func _element(_ position: Int) -> (key: Key, value: Value) {
        (key: _keys._element(position), value: _values._element(position))
    }

    mutating func reserveCapacity(_ capacity: Int) {
        _keys.reserveCapacity(capacity)
        _values.reserveCapacity(capacity)
    }

    subscript(key: Key) -> Value? {
        @inline(__always) get {
            let search: _Search = _keys._search(key)
            return search.isFound ? .some(_values._element(search.position)) : .none
        }
        @inline(__always) set {
            if let value = newValue { _set(value, for: key) } else { removeValue(forKey: key) }
        }
        _modify {
            let search: _Search = _keys._search(key)
            // The value is moved out while it changes, so that it stays the only owner of its own storage.
            var value: Value? = .none
            if search.isFound {
                _values._makeUnique()
                let taken: Value = Builtin.takeElement(search.position, _values._buffer)
                value = .some(taken)
            }
            defer { _putBack(value, for: key, after: search) }
            yield &value
        }
    }

    subscript(key: Key, default fallback: @autoclosure () -> Value) -> Value {
        @inline(__always) get {
            let search: _Search = _keys._search(key)
            return search.isFound ? _values._element(search.position) : fallback()
        }
        @inline(__always) set { _set(newValue, for: key) }
        @inline(__always) _modify {
            let search: _Search = _keys._search(key)
            let position: Int = search.isFound ? search.position : count
            if !search.isFound { _add(fallback(), for: key, after: search) }
            yield &_values[position]
        }
    }

    @inline(never) mutating func _add(_ value: consuming Value, for key: Key, after search: _Search) {
        _keys._add(key, after: search)
        _values.append(value)
    }

    @inline(never) mutating func _set(_ value: Value, for key: Key) {
        let search: _Search = _keys._search(key)
        if search.isFound { _values[search.position] = value } else { _add(value, for: key, after: search) }
    }

    /// If the search found the key, its value has been taken from the unique buffer.
    mutating func _putBack(_ changed: Value?, for key: Key, after search: _Search) {
        if let value = changed {
            guard search.isFound else { return _add(value, for: key, after: search) }
            Builtin.initializeElement(value, search.position, _values._buffer)
        } else if search.isFound {
            _values._fillHole(at: search.position)
            _ = _keys._remove(search)
        }
    }

    @discardableResult mutating func updateValue(_ value: Value, forKey key: Key) -> Value? {
        let search: _Search = _keys._search(key)
        guard search.isFound else {
            _add(value, for: key, after: search)
            return .none
        }
        let old: Value = _values._element(search.position)
        _values[search.position] = value
        return .some(old)
    }

    @discardableResult mutating func removeValue(forKey key: Key) -> Value? {
        let search: _Search = _keys._search(key)
        guard search.isFound else { return .none }
        _ = _keys._remove(search)
        return .some(_values._swapRemove(at: search.position))
    }

    @discardableResult mutating func remove(at index: _HashedPosition) -> (key: Key, value: Value) {
        let key: Key = _keys.remove(at: index)
        return (key: key, value: _values._swapRemove(at: index._offset))
    }

    mutating func popFirst() -> (key: Key, value: Value)? { isEmpty ? .none : .some(remove(at: startIndex)) }

    mutating func removeAll(keepingCapacity: Bool = false) {
        self = Dictionary<Key, Value>(minimumCapacity: keepingCapacity ? count : 0)
    }
}

// Transforming.
extension Dictionary {
    @inline(__always) func mapValues<T>(_ transform: (Value) throws -> T) rethrows -> [Key: T] {
        Dictionary<Key, T>(_keys: _keys, values: try _values.map(transform))
    }

    @inline(__always) func compactMapValues<T>(_ transform: (Value) throws -> T?) rethrows -> [Key: T] {
        var keys: [Key] = Array<Key>()
        var values: [T] = Array<T>()
        for pair in self {
            guard let value = try transform(pair.value) else { continue }
            keys._appendUnique(pair.key)
            values._appendUnique(value)
        }
        return Dictionary<Key, T>(_keys: Set<Key>(_distinct: keys), values: values)
    }

    @inline(__always) func filter(_ isIncluded: ((key: Key, value: Value)) throws -> Bool) rethrows -> [Key: Value] {
        var keys: [Key] = Array<Key>()
        var values: [Value] = Array<Value>()
        for pair in self {
            let isKept: Bool = try isIncluded(pair)
            keys._appendUnique(pair.key, if: isKept)
            values._appendUnique(pair.value, if: isKept)
        }
        return Dictionary<Key, Value>(_keys: Set<Key>(_distinct: keys), values: values)
    }

    mutating func _merge(_ value: Value, for key: Key, by combine: (Value, Value) throws -> Value) rethrows {
        let search: _Search = _keys._search(key)
        guard search.isFound else { return _add(value, for: key, after: search) }
        _values[search.position] = try combine(_values._element(search.position), value)
    }

    mutating func merge(_ other: [Key: Value], uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows {
        for pair in other { try _merge(pair.value, for: pair.key, by: combine) }
    }

    mutating func merge<S: Sequence>(_ pairs: S, uniquingKeysWith combine: (Value, Value) throws -> Value) rethrows
    where S.Element == (Key, Value) {
        for pair in pairs { try _merge(pair.1, for: pair.0, by: combine) }
    }

    func merging(
        _ other: [Key: Value], uniquingKeysWith combine: (Value, Value) throws -> Value
    ) rethrows -> [Key: Value] {
        var result: [Key: Value] = self
        try result.merge(other, uniquingKeysWith: combine)
        return result
    }

    func merging<S: Sequence>(
        _ pairs: S, uniquingKeysWith combine: (Value, Value) throws -> Value
    ) rethrows -> [Key: Value]
    where S.Element == (Key, Value) {
        var result: [Key: Value] = self
        try result.merge(pairs, uniquingKeysWith: combine)
        return result
    }
}

// Keys and values.
extension Dictionary {
    @inline(__always) var keys: Keys { Keys(_set: _keys) }

    var values: Values {
        @inline(__always) get { Values(_array: _values) }
        _modify {
            var view: Values = Values(_array: _values)
            _values = Array<Value>()
            defer { _values = view._array }
            yield &view
        }
    }

    struct Keys: _HashedCollection, Equatable, CustomStringConvertible, CustomDebugStringConvertible {
        typealias Element = Key
        typealias Index = _HashedPosition
        typealias Iterator = IndexingIterator<Keys>
        typealias SubSequence = Slice<Keys>
        let _set: Set<Key>

        @_transparent var count: Int { _set.count }
        @_transparent func _element(_ position: Int) -> Key { _set._element(position) }
        @_transparent var _asArray: [Key] { _set._elements }
        func contains(_ key: Key) -> Bool { _set.contains(key) }
        func _lookUp(_ key: Key) -> Bool? { .some(contains(key)) }
        func firstIndex(of key: Key) -> _HashedPosition? { _set.firstIndex(of: key) }
        static func == (a: Keys, b: Keys) -> Bool { a._set == b._set }
        var description: String { _set.description }
        var debugDescription: String { "Dictionary.Keys(" + description + ")" }
    }

    struct Values: _HashedCollection, MutableCollection, CustomStringConvertible, CustomDebugStringConvertible {
        typealias Element = Value
        typealias Index = _HashedPosition
        typealias Iterator = IndexingIterator<Values>
        typealias SubSequence = Slice<Values>
        var _array: [Value]

        @_transparent var count: Int { _array.count }
        @_transparent func _element(_ position: Int) -> Value { _array._element(position) }
        @_transparent var _asArray: [Value] { _array }
        var description: String { _array.description }
        var debugDescription: String { "Dictionary.Values(" + description + ")" }

        subscript(position: _HashedPosition) -> Value {
            get { _element(_checked(position)) }
            _modify { yield &_array[position._offset] }
        }
    }
}

extension Dictionary: Equatable where Value: Equatable {
    static func == (a: [Key: Value], b: [Key: Value]) -> Bool {
        if a.count != b.count { return false }
        for pair in a {
            guard let other = b[pair.key], other == pair.value else { return false }
        }
        return true
    }
}

extension Dictionary: Hashable where Value: Hashable {
    /// A sum does not depend on the order.
    func hash(into hasher: inout Hasher) {
        var sum: Int = count
        for pair in self {
            var own: Hasher = Hasher()
            pair.key.hash(into: &own)
            pair.value.hash(into: &own)
            sum &+= own.finalize()
        }
        sum.hash(into: &hasher)
    }
}

extension Dictionary: CustomStringConvertible, CustomDebugStringConvertible {
    var description: String { _describePairs(self) }
    var debugDescription: String { description }
}

// The compiler calls this for casts between dictionary types.
func _dictionaryCast<KeyA: Hashable, A, KeyB: Hashable, B>(_ dictionary: [KeyA: A]) -> [KeyB: B]? {
    var result: [KeyB: B] = Dictionary<KeyB, B>()
    for pair in dictionary {
        guard let key = pair.key as? KeyB, let value = pair.value as? B else { return nil }
        result._set(value, for: key)
    }
    return result
}
