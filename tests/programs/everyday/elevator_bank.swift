// A lift simulation in the delegate style.
protocol ElevatorDelegate: AnyObject {
    func elevator(_ elevator: Elevator, didArriveAt floor: Int)
    func elevatorDidBecomeIdle(_ elevator: Elevator)
}

extension ElevatorDelegate {
    func elevatorDidBecomeIdle(_ elevator: Elevator) {}
}

class Elevator: Identifiable {
    enum State: Equatable {
        case idle
        case moving(up: Bool)
        case doorsOpen(ticksLeft: Int = 2)
    }

    let id: Character
    weak var delegate: (any ElevatorDelegate)?
    private(set) var stops = Set<Int>()
    private(set) var floor = 0 {
        willSet { precondition(abs(newValue - floor) <= speed) }
    }
    var state = State.idle {
        didSet {
            guard state != oldValue, case .idle = state else { return }
            delegate?.elevatorDidBecomeIdle(self)
        }
    }
    var speed: Int { 1 }
    class var kind: String { "local" }

    required init(id: Character) { self.id = id }
    deinit { print("\(Self.kind) \(id) scrapped") }

    func serves(_ floor: Int) -> Bool { true }

    @discardableResult
    final func request(_ floor: Int) -> Bool { stops.insert(floor).inserted }

    func tick() {
        switch state {
        case .doorsOpen(let left) where left > 1:
            state = .doorsOpen(ticksLeft: left - 1)
        case _ where stops.remove(floor) != nil:
            state = .doorsOpen()
            delegate?.elevator(self, didArriveAt: floor)
        default:
            guard let target = stops.min(by: { (abs($0 - floor), $0) < (abs($1 - floor), $1) }) else {
                state = .idle
                return
            }
            state = .moving(up: target > floor)
            floor += (target - floor).signum() * min(speed, abs(target - floor))
        }
    }
}

final class Express: Elevator {
    override var speed: Int { super.speed * 3 }
    override class var kind: String { "express" }
    override func serves(_ floor: Int) -> Bool { floor.isMultiple(of: 5) }
}

final class Dispatcher {
    private var cars: [Elevator] = []
    private(set) var log: [Character: [Int]] = [:]
    var onArrival: ((Elevator.ID, Int) -> Void)?
    var clock = 0

    init(_ kinds: Elevator.Type...) {
        for (name, kind) in zip("ABC", kinds) {
            let car = kind.init(id: name)
            car.delegate = self
            cars.append(car)
        }
    }

    func call(to floor: Int) {
        cars.filter { $0.serves(floor) }
            .min { $0.stops.count * 4 + abs($0.floor - floor) / $0.speed < $1.stops.count * 4 + abs($1.floor - floor) / $1.speed }?
            .request(floor)
    }

    func run() {
        repeat {
            clock += 1
            cars.forEach { $0.tick() }
        } while !cars.allSatisfy({ $0.state == .idle })
        print(cars.map { "\($0.id)@\($0.floor) \($0.state) \($0 is Express)" })
    }
}

extension Dispatcher: ElevatorDelegate {
    func elevator(_ elevator: Elevator, didArriveAt floor: Int) {
        log[elevator.id, default: []].append(floor)
        onArrival?(elevator.id, floor)
    }
}

do {
    let dispatcher = Dispatcher(Elevator.self, Express.self, Elevator.self)
    dispatcher.onArrival = { [unowned dispatcher] id, floor in print("t=\(dispatcher.clock): \(id) at \(floor)") }
    [3, 10, 7, 15, 2].forEach(dispatcher.call)
    dispatcher.run()
    for (id, floors) in dispatcher.log.sorted(by: { $0.key < $1.key }) { print(id, floors) }
}
print(Elevator.State.doorsOpen(), Elevator.State.moving(up: true))
