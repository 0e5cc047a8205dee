// Dates without Foundation, and a month of appointments.
enum Weekday: Int, CaseIterable { case monday = 1, tuesday, wednesday, thursday, friday, saturday, sunday }

struct Day: Hashable, Comparable {
    var year: Int, month: Int, day: Int

    static func length(ofMonth month: Int, in year: Int) -> Int {
        switch (month, year % 4, year % 100, year % 400) {
        case (2, _, _, 0), (2, 0, 1..., _): 29
        case (2, _, _, _): 28
        case (let m, _, _, _) where [4, 6, 9, 11].contains(m): 30
        default: 31
        }
    }

    var next: Day {
        var copy = self
        copy.day += 1
        if copy.day > Day.length(ofMonth: month, in: year) { (copy.day, copy.month) = (1, month % 12 + 1) }
        if (copy.month, copy.day) == (1, 1) { copy.year += 1 }
        return copy
    }

    var weekday: Weekday {
        let y = month < 3 ? year - 1 : year
        let n = (y + y / 4 - y / 100 + y / 400 + [0, 3, 2, 5, 0, 3, 5, 1, 4, 6, 2, 4][month - 1] + day) % 7
        return Weekday(rawValue: n) ?? .sunday
    }

    static func < (l: Day, r: Day) -> Bool { (l.year, l.month, l.day) < (r.year, r.month, r.day) }
}

extension BinaryInteger {
    func padded(to width: Int, with filler: Character = "0") -> String {
        let digits = String(self)
        return String(repeatElement(filler, count: Swift.max(0, width - digits.count))) + digits
    }
}

extension Day: CustomStringConvertible, CustomDebugStringConvertible {
    var description: String { "\(year)-\(month.padded(to: 2))-\(day.padded(to: 2))" }
    var debugDescription: String { "<\(description)>" }
}

indirect enum Rule {
    case every(Weekday), dayOfMonth(ClosedRange<Int>), not(Rule), all([Rule]), any([Rule])

    static func && (l: Rule, r: Rule) -> Rule { .all([l, r]) }
    static prefix func ! (rule: Rule) -> Rule { .not(rule) }
    static func ~= (rule: Rule, day: Day) -> Bool {
        switch rule {
        case .every(let weekday): day.weekday == weekday
        case .dayOfMonth(let range): range ~= day.day
        case .not(let inner): !(inner ~= day)
        case .all(let rules): rules.allSatisfy { $0 ~= day }
        case .any(let rules): rules.contains { $0 ~= day }
        }
    }
}

extension Collection {
    func chunked(into size: Int) -> [SubSequence] {
        var chunks: [SubSequence] = []
        var start = startIndex
        while start != endIndex {
            let end = index(start, offsetBy: size, limitedBy: endIndex) ?? endIndex
            chunks.append(self[start..<end])
            start = end
        }
        return chunks
    }
}

let first = Day(year: 2024, month: 2, day: 1)
let month = Array(sequence(first: first) { $0.next }.prefix(while: { $0.month == first.month }))
let weekend = Rule.any([.saturday, .sunday].map(Rule.every))
let review = Rule.every(.tuesday) && .dayOfMonth(8...14)
let cells = [Day?](repeating: nil, count: first.weekday.rawValue - 1) + month

print(Weekday.allCases.map { " " + "\($0)".prefix(2) }.joined(separator: " "))
for week in cells.chunked(into: 7) {
    var line = ""
    for cell in week {
        guard let day = cell else { line += "    "; continue }
        line += day.day.padded(to: 3, with: " ")
        switch day {
        case weekend: line.append(".")
        case review: line.append("*")
        default: line.append(" ")
        }
    }
    while line.last == " " { line.removeLast() }
    print(line)
}
print(month.filter { !weekend ~= $0 }.count, month.last as Any, month.suffix(2))

func merge(_ busy: [Range<Int>]) -> [Range<Int>] {
    busy.sorted { $0.lowerBound < $1.lowerBound }.reduce(into: []) { merged, slot in
        if let last = merged.last, last.upperBound >= slot.lowerBound {
            merged[merged.count - 1] = last.lowerBound..<max(last.upperBound, slot.upperBound)
        } else {
            merged.append(slot)
        }
    }
}
let busy = merge([13..<15, 9..<10, 14..<16, 10..<11])
print(busy, (8..<18).filter { hour in !busy.contains { $0.contains(hour) } })
print("1234567890".chunked(into: 4), Day(year: 1999, month: 12, day: 31).next)
