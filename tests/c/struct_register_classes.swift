// Structs of up to 16 bytes go to and from C in integer, vector and mixed registers.
// modes: build jit interpret erase
let colour = rgb_invert(Rgb(r: 1, g: 128, b: 250))
print(colour.r, colour.g, colour.b)

let cell = cell_rotate(Cell(x: -1, y: 2_000_000_000, z: 3))
print(cell.x, cell.y, cell.z)

let packed = packed_scale(Packed(weight: 1.25, count: -7), 4)
print(packed.weight, packed.count)

var z = Complex(re: 1, im: 0)
for _ in 0..<3 {
    z = complex_multiply(z, Complex(re: 0.5, im: 2))
    print(z.re, z.im)
}

let normal = vec3_cross(Vec3(x: 1, y: 2, z: 3), Vec3(x: -4, y: 0.5, z: 6))
print(normal.x, normal.y, normal.z)

let order = order_merge(Order(price: 9.75, units: 5), Order(price: 0.5, units: 305))
print(order.price, order.units)

let mark = mark_from_order(order)
print(mark.id, mark.score)

print(MemoryLayout<Rgb>.size, MemoryLayout<Cell>.size, MemoryLayout<Packed>.size,
      MemoryLayout<Vec3>.size, MemoryLayout<Mark>.size, MemoryLayout<Mark>.alignment)
