// Orders build tasks by their dependencies, with class hierarchies, type erasure and an undo stack.
protocol Command<Target> {
    associatedtype Target
    var title: String { get }
    func apply(to target: inout Target) throws
}

struct AnyCommand<Target>: Command {
    let title: String
    private let body: (inout Target) throws -> Void
    init<C: Command>(_ command: C) where C.Target == Target { (title, body) = (command.title, command.apply) }
    init(_ title: String, body: @escaping (inout Target) throws -> Void) {
        self.title = title
        self.body = body
    }
    func apply(to target: inout Target) throws { try body(&target) }
}

class Task: Hashable, CustomStringConvertible {
    let name: String
    var needs: [String]
    class var kind: String { "task" }
    var minutes: Int { 1 }
    var description: String { "\(Self.kind):\(name)" }
    required init(_ name: String, needs: [String] = []) {
        self.name = name
        self.needs = needs
    }
    static func == (a: Task, b: Task) -> Bool { a === b }
    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}
final class Compile: Task {
    override class var kind: String { "compile" }
    override var minutes: Int { super.minutes + 2 * name.count }
}
final class Test: Task {
    override class var kind: String { "test" }
}

struct Plan {
    struct Cycle: Error, CustomStringConvertible {
        let path: [String]
        var description: String { path.joined(separator: " -> ") }
    }
    var tasks: [String: Task] = [:]

    func ordered() throws -> [Task] {
        var done = Set<Task>(), order = [Task](), trail = [String]()
        func visit(_ name: String) throws {
            guard let task = tasks[name], !done.contains(task) else { return }
            if let start = trail.firstIndex(of: name) { throw Cycle(path: trail[start...] + [name]) }
            trail.append(name)
            defer { trail.removeLast() }
            try task.needs.forEach(visit)
            if done.insert(task).inserted { order.append(task) }
        }
        for name in tasks.keys.sorted(by: >) { try visit(name) }
        return order
    }
}

struct Add: Command {
    let type: Task.Type, name: String
    var needs: [String] = []
    var title: String { "add \(type.kind) \(name)" }
    func apply(to plan: inout Plan) throws {
        plan.tasks[name] = type.init(name, needs: needs)
        _ = try plan.ordered()
    }
}

struct History<State> {
    private(set) var current: State
    private var past: [(title: String, state: State)] = []
    init(_ state: State) { current = state }
    mutating func perform(_ command: some Command<State>) -> Result<Int, any Error> {
        var next = current
        return Result { try command.apply(to: &next) }.map {
            past.append((command.title, current))
            current = next
            return past.count
        }
    }
    mutating func undo() -> String? {
        guard let (title, state) = past.popLast() else { return nil }
        current = state
        return title
    }
}

var history = History(Plan())
let commands: [AnyCommand<Plan>] = [
    AnyCommand(Add(type: Compile.self, name: "core")),
    AnyCommand(Add(type: Compile.self, name: "app", needs: ["core", "assets"])),
    AnyCommand(Add(type: Test.self, name: "unit", needs: ["app"])),
    AnyCommand(Add(type: Task.self, name: "assets", needs: ["unit"])),
    .init("drop tests") { plan in plan.tasks = plan.tasks.filter { !($0.value is Test) } },
]
for command in commands {
    switch history.perform(command) {
    case .success(let depth): print(depth, command.title)
    case .failure(let cycle as Plan.Cycle): print("cycle:", cycle)
    case .failure(let error): print(error)
    }
}
print(history.undo() ?? "nothing")
let order = (try? history.current.ordered()) ?? []
var finish: [String: Int] = [:]
for task in order { finish[task.name] = (task.needs.compactMap { finish[$0] }.max() ?? 0) + task.minutes }
print(order, finish.values.max()!, order.compactMap { $0 as? Compile }.count, order.map { type(of: $0) })
