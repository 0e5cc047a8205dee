// Strings, their views, and numbers as text.

import Foundation

let textCases = [
    Case("string/append-character") { input in
        var text = ""
        for character in input.text { text.append(character) }
        return text.utf8.count
    },
    Case("string/append-short") { input in
        var text = ""
        for number in input.numbers { text += number % 2 == 0 ? "ab" : "c" }
        return text.utf8.count
    },
    Case("string/append-words") { input in
        var text = ""
        for word in input.words { text += word + " " }
        return text.utf8.count
    },
    Case("string/interpolate") { input in input.numbers.reduce(0) { $0 + "item \($1) of \(input.size)".utf8.count } },
    Case("string/joined") { input in input.words.joined(separator: ", ").utf8.count },
    Case("string/repeating") { input in
        input.numbers.reduce(0) { $0 + String(repeating: " ", count: $1 % 32).utf8.count }
    },
    Case("string/insert") { input in
        var text = "the quick brown fox jumps over the lazy dog"
        for character in input.text {
            text.insert(character, at: text.startIndex)
            text.removeLast()
        }
        return text.utf8.count
    },
    Case("string/remove-first") { input in
        var text = String(repeating: "the quick brown fox ", count: 10)
        for character in input.text {
            text.removeFirst()
            text.append(character)
        }
        return text.utf8.count
    },
    Case("string/classify") { input in input.text.reduce(0) { $0 + ($1.isLetter ? 1 : $1.wholeNumberValue ?? 0) } },
    Case("string/classify-accented") { input in input.accentedText.reduce(0) { $0 + ($1.isLetter ? 1 : 0) } },
    Case("string/count-accented") { input in input.accentedText.count },
    Case("string/indices") { input in
        var index = input.text.startIndex, spaces = 0
        while index < input.text.endIndex {
            if input.text[index] == " " { spaces += 1 }
            index = input.text.index(after: index)
        }
        return spaces
    },
    Case("string/to-array") { input in String(Array(input.text).dropFirst()).utf8.count },
    Case("string/reversed") { input in String(input.text.reversed()).utf8.count },
    Case("string/filter") { input in input.text.filter { $0 != " " }.utf8.count },
    Case("string/split") { input in input.text.split(separator: " ").map(String.init).count },
    Case("string/case") { input in input.text.uppercased().utf8.count + input.accentedText.lowercased().utf8.count },
    Case("string/compare") { input in zip(input.words, input.words.dropFirst()).filter { $0 < $1 || $0 == $1 }.count },
    Case("string/affixes") { input in input.words.filter { $0.hasPrefix("word1") || $0.hasSuffix("7") }.count },
    Case("string/search") { input in
        input.words.filter { $0.contains("d1") }.count + (input.text.contains("zz") ? 1 : 0)
    },
    Case("string/replace") { input in input.text.replacingOccurrences(of: "a", with: "<>").utf8.count },
    Case("string/components") { input in input.text.components(separatedBy: ",").count },
    Case("string/trim") { input in input.words.reduce(0) { $0 + $1.trimmingCharacters(in: .whitespaces).utf8.count } },
    Case("string/switch") { input in
        input.words.reduce(0) { total, word in
            switch word {
            case "word1", "word2": return total + 1
            case "word3", "a-rather-longer-word-4": return total + 2
            default: return total
            }
        }
    },
    Case("substring/consume") { input in
        var rest = input.text[...], count = 0
        while !rest.isEmpty {
            if rest.prefix(while: \.isLetter) == "ab" { count += 1 }
            rest = rest.drop(while: \.isLetter).dropFirst()
        }
        return count
    },
    Case("view/utf8") { input in input.text.utf8.reduce(0) { $0 &* 31 &+ Int($1) } },
    Case("view/utf16") { input in input.accentedText.utf16.reduce(0) { $0 + Int($1) } },
    Case("view/scalars") { input in input.accentedText.unicodeScalars.reduce(0) { $0 + Int($1.value) } },
    Case("view/decode") { input in String(decoding: Array(input.text.utf8), as: UTF8.self).utf8.count },
    Case("number/integer-text") { input in input.numbers.reduce(0) { $0 + Int(String($1 * 1001))! } },
    Case("number/double-text") { input in Int(input.numbers.reduce(0.0) { $0 + Double(String(Double($1) / 7))! }) },
    Case("number/radix") { input in input.numbers.reduce(0) { $0 + String($1, radix: 2).utf8.count } },
    Case("number/format") { input in input.numbers.reduce(0) { $0 + String(format: "%5d %.2f", $1, 0.5).utf8.count } },
    Case("describe/array") { input in "\(input.numbers)".utf8.count },
]
