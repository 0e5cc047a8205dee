// Errors, and results that may be one.

protocol Error {}
protocol Sendable {}

enum Never: Error, Hashable, Comparable {
    static func == (a: Never, b: Never) -> Bool { Builtin.unreachable() }
    static func < (a: Never, b: Never) -> Bool { Builtin.unreachable() }
    func hash(into hasher: inout Hasher) {}
}

enum Result<Success, Failure: Error> {
    case success(Success)
    case failure(Failure)

    func get() throws -> Success {
        switch self {
        case .success(let value): return value
        case .failure(let error): throw error
        }
    }

    func map<New>(_ transform: (Success) -> New) -> Result<New, Failure> {
        switch self {
        case .success(let value): return .success(transform(value))
        case .failure(let error): return .failure(error)
        }
    }

    func flatMap<New>(_ transform: (Success) -> Result<New, Failure>) -> Result<New, Failure> {
        switch self {
        case .success(let value): return transform(value)
        case .failure(let error): return .failure(error)
        }
    }

    func mapError<New: Error>(_ transform: (Failure) -> New) -> Result<Success, New> {
        switch self {
        case .success(let value): return .success(value)
        case .failure(let error): return .failure(transform(error))
        }
    }

    func flatMapError<New: Error>(_ transform: (Failure) -> Result<Success, New>) -> Result<Success, New> {
        switch self {
        case .success(let value): return .success(value)
        case .failure(let error): return transform(error)
        }
    }
}

extension Result where Failure == Never {
    func get() -> Success {
        switch self {
        case .success(let value): return value
        case .failure: Builtin.unreachable()
        }
    }
}

extension Result where Failure == any Error {
    init(catching body: () throws -> Success) {
        do {
            self = .success(try body())
        } catch {
            self = .failure(error)
        }
    }
}

extension Result: Equatable where Success: Equatable, Failure: Equatable {
    static func == (a: Result<Success, Failure>, b: Result<Success, Failure>) -> Bool {
        switch (a, b) {
        case (.success(let first), .success(let second)): return first == second
        case (.failure(let first), .failure(let second)): return first == second
        default: return false
        }
    }
}

extension Result: Hashable where Success: Hashable, Failure: Hashable {
    func hash(into hasher: inout Hasher) {
        switch self {
        case .success(let value): value.hash(into: &hasher)
        case .failure(let error): error.hash(into: &hasher)
        }
    }
}
