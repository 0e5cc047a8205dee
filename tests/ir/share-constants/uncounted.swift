// RUN: silo run %s --count-rc
// RUN: silo run %s --count-rc --interpret
// A constant is handed out without a retain, and survives any number of releases.

indirect enum Term { case number(Int), negated(Term) }

@inline(never) func sign(_ value: Int) -> Term { .number(value % 3 == 0 ? 1 : -1) }

@inline(never) func doubled(_ term: Term) -> Term {
    guard case let .number(value) = term else { return .negated(term) }
    return .number(2 * value)
}

var total = 0
for turn in 0..<3000 {
    if case let .number(value) = doubled(sign(turn)) { total += value }
}
precondition(total == -2000)
// CHECK: "retains":0,
