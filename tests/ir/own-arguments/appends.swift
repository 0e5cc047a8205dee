// RUN: silo run %s
// Each loop looks as if it copied its array on every turn. A buffer that grows in place moves only when it doubles.

struct Watch {
    var last: UnsafePointer<Int>?
    var moves = 0

    mutating func note(_ array: [Int]) {
        let now = array.withUnsafeBufferPointer { $0.baseAddress }
        if now != last { moves += 1 }
        last = now
    }

    func report(_ name: String) { print(name, moves < 20 ? "grows in place" : "is copied") }
}

struct Bag {
    var items: [Int] = []

    @inline(never) func adding(_ item: Int) -> Bag {
        var bag = self
        bag.items.append(item)
        return bag
    }
}

final class Shelf { var bag = Bag() }

enum Slot {
    case empty
    case full([Int])

    mutating func push(_ item: Int, _ watch: inout Watch) {
        guard case var .full(items) = self else { return }
        items.append(item)
        watch.note(items)
        self = .full(items)
    }
}

func countDown(_ count: Int, _ found: [Int], _ watch: inout Watch) -> [Int] {
    watch.note(found)
    return count == 0 ? found : countDown(count - 1, found + [count], &watch)
}

func run() {
    var (watch, bag) = (Watch(), Bag())
    for item in 0..<500 {
        bag = bag.adding(item)
        watch.note(bag.items)
    }
    watch.report("a variable")   // CHECK: a variable grows in place

    watch = Watch()
    let shelf = Shelf()
    for item in 0..<500 {
        shelf.bag = shelf.bag.adding(item)
        watch.note(shelf.bag.items)
    }
    watch.report("a field")   // CHECK: a field grows in place

    watch = Watch()
    var slot = Slot.full([])
    for item in 0..<500 { slot.push(item, &watch) }
    watch.report("a payload")   // CHECK: a payload grows in place

    watch = Watch()
    _ = countDown(500, [], &watch)
    watch.report("an accumulator")   // CHECK: an accumulator grows in place

    watch = Watch()
    var history: [Bag] = []
    for item in 0..<500 {
        history.append(bag)
        bag = bag.adding(item)
        watch.note(bag.items)
    }
    watch.report("a value that is kept")   // CHECK: a value that is kept is copied
    print(history[0].items.count, bag.items.count)   // CHECK: 500 1000
}

run()
