// Polymorphic recursion makes types whose real layout no table has, and a pointer to one traps.
// RUN: trap silo run %s
// CHECK: Fatal error: not supported: ... for this type when generics are erased
func size<T>(of value: T, _ depth: Int) -> Int { depth == 0 ? MemoryLayout<T>.size : size(of: (value, value), depth - 1) }
print(size(of: 1, 2))
