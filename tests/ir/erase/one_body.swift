// RUN: silo build %s -O0 --generics erase --emit sil
// CHECK: sil [ossa] [noinline] @"main.twice...(@guaranteed Any, @guaranteed Builtin.RawPointer) -> @owned (Any, Any)
// CHECK-NOT: sil [ossa] @"main.twice...<
func twice<T>(_ value: T) -> (T, T) { (value, value) }
print(twice(1).0, twice("a").1)
