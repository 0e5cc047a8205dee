// A stack machine with typed errors, a tracing delegate and closures as values.
enum Value: CustomStringConvertible, ExpressibleByIntegerLiteral, ExpressibleByStringLiteral, ExpressibleByNilLiteral {
    case int(Int), text(String), list([Value]), native(([Value]) throws -> Value), none
    init(integerLiteral value: Int) { self = .int(value) }
    init(stringLiteral value: String) { self = .text(value) }
    init(nilLiteral: ()) { self = .none }
    var description: String {
        switch self {
        case .int(let n): return n.description
        case .text(let s): return s.debugDescription
        case .list(let all): return "\(all)"
        case .native: return "<fn>"
        case .none: return "nil"
        }
    }
}
enum Op { case push(Value), add, dup, swap, pack(count: Int), call(String, arity: Int), jumpIfZero(to: Int), jump(to: Int), load(Int), store(Int) }
enum Fault: Error { case underflow(at: Int), type(expected: String, got: Value), unknown(String) }
protocol Tracer: AnyObject { func machine(_ machine: Machine, willRun op: Op) }
extension Tracer { func machine(_ machine: Machine, willRun op: Op) {} }
final class Machine {
    weak var tracer: (any Tracer)?
    private(set) var stack: ContiguousArray<Value> = [] { willSet { peak = max(peak, newValue.count) } }
    private(set) var peak = 0, pc = 0
    var slots = [Value](repeating: nil, count: 2)
    lazy var natives: [String: Value] = ["depth": .native { [unowned self] _ in .int(stack.count) }, "neg": .native { .int(-(try Machine.int($0[0]))) }]
    static func int(_ v: Value) throws -> Int { guard case .int(let n) = v else { throw Fault.type(expected: "int", got: v) }; return n }
    private func pop() throws -> Value { guard let top = stack.popLast() else { throw Fault.underflow(at: pc) }; return top }
    func run(_ code: [Op]) -> Result<Value, Fault> {
        pc = 0
        defer { stack.removeAll(keepingCapacity: true) }
        do {
            while code.indices.contains(pc) {
                let op = code[pc]
                tracer?.machine(self, willRun: op)
                pc += 1
                switch op {
                case .push(let v): stack.append(v)
                case .add:
                    switch (try pop(), try pop()) {
                    case let (.text(b), .text(a)): stack.append(.text(a + b))
                    case let (b, a): stack.append(try .int(Self.int(a) + Self.int(b)))
                    }
                case .dup: let v = try pop(); stack += [v, v]
                case .swap: try stack.append(contentsOf: [pop(), pop()])
                case .pack(count: let n): stack.append(.list(try (0..<n).map { _ in try pop() }.reversed()))
                case let .call(name, arity):
                    guard case .native(let f)? = natives[name] else { throw Fault.unknown(name) }
                    let args = Array(stack.suffix(arity)); stack.removeLast(arity); stack.append(try f(args))
                case .jumpIfZero(let to): if try Self.int(pop()) != 0 { continue }; fallthrough
                case .jump(let to): pc = to
                case .load(let i): stack.append(slots[i])
                case .store(let i): slots[i] = try pop()
                }
            }
            return .success(try pop())
        } catch let fault as Fault { return .failure(fault) } catch { fatalError("\(error)") }
    }
}
final class Histogram: Tracer { var seen: [String: Int] = [:]
    func machine(_ machine: Machine, willRun op: Op) { seen[String("\(op)".prefix { $0 != "(" }), default: 0] += 1 }
    deinit { print(seen.sorted { $0.key < $1.key }) } }
let machine = Machine()
do {
    let histogram = Histogram()
    machine.tracer = histogram
    print(machine.run([.push(0), .store(0), .push(3), .dup, .jumpIfZero(to: 12), .dup, .load(0), .add, .store(0), .push(-1), .add, .jump(to: 3), .load(0)]))
}
for code: [Op] in [[.push("a"), .push("b"), .swap, .add], [.push(1), .push("x"), .add], [.add], [.call("f", arity: 0)], [.push(2), .call("neg", arity: 1), .call("depth", arity: 0), .push(nil), .pack(count: 3)]] {
    switch machine.run(code) {
    case .success(let v): print("=", v)
    case .failure(.unknown(let name)): print("no", name)
    case .failure(let other): print("fault", other)
    }
}
print(machine.peak, machine.tracer == nil, (try? machine.run([]).get()) ?? "default")
