// A function that only moves its values takes no descriptor, and one that calls a witness does.
// RUN: silo build %s --generics erase --emit sil
// CHECK-NOT: sil ...@"main.twice...<
// CHECK: sil ...[erased] @"main.twice(_:)"...(@guaranteed any _Erased) -> @owned (any _Erased, any _Erased)
// CHECK-NOT: sil ...@"main.twice
// RUN: silo build %s --generics erase --emit sil => WITNESS
// WITNESS: sil ...[erased] @"main.same(_:_:)"...(@guaranteed any _Erased, @guaranteed any _Erased, @guaranteed Builtin.RawPointer)
// WITNESS-NOT: sil ...@"main.same
@inline(never) func twice<T>(_ value: T) -> (T, T) { (value, value) }
@inline(never) func same<T: Equatable>(_ a: T, _ b: T) -> Bool { a == b }
print(twice(1).0, twice("a").1, same(1, 2), same("a", "a"))
