// A program's own types hide the library's from it, but not from the library or from derived code.

struct Int: Equatable { var digits: String }
enum Bool: Swift.Int, Comparable {
    case no, yes

    static func < (a: Bool, b: Bool) -> Swift.Bool { a.rawValue < b.rawValue }
}

print(Int(digits: "1") == Int(digits: "1"), Bool.no < .yes, (-1.5).sign.rawValue)
