// When values that a pattern ignores die, and in which order the parts of a tuple do.

final class Item {
    let name: String

    init(_ name: String) {
        self.name = name
        note("+" + name)
    }

    deinit { note("-" + name) }
}

enum Parcel {
    case two(Item, Item)
    case empty
}

struct Once<Element>: Sequence, IteratorProtocol {
    var make: (() -> Element)?

    mutating func next() -> Element? {
        defer { make = nil }
        return make?()
    }
}

func note(_ text: String) { print(text, terminator: " ") }
func pair() -> (Item, Item) { (Item("a"), Item("b")) }
func parcel() -> Parcel { .two(Item("a"), Item("b")) }
func eat(_ item: consuming Item) { note("eat") }

func line(_ body: () -> Void) {
    body()
    print(".")
}

line { for _ in Once(make: { Item("a") }) { note("body") } }
line { for _ in Once(make: pair) { note("body") } }
line { for (_, second) in Once(make: pair) { note(second.name) } }
line { for case .two(let first, _) in Once(make: parcel) { note(first.name) } }
line { if case .two(_, _) = parcel() { note("body") } }
line { _ = pair() }

line {
    let whole = pair()
    note(whole.0.name)
}

line {
    switch parcel() {
    case .two: note("body")
    default: break
    }
}

line {
    switch pair() {
    case let (first, second): note(first.name + second.name)
    }
}

line {
    func take(first: Item = Item("default"), second: Item) { note("body") }
    take(second: Item("written"))
}

line {
    func handOn(_ item: consuming Item) {
        let name = item.name
        guard item.name == "a" else { return }
        do { eat(item) }
        note(name)
    }
    handOn(Item("a"))
}
