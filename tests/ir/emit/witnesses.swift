// RUN: silo build %s --emit sil-raw
// RUN: silo build %s --emit sil-raw => UNUSED
// A witness is emitted only for a type that its requirement can be called for.
protocol Shape {
    func area() -> Int
    func corners() -> Int
}
struct Square: Shape {
    func area() -> Int { 4 }
    func corners() -> Int { 4 }
}
struct Circle: Shape {
    func area() -> Int { 3 }
    func corners() -> Int { 0 }
}

func measure(_ shape: some Shape) -> Int { shape.area() }
func relay(_ shapes: (some Shape, Int)) -> Int { measure(shapes.0) }

// CHECK: sil ...@"Shape.area() for Square"
// UNUSED-NOT: Shape.area() for Circle
// UNUSED-NOT: Shape.corners() for
_ = relay((Square(), Circle().corners()))
