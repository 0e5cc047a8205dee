// Modifiers and accessors that do not fit their declaration.
static func free() {} // error: static
final func sealed() {} // error: final
func bodiless() // error: body
func twice(a: Int, a: Int) {} // error: twice
func keep(_ value: @escaping Int) {} // error: function
func relay(_ value: Int) rethrows {} // error: throwing
func bump(_ value: inout Int = 0) {} // error: default

struct Point {
    class func origin() {} // error: class
    override func move() {} // error: override
    static mutating func reset() {} // error: mutating
    static var count: Int // error: initial
    lazy var area: Int // error: lazy
    let length: Int { 1 } // error: var
    var width: Int { set {} } // error: getter
    weak var size: Int? // error: class
    func + (a: Point, b: Point) -> Point { a } // error: static
    static func - (a: Point) -> Point { a } // error: prefix
}

class Node {
    mutating func grow() {} // error: mutating
    class var shared = 0 // error: static
    weak let parent: Node? = nil // error: var
}

extension Node {
    var extra = 0 // error: extension
    init(extra: Int) {} // error: convenience
}

enum Mode {
    case on
    var level = 0 // error: enum
}

struct Box<T> {
    static var made = 0 // error: generic
}

protocol Shape {
    func area() -> Int { 0 } // error: body
    var name: String // error: get
    func scale(by factor: Int = 1) // error: default
    private func hidden() // error: access
}

func locals() {
    static var calls = 0 // error: static
    private let secret = 1 // error: access
    func sum(_ terms: Int..., _ last: Int) {} // error: label
}
