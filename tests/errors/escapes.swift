// What lives only as long as a call does not outlive it, and is not reached twice.
func later(_ body: @escaping () -> Void) {}
func now(_ value: inout Int, _ body: () -> Void) {}

func capturesInout(_ value: inout Int) { later { value += 1 } } // error: value
func capturesClosure(_ body: () -> Void) { later { body() } } // error: body
func returnsInout(_ value: inout Int) -> () -> Int { let read = { value }; return read } // error: value

struct Counter {
    var count = 0
    var items = [1, 2]
    mutating func schedule() { later { self.count += 1 } } // error: self
    mutating func exchange() { swap(&items[0], &items[1]) } // error: overlapping
    mutating func peek() { now(&count) { print(count) } } // error: overlapping
}
