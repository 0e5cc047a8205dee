// Weak and unowned references live in fields, structs, locals, globals and closures without keeping anything alive.
protocol Observer: AnyObject { func notice(_ event: String) }

final class Screen: Observer {
    let title: String
    init(_ title: String) { self.title = title }
    deinit { print("close", title) }
    func notice(_ event: String) { print(title, "sees", event) }
}

struct WeakObserver { weak var target: (any Observer)? }
struct Weak<Object: AnyObject> { weak var object: Object? }

final class Broadcaster {
    private var observers: [WeakObserver] = []
    weak var primary: Observer? { didSet { print("primary is", primary == nil ? "empty" : "set") } }
    func add(_ observer: some Observer) { observers.append(WeakObserver(target: observer)) }
    func send(_ event: String) {
        observers.removeAll { $0.target == nil }
        for observer in observers { observer.target?.notice(event) }
        primary?.notice("primary " + event)
    }
}

final class Customer {
    let name: String
    var card: Card!
    lazy var summary: () -> String = { [unowned self] in "\(name) holds \(card.number)" }
    init(_ name: String, number: Int) {
        self.name = name
        card = Card(number: number, holder: self)
    }
    deinit { print("forget", name) }
}
final class Card {
    let number: Int
    unowned let holder: Customer
    unowned var backup: Customer?
    init(number: Int, holder: Customer) { self.number = number; self.holder = holder }
    deinit { print("cancel", number) }
}

final class Link {
    let value: Int
    var next: Link? { didSet { next?.previous = self } }
    weak var previous: Link?
    init(_ value: Int) { self.value = value }
    deinit { print("unlink", value, previous?.value ?? -1) }
}

func replace(_ screen: inout Screen?, with other: Screen) { screen = other }
weak var lastScreen: Screen?

func observers() {
    let broadcaster = Broadcaster(), home = Screen("home")
    broadcaster.add(home)
    do {
        let dialog = Screen("dialog")
        broadcaster.add(dialog)
        broadcaster.primary = dialog
        lastScreen = dialog
        broadcaster.send("open")
    }
    broadcaster.send("shut")
    print(lastScreen == nil)
    weak var current: Screen? = Screen("fleeting")
    print(current == nil)
    replace(&current, with: home)
    let boxes = [Weak(object: home), Weak(object: Screen("boxed"))]
    print(current?.title ?? "none", boxes.map { $0.object?.title })
}

func cards() {
    let customer = Customer("Ada", number: 7)
    unowned let same = customer
    customer.card.backup = same
    print(customer.card.holder.name, customer.card.backup?.name ?? "none", same.summary())
}

func links() {
    let head = Link(1)
    head.next = Link(2)
    head.next?.next = Link(3)
    print(head.next!.next!.previous!.previous === head)
    head.next = head.next?.next
    print(head.next!.previous!.value)
}

observers()
cards()
links()

final class Watcher {
    weak var screen: Screen? { didSet { print("watching", screen?.title ?? "nothing") } }
}
Watcher().screen = Screen("passing")
