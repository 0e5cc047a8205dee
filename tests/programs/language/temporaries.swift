// Temporaries die as soon as the call, condition or subject that needs them is done with them.
final class Token {
    let name: String
    var link: Token?
    init(_ name: String) { self.name = name }
    deinit { print("free", name) }
    func size() -> Int { print("size", name); return name.count }
    var computed: Int { print("computed", name); return 1 }
    subscript(index: Int) -> Int { print("subscript", name); return index }
}

enum Slot {
    case empty
    case one(Token)
    case two(Token, Token)
    indirect case boxed(Token, Token)
}

func note(_ text: String) -> Int { print(text); return 0 }
func use(_ token: Token) -> Int { print("use", token.name); return 1 }
func both(_ first: Token, _ second: Token) -> Int { print("both"); return 2 }
func maybe(_ name: String) -> Token? { Token(name) }
func pair() -> (Token, Token) { (Token("left"), Token("right")) }
func slot(_ kind: Int) -> Slot {
    kind == 1 ? .one(Token("one")) : kind == 2 ? .two(Token("a"), Token("b")) : .boxed(Token("c"), Token("d"))
}

func operands() {
    _ = use(Token("argument")) + note("after argument")
    _ = Token("receiver").size() + note("after receiver")
    _ = Token("stored").name.count + note("after stored")
    _ = Token("getter").computed + note("after getter")
    _ = Token("indexed")[note("index")] + note("after subscript")
    _ = both(Token("first"), Token("second")) + note("after both")
    _ = (maybe("chained")?.size() ?? 0) + note("after chain")
    _ = maybe("forced")!.size() + note("after force")
    _ = use(pair().0) + note("after element")
    Token("target").link = Token("value")
    _ = note("after assignment")
}

func patterns() {
    let (kept, _) = pair()
    print("kept", kept.name)
    let _ = Token("ignored")
    if let _ = maybe("unnamed") { print("in if") }
    if maybe("compared") != nil { print("in comparison") }
    if case .two(let first, _) = slot(2) { print("in if case", first.name) }
    if case .two = slot(2) { print("in bare if case") }
    if case .one = slot(2) { print("wrong") } else { print("in else") }
    if case .boxed(_, let second) = slot(3) { print("in boxed", second.name) }
    if let first = maybe("x"), let second = maybe("y"), first === second { print("wrong") } else { print("differ") }
}

func subjects() {
    for kind in 1...3 {
        switch slot(kind) {
        case .one: print("in one")
        case .two(_, let second): print("in two", second.name)
        default: break
        }
        switch slot(kind) {
        case .boxed(let first, _): print("in boxed", first.name)
        default: break
        }
        switch slot(kind) {
        case .empty: break
        default: print("in default")
        }
    }
    switch slot(2) {
    case .two(let first, let second): print("in both", first.name, second.name)
    default: break
    }
    var variable = slot(1)
    switch variable {
    case .one:
        variable = .empty
        print("replaced")
    default: break
    }
    switch (maybe("p"), maybe("q")) {
    case (let first?, _): print("in tuple", first.name)
    default: break
    }
    switch Token("object") {
    case let token where token.name.isEmpty: print("wrong")
    default: print("in object default")
    }
}

enum Triple { case three(Token, Token, Token), none }
func triple() -> Triple { .three(Token("1"), Token("2"), Token("3")) }

func exhaustiveSubjects() {
    switch triple() {
    case .three(let first, _, _): print("in first", first.name)
    case .none: break
    }
    switch triple() {
    case .three: print("in bare case")
    case .none: break
    }
    switch triple() {
    case .three(var first, let second, _):
        first = Token("4")
        print("in changed", first.name, second.name)
    case .none: break
    }
}

func loops() {
    for token in [Token("e0"), Token("e1")] { print("in loop", token.name) }
    print("after loop")
    var count = 0
    while let token = count < 2 ? maybe("w\(count)") : nil {
        count += 1
        print("in while", token.name)
    }
}

struct Failure: Error { let token: Token }
func fail() throws { throw Failure(token: Token("error")) }

func errors() {
    do { try fail() } catch { print("in catch") }
    do { try fail() } catch is Failure { print("in typed catch") } catch {}
    do { try fail() } catch let failure as Failure { print("in bound catch", failure.token.name) } catch {}
    _ = (try? fail()) == nil ? note("after try") : 0
}

func take(_ token: consuming Token) { print("take", token.name) }
func pass(_ token: consuming Token) {
    take(token)
    print("passed")
}
struct Holder {
    var token: Token
    init(_ token: Token) {
        self.token = token
        self.token = Token("replacement")
        print("initialised")
    }
}

operands()
patterns()
subjects()
exhaustiveSubjects()
loops()
errors()
pass(Token("consumed"))
_ = Holder(Token("held"))

// An arm with several patterns keeps only what they name.
func sharedArms() {
    switch Slot.two(Token("named"), Token("unnamed")) {
    case .one(let kept), .two(let kept, _): print("arm", kept.name)
    default: break
    }
    switch maybe("subject") {
    case .some, .none: print("arm")
    }
}
sharedArms()
