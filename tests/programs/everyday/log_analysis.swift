// Summarises a web server's log.
import Foundation

let raw = """
10.0.0.1 - alice [10/Oct/2023:13:55:36] "GET /index.html?lang=en&v=2 HTTP/1.1" 200 2326 0.031
10.0.0.2 - - [10/Oct/2023:13:55:59] "POST /api/login HTTP/1.1" 401 12 0.250
10.0.0.2 - - [10/Oct/2023:13:56:01] "POST /api/login HTTP/1.1" 401 12 0.240
192.168.1.7 - bob [10/Oct/2023:14:01:00] "GET /img/Logo.PNG HTTP/1.1" 304 - 0.002
garbage line
10.0.0.1 - alice [10/Oct/2023:14:20:10] "DELETE /api/items/42 HTTP/1.1" 500 1048576 1.900
"""

struct Address: Hashable, CustomStringConvertible {
    let bits: UInt32
    init?(_ text: String) {
        let octets = text.components(separatedBy: ".").compactMap(UInt8.init)
        guard octets.count == 4 else { return nil }
        bits = octets.reduce(0) { $0 << 8 + UInt32($1) }
    }
    var description: String { [24, 16, 8, 0].map { String(bits >> $0 & 255) }.joined(separator: ".") }
    func isIn(_ network: Address, prefix: Int) -> Bool { (bits ^ network.bits).leadingZeroBitCount >= prefix }
}

struct Entry {
    enum Method: String, CaseIterable { case get = "GET", post = "POST", delete = "DELETE" }
    enum Outcome: Int, Comparable {
        case success = 2, redirect, clientError, serverError
        static func < (a: Outcome, b: Outcome) -> Bool { a.rawValue < b.rawValue }
    }
    var address: Address
    var user: String?
    var second: Int
    var method: Method
    var path: String
    var query: [String: String]
    var outcome: Outcome
    var bytes: Int
    var latency: Double
}

extension Entry {
    init?(line: String) {
        let quoted = line.components(separatedBy: "\"")
        guard quoted.count == 3,
              let open = line.firstIndex(of: "["), let close = line.range(of: "]")?.lowerBound else { return nil }
        let head = quoted[0].split(separator: " "), request = quoted[1].split(separator: " ")
        let tail = quoted[2].trimmingCharacters(in: .whitespaces).components(separatedBy: .whitespaces)
        let clock = line[line.index(after: open)..<close].split(separator: ":").dropFirst().compactMap { Int($0) }
        let target = request[1].split(separator: "?", maxSplits: 1)
        guard let address = Address(String(head[0])), let method = Method(rawValue: .init(request[0])),
              let outcome = Int(tail[0]).flatMap({ Outcome(rawValue: $0 / 100) }) else { return nil }
        let pairs = (target.count > 1 ? target[1] : "").split(separator: "&").map { $0.split(separator: "=") }
        self.init(address: address, user: head[2] == "-" ? nil : head[2].capitalized, second: clock.reduce(0) { $0 * 60 + $1 },
                  method: method, path: String(target[0]), query: Dictionary(uniqueKeysWithValues: pairs.map { (String($0[0]), String($0[1])) }),
                  outcome: outcome, bytes: Int(tail[1]) ?? 0, latency: Double(tail[2]) ?? .nan)
    }
}

extension Collection where Element: BinaryFloatingPoint {
    func percentile(_ p: Element) -> Element? {
        guard !isEmpty else { return nil }
        let sorted = self.sorted(), rank = p / 100 * Element(count - 1)
        let (low, high) = (Int(rank.rounded(.down)), Int(rank.rounded(.up)))
        return sorted[low] + (sorted[high] - sorted[low]) * (rank - Element(low))
    }
}

func human(_ bytes: Int) -> String {
    let units = ["B", "KiB", "MiB"]
    let level = bytes == 0 ? 0 : min(units.count - 1, Int(log2(Double(bytes)) / 10))
    return level == 0 ? "\(bytes) B" : String(format: "%.1f ", Double(bytes) / Double(1 << (10 * level))) + units[level]
}

let lines = raw.components(separatedBy: .newlines)
let entries = lines.compactMap(Entry.init(line:))
print("parsed \(entries.count) of \(lines.count)")
for (outcome, group) in Dictionary(grouping: entries, by: \.outcome).sorted(by: { $0.0 < $1.0 }) {
    print(outcome, String(repeating: "█", count: group.count), human(group.map(\.bytes).reduce(0, +)), Set(group.map(\.path)).sorted())
}
print([50, 90].map { String(format: "p%.0f=%.3fs", $0, entries.map(\.latency).percentile($0) ?? 0) })
let suspicious = zip(entries, entries.dropFirst()).filter { a, b in
    a.address == b.address && [a, b].allSatisfy { $0.outcome == .clientError } && b.second - a.second < 10
}
print(suspicious.map(\.0.address), entries.filter { $0.address.isIn(Address("10.0.0.0")!, prefix: 8) }.count)
print(entries.compactMap(\.user), entries.first?.query.sorted(by: <).map { $0 + ":" + $1 } ?? [])
print(entries.filter { $0.path.lowercased().hasSuffix(".png") || $0.path.contains("items") }.map { $0.path.split(separator: "/").last! })
print(Entry.Method.allCases.map { method in (method.rawValue, entries.filter { $0.method == method }.count) })
