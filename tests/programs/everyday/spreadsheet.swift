// A spreadsheet with a tokeniser, a Pratt parser and cached, cycle-checked evaluation.
enum Token: Equatable { case number(Double), name(String), symbol(Character) }
enum SheetError: Error { case syntax(String), cycle([String]), unknownFunction(name: String) }

struct Lexer: Sequence, IteratorProtocol {
    let text: String
    var position: String.Index
    init(_ text: String) { self.text = text; position = text.startIndex }
    private var current: Character? { position < text.endIndex ? text[position] : nil }
    private mutating func take(while test: (Character) -> Bool) -> String {
        let start = position
        while let c = current, test(c) { text.formIndex(after: &position) }
        return String(text[start..<position])
    }
    mutating func next() -> Token? {
        _ = take(while: \.isWhitespace)
        switch current {
        case .none: return nil
        case .some("0"..."9"): return Double(take { $0.isNumber || $0 == "." }).map(Token.number)
        case let c? where c.isLetter: return .name(take { $0.isLetter || $0.isWholeNumber }.uppercased())
        case let c?:
            position = text.index(position, offsetBy: 1)
            return .symbol(c)
        }
    }
}

indirect enum Formula {
    case constant(Double), cell(String), negate(Formula)
    case binary((Double, Double) -> Double, Formula, Formula)
    case call(String, arguments: [Formula])
}

struct Parser {
    var tokens: ArraySlice<Token>
    static let operators: [Character: (power: Int, apply: (Double, Double) -> Double)] = ["+": (1, +), "-": (1, -), "*": (2, *), "/": (2, /)]
    mutating func accept(_ c: Character) -> Bool {
        guard tokens.first == .symbol(c) else { return false }
        tokens.removeFirst()
        return true
    }
    mutating func expression(_ floor: Int = 0) throws -> Formula {
        var left = try primary()
        while case .symbol(let c)? = tokens.first, let op = Self.operators[c], op.power > floor {
            tokens = tokens.dropFirst()
            left = .binary(op.apply, left, try expression(op.power))
        }
        return left
    }
    mutating func primary() throws -> Formula {
        switch tokens.popFirst() {
        case .number(let value): return .constant(value)
        case .symbol("-"): return try .negate(primary())
        case .symbol("("):
            let inner = try expression()
            guard accept(")") else { throw SheetError.syntax("missing )") }
            return inner
        case .name(let name) where accept("("):
            var arguments: [Formula] = []
            repeat { arguments.append(try expression()) } while accept(",")
            _ = accept(")")
            return .call(name, arguments: arguments)
        case .name(let name): return .cell(name)
        case let other: throw SheetError.syntax("unexpected \(other.map { "\($0)" } ?? "end")")
        }
    }
}

final class Sheet {
    private var sources: [String: String] = [:] { didSet { cache = [:] } }
    private var cache: [String: Double] = [:]
    private var active: [String] = []
    private lazy var functions: [String: ([Double]) -> Double?] = ["SUM": { $0.reduce(0, +) }, "MAX": { $0.max() }, "ABS": { $0.first.map(abs) }]

    subscript(name: String) -> String? {
        get { sources[name] }
        set { sources[name] = newValue }
    }
    func value(of name: String) throws -> Double {
        if let known = cache[name] { return known }
        guard !active.contains(name) else { throw SheetError.cycle(active + [name]) }
        active.append(name)
        defer { _ = active.popLast() }
        var parser = Parser(tokens: ArraySlice(Lexer(sources[name] ?? "0")))
        let result = try evaluate(parser.expression())
        cache[name] = result
        return result
    }
    private func evaluate(_ formula: Formula) throws -> Double {
        switch formula {
        case .constant(let value): return value
        case .cell(let name): return try value(of: name)
        case .negate(let inner): return try -evaluate(inner)
        case let .binary(apply, a, b): return try apply(evaluate(a), evaluate(b))
        case let .call(name, arguments):
            guard let result = try functions[name]?(arguments.map(evaluate)) else { throw SheetError.unknownFunction(name: name) }
            return result
        }
    }
}

let sheet = Sheet()
for (name, source) in ["A1": "2.5", "A2": "a1 * (4 - -2)", "B1": "sum(a1, a2, abs(0 - 3)) / 4", "C1": "c2", "C2": "1 + c1", "D1": "foo(1)", "D2": "3 +", "D3": "1 / z9"] {
    sheet[name] = source
}
for name in ["A2", "B1", "C1", "D1", "D2", "D3"] { print(name, Result { try sheet.value(of: name) }) }
sheet["A1"]?.append("e")
sheet["C2"] = nil
print((try? sheet.value(of: "C1")) ?? -1, Array(Lexer("x1+ 2")))
