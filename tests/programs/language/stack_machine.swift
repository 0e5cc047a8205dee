// A stack machine with frames, upvalues, a pool of objects and a tracing collector.
import Glibc

struct Stack<Element>: Sequence, ExpressibleByArrayLiteral {
    private final class Node {
        var value: Element
        var below: Node?
        init(_ value: Element, below: Node?) { self.value = value; self.below = below }
    }
    private var head: Node?
    private(set) var count = 0
    init(arrayLiteral elements: Element...) { elements.forEach { push($0) } }
    mutating func push(_ value: Element) { head = Node(value, below: head); count += 1 }
    mutating func pop() -> Element? {
        guard let node = head else { return nil }
        defer { head = node.below; count -= 1 }
        return node.value
    }
    var top: Element {
        get { head!.value }
        set {
            if !isKnownUniquelyReferenced(&head) { print("copying top"); head = Node(newValue, below: head?.below) }
            head!.value = newValue
        }
    }
    func makeIterator() -> AnyIterator<Element> {
        var node = head
        return AnyIterator {
            defer { node = node?.below }
            return node?.value
        }
    }
}

class Object {
    static var live = 0
    var isMarked = false
    final var children: [Object] { references.compactMap { if case .object(let object) = $0 { object } else { nil } } }
    var references: [Value] { [] }
    init() { Object.live += 1 }
    deinit { Object.live -= 1 }
    func clear() {}
}
final class Pair: Object {
    var parts: (head: Value, tail: Value)
    override var references: [Value] { [parts.head, parts.tail] }
    init(_ head: Value, _ tail: Value) { parts = (head, tail) }
    override func clear() { parts = (.none, .none) }
}
final class Text: Object {
    let text: String
    init?(_ text: String) {
        guard !text.isEmpty else { return nil }
        self.text = text
        super.init()
    }
}

enum Value: CustomStringConvertible {
    case none, number(Double), object(Object)
    var description: String {
        switch self {
        case .none: return "nil"
        case .number(let n) where n == n.rounded(): return String(Int(n))
        case .number(let n): return "\(n)"
        case .object(let text as Text): return "'\(text.text)'"
        case .object(is Pair): return "pair"
        case .object: return "object"
        }
    }
    var number: Double {
        get throws {
            guard case .number(let n) = self else { throw Machine.Fault.type(expected: "number", found: self) }
            return n
        }
    }
}

struct Machine {
    enum Fault: Error { case underflow(at: Int), type(expected: String, found: Value) }
    enum Instruction {
        case push(Double), text(String), pair, tie, drop, copy, show, collect
        case arithmetic((Double, Double) -> Double)
        case jump(by: Int, ifPositive: Bool = false)
    }
    var stack: Stack<Value> = []
    var heap: [Object] = []
    var counter = 0

    mutating func pop() throws -> Value {
        if let value = stack.pop() { return value }
        throw Fault.underflow(at: counter)
    }
    mutating func allocate<T: Object>(_ object: T?) {
        object.map { heap.append($0) }
        stack.push(object.map(Value.object) ?? .none)
    }
    mutating func collect() {
        func mark(_ object: Object) {
            guard !object.isMarked else { return }
            object.isMarked = true
            object.children.forEach(mark)
        }
        for case .object(let root) in stack { mark(root) }
        let split = heap.partition { !$0.isMarked }
        heap[split...].forEach { $0.clear() }
        heap.removeSubrange(split...)
        for object in heap { object.isMarked = false }
    }
    mutating func run(_ program: [Instruction]) throws {
        counter = 0
        running: while program.indices.contains(counter) {
            defer { counter += 1 }
            switch program[counter] {
            case .push(let n): stack.push(.number(n))
            case .text(let text): allocate(Text(text))
            case .pair: allocate(try Pair(pop(), pop()))
            case .tie:
                guard case .object(let pair as Pair) = stack.top else { break running }
                pair.parts.tail = stack.top
            case .drop: _ = try pop()
            case .copy: stack.push(stack.top)
            case .show: print(Array(stack), Object.live)
            case .collect: collect()
            case .arithmetic(let operation):
                let right = try pop().number
                stack.top = try .number(operation(stack.top.number, right))
            case .jump(let offset, true): if try pop().number > 0 { counter += offset - 1 }
            case .jump(let offset, _): counter += offset - 1
            }
        }
    }
}

let programs: [[Machine.Instruction]] = [
    [.push(3), .show, .push(1.25), .arithmetic(-), .copy, .jump(by: -4, ifPositive: true), .show],
    [.text("a"), .text(""), .pair, .tie, .text("kept"), .show, .pair, .collect, .show, .drop, .show, .collect, .show],
    [.text("x"), .push(1), .arithmetic(max)],
    [.drop, .drop, .drop],
]
var machine = Machine()
for program in programs {
    let snapshot = machine.stack
    do { try machine.run(program) } catch { print(error, "at", machine.counter) }
    print(snapshot.count, "->", machine.stack.count)
}
var original: Stack = [1, 2], copy = original
copy.top *= 10
copy.top += 1
print(Array(original), Array(copy))
