// A program's own types hide the library's from it, but not from the library or from derived code.

struct Int: Equatable { var digits: String }
enum Bool: Swift.Int, Comparable {
    case no, yes

    static func < (a: Bool, b: Bool) -> Swift.Bool { a.rawValue < b.rawValue }
}

print(Int(digits: "1") == Int(digits: "1"), Bool.no < .yes, (-1.5).sign.rawValue)

// Nor does the library see what a program adds to its types.
extension Double {
    var description: String { "a number" }
    static func == (a: Double, b: Double) -> Swift.Bool { abs(a - b) < 0.1 }
}
extension Array { var count: Swift.Int { -1 } }
print(1.5.description, 1.5, 1.0 == 1.05, [1.0].contains(1.05), [1].count, [2, 1].sorted())
