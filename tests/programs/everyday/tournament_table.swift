// A round-robin league with ratings.
import Foundation

struct SplitMix: RandomNumberGenerator {
    var state: UInt64
    mutating func next() -> UInt64 {
        state &+= 0x9E37_79B9_7F4A_7C15
        var z = state
        z = (z ^ (z >> 30)) &* 0xBF58_476D_1CE4_E5B9
        z = (z ^ (z >> 27)) &* 0x94D0_49BB_1331_11EB
        return z ^ (z >> 31)
    }
}

final class Team: Hashable {
    let name: String
    var rating = 1500.0
    var record = (won: 0, drawn: 0, lost: 0)
    var goals: (for: Int, against: Int) = (0, 0)
    var points: Int { record.won * 3 + record.drawn }
    var difference: Int { goals.for - goals.against }

    init(_ name: String) { self.name = name }
    static func == (lhs: Team, rhs: Team) -> Bool { lhs === rhs }
    func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

typealias Fixture = (home: Team, away: Team)
typealias Ordering<T> = (T, T) -> Bool?

func descending<T, Key: Comparable>(_ key: @escaping (T) -> Key) -> Ordering<T> {
    { key($0) == key($1) ? nil : key($0) > key($1) }
}

infix operator <|>: LogicalDisjunctionPrecedence
func <|> <T>(first: @escaping Ordering<T>, second: @escaping Ordering<T>) -> Ordering<T> {
    { a, b in first(a, b) ?? second(a, b) }
}

struct Rounds: Sequence, IteratorProtocol {
    var circle: [Team]
    var played = 0
    mutating func next() -> [Fixture]? {
        guard played < circle.count - 1 else { return nil }
        defer {
            played += 1
            circle.insert(circle.removeLast(), at: 1)
        }
        return zip(circle, circle.reversed()).prefix(circle.count / 2).map { played % 2 == 0 ? ($0, $1) : ($1, $0) }
    }
}

func settle(_ team: Team, scored: Int, conceded: Int, opponentRating: Double, k: Double = 32) {
    let score: Double
    if scored > conceded {
        team.record.won += 1; score = 1
    } else if scored == conceded {
        team.record.drawn += 1; score = 0.5
    } else {
        team.record.lost += 1; score = 0
    }
    team.goals.for += scored
    team.goals.against += conceded
    team.rating += k * (score - 1 / (1 + pow(10, (opponentRating - team.rating) / 400)))
}

var random = SplitMix(state: 2024)
let teams = ["Ajax", "Benfica", "Celtic", "Dynamo", "Everton", "Fürth"].map(Team.init)
var beaten: [Team: Set<Team>] = [:]
for (round, fixtures) in Rounds(circle: teams).enumerated() {
    print("Round \(round + 1):", terminator: "")
    for (home, away) in fixtures {
        let (h, a) = (Int(random.next() % 5), Int(random.next() % 4))
        let before = home.rating
        settle(home, scored: h, conceded: a, opponentRating: away.rating)
        settle(away, scored: a, conceded: h, opponentRating: before)
        if h != a { beaten[h > a ? home : away, default: []].insert(h > a ? away : home) }
        print(" \(home.name.prefix(3)) \(h)-\(a) \(away.name.prefix(3))", terminator: ";")
    }
    print()
}

let order: Ordering<Team> = descending(\.points) <|> descending(\.difference) <|> descending { $0.goals.for }
for (place, team) in zip(1..., teams.sorted { order($0, $1) ?? ($0.name < $1.name) }) {
    let name = team.name + String(repeating: ".", count: 10 - team.name.count)
    print(String(format: "%2d", place), name, team.record, String(format: "%+3d %2d %7.1f", team.difference, team.points, team.rating))
}
let ratings = teams.map(\.rating)
let mean = ratings.reduce(0, +) / Double(ratings.count)
print(mean.rounded(), (sqrt(ratings.map { ($0 - mean) * ($0 - mean) }.reduce(0, +) / 6) * 100).rounded() / 100)
print(teams.map { beaten[$0]?.map(\.name).sorted().first ?? "-" })
