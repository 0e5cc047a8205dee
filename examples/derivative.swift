// Differentiates and simplifies a formula: trees of counted cells, which is the work that Silo is built for.
indirect enum Formula: CustomStringConvertible {
    case number(Int)
    case x
    case sum(Formula, Formula)
    case product(Formula, Formula)

    static func + (a: Formula, b: Formula) -> Formula {
        switch (a, b) {
        case let (.number(m), .number(n)): .number(m + n)
        case (.number(0), let other), (let other, .number(0)): other
        default: .sum(a, b)
        }
    }

    static func * (a: Formula, b: Formula) -> Formula {
        switch (a, b) {
        case let (.number(m), .number(n)): .number(m * n)
        case (.number(0), _), (_, .number(0)): .number(0)
        case (.number(1), let other), (let other, .number(1)): other
        default: .product(a, b)
        }
    }

    var derivative: Formula {
        switch self {
        case .number: .number(0)
        case .x: .number(1)
        case let .sum(a, b): a.derivative + b.derivative
        case let .product(a, b): a.derivative * b + a * b.derivative
        }
    }

    func value(at x: Int) -> Int {
        switch self {
        case .number(let n): n
        case .x: x
        case let .sum(a, b): a.value(at: x) + b.value(at: x)
        case let .product(a, b): a.value(at: x) * b.value(at: x)
        }
    }

    var description: String {
        switch self {
        case .number(let n): "\(n)"
        case .x: "x"
        case let .sum(a, b): "(\(a) + \(b))"
        case let .product(a, b): "\(a) * \(b)"
        }
    }
}

let formula: Formula = .x * .x * .x + .number(5) * .x
for (order, derived) in sequence(first: formula, next: \.derivative).prefix(4).enumerated() {
    print("f\(String(repeating: "'", count: order))(x) = \(derived), which is \(derived.value(at: 2)) at 2")
}
