// A binary wire format with checksums.
enum DecodeError: Error { case truncated(needed: Int), badTag(UInt8), checksum(expected: UInt32, found: UInt32) }

struct Reader {
    private var bytes: ArraySlice<UInt8>
    init(_ bytes: some Sequence<UInt8>) { self.bytes = Array(bytes)[...] }
    var isAtEnd: Bool { bytes.isEmpty }

    mutating func take(_ count: Int) throws -> ArraySlice<UInt8> {
        guard bytes.count >= count else { throw DecodeError.truncated(needed: count - bytes.count) }
        defer { bytes = bytes.dropFirst(count) }
        return bytes.prefix(count)
    }
    mutating func read<T: Wire>(_ type: T.Type = T.self) throws -> T { try T(from: &self) }
}

protocol Wire {
    init(from reader: inout Reader) throws
    func write(to output: inout [UInt8])
}

extension Wire {
    var encoded: [UInt8] {
        var output = [UInt8]()
        write(to: &output)
        return output
    }
}

extension Wire where Self: FixedWidthInteger {
    init(from reader: inout Reader) throws {
        self = try reader.take(Self.bitWidth / 8).reduce(0) { $0 << 8 | Self(truncatingIfNeeded: $1) }
    }
    func write(to output: inout [UInt8]) {
        for shift in stride(from: Self.bitWidth - 8, through: 0, by: -8) { output.append(UInt8(truncatingIfNeeded: self >> shift)) }
    }
}
extension UInt8: Wire {}
extension Int16: Wire {}
extension UInt32: Wire {}
extension UInt64: Wire {}

extension Double: Wire {
    init(from reader: inout Reader) throws { self.init(bitPattern: try reader.read()) }
    func write(to output: inout [UInt8]) { bitPattern.write(to: &output) }
}

extension Array: Wire where Element: Wire {
    init(from reader: inout Reader) throws { self = try (0..<reader.read(UInt8.self)).map { _ in try reader.read() } }
    func write(to output: inout [UInt8]) {
        output.append(UInt8(count))
        forEach { $0.write(to: &output) }
    }
}

extension String: Wire {
    init(from reader: inout Reader) throws { self.init(decoding: try reader.read([UInt8].self), as: UTF8.self) }
    func write(to output: inout [UInt8]) { [UInt8](utf8).write(to: &output) }
}

enum Message: Wire, Equatable {
    case ping
    case reading(sensor: String, values: [Double])
    case move(dx: Int16, dy: Int16)

    init(from reader: inout Reader) throws {
        switch try reader.read() as UInt8 {
        case 0: self = .ping
        case 1: self = try .reading(sensor: reader.read(), values: reader.read())
        case 2: self = .move(dx: try reader.read(), dy: try reader.read())
        case let tag: throw DecodeError.badTag(tag)
        }
    }

    func write(to output: inout [UInt8]) {
        let fields: [any Wire] = switch self {
        case .ping: [UInt8(0)]
        case let .reading(sensor, values): [UInt8(1), sensor, values]
        case let .move(dx, dy): [2 as UInt8, dx, dy]
        }
        for field in fields { field.write(to: &output) }
    }
}

enum CRC32 {
    static let table: [UInt32] = (0..<256).map { byte in
        (0..<8).reduce(UInt32(byte)) { c, _ in c & 1 == 1 ? 0xEDB8_8320 ^ (c >> 1) : c >> 1 }
    }
    static func of<Bytes: Collection>(_ bytes: Bytes) -> UInt32 where Bytes.Element == UInt8 {
        ~bytes.reduce(~0) { table[Int(($0 ^ UInt32($1)) & 0xFF)] ^ ($0 >> 8) }
    }
}

func unframe(_ frame: [UInt8]) throws -> [Message] {
    var body = Reader(frame.dropLast(4)), trailer = Reader(frame.suffix(4))
    let messages: [Message] = try body.read()
    let (expected, found) = (CRC32.of(frame.dropLast(4)), try trailer.read(UInt32.self))
    if expected != found { throw DecodeError.checksum(expected: expected, found: found) }
    return messages
}

let sent: [Message] = [.ping, .reading(sensor: "température", values: [21.5, -.infinity]), .move(dx: -300, dy: .max)]
let frame = sent.encoded + CRC32.of(sent.encoded).encoded
print(frame.map { ($0 < 16 ? "0" : "") + String($0, radix: 16) }.joined())
print(try unframe(frame), try unframe(frame) == sent, String(CRC32.of("123456789".utf8), radix: 16, uppercase: true))
for position in [0, 1, 6] {
    var damaged = frame
    damaged[position] ^= 0b100
    do {
        _ = try unframe(damaged)
    } catch DecodeError.badTag(let tag) {
        print("tag", tag)
    } catch {
        print(error)
    }
}
