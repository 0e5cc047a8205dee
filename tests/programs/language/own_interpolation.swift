// A type with `init(stringInterpolation:)` sees each part of a literal.

struct Query: ExpressibleByStringInterpolation {
    struct StringInterpolation: StringInterpolationProtocol {
        var text = ""
        var values: [Int] = []

        init(literalCapacity: Int, interpolationCount: Int) { print(literalCapacity, interpolationCount) }
        mutating func appendLiteral(_ literal: String) { text += "<\(literal)>" }
        mutating func appendInterpolation(raw: String) { text += raw }

        mutating func appendInterpolation(_ value: Int) {
            text += "?"
            values.append(value)
        }
    }

    var text: String
    var values: [Int] = []

    init(stringLiteral text: String) { self.text = text }
    init(stringInterpolation parts: StringInterpolation) { (text, values) = (parts.text, parts.values) }
}

let queries: [Query] = ["plain", "from \(raw: "t") where \(1)\(2)", "\(3) é"]
queries.forEach { print($0) }

struct Loud: ExpressibleByStringInterpolation {
    var text: String

    init(stringLiteral text: String) { self.text = text }
    init(stringInterpolation parts: DefaultStringInterpolation) { text = String(stringInterpolation: parts) + "!" }
}

print("a" as Loud, "a\(1.5)" as Loud)
