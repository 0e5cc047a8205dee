// Checks strings against arrays of bytes while they cross the sizes at which their storage changes.
var seed: UInt64 = 7
func draw(_ bound: Int) -> Int {
    seed = seed &* 6364136223846793005 &+ 1442695040888963407
    return Int(seed >> 33) % bound
}
let pieces = ["", "a", "bc", "\r", "\n", "é", "e\u{301}", "山", "1234567", "12345678", "abcdefghijklmno", "a literal of some length", "\0", "😀"]
var mismatches = 0
var seen: [String: Int] = [:]
var characters = 0
var ordered = 0
var previous = ""
for _ in 0..<400 {
    var text = ""
    var bytes: [UInt8] = []
    for _ in 0..<draw(6) {
        let piece = pieces[draw(pieces.count)]
        let snapshot = text
        text += piece
        if Array(snapshot.utf8) != bytes { mismatches += 1 }
        bytes += piece.utf8
    }
    let rebuilt = String(decoding: bytes, as: UTF8.self)
    if Array(text.utf8) != bytes || text != rebuilt || text.hashValue != rebuilt.hashValue { mismatches += 1 }
    if String(Array(text)) != text || Array(text.reversed()).count != text.count { mismatches += 1 }
    var shrinking = text
    while !shrinking.isEmpty {
        let prefix = String(shrinking.dropLast())
        shrinking.removeLast()
        if shrinking != prefix || Set([shrinking, prefix]).count != 1 { mismatches += 1 }
    }
    seen[text, default: 0] += 1
    characters += text.count
    if previous < text { ordered += 1 }
    previous = text
}
print(mismatches, seen.count, characters, ordered)
let family = "👩‍👩‍👧‍👦 and 👨‍👩‍👧 and 👩‍👩‍👧‍👦"
print(Set(family).count, family.filter { !$0.isASCII }, family.first == family.last, family.last!.utf8.count)
print("Hello, World 42 @[`{".uppercased(), "Az@[`{".lowercased(), "Az@[`{".uppercased())
print(String(repeating: "é", count: 9), String(repeating: Character("-"), count: 20), "a\0" > "a", "" < "\0")
