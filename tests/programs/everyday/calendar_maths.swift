// Civil dates as a strideable type, interval merging and exact fractions.
struct Day: Strideable, Hashable, CustomStringConvertible, LosslessStringConvertible {
    enum Weekday: Int, CaseIterable { case thursday, friday, saturday, sunday, monday, tuesday, wednesday }
    let serial: Int
    static func isLeap(_ year: Int) -> Bool { year.isMultiple(of: 4) && (!year.isMultiple(of: 100) || year.isMultiple(of: 400)) }
    static func lengths(in year: Int) -> [Int] { [31, isLeap(year) ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31] }

    init(serial: Int) { self.serial = serial }
    init?(_ text: String) {
        let parts = text.split(separator: "-").compactMap { Int($0) }
        guard parts.count == 3, case 1970... = parts[0], case 1...12 = parts[1], 1...Day.lengths(in: parts[0])[parts[1] - 1] ~= parts[2] else { return nil }
        serial = (1970..<parts[0]).reduce(parts[2] - 1) { $0 + (Day.isLeap($1) ? 366 : 365) } + Day.lengths(in: parts[0]).prefix(parts[1] - 1).reduce(0, +)
    }

    var civil: (year: Int, month: Int, day: Int) {
        var rest = serial
        for year in 1970... {
            for (month, length) in zip(1..., Day.lengths(in: year)) {
                if rest < length { return (year, month, rest + 1) }
                rest -= length
            }
        }
        fatalError("unreachable")
    }
    var weekday: Weekday { Weekday.allCases[serial % 7] }
    var description: String {
        let (y, m, d) = civil
        return [y, m, d].map { $0 < 10 ? "0\($0)" : "\($0)" }.joined(separator: "-")
    }
    func distance(to other: Day) -> Int { other.serial - serial }
    func advanced(by n: Int) -> Day { Day(serial: serial + n) }
}

func merge<Bound>(_ ranges: [ClosedRange<Bound>]) -> [ClosedRange<Bound>] {
    ranges.sorted { $0.lowerBound < $1.lowerBound }.reduce(into: []) { merged, next in
        if let last = merged.last, last.overlaps(next) {
            merged[merged.count - 1] = last.lowerBound...max(last.upperBound, next.upperBound)
        } else {
            merged.append(next)
        }
    }
}

struct Fraction: SignedNumeric, Comparable, Hashable, CustomStringConvertible {
    let top: Int, bottom: Int
    init(_ top: Int, _ bottom: Int = 1) {
        precondition(bottom != 0, "zero denominator")
        var (a, b) = (abs(top), abs(bottom))
        while b != 0 { (a, b) = (b, a % b) }
        self.top = top / a * bottom.signum()
        self.bottom = abs(bottom) / a
    }
    init(integerLiteral value: IntegerLiteralType) { self.init(value) }
    init?(exactly source: some BinaryInteger) { self.init(Int(source)) }
    var magnitude: Fraction { Fraction(abs(top), bottom) }
    var description: String { bottom == 1 ? String(top) : "\(top)/\(bottom)" }
    static func + (a: Self, b: Self) -> Self { Self(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom) }
    static func - (a: Self, b: Self) -> Self { a + Self(-b.top, b.bottom) }
    static func * (a: Self, b: Self) -> Self { Self(a.top * b.top, a.bottom * b.bottom) }
    static func *= (a: inout Self, b: Self) { a = a * b }
    static func < (a: Self, b: Self) -> Bool { a.top * b.bottom < b.top * a.bottom }
}
extension Double { init(_ f: Fraction) { self = Double(f.top) / Double(f.bottom) } }

guard let start = Day("2024-02-26"), let end = Day("2024-03-12") else { fatalError() }
print(start.weekday, start.distance(to: end), Day("2023-02-29") as Any, String(end), start..<end)
let working = (start...end).filter { ![.saturday, .sunday].contains($0.weekday) }
print(working.count, working.suffix(2), Array(stride(from: start, to: end, by: 7)))
print((Day("2026-01-01")!..<Day("2027-01-01")!).filter { $0.civil.day == 13 && $0.weekday == .friday })
print(merge([start...start.advanced(by: 3), end...end, start.advanced(by: 2)...start.advanced(by: 5)]).map { "\($0)" })
print(merge([1...3, 8...10, 2...6]), merge([0.5...1, 1...2]), merge(["a"..."c", "b"..."k"]), (1...10).clamped(to: 4...20))
let harmonic = (1...8).map { Fraction(1, $0) }.reduce(0, +)
print(harmonic, -harmonic, abs(Fraction(3, -9)), Double(harmonic), [Fraction(1, 2), 2, Fraction(-1, 3)].sorted(), harmonic > 2)
