// Tuples compare element by element, from the left.

func == (a: Void, b: Void) -> Bool { true }
func != (a: Void, b: Void) -> Bool { false }

func == <A: Equatable, B: Equatable>(a: (A, B), b: (A, B)) -> Bool { a.0 == b.0 && a.1 == b.1 }
func != <A: Equatable, B: Equatable>(a: (A, B), b: (A, B)) -> Bool { !(a == b) }
func < <A: Comparable, B: Comparable>(a: (A, B), b: (A, B)) -> Bool { a.0 != b.0 ? a.0 < b.0 : a.1 < b.1 }
func <= <A: Comparable, B: Comparable>(a: (A, B), b: (A, B)) -> Bool { a.0 != b.0 ? a.0 <= b.0 : a.1 <= b.1 }
func > <A: Comparable, B: Comparable>(a: (A, B), b: (A, B)) -> Bool { a.0 != b.0 ? a.0 > b.0 : a.1 > b.1 }
func >= <A: Comparable, B: Comparable>(a: (A, B), b: (A, B)) -> Bool { a.0 != b.0 ? a.0 >= b.0 : a.1 >= b.1 }

func == <A: Equatable, B: Equatable, C: Equatable>(a: (A, B, C), b: (A, B, C)) -> Bool {
    a.0 == b.0 && a.1 == b.1 && a.2 == b.2
}
func != <A: Equatable, B: Equatable, C: Equatable>(a: (A, B, C), b: (A, B, C)) -> Bool { !(a == b) }
func < <A: Comparable, B: Comparable, C: Comparable>(a: (A, B, C), b: (A, B, C)) -> Bool {
    a.0 != b.0 ? a.0 < b.0 : (a.1, a.2) < (b.1, b.2)
}
func <= <A: Comparable, B: Comparable, C: Comparable>(a: (A, B, C), b: (A, B, C)) -> Bool {
    a.0 != b.0 ? a.0 <= b.0 : (a.1, a.2) <= (b.1, b.2)
}
func > <A: Comparable, B: Comparable, C: Comparable>(a: (A, B, C), b: (A, B, C)) -> Bool {
    a.0 != b.0 ? a.0 > b.0 : (a.1, a.2) > (b.1, b.2)
}
func >= <A: Comparable, B: Comparable, C: Comparable>(a: (A, B, C), b: (A, B, C)) -> Bool {
    a.0 != b.0 ? a.0 >= b.0 : (a.1, a.2) >= (b.1, b.2)
}

func == <A: Equatable, B: Equatable, C: Equatable, D: Equatable>(a: (A, B, C, D), b: (A, B, C, D)) -> Bool {
    a.0 == b.0 && a.1 == b.1 && a.2 == b.2 && a.3 == b.3
}
func != <A: Equatable, B: Equatable, C: Equatable, D: Equatable>(a: (A, B, C, D), b: (A, B, C, D)) -> Bool { !(a == b) }
func < <A: Comparable, B: Comparable, C: Comparable, D: Comparable>(a: (A, B, C, D), b: (A, B, C, D)) -> Bool {
    a.0 != b.0 ? a.0 < b.0 : (a.1, a.2, a.3) < (b.1, b.2, b.3)
}
func <= <A: Comparable, B: Comparable, C: Comparable, D: Comparable>(a: (A, B, C, D), b: (A, B, C, D)) -> Bool {
    a.0 != b.0 ? a.0 <= b.0 : (a.1, a.2, a.3) <= (b.1, b.2, b.3)
}
func > <A: Comparable, B: Comparable, C: Comparable, D: Comparable>(a: (A, B, C, D), b: (A, B, C, D)) -> Bool {
    a.0 != b.0 ? a.0 > b.0 : (a.1, a.2, a.3) > (b.1, b.2, b.3)
}
func >= <A: Comparable, B: Comparable, C: Comparable, D: Comparable>(a: (A, B, C, D), b: (A, B, C, D)) -> Bool {
    a.0 != b.0 ? a.0 >= b.0 : (a.1, a.2, a.3) >= (b.1, b.2, b.3)
}

func == <A: Equatable, B: Equatable, C: Equatable, D: Equatable, E: Equatable>(
    a: (A, B, C, D, E), b: (A, B, C, D, E)
) -> Bool {
    a.0 == b.0 && a.1 == b.1 && a.2 == b.2 && a.3 == b.3 && a.4 == b.4
}
func != <A: Equatable, B: Equatable, C: Equatable, D: Equatable, E: Equatable>(
    a: (A, B, C, D, E), b: (A, B, C, D, E)
) -> Bool {
    !(a == b)
}
func < <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable>(
    a: (A, B, C, D, E), b: (A, B, C, D, E)
) -> Bool {
    a.0 != b.0 ? a.0 < b.0 : (a.1, a.2, a.3, a.4) < (b.1, b.2, b.3, b.4)
}
func <= <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable>(
    a: (A, B, C, D, E), b: (A, B, C, D, E)
) -> Bool {
    a.0 != b.0 ? a.0 <= b.0 : (a.1, a.2, a.3, a.4) <= (b.1, b.2, b.3, b.4)
}
func > <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable>(
    a: (A, B, C, D, E), b: (A, B, C, D, E)
) -> Bool {
    a.0 != b.0 ? a.0 > b.0 : (a.1, a.2, a.3, a.4) > (b.1, b.2, b.3, b.4)
}
func >= <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable>(
    a: (A, B, C, D, E), b: (A, B, C, D, E)
) -> Bool {
    a.0 != b.0 ? a.0 >= b.0 : (a.1, a.2, a.3, a.4) >= (b.1, b.2, b.3, b.4)
}

func == <A: Equatable, B: Equatable, C: Equatable, D: Equatable, E: Equatable, F: Equatable>(
    a: (A, B, C, D, E, F), b: (A, B, C, D, E, F)
) -> Bool {
    a.0 == b.0 && a.1 == b.1 && a.2 == b.2 && a.3 == b.3 && a.4 == b.4 && a.5 == b.5
}
func != <A: Equatable, B: Equatable, C: Equatable, D: Equatable, E: Equatable, F: Equatable>(
    a: (A, B, C, D, E, F), b: (A, B, C, D, E, F)
) -> Bool {
    !(a == b)
}
func < <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable, F: Comparable>(
    a: (A, B, C, D, E, F), b: (A, B, C, D, E, F)
) -> Bool {
    a.0 != b.0 ? a.0 < b.0 : (a.1, a.2, a.3, a.4, a.5) < (b.1, b.2, b.3, b.4, b.5)
}
func <= <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable, F: Comparable>(
    a: (A, B, C, D, E, F), b: (A, B, C, D, E, F)
) -> Bool {
    a.0 != b.0 ? a.0 <= b.0 : (a.1, a.2, a.3, a.4, a.5) <= (b.1, b.2, b.3, b.4, b.5)
}
func > <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable, F: Comparable>(
    a: (A, B, C, D, E, F), b: (A, B, C, D, E, F)
) -> Bool {
    a.0 != b.0 ? a.0 > b.0 : (a.1, a.2, a.3, a.4, a.5) > (b.1, b.2, b.3, b.4, b.5)
}
func >= <A: Comparable, B: Comparable, C: Comparable, D: Comparable, E: Comparable, F: Comparable>(
    a: (A, B, C, D, E, F), b: (A, B, C, D, E, F)
) -> Bool {
    a.0 != b.0 ? a.0 >= b.0 : (a.1, a.2, a.3, a.4, a.5) >= (b.1, b.2, b.3, b.4, b.5)
}
