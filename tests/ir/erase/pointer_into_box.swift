// A stored property of a generic class is a uniform word, so it has no real bytes to point to.
// RUN: not silo build %s --generics erase --emit sil
// CHECK: error: not supported: a pointer to generic storage when generics are erased
// CHECK-NEXT: pointer_into_box.swift:8:
final class Cell<Value> { var value: Value; init(_ value: Value) { self.value = value } }
func clear(_ pointer: UnsafeMutablePointer<Int>) { pointer.pointee = 0 }
let cell = Cell(1)
clear(&cell.value)
