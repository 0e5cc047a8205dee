protocol Shape {
    static func unit() -> Int
    func overlaps(_ other: Self) -> Bool
}

protocol Source<Output> {}  // error: Output

struct Twice: Equatable {}
extension Twice: Equatable {}  // error: already

func bare(_ shape: Shape) {}  // error: any
func unused<T>(_ number: Int) {}  // error: T
func unlabelled(_ all: Int..., _ last: Int) {}  // error: last

func use(_ first: any Shape, _ second: any Shape) {
    _ = first.overlaps(second)  // error: overlaps
    _ = Shape.unit()  // error: unit
    _ = Shape()  // error: Shape
}

struct Sure {
    init?(maybe: Int) {}
    init() { self.init(maybe: 1) }  // error: init?
    init(forced: Int) { self.init(maybe: forced)! }
}

func locals(_ flag: Bool) {
    func step() {}
    func step() {}  // error: step
    _ = (x: 1, x: 2)  // error: twice
    let value = if flag { print(1); 2 } else { 3 }  // error: branch
}
