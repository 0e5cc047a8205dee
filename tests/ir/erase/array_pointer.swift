// An erased array holds boxes, so a pointer to its elements would not see their bytes.
// RUN: not silo build %s --generics erase --emit sil
// CHECK: error: not supported: a pointer to the elements of an array when generics are erased
// CHECK-NEXT: array_pointer.swift:6:
let numbers = [1, 2, 3]
print(numbers.withUnsafeBufferPointer { $0[1] })
