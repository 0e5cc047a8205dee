// CRC-32, SHA-256, base 64, varints and a bit set.
let crcTable: [UInt32] = (0...255).map { byte in
    (0..<8).reduce(UInt32(byte)) { value, _ in value & 1 == 1 ? 0xEDB88320 ^ (value >> 1) : value >> 1 }
}
func crc32(_ bytes: some Sequence<UInt8>) -> UInt32 {
    ~bytes.reduce(~UInt32(0)) { crcTable[Int(UInt8(truncatingIfNeeded: $0) ^ $1)] ^ ($0 >> 8) }
}

extension FixedWidthInteger {
    func rotatedRight(_ n: Int) -> Self { self >> n | self << (Self.bitWidth - n) }
    var hex: String {
        let digits = String(self, radix: 16)
        return String(repeating: "0", count: bitWidth / 4 - digits.count) + digits
    }
    var bigEndianBytes: [UInt8] { stride(from: bitWidth - 8, through: 0, by: -8).map { UInt8(truncatingIfNeeded: self >> $0) } }
    init<C: Collection>(bytes: C) where C.Element == UInt8 { self = bytes.reduce(0) { $0 << 8 | Self($1) } }
}

let primes = (2...311).filter { n in !(2..<n).contains { n % $0 == 0 } }
func fraction(ofRoot degree: Int, of n: Int) -> UInt32 {
    var root = Double(n).squareRoot()
    if degree == 3 { for _ in 1...50 { root -= (root * root * root - Double(n)) / (3 * root * root) } }
    return UInt32((root - root.rounded(.down)) * 4_294_967_296)
}

func sha256(_ message: String) -> String {
    let k = primes.map { fraction(ofRoot: 3, of: $0) }
    var h = primes[..<8].map { fraction(ofRoot: 2, of: $0) }
    var data = Array(message.utf8) + [0x80]
    data.append(contentsOf: repeatElement(0, count: (120 - data.count % 64) % 64))
    data += UInt64(message.utf8.count * 8).bigEndianBytes
    for block in stride(from: 0, to: data.count, by: 64) {
        var w = (0..<16).map { UInt32(bytes: data[(block + $0 * 4)...].prefix(4)) }
        for i in 16..<64 {
            let s0 = w[i - 15].rotatedRight(7) ^ w[i - 15].rotatedRight(18) ^ (w[i - 15] >> 3)
            let s1 = w[i - 2].rotatedRight(17) ^ w[i - 2].rotatedRight(19) ^ (w[i - 2] >> 10)
            w.append(w[i - 16] &+ s0 &+ w[i - 7] &+ s1)
        }
        var v = h
        for (constant, word) in zip(k, w) {
            let (a, e) = (v[0], v[4])
            let t1 = v[7] &+ (e.rotatedRight(6) ^ e.rotatedRight(11) ^ e.rotatedRight(25)) &+ ((e & v[5]) ^ (~e & v[6])) &+ constant &+ word
            let majority: UInt32 = (a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2])
            v = [t1 &+ (a.rotatedRight(2) ^ a.rotatedRight(13) ^ a.rotatedRight(22)) &+ majority] + v.dropLast()
            v[4] &+= t1
        }
        h = zip(h, v).map(&+)
    }
    return h.map(\.hex).joined()
}

func base64(_ bytes: [UInt8]) -> String {
    let alphabet = [UInt8(ascii: "A")...UInt8(ascii: "Z"), 97...122, 48...57].flatMap { $0 } + "+/".utf8
    var output = ""
    for start in stride(from: 0, to: bytes.count, by: 3) {
        let chunk = bytes[start..<min(start + 3, bytes.endIndex)]
        let bits = Int(bytes: chunk) << (8 * (3 - chunk.count))
        for i in 0...3 { output.append(i > chunk.count ? "=" : Character(UnicodeScalar(alphabet[bits >> (18 - 6 * i) & 63]))) }
    }
    return output
}

func varint<T: UnsignedInteger>(_ value: T) -> [UInt8] {
    value < 128 ? [UInt8(value)] : [UInt8(value & 127) | 128] + varint(value >> 7)
}

struct BitSet: Sequence, ExpressibleByArrayLiteral {
    var word: UInt64 = 0
    init(arrayLiteral members: Int...) { for member in members { word |= 1 << member } }
    func makeIterator() -> AnyIterator<Int> {
        var rest = word
        return AnyIterator {
            guard rest != 0 else { return nil }
            defer { rest &= rest - 1 }
            return rest.trailingZeroBitCount
        }
    }
}

print(crc32("123456789".utf8).hex, sha256("abc"), separator: "\n")
print(["Man", "Ma", "héllo"].map { base64([UInt8]($0.utf8)) }, varint(300 as UInt16), varint(UInt.max).count)
let bits: BitSet = [63, 3, 17]
print(Array(bits), bits.contains(17), bits.max()!, String(bits.word.byteSwapped, radix: 2).count)
print(UInt8("ff", radix: 16) as Any, Int8("200") as Any, Int32.max.addingReportingOverflow(1), (-7).signum(), UInt16(0xBEEF).words.count)
