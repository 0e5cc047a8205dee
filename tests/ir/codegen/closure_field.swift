// RUN: silo run %s -O0
// A closure without a context may be released out of line, as a field of a dying object.
struct Thunk { let run: () -> Int }
final class Cell<T> {
    var value: T
    var next: Cell?
    init(value: T) { self.value = value }
}

do {
    let cell = Cell(value: Cell(value: Thunk(run: { 2 })))
    print(cell.value.value.run()) // CHECK: 2
}
print("released") // CHECK-NEXT: released
