// Writes random documents as JSON, splits the text into tokens and parses those back.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

enum JSON: Equatable {
    case null
    case bool(Bool)
    case number(Int)
    case string(String)
    case array([JSON])
    case object([String: JSON])

    var text: String {
        switch self {
        case .null: return "null"
        case .bool(let value): return value ? "true" : "false"
        case .number(let value): return String(value)
        case .string(let value): return "\"\(value)\""
        case .array(let items): return "[" + items.map { $0.text }.joined(separator: ", ") + "]"
        case .object(let fields):
            return "{" + fields.keys.sorted().map { "\"\($0)\": \(fields[$0]!.text)" }.joined(separator: ", ") + "}"
        }
    }
}

enum Token: Equatable {
    case symbol(Character)
    case word(String)
    case number(Int)
    case string(String)
}

enum SyntaxError: Error {
    case unexpected(Token?)
}

func tokenise(_ text: String) -> [Token] {
    let characters = Array(text)
    var tokens: [Token] = []
    var position = 0
    func take(while matches: (Character) -> Bool) -> String {
        var taken = ""
        while position < characters.count && matches(characters[position]) {
            taken.append(characters[position])
            position += 1
        }
        return taken
    }
    while position < characters.count {
        let character = characters[position]
        if character.isNumber {
            tokens.append(.number(Int(take { $0.isNumber })!))
        } else if character.isLetter {
            tokens.append(.word(take { $0.isLetter }))
        } else if character == "\"" {
            position += 1
            tokens.append(.string(take { $0 != "\"" }))
            position += 1
        } else {
            if !character.isWhitespace { tokens.append(.symbol(character)) }
            position += 1
        }
    }
    return tokens
}

struct Parser {
    var tokens: ArraySlice<Token>

    mutating func eat(_ symbol: Character) -> Bool {
        guard tokens.first == .symbol(symbol) else { return false }
        tokens.removeFirst()
        return true
    }

    mutating func value() throws -> JSON {
        switch tokens.popFirst() {
        case .word("null"): return .null
        case .word(let word): return .bool(word == "true")
        case .number(let value): return .number(value)
        case .string(let value): return .string(value)
        case .symbol("["):
            var items: [JSON] = []
            while !eat("]") {
                items.append(try value())
                _ = eat(",")
            }
            return .array(items)
        case .symbol("{"):
            var fields: [String: JSON] = [:]
            while !eat("}") {
                guard case .string(let key) = try value(), eat(":") else { throw SyntaxError.unexpected(tokens.first) }
                fields[key] = try value()
                _ = eat(",")
            }
            return .object(fields)
        case let other: throw SyntaxError.unexpected(other)
        }
    }
}

func document(depth: Int, using random: inout Random) -> JSON {
    let names = ["id", "name", "children", "a longer description", "tags", "size"]
    switch random.next(below: depth == 0 ? 4 : 2) + (depth == 0 ? 0 : 4) {
    case 0: return .null
    case 1: return .bool(random.next(below: 2) == 0)
    case 2: return .number(random.next(below: 1_000_000))
    case 3: return .string(names[random.next(below: names.count)])
    case 4: return .array((0..<1 + random.next(below: 5)).map { _ in document(depth: depth - 1, using: &random) })
    default:
        var fields: [String: JSON] = [:]
        for _ in 0..<4 { fields[names[random.next(below: names.count)]] = document(depth: depth - 1, using: &random) }
        return .object(fields)
    }
}

func run() throws {
    var random = Random(state: 24)
    var bytes = 0, matches = 0
    for _ in 0..<1_200 {
        let original = document(depth: 5, using: &random)
        let text = original.text
        var parser = Parser(tokens: tokenise(text)[...])
        bytes += text.utf8.count
        if try parser.value() == original { matches += 1 }
    }
    print("\(bytes) bytes, \(matches) matches")
}

try run()
