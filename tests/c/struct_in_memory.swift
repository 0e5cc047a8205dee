// Structs over 16 bytes are copied for C and come back through a hidden pointer.
// modes: build jit interpret erase
func show(_ m: Matrix) { print(m.a, m.b, m.c, m.d) }
func show(_ f: Frame) { print(f.origin.x, f.origin.y, f.size.x, f.size.y, f.layer) }

func matrices() {
    var m = matrix_identity()
    show(m)
    m = matrix_multiply(m, Matrix(a: 1, b: 2, c: 3, d: 4))
    for _ in 0..<2 {
        m = matrix_multiply(m, m)
        show(m)
    }
    let before = m
    matrix_transpose_into(&m, before)
    show(m)
    show(Matrix())
}

func frames() {
    var frame = frame_make(10, 20, 300, 400, 5, 200)
    show(frame)
    print(frame_scribble(frame), frame_scribble(frame))
    frame.size = Point(x: -1, y: 1)
    print(frame_scribble(frame))
    show(frame)
    print(MemoryLayout<Frame>.size, MemoryLayout<Frame>.stride)
}

matrices()
frames()
