// A small push-based stream library.
protocol Cancellable { func cancel() }

final class Token: Cancellable {
    private var action: (() -> Void)?
    init(_ action: @escaping () -> Void) { self.action = action }
    deinit { cancel() }
    func cancel() {
        action?()
        action = nil
    }
    func store(in bag: inout [any Cancellable]) { bag.append(self) }
}

protocol Publisher<Output> {
    associatedtype Output
    func sink(_ receive: @escaping (Output) -> Void) -> Token
}

struct AnyPublisher<Output>: Publisher {
    let subscribe: (@escaping (Output) -> Void) -> Token
    func sink(_ receive: @escaping (Output) -> Void) -> Token { subscribe(receive) }
}

final class Subject<Output>: Publisher {
    private var observers: [(id: Int, receive: (Output) -> Void)] = []
    private var nextID = 0
    var observerCount: Int { observers.count }

    func sink(_ receive: @escaping (Output) -> Void) -> Token {
        defer { nextID += 1 }
        observers.append((nextID, receive))
        return Token { [weak self, id = nextID] in self?.observers.removeAll { $0.id == id } }
    }
    func send(_ value: Output) { for observer in observers { observer.receive(value) } }
    func callAsFunction(_ values: Output...) { values.forEach(send) }
}

extension Subject where Output == Void {
    func send() { send(()) }
}

struct Map<Upstream: Publisher, Output>: Publisher {
    let upstream: Upstream
    let transform: (Upstream.Output) -> Output?
    func sink(_ receive: @escaping (Output) -> Void) -> Token { upstream.sink { transform($0).map(receive) } }
}

extension Publisher {
    func map<T>(_ transform: @escaping (Output) -> T) -> Map<Self, T> { Map(upstream: self, transform: transform) }
    func compactMap<T>(_ transform: @escaping (Output) -> T?) -> Map<Self, T> { .init(upstream: self, transform: transform) }
    func filter(_ keep: @escaping (Output) -> Bool) -> some Publisher<Output> { compactMap { keep($0) ? $0 : nil } }

    func scan<State>(_ initial: State, _ next: @escaping (State, Output) -> State) -> AnyPublisher<State> {
        AnyPublisher { receive in
            var state = initial
            return sink {
                state = next(state, $0)
                receive(state)
            }
        }
    }

    func combineLatest<Other: Publisher>(_ other: Other) -> AnyPublisher<(Output, Other.Output)> {
        AnyPublisher { receive in
            var left: Output?, right: Other.Output?
            func emit() { if let left, let right { receive((left, right)) } }
            let tokens = [self.sink { left = $0; emit() }, other.sink { right = $0; emit() }]
            return Token { tokens.forEach { $0.cancel() } }
        }
    }
}

extension Publisher where Output: Equatable {
    func removeDuplicates() -> some Publisher<Output> {
        scan((previous: Output?.none, current: Output?.none)) { ($0.current, $1) }
            .compactMap { $0.previous == $0.current ? nil : $0.current }
    }
}

func log(_ name: String, _ source: some Publisher) -> Token { source.sink { print(name, $0) } }

func main() {
    var bag: [any Cancellable] = []
    let keys = Subject<String>(), scale = Subject<Double>(), reset = Subject<Void>()
    let numbers = keys.compactMap { Int($0) }.removeDuplicates()
    log("sum", numbers.scan(0, +)).store(in: &bag)
    log("even", numbers.filter { $0 % 2 == 0 }).store(in: &bag)
    numbers.combineLatest(scale).map { n, factor in Double(n) * factor }.sink { print("scaled", $0) }.store(in: &bag)
    let erased: any Publisher<Int> = keys.map(\.count)
    bag.append(erased.sink { if $0 > 2 { print("long input") } })
    let resetting = reset.sink { bag.removeAll() }

    keys("1", "1", "oops", "2")
    scale(0.5)
    keys("7")
    print(keys.observerCount)
    reset.send()
    keys("8")
    print(keys.observerCount, scale.observerCount)
    resetting.cancel()
}
main()
