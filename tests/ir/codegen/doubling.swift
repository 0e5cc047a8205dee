// RUN: trap silo run %s
@inline(never) func twice(_ number: Int) -> Int { number * 2 }
print(twice(-(1 << 62))) // CHECK: -9223372036854775808
print(twice((1 << 62) - 1)) // CHECK-NEXT: 9223372036854775806
print(twice(1 << 62)) // CHECK-NEXT: overflow
