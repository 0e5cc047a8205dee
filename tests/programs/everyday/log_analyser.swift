// Parses a server log and reports on it.
import Foundation

enum Level: Int, Comparable, CaseIterable, CustomStringConvertible {
    case debug, info, warning, error
    var description: String { ["DEBUG", "INFO", "WARN", "ERROR"][rawValue] }
    init?<S: StringProtocol>(named name: S) {
        guard let level = Self.allCases.first(where: { $0.description == name }) else { return nil }
        self = level
    }
    static func < (a: Level, b: Level) -> Bool { a.rawValue < b.rawValue }
}

struct Entry {
    var seconds: Int, level: Level, address: UInt32, message: String
    var fields: [String: String] {
        message.components(separatedBy: " ").reduce(into: [:]) { fields, word in
            if let equals = word.firstIndex(of: "=") {
                fields[String(word.prefix(upTo: equals))] = String(word.suffix(from: word.index(after: equals)))
            }
        }
    }
}

func parse(_ line: Substring) -> Entry? {
    guard line.hasPrefix("["), let close = line.firstIndex(of: "]") else { return nil }
    let clock = line[line.index(after: line.startIndex)..<close].split(separator: ":").compactMap { Int($0) }
    let rest = line[close...].dropFirst().split(separator: " ", maxSplits: 2)
    guard clock.count == 3, rest.count == 3, let level = Level(named: rest[0]) else { return nil }
    let octets = rest[1].split(separator: ".").map { UInt8($0) }
    guard octets.count == 4, !octets.contains(nil) else { return nil }
    return Entry(seconds: clock.reduce(0) { $0 * 60 + $1 }, level: level, address: octets.reduce(0) { $0 << 8 + UInt32($1!) }, message: String(rest[2]))
}

func dotted(_ address: UInt32) -> String { [24, 16, 8, 0].map { String((address >> $0) & 0xFF) }.joined(separator: ".") }

extension Sequence {
    func chunked(by belongTogether: (Element, Element) -> Bool) -> [[Element]] {
        reduce(into: []) { chunks, element in
            if let last = chunks.last?.last, belongTogether(last, element) { chunks[chunks.count - 1].append(element) } else { chunks.append([element]) }
        }
    }
}

let log = """
    [09:00:01] INFO 10.0.0.7 GET path=/index ms=12
    [09:00:03] WARN 192.168.1.20 GET path=/search?q=a=b ms=950
    garbage
    [09:02:10] ERROR 10.0.0.7 POST path=/login ms=3001 user=José
    [09:02:11] INFO 10.0.0.300 GET path=/x ms=1
    [09:02:15] DEBUG 10.0.0.7 cache miss
    [10:15:00] INFO 172.16.4.1 GET path=/index ms=8
    """
let entries = log.split(whereSeparator: \.isNewline).compactMap(parse)
print(entries.count, entries.map(\.level).max()!, entries.filter { $0.level >= .warning }.map { $0.fields["path", default: "-"] })
let times = entries.compactMap { $0.fields["ms"].flatMap { Int($0) } }.sorted()
print(times, times[Int(ceil(Double(times.count) * 0.5)) - 1], String(format: "%.2f", Double(times.reduce(0, +)) / Double(times.count)))
for (address, hits) in Dictionary(grouping: entries, by: \.address).sorted(by: { $0.key < $1.key }) {
    print(dotted(address).padding(toLength: 14, withPad: " ", startingAt: 0), String(repeating: "*", count: hits.count), String(format: "%08X", address))
}
print(entries.chunked { $1.seconds - $0.seconds < 60 }.map { String(format: "%02d:%02d x%d", $0[0].seconds / 3600, $0[0].seconds / 60 % 60, $0.count) })
print(entries.last { $0.message.lowercased().contains("josé") }?.message.replacingOccurrences(of: "=", with: ": ") ?? "")
print(log.count, log.utf8.count, log.filter { $0 == "\n" }.count, log.lastIndex(of: "[").map { log.distance(from: log.startIndex, to: $0) } ?? 0)
