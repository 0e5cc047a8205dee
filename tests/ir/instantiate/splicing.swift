// RUN: silo build %s -O0 --emit sil
// A small callee that must be inlined takes the place of its call, and never becomes an instance.
@inline(__always) func twice<T: AdditiveArithmetic>(_ value: T) -> T { value + value }
@inline(__always) func magnitude(_ value: Int) -> Int { value < 0 ? -value : value }
@inline(__always) func forever(_ value: Int) -> Int { forever(value) }

// CHECK-LABEL: sil ...@"main.compute(_:)"
// CHECK-NOT: twice
// CHECK: builtin "sadd_checked"...splicing.swift":3:...splicing.swift":14:
// CHECK: function_ref @"main.magnitude(_:)"
// CHECK: function_ref @"main.forever(_:)"
// CHECK-NOT: twice
func compute(_ value: Int) -> Int {
    forever(magnitude(twice(value)))
}

_ = compute(1)
