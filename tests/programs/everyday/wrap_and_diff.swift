// Word wrap, diffs and a Markdown table.
let text = """
    The quick brown fox — naïve but über-fast — jumps over the lazy dog.
    It's 42°C; the dog doesn't move. 🦊 wins!
    """
extension StringProtocol {
    var words: [SubSequence] { split { !$0.isLetter && $0 != "'" } }
    func padded(to width: Int, with fill: Character = " ") -> String { self + String(repeating: fill, count: Swift.max(0, width - count)) }
    subscript(offset: Int) -> Character { self[index(startIndex, offsetBy: offset)] }
    subscript(range: Range<Int>) -> SubSequence { dropFirst(range.lowerBound).prefix(range.count) }
}
func wrap(_ text: some StringProtocol, width: Int) -> [String] {
    text.split(whereSeparator: \.isWhitespace).reduce(into: [""]) { lines, word in
        if lines[lines.endIndex - 1].count + word.count >= width { lines.append("") }
        lines[lines.count - 1] += lines.last!.isEmpty ? String(word) : " " + word
    }
}
for (n, line) in wrap(text, width: 28).enumerated() { print(String(n + 1).padded(to: 2), line.padded(to: 28, with: "·") + "|") }
let frequency = Dictionary(text.lowercased().words.map { (String($0), 1) }, uniquingKeysWith: +)
let top = frequency.sorted { $0.value != $1.value ? $0.value > $1.value : $0.key < $1.key }.prefix(3)
let rows = [["word", "n"]] + top.map { [$0.key, "\($0.value)"] }
let widths = rows[0].indices.map { c in rows.map { $0[c].count }.max() ?? 0 }
print(rows.map { "| " + zip($0, widths).map { $0.padded(to: $1) }.joined(separator: " | ") + " |" }.joined(separator: "\n"))

enum Edit<T> { case keep(T), insert(T), delete(T) }
func diff<C: RandomAccessCollection>(_ a: C, _ b: C) -> [Edit<C.Element>] where C.Element: Equatable, C.Index == Int {
    var table = Array(repeating: Array(repeating: 0, count: b.count + 1), count: a.count + 1)
    for i in a.indices.reversed() { for j in b.indices.reversed() { table[i][j] = a[i] == b[j] ? table[i + 1][j + 1] + 1 : max(table[i + 1][j], table[i][j + 1]) } }
    var (i, j, edits) = (0, 0, [Edit<C.Element>]())
    repeat {
        switch (i < a.count, j < b.count) {
        case (true, true) where a[i] == b[j]: edits += [.keep(a[i])]; i += 1; j += 1
        case (true, true) where table[i + 1][j] >= table[i][j + 1], (true, false): edits.append(.delete(a[i])); i += 1
        case (_, true): edits.append(.insert(b[j])); j += 1
        case (false, false): break
        }
    } while i < a.count || j < b.count
    return edits
}
print(diff(Array("kitten"), Array("sitting")).map { switch $0 { case .keep(let c): "\(c)"; case .insert(let c): "+\(c)"; case .delete(let c): "-\(c)" } }.joined(separator: " "))
print(diff([1, 2], [2, 3]))
print(text[4], text[4..<9], text.count, text.utf8.count, text.unicodeScalars.filter { !$0.isASCII }.map { String($0.value, radix: 16, uppercase: true) })
var title = "hello wide world"
if let space = title.firstIndex(of: " "), let last = title.lastIndex(of: " ") { title.replaceSubrange(title.index(after: space)..<last, with: "small") }
title.insert(contentsOf: ">> ", at: title.startIndex)
title.removeAll { "aeiou".contains($0) }
print(title, title.drop { !$0.isLetter }.prefix { $0 != " " }, title.split(separator: " ", maxSplits: 1), String(title.sorted().reversed()).debugDescription)
let rot13 = String(String.UnicodeScalarView("Hello".unicodeScalars.map { s in
    switch s {
    case "a"..."m", "A"..."M": return UnicodeScalar(s.value + 13)!
    case "n"..."z", "N"..."Z": return UnicodeScalar(s.value - 13)!
    default: return s
    }
}))
print(rot13, "a1b22".compactMap(\.wholeNumberValue), Int("-ff", radix: 16)!, Double("1e3")!, "abc" < "abd", "Straße".uppercased(), String(decoding: [72, 105], as: UTF8.self))
var out = ""
print(1, 2, separator: "-", terminator: "!", to: &out)
print(out, stride(from: 10, through: 0, by: -5).map(String.init), Array([1, 2, 3, 4, 5].chunks(2)), [3, 1, 2].map { $0 * 2 }.first!)
extension Array { func chunks(_ n: Int) -> [[Element]] { stride(from: 0, to: count, by: n).map { Array(self[$0..<Swift.min($0 + n, count)]) } } }
