// Checks the library's fast paths at the sizes and values where they hand over to the general ones.

// Decimal digits, at every length.
var power = 1
for _ in 0..<18 {
    print(power - 1, power, -power, power * 7 + power / 3, terminator: " ")
    power *= 10
}
print((0..<2_000).allSatisfy { String($0 * 54_887) == String($0 * 54_887, radix: 10) })

// Conversions between all widths and signs.
func convert<T: FixedWidthInteger, U: FixedWidthInteger>(_ source: T.Type, _ target: U.Type) {
    let values: [T] = [T.min, T.min / 2, 0, 127, T.max / 2, T.max / 2 + 1, T.max]
    print(values.map { U(exactly: $0).map { String($0) } ?? "-" }, values.map { U(clamping: $0) })
}
func convert<T: FixedWidthInteger>(from source: T.Type) {
    convert(source, Int8.self)
    convert(source, UInt8.self)
    convert(source, Int.self)
    convert(source, UInt.self)
}
convert(from: Int8.self)
convert(from: UInt8.self)
convert(from: Int32.self)
convert(from: Int.self)
convert(from: UInt.self)
print(UInt8(200).dividingFullWidth((199, 255)), UInt32.max.dividingFullWidth((7, 9)),
      UInt.max.dividingFullWidth((.max - 1, .max)))

// Strides that end at the edge of their type.
print(Array(stride(from: Int8.min, through: .max, by: 85)), Array(stride(from: UInt8.max, through: 0, by: -51)))
print(Array(stride(from: Int.min, to: .max, by: .max)), Array(stride(from: UInt.max - 4, through: .max, by: 2)))
print(Array(stride(from: Int.min, through: .max, by: 1).prefix(2)), Array(stride(from: 3, to: 4, by: 9)))

// Repeating, filtering and appending.
for count in [128, 129, 2049, 5000] {
    let pairs = Array(repeating: (UInt8(3), 0.5), count: count)
    print(pairs.count, pairs.allSatisfy { $0 == (3, 0.5) }, terminator: " ")
}
var numbers = (0..<9).filter { $0 % 4 == 0 }
for count in 0...6 { numbers += numbers.prefix(count) }
print(numbers, numbers.filter { $0 > 9 }, Set(numbers).filter { $0 > 0 }.contains(8))
let squares = Dictionary(uniqueKeysWithValues: (0..<100).map { ($0, $0 * $0) }).filter { $0.value % 10 == 6 }
print(squares.count, squares[14] ?? 0, squares[15] ?? 0, squares.compactMapValues { $0 < 40 ? "\($0)" : nil }[6] ?? "")

// Editing a long string in place leaves its copies alone.
var text = "a string that is longer than fifteen bytes"
let original = text
text.removeFirst(2)
text.insert("é", at: text.index(text.startIndex, offsetBy: 6))
text.replaceSubrange(text.startIndex..<text.index(after: text.startIndex), with: text)
print(text, text.count, original)
text.removeSubrange(text.index(after: text.startIndex)..<text.index(text.endIndex, offsetBy: -14))
print(text, text == "s fifteen bytes", text == original)

let mixed = "aé語😀\r\nz"
print(mixed.count, Array(mixed.utf16), mixed.unicodeScalars.map(\.value), Array(mixed.utf16.reversed()))
print(Character("K") == "\u{212A}", Character("\u{212A}") == "K", Character("k") == "\u{212A}")
print(["1e3", ".5", "5.", "+1", "infinity", "0x10", "1_0", "e"].map { Double($0) ?? -1 })
