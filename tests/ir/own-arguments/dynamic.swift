// RUN: silo run %s
// RUN: silo run %s --interpret
// An array stays unique through methods and closures that the caller cannot see.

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

protocol Stage { func apply(_ items: [Int]) -> [Int] }
struct Push: Stage { @inline(never) func apply(_ items: [Int]) -> [Int] { items + [1] } }
struct Reset: Stage { @inline(never) func apply(_ items: [Int]) -> [Int] { [] } }

@inline(never) func stage(_ turn: Int) -> any Stage { turn < 0 ? Reset() : Push() }

@inline(never) func step(_ turn: Int) -> ([Int]) -> [Int] {
    turn % 2 == 0 ? { $0 + [turn] } : { $0 + [0] }
}

@inline(never) func otherStep(_ turn: Int) -> ([Int], Int) -> [Int] {
    turn % 2 == 0 ? { $0 + [$1] } : { $0 + [-$1] }
}

func run() {
    var (watch, items) = (Watch(), [Int]())
    for turn in 0..<300 {
        items = stage(turn).apply(items)
        watch.note(items)
    }
    watch.report("a method")   // CHECK: a method grows in place

    watch = Watch()
    for turn in 0..<300 {
        items = step(turn)(items)
        watch.note(items)
    }
    watch.report("a closure")   // CHECK: a closure grows in place

    var total = 0
    for turn in 0..<300 { total += otherStep(turn)(items, turn).count + stage(turn).apply(items).count }
    print(total, items.count)   // CHECK: 360600 600
}

run()
