// Checks members that the other programs do not reach.
import Foundation
print(Int(10).dividingFullWidth((high: -1, low: UInt.max - 24)), UInt64(10).dividingFullWidth((high: 1, low: 0)))
print(Double.signalingNaN.isSignalingNaN, Double.nan.isSignalingNaN, 6.0.binade, Double.maximumMagnitude(-3, 2))
print(Float(sign: .minus, exponentBitPattern: 128, significandBitPattern: 1 << 22), frexp(-8.0), ldexp(1.0, 3))
print((1, 2, 3, 4, 5, 6) < (1, 2, 3, 4, 5, 7), Array(stride(from: UInt8(250), through: 255, by: 5)))
print(Array(stride(from: Int.min + 3, to: Int.min, by: -2)), Array(stride(from: 3, to: 3, by: 1)))
print("\u{301}a".debugDescription, "a\u{301}\"\u{301}".debugDescription, "abc".contains(""))
print("\u{212A}" as Character == "K", ";" as Character == "\u{37E}", "\u{1FEF}" as Character == "`", "é" as Character == "e")
print(String(bytes: [104, 105], encoding: .utf8) as Any, String(bytes: [0xFF], encoding: .utf8) as Any)
print("Hello".caseInsensitiveCompare("hELLO") == .orderedSame, String(format: "%*d|", 4, 7))
struct Tag: RawRepresentable, Hashable {
    var rawValue: String
    var uses = 0
    init(rawValue: String) { self.rawValue = rawValue }
}
var tag = Tag(rawValue: "a")
tag.uses += 1
print(tag == Tag(rawValue: "a"), [1, 2].prefix(1).count)
struct Banner: TextOutputStreamable {
    func write(to target: inout some TextOutputStream) { target.write("***") }
}
struct Refusal: LocalizedError {
    var errorDescription: String? { "no" }
}
print(Banner(), [Banner()], (Refusal() as Error).localizedDescription)

// Some parts give a whole of another type.
func resultTypes() {
    let letters = "it's".dropFirst().filter(\.isLetter), small = [3, 1, 2].dropFirst().filter { $0 < 2 }
    let hidden = AnySequence(1...).dropFirst().drop { $0 < 4 }.prefix(2)
    print(letters, type(of: letters), small, type(of: small), Array(hidden), type(of: hidden), [0] + Set([1]))
}
resultTypes()
