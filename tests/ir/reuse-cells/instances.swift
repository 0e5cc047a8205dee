// RUN: silo run %s --count-rc
// RUN: silo run %s --count-rc --interpret

final class Link {
    let value: Int
    let rest: Link?
    init(_ value: Int, _ rest: Link?) { self.value = value; self.rest = rest }
}

func bumped(_ list: Link?) -> Link? {
    guard let link = list else { return nil }
    return Link(link.value + 1, bumped(link.rest))
}

func total(_ list: Link?) -> Int { list.map { $0.value + total($0.rest) } ?? 0 }

func run() {
    var list: Link? = nil
    for value in 0..<10 { list = Link(value, list) }
    let kept = list
    for _ in 0..<100 { list = bumped(list) }
    precondition(total(kept) == 45 && total(list) == 1045)
}

run()
// Only the first turn finds the list shared.
// CHECK: "allocations":20}
