// Only variables change, and only through what may change them.
struct Point {
    var x = 0
    let y = 0
    private(set) var z = 0
    var length: Int { x }
    lazy var cached = 1
    func move() { x += 1 } // error: self
    mutating func reset() { y = 0 } // error: y
}

class Node {
    let id: Int
    init() { id = 1 }
    func renumber() { id = 2 } // error: id
    func replace() { self = Node() } // error: self
}

func bump(_ value: inout Int) {}
func make() -> Point { Point() }

func parameter(_ n: Int) { n = 1 } // error: n
func loop() { for i in 0..<3 { i += 1 } } // error: i
func field() { let p = Point(); p.x = 1 } // error: p
func getter() { var p = Point(); p.length = 1 } // error: length
func setter() { var p = Point(); p.z = 1 } // error: z
func lazily() { let p = Point(); print(p.cached) } // error: p
func element() { let a = [1]; a[0] = 2 } // error: a
func temporary() { make().x = 1 } // error:
func constant() { let n = 1; bump(&n) } // error: n
func unmarked() { var n = 1; bump(n) } // error: &
func needless() { var n = 1; print(&n) } // error: &
func literal() { 1 = 2 } // error:
func unwrapped(_ n: Int?) { if let n { n += 1 } } // error: n
func captured() { var n = 1; let f = { [n] in n += 1 }; f() } // error: n
func text() { var s = "ab"; s[s.startIndex] = "c" } // error:
