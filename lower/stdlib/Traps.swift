// Ending the program when something has gone wrong. Every check runs at every optimisation level.

@inline(never) @_cold func _trap(_ message: String) -> Never {
    var words: (UInt64, UInt64) = message._words
    Builtin.fatal(message._bytes(orAt: Builtin.addressOf(&words)), message._count)
}

@inline(never) @_cold func _trap(_ failure: String, _ detail: String) -> Never {
    _trap(detail._count == 0 ? failure : failure + ": " + detail)
}

@_transparent func fatalError(_ message: String = "", file: String = "", line: UInt = 0) -> Never { _trap(message) }

@_transparent func preconditionFailure(_ message: String = "", file: String = "", line: UInt = 0) -> Never {
    _trap(message)
}

@_transparent func assertionFailure(_ message: String = "", file: String = "", line: UInt = 0) { _trap(message) }

@_transparent func precondition(_ condition: Bool) { Builtin.condFail(!condition, "Precondition failed") }
@_transparent func assert(_ condition: Bool) { Builtin.condFail(!condition, "Assertion failed") }

@_transparent
func precondition(_ condition: Bool, _ message: @autoclosure () -> String, file: String = "", line: UInt = 0) {
    if !condition { _trap("Precondition failed", message()) }
}

@_transparent func assert(_ condition: Bool, _ message: @autoclosure () -> String, file: String = "", line: UInt = 0) {
    if !condition { _trap("Assertion failed", message()) }
}

// The compiler calls these.

@inline(never) @_cold func _unexpectedError(_ error: any Error) -> Never {
    _trap("'try!' expression unexpectedly raised an error", String(reflecting: error))
}

@inline(never) @_cold func _uncaughtError(_ error: any Error) -> Never {
    _trap("Error raised at top level", String(reflecting: error))
}

@inline(never) @_cold func _castFailed(from: Any.Type, to: Any.Type) -> Never {
    _trap("Could not cast value of type '\(_typeName(from, qualified: true))' to '\(_typeName(to, qualified: true))'")
}
