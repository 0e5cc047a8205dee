// Overlapping accesses to a value of no size do not trap, natively or in the interpreter.
// RUN: silo run %s -O0
// RUN: silo run %s -O0 --interpret
enum Only { case one }
var shared = Only.one
func read() -> Only { shared }
func change(_ value: inout Only) { value = read() }
change(&shared)
print(shared) // CHECK: one
