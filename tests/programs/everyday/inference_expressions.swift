// Expressions whose types depend on literals, overloads and context.
let u8: UInt8 = 200, i64: Int64 = -5, f: Float = 1.5, d = 2.25, n = 7
let opt: Int? = 3, none: Int? = nil, words = ["pear", "fig", "apple"]
print(1 + 2 * 3.0, 7 / 2, 7.0 / 2, -n % 3, u8 &+ 100, ~u8, i64 << 2, 1 << n, u8 >> 1 | 1 << 7)
let mask: UInt64 = (1 << n) | (1 << 63) | UInt64(u8) << 8
print(mask, mask & (1 << n) != 0, mask == ~0, u8 == .max, f * 2 + 1, .pi * d > 7, Double(n) / 2 + 0.5)
print(max(1, 2.5), min(u8, 3), abs(-2.5), max(n, 1 + 2), (1 + 2) * (3 + 4) * 0.5, 2 * [f, f].max()!)
print(opt ?? 0, none ?? opt ?? 9, (none ?? opt) as Any, opt == 3, 3 != opt, none == nil, opt.map { $0 + 1 } ?? -1)
let wide: Double? = 1 + 2, small: UInt8? = max(1, 2), pick: Int? = n > 3 ? n : nil
print(wide!, small!, pick!, n > 3 ? 1 : 2.5, (n > 3 ? nil : "x") ?? "y")
print([1, 2.5], [1, nil, 3], [[1], []], [(1, "a"), (2, "b")].map { $0.1 }, [u8, 1], ["a": 1.5, "b": 2].values.sorted())
let anys: [Any] = [1, "two", 3.0, [4], ["k": 5], (6, 7)]
print(anys)
let nested: [String: Any] = ["list": [1, "a"], "map": ["x": 1.5]]
print(nested["list"]!, nested["map"]!)
print((1...5).reduce(0, +), (1...5).map(Double.init).reduce(1, *), words.sorted(by: >), words.map(\.count))
print(words.reduce(0) { $0 + $1.count }, words.reduce(into: [:]) { $0[$1.count] = $1 }.sorted { $0.key < $1.key }.map(\.value))
print([1, 2, 3].map { $0 * 2.5 }, [1, 2, 3].map(String.init).joined(separator: "-"), zip(words, 1...).map { "\($1):\($0)" })
print(zip([1, 2], [3, 4]).map(+), zip([1, 2], [3, 4]).map { a, b in a * b }, words.enumerated().filter { $0.offset % 2 == 0 }.map { $0.element })
print(["1", "x"].compactMap { Int($0) }, ["1", "x"].compactMap(Int.init), [[1], [2, 3]].flatMap { $0 }, [1, 2, 3].compactMap { $0 > 1 ? $0 : nil })
let letter: Character = "q"
print(("a"..."z").contains(letter), ["a", "q"].contains(letter), letter == "q", (1...255).contains(u8), "aeiou".contains(letter))
switch u8 { case 0..<100: print("low") case 100...: print("high") default: break }
switch letter { case "a"..."m": print("first") case "n"..."z", "_": print("second") default: break }
switch (n, d) { case (..<0, _): print("neg") case (let a, 2...3) where a > 1: print("in") default: print("out") }
switch opt { case 3?: print("three") case nil: print("nil") default: print("other") }
switch opt { case 3: print("three") default: print("other") }
let grid = [[Int]](repeating: [Int](repeating: 0, count: 2), count: 2), table = Array(repeating: Array(repeating: 0.0, count: 2), count: 1)
print(grid, table, Array(1...3) + [4], [0] + (1...2), Array("abc".utf8), Set([1, 1, 2]).count, Array(words[1...]))
print((0..<3).map { i in (0..<2).map { j in i * 2 + j } }, (0..<3).map { _ in 0.5 }, stride(from: 0, to: 1, by: 0.5).map { $0 * 2 })
let longer = words.map { word -> (name: String, size: Int) in (word, word.count) }.sorted { ($0.size, $0.name) < ($1.size, $1.name) }
print(longer.first!.name, longer.map { name, size in name + String(size) })
let classified = words.map { word in
    if word.count > 4 { return "long" }
    let initial = word.first!
    return "short \(initial)"
}
let halves = [1, 2, 3, 4].compactMap { value in
    guard value % 2 == 0 else { return nil as Double? }
    return Double(value) / 2
}
let sizes = words.map { word in
    switch word.count {
    case 3: "S"
    case 4: "M"
    default: "L"
    }
}
print(classified, halves, sizes)
let sign = if n < 0 { -1.0 } else if n == 0 { 0.0 } else { 1.0 }
let name: String? = switch n { case 7: "seven" default: nil }
print(sign, name as Any)
var counts: [String: Int] = [:], groups = [Int: [String]]()
for word in words { counts[word, default: 0] += 1; groups[word.count, default: []].append(word) }
groups[3]?.append("kiwi"); counts["fig"]! *= 2; counts["none"] = nil
print(groups[3]!, counts.max { $0.value < $1.value }!.key, Dictionary(grouping: words, by: \.count).keys.sorted())
print(Dictionary(uniqueKeysWithValues: words.map { ($0, $0.count) })["fig"]!, Dictionary(zip(words, 0...), uniquingKeysWith: +).count)
let add: (Int, Int) -> Int = (+), twice = { (x: Int) in x * 2 }, compose = { (g: @escaping (Int) -> Int) in { g(g($0)) } }
print(add(1, 2), compose(twice)(3), { 4 }(), [twice, { $0 + 1 }].map { $0(5) })
var (a, b) = (1, 2.0)
(a, b) = (Int(b), Double(a))
(a, _) = (a + 1, "dropped")
print(a, b, type(of: a), type(of: [b]), UInt64(0xFFFF_FFFF_FFFF_FFFF), Double(1), Character("x"), Int(3.9), Int("4")!)
print(Double(words.map(\.count).reduce(0, +)) / Double(words.count) * 100.0 / 3 + 1 - 2 * 0.5 + -d * (1 - d) / (2 + d * d))
print(words.first?.first?.isLetter == true, words.last?.count ?? 0 > 3, words.first.flatMap { Int($0) } == nil, words.isEmpty || !words[0].isEmpty && n > 1)
let bytes: [UInt8] = [1, 2, 3].map { $0 * 2 }, range: ClosedRange<Double> = 0...1, set: Set = [1.5], empty: Set<Int> = []
print(bytes, range, set, empty, bytes.reduce(0) { $0 << 8 | UInt32($1) }, bytes.map { Int($0) }.reduce(0, +), String(bytes[0], radix: 2))
print(words.count(where: { $0.count > 3 }), words.first { $0.hasPrefix("f") }!, words.min(by: { $0.count < $1.count })!, words.allSatisfy { !$0.isEmpty })
print(String(words[0].reversed()), String(repeating: " ", count: 3 - 1) + "|", words[0].dropFirst().uppercased(), "a b".split(separator: " ").map(String.init))
let index: [String: [Int]] = ["a": [1]]
let loose: [String: Any] = index
print(loose, (try? { () throws -> Int? in 1 }()) as Any, 5.description, 2.5.rounded(), -2.magnitude.description.count)
