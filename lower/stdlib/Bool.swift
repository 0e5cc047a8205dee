// Truth values.

struct Bool: Hashable, ExpressibleByBooleanLiteral, LosslessStringConvertible {
    typealias BooleanLiteralType = Bool
    var _value: Builtin.Int1

    @_transparent init() { self = false }
    @_transparent init(_ value: Bool) { self = value }
    @_transparent init(booleanLiteral value: Bool) { self = value }

    init?(_ description: String) {
        guard description == "true" || description == "false" else { return nil }
        self = description == "true"
    }

    var description: String { self ? "true" : "false" }
    @inline(__always) func hash(into hasher: inout Hasher) { hasher._combine(Builtin.zextOrBitCast(self)) }
    @_transparent mutating func toggle() { self = Builtin.xor(self, true) }

    @_transparent static prefix func ! (a: Bool) -> Bool { Builtin.xor(a, true) }
    @_transparent static func == (a: Bool, b: Bool) -> Bool { Builtin.cmp_eq(a, b) }
    @_transparent static func != (a: Bool, b: Bool) -> Bool { Builtin.cmp_ne(a, b) }

    @_transparent static func && (a: Bool, b: @autoclosure () throws -> Bool) rethrows -> Bool {
        if a { return try b() }
        return false
    }

    @_transparent static func || (a: Bool, b: @autoclosure () throws -> Bool) rethrows -> Bool {
        if a { return true }
        return try b()
    }
}
