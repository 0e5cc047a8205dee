// Grades students and prints rankings and statistics.
import Foundation

struct Student: Hashable, Identifiable {
    let id: Int
    var name: String
    var scores: [String: [Double]] = [:]
    var nickname: String?
}

enum Grade: Character, CaseIterable, Comparable {
    case a = "A", b = "B", c = "C", f = "F"
    init(score: Double) {
        switch score {
        case 90...: self = .a
        case 75..<90: self = .b
        case 60..<75: self = .c
        default: self = .f
        }
    }
    static func < (lhs: Grade, rhs: Grade) -> Bool { lhs.rawValue > rhs.rawValue }
}

extension Array where Element == Double {
    var average: Double? { isEmpty ? nil : reduce(0, +) / Double(count) }
    var deviation: Double {
        guard let mean = average, count > 1 else { return 0 }
        return sqrt(map { pow($0 - mean, 2) }.reduce(0, +) / Double(count - 1))
    }
}
extension Double {
    func rounded(toPlaces places: Int) -> Double {
        let divisor = pow(10.0, Double(places))
        return (self * divisor).rounded() / divisor
    }
}

var students = ["Ada Byron", "alan turing", "Grace Hopper", "Émile Borel"].enumerated().map { Student(id: $0.offset + 1, name: $0.element) }
for i in students.indices {
    for (j, subject) in ["math", "art"].enumerated() {
        students[i].scores[subject] = (1...3).map { Double(55 + (i * 17 + j * 29 + $0 * 7) % 45) }
    }
}
students[1].nickname = "prof"
students[3].scores["art"]?.removeAll()
let averages = students.map { ($0, $0.scores.values.flatMap { $0 }.average ?? 0) }
for (rank, (student, average)) in averages.sorted(by: { $0.1 > $1.1 }).enumerated() {
    let initials = student.name.split(separator: " ").compactMap(\.first).map { $0.uppercased() }.joined(separator: ".")
    print("\(rank + 1). \(student.nickname?.capitalized ?? student.name) (\(initials)) \(average.rounded(toPlaces: 1)) \(Grade(score: average).rawValue)")
}
let math = students.compactMap { $0.scores["math"] }.joined().sorted()
print(math.first!, math.last!, String(format: "%.3f", math.deviation), math[math.count / 2])
let tally = averages.reduce(into: [Grade: Int]()) { $0[Grade(score: $1.1), default: 0] += 1 }
print(Grade.allCases.sorted().map { "\($0): \(tally[$0] ?? 0)" }.joined(separator: ", "))
print(students.first(where: { $0.scores.values.contains(where: \.isEmpty) })?.name.uppercased() ?? "none")
print(students.map(\.name).sorted { $0.lowercased() < $1.lowercased() }, Double(Int.max), Int(3.99), 5 / 2, 5.0 / 2, -7 % 3)
