// Word wrapping, a line diff, ciphers, run-length coding and Roman numerals.
extension String {
    func wrapped(at width: Int) -> [String] {
        split(separator: " ").reduce(into: [String]()) { lines, word in
            if let last = lines.last, last.count + word.count < width {
                lines[lines.count - 1] += " \(word)"
            } else {
                lines.append(String(word))
            }
        }
    }

    subscript(offset: Int) -> Character { self[index(startIndex, offsetBy: offset)] }
    subscript(range: Range<Int>) -> Substring { dropFirst(range.lowerBound).prefix(range.count) }

    var isPalindrome: Bool {
        let letters = lowercased().filter(\.isLetter)
        return letters.elementsEqual(letters.reversed())
    }

    var snakeCased: String {
        map { $0.isUppercase ? "_" + $0.lowercased() : String($0) }.joined()
    }

    func leftPadded(to width: Int, with pad: Character = " ") -> String {
        String(repeatElement(pad, count: Swift.max(0, width - count))) + self
    }
}

func caesar(_ text: String, by shift: Int) -> String {
    String(String.UnicodeScalarView(text.unicodeScalars.map { scalar in
        switch scalar {
        case "a"..."z": return UnicodeScalar((Int(scalar.value) - 97 + shift + 26) % 26 + 97)!
        case "A"..."Z": return UnicodeScalar(UInt8((Int(scalar.value) - 65 + shift + 26) % 26 + 65))
        default: return scalar
        }
    }))
}

func runLengths<S: Sequence>(_ items: S) -> [(item: S.Element, count: Int)] where S.Element: Equatable {
    var runs: [(item: S.Element, count: Int)] = []
    for item in items {
        if runs.last?.item == item { runs[runs.endIndex - 1].count += 1 } else { runs.append((item, 1)) }
    }
    return runs
}

enum Edit<T> { case keep(T), insert(T), delete(T) }

func diff<T: Equatable>(_ old: [T], _ new: [T]) -> [Edit<T>] {
    var table = Array(repeating: Array(repeating: 0, count: new.count + 1), count: old.count + 1)
    for i in old.indices.reversed() {
        for j in new.indices.reversed() {
            table[i][j] = old[i] == new[j] ? table[i + 1][j + 1] + 1 : max(table[i + 1][j], table[i][j + 1])
        }
    }
    var (i, j) = (0, 0)
    var edits = [Edit<T>]()
    while i < old.count && j < new.count {
        if old[i] == new[j] {
            edits.append(.keep(old[i])); i += 1; j += 1
        } else if table[i + 1][j] >= table[i][j + 1] {
            edits.append(.delete(old[i])); i += 1
        } else {
            edits.append(.insert(new[j])); j += 1
        }
    }
    return edits + old[i...].map(Edit.delete) + new[j...].map { .insert($0) }
}

let numerals: KeyValuePairs = ["M": 1000, "CM": 900, "D": 500, "XC": 90, "L": 50, "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1]
func roman(_ number: Int) -> String {
    var rest = number
    return numerals.reduce("") { text, pair in
        defer { rest %= pair.value }
        return text + String(repeating: pair.key, count: rest / pair.value)
    }
}

let prose = "It was a bright cold day in the naïve month, and all the clocks were late"
for (number, line) in zip(1..., prose.wrapped(at: 24)) { print("\(number)".leftPadded(to: 3, with: "0"), line) }
print(prose[3], prose[9..<15], "A man, a plan, a canal: Panama".isPalindrome, "parseHttpBody".snakeCased)
print(caesar("Hello, World!", by: 3), caesar(caesar("Zebra", by: 13), by: -13))
print(runLengths("aaabccdd").map { "\($0.count)\($0.item)" }.joined(), runLengths([1, 1, 2]))
for edit in diff(Array("kitten"), Array("sitting")) {
    switch edit {
    case .keep(let c): print(c, terminator: "")
    case .insert(let c): print("[+\(c)]", terminator: "")
    case .delete(let c): print("[-\(c)]", terminator: "")
    }
}
print()
print([4, 1994, 2069].map(roman))
let anagrams = Dictionary(grouping: ["tea", "eat", "tan", "nat", "bat"]) { String($0.sorted()) }
print(anagrams.values.map { $0.sorted() }.sorted { $0.lexicographicallyPrecedes($1) })
let counts = prose.lowercased().reduce(into: [:]) { $0[$1, default: 0] += 1 }
print(counts.filter { "aeiou".contains($0.key) }.sorted { $0.key < $1.key }.map { "\($0)=\($1)" })
if let space = prose.lastIndex(of: " ") { print(prose[prose.index(after: space)...].first?.asciiValue ?? 0) }
