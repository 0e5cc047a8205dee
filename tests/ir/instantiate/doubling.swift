// Specialisation would end, but only with a value of a million integers.
// RUN: silo run %s -O0 --remarks
// CHECK: 20
// CHECK: erased all generics, because the generic arguments of ... have more than 8192 parts
struct Two<T> { let first: T, second: T }
typealias Sixteen<T> = Two<Two<Two<Two<T>>>>
func depth<T>(_: T.Type) -> Int { "\(T.self)".filter { $0 == "<" }.count }
func a<T>(_: T.Type) -> Int { depth(Sixteen<T>.self) }
func b<T>(_: T.Type) -> Int { a(Sixteen<T>.self) }
func c<T>(_: T.Type) -> Int { b(Sixteen<T>.self) }
func d<T>(_: T.Type) -> Int { c(Sixteen<T>.self) }
print(d(Sixteen<Int>.self))
