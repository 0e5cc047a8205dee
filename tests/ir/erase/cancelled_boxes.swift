// Once a closure is inlined, the boxing of its argument and of its result cancel against their unboxing.
// RUN: silo build %s -O0 --generics erase --emit sil => O0
// O0-LABEL: sil ...@"main.apply(_:)"
// O0: init_existential_value ... : $Int, $any _Erased
// O0: open_existential_value ... to $Int
// RUN: silo build %s --generics erase --emit sil
// CHECK-LABEL: sil ...@"main.apply(_:)"
// CHECK-NOT: _existential_value
// CHECK: return
@inline(never) func apply(_ value: Int) -> Int {
    let double = { (value: Int) in value * 2 }
    return double(value)
}
print(apply(CommandLine.arguments.count))
