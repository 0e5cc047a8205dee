// Initialisers delegate only as their kind allows.
class Base {
    init(id: Int) {}
    init?(text: String) {}
    convenience init() { self.init(id: 0) }
    func reset() { self.init(id: 1) } // error: init
}

class Derived: Base {
    init(a: Int) { self.init(b: a) } // error: convenience
    init(b: Int) { super.init() } // error: designated
    convenience init(c: Int) { super.init(id: c) } // error: super
    init(e: Int) { return nil } // error: nil
    init(f: Int) {} // error: super.init
}

struct Point {
    var x: Int
    private init(x: Int) { self.x = x }
    init(y: Int) { x = y; return 1 } // error:
}

func make() { _ = Point(x: 1) } // error:
func meta(_ type: Base.Type) { _ = type.init(id: 1) } // error: required
