// A small reactive library: generic classes, type erasure, subscriptions that cancel when they die.
protocol Cancellable: AnyObject { func cancel() }

final class Subscription: Cancellable {
    private var onCancel: (() -> Void)?
    init(_ onCancel: @escaping () -> Void) { self.onCancel = onCancel }
    func cancel() {
        onCancel?()
        onCancel = nil
    }
    func store(in bag: inout [any Cancellable]) { bag.append(self) }
    deinit { cancel() }
}

enum Event<Value, Failure: Error> {
    case next(Value), failed(Failure), finished
    func map<Other>(_ transform: (Value) throws -> Other) rethrows -> Event<Other, Failure> {
        switch self {
        case let .next(value): .next(try transform(value))
        case let .failed(error): .failed(error)
        case .finished: .finished
        }
    }
}
extension Event: Equatable where Value: Equatable, Failure: Equatable {}

protocol Publisher<Output> {
    associatedtype Output
    associatedtype Failure: Error = Never
    func subscribe(_ observer: @escaping (Event<Output, Failure>) -> Void) -> Subscription
}

struct AnyPublisher<Output, Failure: Error>: Publisher {
    private let body: (@escaping (Event<Output, Failure>) -> Void) -> Subscription
    init(_ body: @escaping (@escaping (Event<Output, Failure>) -> Void) -> Subscription) { self.body = body }
    init<P: Publisher>(_ other: P) where P.Output == Output, P.Failure == Failure { body = other.subscribe }
    func subscribe(_ observer: @escaping (Event<Output, Failure>) -> Void) -> Subscription { body(observer) }
}

extension Publisher {
    func map<T>(_ transform: @escaping (Output) -> T) -> AnyPublisher<T, Failure> {
        AnyPublisher { observer in self.subscribe { observer($0.map(transform)) } }
    }
    func filter(_ keep: @escaping (Output) -> Bool) -> some Publisher<Output> {
        AnyPublisher<Output, Failure> { observer in
            subscribe { event in
                if case .next(let value) = event, !keep(value) { return }
                observer(event)
            }
        }
    }
    func scan<State>(_ start: State, _ step: @escaping (inout State, Output) -> Void) -> AnyPublisher<State, Failure> {
        AnyPublisher { observer in
            var state = start
            return subscribe { event in
                observer(event.map { value in
                    step(&state, value)
                    return state
                })
            }
        }
    }
    func sink(_ receive: @escaping (Output) -> Void) -> Subscription {
        subscribe { if case .next(let value) = $0 { receive(value) } }
    }
}
extension Publisher where Output: Equatable {
    func removingDuplicates() -> AnyPublisher<Output, Failure> {
        AnyPublisher { observer in
            var last: Output?
            return subscribe { event in
                guard case .next(let value) = event else { return observer(event) }
                defer { last = value }
                if value != last { observer(event) }
            }
        }
    }
}

class Subject<Output, Failure: Error>: Publisher {
    private var observers: [(id: Int, call: (Event<Output, Failure>) -> Void)] = []
    private var nextID = 0
    func subscribe(_ observer: @escaping (Event<Output, Failure>) -> Void) -> Subscription {
        nextID += 1
        observers.append((nextID, observer))
        return Subscription { [weak self, id = nextID] in
            print("cancel", id, self == nil ? "late" : "early")
            self?.observers.removeAll { $0.id == id }
        }
    }
    func send(_ event: Event<Output, Failure>) { observers.forEach { $0.call(event) } }
    deinit { print("subject gone with", observers.count) }
}

final class Variable<Value>: Subject<Value, Never> {
    var value: Value { didSet { send(.next(value)) } }
    init(_ value: Value) { self.value = value }
    override func subscribe(_ observer: @escaping (Event<Value, Never>) -> Void) -> Subscription {
        observer(.next(value))
        return super.subscribe(observer)
    }
}

enum Timeout: Error, Equatable { case after(seconds: Int) }

final class ViewModel {
    var bag: [any Cancellable] = []
    let items = Variable<[String]>([])
    private(set) var title = "" { willSet { print("title:", newValue) } }
    init() {
        items.map(\.count).removingDuplicates().sink { [weak self] in self?.title = "\($0) items" }.store(in: &bag)
    }
    deinit { print("model gone") }
}

do {
    let model = ViewModel()
    model.items.value.append("milk")
    model.items.value[0] += "shake"
    model.items.value += ["eggs", "tea"]
}
do {
    let source = Subject<Int, Timeout>()
    var log: [Event<[Int], Timeout>] = []
    let first = source.scan([]) { $0.append($1) }.subscribe { log.append($0) }
    let sources: [any Publisher<Int>] = [source, source.filter { $0.isMultiple(of: 2) }, AnyPublisher(source.map { -$0 })]
    var others = sources.enumerated().map { index, source in source.sink { print("sink", index, $0) } }
    source.send(.next(1))
    others.removeLast()
    source.send(.next(2))
    source.send(.failed(.after(seconds: 3)))
    first.cancel()
    source.send(.finished)
    print(log, log.first == log.last)
}
