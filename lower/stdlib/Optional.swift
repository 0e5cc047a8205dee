// A value that may be missing.

enum Optional<Wrapped>: ExpressibleByNilLiteral {
    case none
    case some(Wrapped)

    @_transparent init(_ value: Wrapped) { self = .some(value) }
    @_transparent init(nilLiteral: ()) { self = .none }

    @_transparent var _isNil: Bool {
        switch self {
        case .none: return true
        case .some: return false
        }
    }

    var unsafelyUnwrapped: Wrapped { self! }

    @inline(__always) func map<U>(_ transform: (Wrapped) throws -> U) rethrows -> U? {
        guard let value = self else { return .none }
        return .some(try transform(value))
    }

    @inline(__always) func flatMap<U>(_ transform: (Wrapped) throws -> U?) rethrows -> U? {
        guard let value = self else { return .none }
        return try transform(value)
    }

    mutating func take() -> Wrapped? {
        let taken: Wrapped? = self
        self = .none
        return taken
    }
}

/// The type of `nil` where it is compared with an optional, whose content then need not be equatable.
struct _OptionalNilComparisonType: ExpressibleByNilLiteral {
    @_transparent init(nilLiteral: ()) {}
}

extension Optional {
    @_transparent static func == (a: Wrapped?, b: _OptionalNilComparisonType) -> Bool { a._isNil }
    @_transparent static func != (a: Wrapped?, b: _OptionalNilComparisonType) -> Bool { !a._isNil }
    @_transparent static func == (a: _OptionalNilComparisonType, b: Wrapped?) -> Bool { b._isNil }
    @_transparent static func != (a: _OptionalNilComparisonType, b: Wrapped?) -> Bool { !b._isNil }
    @_transparent static func ~= (a: _OptionalNilComparisonType, b: Wrapped?) -> Bool { b._isNil }
}

extension Optional: Equatable where Wrapped: Equatable {
    @inline(__always) static func == (a: Wrapped?, b: Wrapped?) -> Bool {
        guard let first = a else { return b._isNil }
        guard let second = b else { return false }
        return first == second
    }
}

extension Optional: Hashable where Wrapped: Hashable {
    func hash(into hasher: inout Hasher) {
        _isNil.hash(into: &hasher)
        if let value = self { value.hash(into: &hasher) }
    }
}

extension Optional: CustomDebugStringConvertible {
    var debugDescription: String {
        guard let value = self else { return "nil" }
        var text: String = "Optional("
        _reflect(value, &text)
        text.append(")")
        return text
    }
}

@_transparent func ?? <T>(optional: T?, fallback: @autoclosure () throws -> T) rethrows -> T {
    if let value = optional { return value }
    return try fallback()
}

@_transparent func ?? <T>(optional: T?, fallback: @autoclosure () throws -> T?) rethrows -> T? {
    if let value = optional { return .some(value) }
    return try fallback()
}
