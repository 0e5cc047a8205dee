// Exact quantities for a kitchen.
struct Fraction: Hashable, Comparable, SignedNumeric, CustomStringConvertible, LosslessStringConvertible {
    private(set) var top: Int, bottom: Int

    init(_ top: Int, over bottom: Int = 1) {
        func gcd(_ a: Int, _ b: Int) -> Int { b == 0 ? abs(a) : gcd(b, a % b) }
        let divisor = gcd(top, bottom) * bottom.signum()
        (self.top, self.bottom) = (top / divisor, bottom / divisor)
    }
    init(integerLiteral value: Int) { self.init(value) }
    init?<T: BinaryInteger>(exactly source: T) {
        guard let value = Int(exactly: source) else { return nil }
        self.init(value)
    }
    init?(_ text: String) {
        let parts = text.split(separator: "/", omittingEmptySubsequences: false).map { Int($0) }
        switch (parts.count, parts.first ?? nil, parts.last ?? nil) {
        case (1, let whole?, _): self.init(whole)
        case let (2, top?, bottom?) where bottom != 0: self.init(top, over: bottom)
        default: return nil
        }
    }

    var magnitude: Fraction { Fraction(abs(top), over: bottom) }
    var description: String {
        let (whole, rest) = top.quotientAndRemainder(dividingBy: bottom)
        return [whole != 0 || rest == 0 ? "\(whole)" : nil, rest != 0 ? "\(rest)/\(bottom)" : nil].compactMap { $0 }.joined(separator: " ")
    }

    static func + (a: Self, b: Self) -> Self { .init(a.top * b.bottom + b.top * a.bottom, over: a.bottom * b.bottom) }
    static func - (a: Self, b: Self) -> Self { a + .init(-b.top, over: b.bottom) }
    static func * (a: Self, b: Self) -> Self { .init(a.top * b.top, over: a.bottom * b.bottom) }
    static func *= (a: inout Self, b: Self) { a = a * b }
    static func < (a: Self, b: Self) -> Bool { a.top * b.bottom < b.top * a.bottom }
}

struct Allergens: OptionSet {
    let rawValue: UInt8
    static let gluten = Allergens(rawValue: 1 << 0)
    static let dairy = Allergens(rawValue: 1 << 1)
    static let egg = Allergens(rawValue: 1 << 2)
    static let animal: Allergens = [.dairy, .egg]
}

enum RecipeError: Error, Equatable {
    case badAmount(String, line: Int)
    case unknownUnit(String)
    case empty
}

struct Ingredient {
    enum Unit: String { case teaspoon = "tsp", tablespoon = "tbsp", cup, piece = "x" }
    var amount: Fraction
    var unit: Unit
    let name: String
    var allergens: Allergens { ["flour": .gluten, "milk": .dairy, "butter": .dairy, "egg": .egg][name] ?? [] }
}

func parse(_ text: String) throws -> [Ingredient] {
    let lines = text.split(whereSeparator: \.isNewline)
    guard !lines.isEmpty else { throw RecipeError.empty }
    return try lines.enumerated().map { number, line in
        let words = line.split(separator: " ", maxSplits: 2).map { String($0) }
        guard let amount = Fraction(words[0]) else { throw RecipeError.badAmount(words[0], line: number + 1) }
        guard let unit = Ingredient.Unit(rawValue: words[1]) else { throw RecipeError.unknownUnit(words[1]) }
        return Ingredient(amount: amount, unit: unit, name: words[2])
    }
}

extension Array where Element == Ingredient {
    mutating func scale(by factor: Fraction) {
        for index in indices { self[index].amount *= factor }
    }
}

extension Sequence where Element: AdditiveArithmetic {
    var total: Element { reduce(.zero, +) }
}

var pancakes = try parse("""
    3/2 cup flour
    5/4 cup milk
    1 x egg
    3 tbsp butter
    1/2 tsp sea salt
    """)
pancakes.scale(by: Fraction(3, over: 2))
for item in pancakes {
    let amount = "\(item.amount)"
    print(String(repeating: " ", count: max(0, 6 - amount.count)) + amount, item.unit, item.name)
}
let byUnit = Dictionary(grouping: pancakes, by: \.unit).mapValues { $0.map(\.amount).total }
print(byUnit.sorted { $0.value > $1.value || ($0.value == $1.value && $0.key.rawValue < $1.key.rawValue) }.map { "\($0.key)=\($0.value)" })
let allergens = pancakes.reduce(into: Allergens()) { $0.formUnion($1.allergens) }
print(allergens.rawValue, allergens.isSuperset(of: .animal), allergens.subtracting(.animal) == .gluten, -Fraction(1, over: 2))
for text in ["", "1/0 cup rice", "2 pints beer"] {
    switch Result(catching: { try parse(text) }) {
    case .success(let items): print(items.count)
    case .failure(RecipeError.badAmount(let amount, line: let line)): print("line \(line): \(amount)?")
    case .failure(let error as RecipeError) where error == .empty: print("nothing to cook")
    case .failure(let error): print(error)
    }
}
