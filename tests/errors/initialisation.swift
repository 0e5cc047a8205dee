// Nothing is read before it is set, and a constant is set once.
struct Failure: Error {}
func risky() throws -> Int { 1 }

func twice(_ flag: Bool) {
    let a: Int
    if flag { a = 1 }
    a = 2 // error: once
    let b: Int
    while flag { b = 1 } // error: once
    print(a)
}

func afterThrow() -> Int {
    var a: Int
    do { a = try risky() } catch {}
    return a // error: initialized
}

func captured() {
    var a: Int
    let show = { print(a) } // error: initialized
    a = 1
    show()
}

func deferred(_ flag: Bool) {
    let a: Int
    defer { print(a) } // error: initialized
    if flag { return }
    a = 1
}

func skipped(_ flag: Bool) -> Int {
    var a: Int
    block: do {
        if flag { break block }
        a = 1
    }
    a += 1 // error: initialized
    return a
}

func fallsThrough(_ value: Int?) {
    guard value != nil else { print("none") } // error: guard
}

struct Size {
    let width: Int
    var height: Int
    init(a: Int) { width = a } // error: height
    init(b: Int) { width = b; grow(); height = b } // error: self
    init(c: Int) { width = c; height = c; width = c } // error: once
    init(d: Bool) { if d { self.init(a: 1) } } // error: self.init
    func grow() {}
}

enum Switch {
    case on, off
    init(_ flag: Bool) { if flag { self = .on } } // error: self
}

class Base {
    var id: Int
    init(id: Int) { self.id = id }
}

class Derived: Base {
    var tag: Int
    init(a: Int) { super.init(id: a); tag = a } // error: tag
    init(b: Int) { tag = b; id = b; super.init(id: b) } // error: super.init
    init(c: Int) { tag = c; super.init(id: c); super.init(id: c) } // error: once
    convenience init(d: Int) { print(tag); self.init(a: d) } // error: self.init
}
