// Observers, a typed event bus, a dependency container and memoisation.
protocol Event { static var channel: String { get } }
extension Event { static var channel: String { "\(self)".lowercased() } }
struct Login: Event { let user: String }
struct Purchase: Event { let item: String; let cents: Int }

final class Subscription {
    private var onCancel: (() -> Void)?
    init(_ onCancel: @escaping () -> Void) { self.onCancel = onCancel }
    func cancel() { onCancel?(); onCancel = nil }
    func store(in bag: inout [Subscription]) { bag.append(self) }
    deinit { cancel() }
}

final class Bus {
    static let shared = Bus()
    private var handlers: [ObjectIdentifier: [(id: Int, call: (Any) -> Void)]] = [:]
    private static var nextID = 0
    private init() {}

    func on<E: Event>(_ type: E.Type = E.self, _ handler: @escaping (E) -> Void) -> Subscription {
        Bus.nextID += 1
        let (key, id) = (ObjectIdentifier(type), Bus.nextID)
        handlers[key, default: []].append((id, { handler($0 as! E) }))
        return Subscription { [weak self] in
            self?.handlers[key]?.removeAll { $0.id == id }
            print("cancelled \(E.channel) #\(id)")
        }
    }

    func post(_ event: any Event) {
        let listeners = handlers[ObjectIdentifier(type(of: event))] ?? []
        if listeners.isEmpty { print("nobody hears", type(of: event).channel) }
        listeners.forEach { $0.call(event) }
    }
}

class Observable<Value> {
    private var observers: [(Value, Value) -> Void] = []
    var value: Value { didSet { for observer in observers { observer(oldValue, value) } } }
    init(_ value: Value) { self.value = value }
    func observe(_ body: @escaping (_ old: Value, _ new: Value) -> Void) { observers.append(body) }
    func map<T>(_ transform: @escaping (Value) -> T) -> Observable<T> {
        let derived = Observable<T>(transform(value))
        observe { derived.value = transform($1) }
        return derived
    }
}

class Basket {
    let total = Observable(0)
    var bag: [Subscription] = []
    init(bus: Bus = .shared) {
        bus.on(Purchase.self) { [unowned self] in total.value += $0.cents }.store(in: &bag)
        bus.on { (login: Login) in print("welcome, \(login.user)") }.store(in: &bag)
    }
}

struct Container {
    private var factories: [String: (Container) -> Any] = [:]
    mutating func register<T>(_ make: @escaping (Container) -> T) { factories[String(describing: T.self)] = make }
    func resolve<T>() -> T? { factories["\(T.self)"]?(self) as? T }
}
protocol Greeter { func greet() -> String }
struct Polite: Greeter { let name: String; func greet() -> String { "good day, " + name } }

func memoize<In: Hashable, Out>(_ body: @escaping ((In) -> Out, In) -> Out) -> (In) -> Out {
    var cache: [In: Out] = [:]
    func call(_ input: In) -> Out {
        if let known = cache[input] { return known }
        let output = body(call, input)
        cache[input] = output
        return output
    }
    return call
}

do {
    let basket = Basket()
    basket.total.map { $0 >= 1000 }.observe { was, now in if now && !was { print("free shipping") } }
    let events: [Event] = [Login(user: "kim"), Purchase(item: "tea", cents: 450), Purchase(item: "pot", cents: 2100)]
    events.forEach(Bus.shared.post)
    print(basket.total.value, events)
}
Bus.shared.post(Login(user: "lee"))
var container = Container()
container.register { _ in "world" }
container.register { Polite(name: $0.resolve()!) as Greeter }
print((container.resolve() as Greeter?)?.greet() ?? "missing", container.resolve() as Int? as Any)
let fibonacci = memoize { (fibonacci, n: Int) -> UInt64 in n < 2 ? UInt64(n) : fibonacci(n - 1) + fibonacci(n - 2) }
print(fibonacci(90), #line, [1: "a"] as [AnyHashable: Any])
let mixed: Set<AnyHashable> = [1, "one", 1]
print(mixed.count, mixed.contains("one"))
