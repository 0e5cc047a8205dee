// An override keeps the promises of the member that it replaces.
class Base {
    var size = 0
    let id = 0
    var label: String { "" }
    init() {}
    required init(copy: Int) {}
    func run() {}
    final func stop() {}
    static func make() {}
}

extension Base {
    func extra() {}
}

class Wrong: Base {
    override func walk() {} // error: walk
    override func run() throws {} // error: throw
    override func stop() {} // error: final
    override static func make() {} // error: static
    override var size: Int { 1 } // error: setter
    override var id: Int { 1 } // error: let
    override var label: String { didSet {} } // error: observe
    override func extra() {} // error: extension
}

class Stored: Base {
    override var size: Int = 1 // error: stored
}

class Forgetful: Base {
    override init() { super.init() }
} // error: required

class Silent: Base {
    init() { super.init() } // error: override
    init(copy: Int) { super.init() } // error: required
}

class Bare { // error: name
    var name: String
}
