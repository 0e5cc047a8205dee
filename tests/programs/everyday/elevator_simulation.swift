// A discrete-event simulation with a generic heap, a state machine and closures as events.
struct Heap<Element> {
    private var storage: [Element] = []
    private let areInOrder: (Element, Element) -> Bool
    init(by order: @escaping (Element, Element) -> Bool) { areInOrder = order }
    var isEmpty: Bool { storage.isEmpty }

    mutating func push(_ element: Element) {
        storage.append(element)
        var child = storage.count - 1
        while child > 0, case let parent = (child - 1) / 2, areInOrder(storage[child], storage[parent]) {
            storage.swapAt(child, parent)
            child = parent
        }
    }

    mutating func pop() -> Element? {
        guard !isEmpty else { return nil }
        storage.swapAt(0, storage.count - 1)
        defer { siftDown(0) }
        return storage.removeLast()
    }

    private mutating func siftDown(_ index: Int) {
        let children = [2 * index + 1, 2 * index + 2].filter(storage.indices.contains)
        if let best = children.min(by: { areInOrder(storage[$0], storage[$1]) }), areInOrder(storage[best], storage[index]) {
            storage.swapAt(index, best)
            siftDown(best)
        }
    }
}

extension Heap: Sequence, IteratorProtocol {
    mutating func next() -> Element? { pop() }
}

final class Scheduler {
    typealias Event = (time: Int, order: Int, action: () -> Void)
    private var queue = Heap<Event> { ($0.time, $0.order) < ($1.time, $1.order) }
    private var issued = 0
    private(set) var now = 0

    func after(_ delay: Int, perform action: @escaping () -> Void) {
        issued += 1
        queue.push((now + delay, issued, action))
    }

    func run() {
        while let event = queue.pop() {
            now = event.time
            event.action()
        }
    }
}

enum Direction: String { case up = "↑", down = "↓" }

final class Elevator {
    enum State: Equatable {
        case idle, moving(Direction), open(floor: Int)
    }
    unowned let clock: Scheduler
    var floor = 0
    var stops: Set<Int> = []
    lazy var log: [String] = ["start at \(floor)"]
    var state = State.idle {
        willSet { if newValue != state { log.append("t=\(clock.now) \(newValue)") } }
    }

    init(clock: Scheduler) { self.clock = clock }

    func call(to target: Int) {
        stops.insert(target)
        if case .idle = state { step() }
    }

    private func step() {
        if stops.remove(floor) != nil {
            state = .open(floor: floor)
            clock.after(3) { [weak self] in self?.step() }
            return
        }
        let nearest = stops.min { (abs($0 - floor), $0) < (abs($1 - floor), $1) }
        switch (nearest, state) {
        case (nil, _):
            state = .idle
        case let (target?, _):
            let direction: Direction = target > floor ? .up : .down
            state = .moving(direction)
            clock.after(2) { [unowned self] in
                floor += direction == .up ? 1 : -1
                step()
            }
        }
    }
}

let clock = Scheduler()
let elevator = Elevator(clock: clock)
for (time, floor) in [0: 3, 1: 1, 9: 0, 30: 2].sorted(by: <) {
    clock.after(time) { elevator.call(to: floor) }
}
clock.run()
elevator.log.forEach { print($0) }
var heap = Heap<String>(by: >)
"the quick brown fox".split(separator: " ").map(String.init).forEach { heap.push($0) }
print(Array(heap), heap.isEmpty, Direction(rawValue: "↑") as Any)
