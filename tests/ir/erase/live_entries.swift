// A table has an entry only for a type that reaches a call which looks one up.
// RUN: silo build %s -O0 --generics erase --emit sil
// CHECK-NOT: @"entry Named.name...<Known>"
// CHECK: : @"entry Named.name.get<First>"
// CHECK-NOT: @"entry Named.name...<Known>"
// CHECK: : @"entry Named.name.get<Second>"
// CHECK-NOT: @"entry Named.name...<Known>"
// RUN: silo build %s -O0 --generics erase --emit sil => UNCALLED
// UNCALLED-NOT: entry Named.size
protocol Named { var name: String { get }; var size: Int { get } }
struct First: Named { let name = "first", size = 1 }
struct Second: Named { let name = "second", size = 2 }
struct Known: Named { let name = "known", size = 3 }
func name(of value: some Named) -> String { value.name }
func describe(_ value: some Named) -> String { value.name + "\(value.size)" }
print(name(of: First()), name(of: Second()), describe(Known()))
