// What the conformances that the compiler derives are written with.

/// An enum with no payloads, which is hashable whether or not it says so.
protocol _PlainEnum: Hashable {}

extension _PlainEnum {
    @_transparent static func == (a: Self, b: Self) -> Bool {
        Builtin.cmp_eq(Builtin.caseIndex(a), Builtin.caseIndex(b))
    }

    @inline(__always) func hash(into hasher: inout Hasher) { hasher._combine(Builtin.bitcast(Builtin.caseIndex(self))) }
}

@_transparent func _isEqual<T: Equatable>(_ a: T, _ b: T) -> Bool { a == b }
@_transparent func _caseIndex<T>(_ value: T) -> Int { Builtin.caseIndex(value) }
