// Runs a random program on a machine whose stack, variables and frames are fields of a class.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

enum Value {
    case integer(Int)
    case flag(Bool)
    case text(String)
    case list([Value])
}

enum Operation {
    case push(Value)
    case load(Int), store(Int)
    case add, multiply, remainder, less, length
    case pack(count: Int)
    case jump(Int), jumpUnless(Int), call(Int), leave, halt
}

enum Fault: Error {
    case emptyStack
    case wrongType(String)
}

class Machine {
    let code: [Operation]
    var stack: [Value] = []
    var variables = [Value](repeating: .integer(0), count: 8)
    var returns: [Int] = []
    var counter = 0
    var steps = 0

    init(code: [Operation]) { self.code = code }

    func pop() throws -> Value {
        guard let value = stack.popLast() else { throw Fault.emptyStack }
        return value
    }

    func popInteger() throws -> Int {
        guard case .integer(let value) = try pop() else { throw Fault.wrongType("integer") }
        return value
    }

    func combine(_ operation: (Int, Int) -> Value) throws {
        let right = try popInteger(), left = try popInteger()
        stack.append(operation(left, right))
    }

    func run() throws {
        while true {
            let operation = code[counter]
            counter += 1
            steps += 1
            switch operation {
            case .push(let value): stack.append(value)
            case .load(let slot): stack.append(variables[slot])
            case .store(let slot): variables[slot] = try pop()
            case .add: try combine { .integer($0 + $1) }
            case .multiply: try combine { .integer($0 * $1) }
            case .remainder: try combine { .integer($0 % $1) }
            case .less: try combine { .flag($0 < $1) }
            case .length:
                switch try pop() {
                case .text(let text): stack.append(.integer(text.count))
                case .list(let items): stack.append(.integer(items.count))
                default: throw Fault.wrongType("text or list")
                }
            case .pack(let count):
                let items = Array(stack.suffix(count))
                stack.removeLast(count)
                stack.append(.list(items))
            case .jump(let target): counter = target
            case .jumpUnless(let target):
                if case .flag(false) = try pop() { counter = target }
            case .call(let target):
                returns.append(counter)
                counter = target
            case .leave: counter = returns.removeLast()
            case .halt: return
            }
        }
    }
}

func program(turns: Int, using random: inout Random) -> [Operation] {
    var body: [Operation] = []
    for _ in 0..<12 {
        let slot = 1 + random.next(below: 7)
        body += [.load(slot), .push(.integer(3 + random.next(below: 90))), .multiply]
        switch random.next(below: 6) {
        case 0: body += [.push(.text("some text")), .length]
        case 1: body += [.load(1), .load(2), .pack(count: 2), .length]
        default: body += [.load(random.next(below: 8))]
        }
        body += [.add, .push(.integer(1_000_003)), .remainder, .store(slot)]
    }
    let loop: [Operation] = [
        .load(0), .push(.integer(turns)), .less, .jumpUnless(10), .call(11),
        .load(0), .push(.integer(1)), .add, .store(0), .jump(0), .halt,
    ]
    return loop + body + [.leave]
}

func run() throws {
    var random = Random(state: 27)
    var steps = 0, checksum = 0
    for _ in 0..<30 {
        let machine = Machine(code: program(turns: 8_000, using: &random))
        try machine.run()
        steps += machine.steps
        for case .integer(let value) in machine.variables { checksum = (checksum * 31 + value) % 1_000_000_007 }
    }
    print("\(steps) steps, checksum \(checksum)")
}

try run()
