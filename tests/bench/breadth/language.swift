// Features of the language.

private protocol Shape { func area() -> Int }
private struct Square: Shape {
    let side: Int
    func area() -> Int { side * side }
}
private struct Frame: Shape {
    let left: Int, top: Int, right: Int, bottom: Int
    func area() -> Int { (right - left) * (bottom - top) }
}

private class Animal {
    func legs() -> Int { 4 }
}
private final class Bird: Animal {
    override func legs() -> Int { 2 }
}

private final class Node {
    var next: Node?
    weak var previous: Node?
    var value: Int { didSet { changes += 1 } }
    var changes = 0
    lazy var label = value * 2

    init(_ value: Int) { self.value = value }
}

private final class Handle {
    unowned let node: Node
    init(_ node: Node) { self.node = node }
}

private enum Token: Equatable {
    case number(Int), name(String), pair(Int, Double), end
}

private indirect enum Tree {
    case leaf(Int), branch(Tree, Tree)

    init(_ values: ArraySlice<Int>) {
        let half = values.count / 2
        self = half == 0 ? .leaf(values.first!) : .branch(Tree(values.prefix(half)), Tree(values.dropFirst(half)))
    }

    var sum: Int {
        switch self {
        case .leaf(let value): return value
        case .branch(let left, let right): return left.sum + right.sum
        }
    }
}

private enum Suit: String, CaseIterable { case clubs, diamonds, hearts, spades }

private enum Failure: Error { case odd(Int) }

@inline(never) private func halve(_ number: Int) throws -> Int {
    if number % 4 == 1 { throw Failure.odd(number) }
    return number / 2
}

private struct Stack<Element> {
    private var elements: [Element] = []
    mutating func push(_ element: Element) { elements.append(element) }
    mutating func pop() -> Element? { elements.popLast() }
}

private func greatestCommonDivisor<T: BinaryInteger>(_ a: T, _ b: T) -> T {
    b == 0 ? a : greatestCommonDivisor(b, a % b)
}
private func fibonacci(_ n: Int) -> Int { n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2) }

let languageCases = [
    Case("optional/chain") { input in
        let values: [Int?] = input.numbers.map { $0 % 3 == 0 ? nil : $0 }
        return values.reduce(0) { $0 + ($1.map { $0 + 1 }?.signum() ?? 7) }
    },
    Case("error/catch") { input in
        var total = 0
        for number in input.numbers {
            do { total += try halve(number) } catch Failure.odd(let odd) { total -= odd } catch { total = 0 }
        }
        return total
    },
    Case("error/result") { input in
        input.numbers.reduce(0) { total, number in
            total + ((try? Result { try halve(number) }.map { $0 + 1 }.get()) ?? 0)
        }
    },
    Case("existential/call") { input in
        let shapes = input.numbers.map { number -> any Shape in
            number % 2 == 0 ? Square(side: number) : Frame(left: 0, top: 1, right: number, bottom: 3)
        }
        return shapes.reduce(0) { $0 + $1.area() }
    },
    Case("cast/any") { input in
        let values = input.numbers.map { number -> Any in number % 2 == 0 ? number : Square(side: number) }
        return values.reduce(0) { $0 + ($1 as? Int ?? ($1 as? any Shape)?.area() ?? 0) }
    },
    Case("class/override") { input in
        let animals = input.numbers.map { $0 % 2 == 0 ? Animal() : Bird() }
        return animals.reduce(0) { $0 + $1.legs() + ($1 is Bird ? 1 : 0) }
    },
    Case("class/properties") { input in
        let nodes = input.numbers.map(Node.init)
        for node in nodes { node.value += node.label }
        return nodes[0].value + nodes[0].changes
    },
    Case("class/weak") { input in
        let nodes = input.numbers.map(Node.init)
        for index in 1..<nodes.count { nodes[index].previous = nodes[index - 1] }
        return nodes.reduce(0) { $0 + ($1.previous?.value ?? 0) }
    },
    Case("class/unowned") { input in
        let node = Node(3)
        return withExtendedLifetime(node) { input.numbers.map { _ in Handle(node) }.reduce(0) { $0 + $1.node.value } }
    },
    Case("enum/payloads") { input in
        let tokens: [Token] = input.numbers.map { [.number($0), .name("x"), .pair($0, 1), .end][$0 % 4] }
        return tokens.reduce(0) { total, token in
            switch token {
            case .number(let value), .pair(let value, _): return total + value
            default: return total + (token == .name("x") ? 1 : 0)
            }
        }
    },
    Case("enum/indirect") { input in Tree(input.numbers[...]).sum },
    Case("enum/raw-values") { input in
        input.numbers.filter { Suit(rawValue: Suit.allCases[$0 % 4].rawValue) == .hearts }.count
    },
    Case("closure/escaping") { input in
        var total = 0
        let actions = input.numbers.map { number in { total += number } }
        for action in actions { action() }
        return total
    },
    Case("generic/container") { input in
        var stack = Stack<(Int, String)>(), total = 0
        for pair in zip(input.numbers, input.words) { stack.push(pair) }
        while let (number, word) = stack.pop() { total += number + word.utf8.count }
        return total
    },
    Case("function/recursion") { input in input.numbers.reduce(0) { $0 + fibonacci($1 % 8) } },
    Case("integer/division") { input in input.numbers.reduce(0) { $0 + greatestCommonDivisor($1, 360) } },
    Case("integer/bits") { input in input.numbers.reduce(0) { $0 + ($1 << ($1 & 7) ^ $1 >> 3).nonzeroBitCount } },
    Case("integer/conversions") { input in input.numbers.reduce(0) { $0 + Int(UInt8($1 & 127)) + Int(Int32($1) / 3) } },
    Case("integer/full-width") { input in
        input.numbers.reduce(0) { total, number in
            let product = UInt64(number).multipliedFullWidth(by: 0x9E37_79B9_7F4A_7C15)
            return total ^ Int(UInt64(1 << 61 - 1).dividingFullWidth(product).remainder)
        }
    },
    Case("double/maths") { input in Int(input.numbers.reduce(0.0) { $0 + max(Double($1).squareRoot(), 2).rounded() }) },
    Case("tuple/compare") { input in input.numbers.filter { ($0 % 3, $0 % 5) < (1, 3) }.count },
]
