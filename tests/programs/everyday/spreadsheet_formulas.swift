// Cells that refer to each other, recomputed on demand.
import Foundation

struct CellRef: Hashable, Comparable, CustomStringConvertible {
    let column: Int, row: Int

    init(column: Int, row: Int) { self.column = column; self.row = row }
    init?(_ text: some StringProtocol) {
        guard let letter = text.first, letter.isUppercase, let ascii = letter.asciiValue, let row = Int(text.dropFirst()) else { return nil }
        self.init(column: Int(ascii) - 65, row: row)
    }
    var description: String { "\(Character(UnicodeScalar(UInt8(65 + column))))\(row)" }
    static func < (lhs: CellRef, rhs: CellRef) -> Bool { lhs.row != rhs.row ? lhs.row < rhs.row : lhs.column < rhs.column }
}

enum SheetError: Error, Equatable {
    case cycle([CellRef]), divideByZero, syntax(expected: String), unknownFunction(String)
}

indirect enum Formula {
    case number(Double)
    case reference(CellRef)
    case range(from: CellRef, to: CellRef)
    case binary(Formula, Character, Formula)
    case call(name: String, arguments: [Formula])
}

struct FormulaParser {
    private var rest: Substring
    init(_ text: String) { rest = text.replacingOccurrences(of: " ", with: "")[...] }

    private mutating func eat(_ options: Character...) -> Character? {
        guard let next = rest.first, options.contains(next) else { return nil }
        return rest.popFirst()
    }
    private mutating func take(while test: (Character) -> Bool) -> Substring {
        let taken = rest.prefix(while: test)
        rest.removeFirst(taken.count)
        return taken
    }

    mutating func sum() throws -> Formula {
        var left = try product()
        while let op = eat("+", "-") { left = .binary(left, op, try product()) }
        return left
    }
    private mutating func product() throws -> Formula {
        var left = try atom()
        while let op = eat("*", "/") { left = try .binary(left, op, atom()) }
        return left
    }
    private mutating func atom() throws -> Formula {
        if eat("(") != nil {
            let inner = try sum()
            guard eat(")") != nil else { throw SheetError.syntax(expected: ")") }
            return inner
        }
        let word = take { $0.isLetter || $0.isNumber || $0 == "." }
        if let value = Double(word) { return .number(value) }
        if let cell = CellRef(word) {
            guard eat(":") != nil, let end = CellRef(take(while: { $0.isLetter || $0.isNumber })) else { return .reference(cell) }
            return .range(from: cell, to: end)
        }
        guard eat("(") != nil else { throw SheetError.syntax(expected: "a value") }
        var arguments: [Formula] = []
        repeat { arguments.append(try sum()) } while eat(",", ")") == ","
        return .call(name: word.lowercased(), arguments: arguments)
    }
}

final class Sheet {
    private var sources: [CellRef: String] = [:] { didSet { cache.removeAll(keepingCapacity: true) } }
    private var cache: [CellRef: Result<Double, SheetError>] = [:]
    private var stack: [CellRef] = []
    private static let functions: [String: ([Double]) -> Double] = [
        "sum": { $0.reduce(0, +) },
        "max": { $0.max() ?? -.infinity },
        "avg": { $0.isEmpty ? .nan : $0.reduce(0, +) / Double($0.count) },
        "hypot": { values in sqrt(values.map { pow($0, 2) }.reduce(0, +)) },
    ]

    subscript(name: String) -> String? {
        get { CellRef(name).flatMap { sources[$0] } }
        set { sources[CellRef(name)!] = newValue }
    }

    func value(at cell: CellRef) -> Result<Double, SheetError> {
        if let known = cache[cell] { return known }
        if let start = stack.firstIndex(of: cell) { return .failure(.cycle(Array(stack[start...]))) }
        stack.append(cell)
        defer { _ = stack.popLast() }
        let result = Result { () -> Double in
            var parser = FormulaParser(sources[cell, default: "0"])
            return try evaluate(parser.sum())[0]
        }.mapError { $0 as! SheetError }
        cache[cell] = result
        return result
    }

    private func evaluate(_ formula: Formula) throws -> [Double] {
        switch formula {
        case .number(let value): return [value]
        case .reference(let cell): return [try value(at: cell).get()]
        case let .range(from, to):
            return try (from.row...to.row).flatMap { row in
                try (from.column...to.column).map { try value(at: CellRef(column: $0, row: row)).get() }
            }
        case .binary(let left, "/", let right):
            guard case let divisor = try evaluate(right)[0], divisor != 0 else { throw SheetError.divideByZero }
            return try evaluate(left).map { $0 / divisor }
        case let .binary(left, op, right):
            let apply: (Double, Double) -> Double = op == "+" ? (+) : op == "-" ? (-) : (*)
            return try zip(evaluate(left), evaluate(right)).map(apply)
        case let .call(name, arguments):
            guard let function = Self.functions[name] else { throw SheetError.unknownFunction(name) }
            return [function(try arguments.flatMap(evaluate))]
        }
    }

    func show() {
        for (cell, source) in sources.sorted(by: { $0.key < $1.key }) {
            let shown = switch value(at: cell) {
            case .success(let value) where value == value.rounded(): String(Int(value))
            case .success(let value): String(format: "%.3f", value)
            case .failure(let error): "#\(error)"
            }
            print(cell, source.padding(toLength: 18, withPad: " ", startingAt: 0), shown)
        }
    }
}

let sheet = Sheet()
let entries = ["A1": "3", "B1": "4", "C1": "HYPOT(A1:B1)", "A2": "(A1 + B1) * 2 / 3", "B2": "AVG(A1:C1, 10)", "C2": "A3 + 1",
               "A3": "C2", "B3": "1 / (A1 - 3)", "C3": "MEDIAN(A1)", "A4": "(1 + 2"]
for (name, formula) in entries { sheet[name] = formula }
sheet.show()
sheet["A1"]? += "0"
sheet["A3"] = nil
sheet.show()
