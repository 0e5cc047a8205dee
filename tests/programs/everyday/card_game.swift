// Deals poker hands from a seeded deck and ranks them.
struct Xorshift: RandomNumberGenerator {
    var state: UInt64 = 0x2545F4914F6CDD1D
    mutating func next() -> UInt64 {
        state ^= state << 13
        state ^= state >> 7
        state ^= state << 17
        return state
    }
}

enum Suit: Character, CaseIterable { case spades = "♠", hearts = "♥", diamonds = "♦", clubs = "♣" }

enum Rank: Int, CaseIterable, Comparable, Strideable {
    case two = 2, three, four, five, six, seven, eight, nine, ten, jack, queen, king, ace
    func distance(to other: Rank) -> Int { other.rawValue - rawValue }
    func advanced(by n: Int) -> Rank { Rank(rawValue: rawValue + n)! }
    static func < (a: Rank, b: Rank) -> Bool { a.rawValue < b.rawValue }
    var symbol: String {
        switch self {
        case ...(.ten): String(rawValue)
        default: String(describing: self).prefix(1).uppercased()
        }
    }
}

struct Card: Hashable, CustomStringConvertible {
    let rank: Rank
    let suit: Suit
    var description: String { "\(rank.symbol)\(suit.rawValue)" }
}

enum Score: Comparable {
    case highCard(Rank), pair(Rank), twoPair(Rank, Rank), trips(Rank), straight(Rank), flush, fullHouse(Rank), quads(Rank)

    init(_ hand: some Collection<Card>) {
        let groups = Dictionary(grouping: hand, by: { $0.rank }).map { (rank: $0.key, size: $0.value.count) }
            .sorted { ($0.size, $0.rank) > ($1.size, $1.rank) }
        let top = groups[0].rank
        self = switch groups.map(\.size) {
        case [4, 1]: .quads(top)
        case [3, 2]: .fullHouse(top)
        case [3, 1, 1]: .trips(top)
        case [2, 2, 1]: .twoPair(top, groups[1].rank)
        case let sizes where sizes.first == 2: .pair(top)
        case _ where Set(hand.map(\.suit)).count == 1: .flush
        case _ where groups.last!.rank.distance(to: top) == 4: .straight(top)
        default: .highCard(top)
        }
    }
}

protocol Player {
    var name: String { get }
    func discards(from hand: [Card]) -> [Card]
}
extension Player {
    var name: String { String(describing: type(of: self)) }
}
struct Cautious: Player {
    func discards(from hand: [Card]) -> [Card] { [] }
}
struct Greedy: Player {
    let limit: Rank
    func discards(from hand: [Card]) -> [Card] {
        hand.filter { card in card.rank < limit && hand.count(where: { $0.rank == card.rank }) == 1 }
    }
}

var rng = Xorshift()
let players: [any Player] = [Cautious(), Greedy(limit: .jack)]
var wins = Dictionary(uniqueKeysWithValues: players.map { ($0.name, 0) })
for round in 1...40 {
    var deck = Suit.allCases.flatMap { suit in Rank.allCases.map { Card(rank: $0, suit: suit) } }.shuffled(using: &rng)[...]
    let results = players.map { player -> (name: String, hand: [Card], score: Score) in
        var hand = Array(deck.prefix(5))
        deck.removeFirst(5)
        let dropped = Set(player.discards(from: hand))
        hand.removeAll(where: dropped.contains)
        while hand.count < 5, let card = deck.popFirst() { hand.append(card) }
        return (player.name, hand.sorted { $0.rank > $1.rank }, Score(hand))
    }
    let best = results.max { $0.score < $1.score }!
    wins[best.name]? += 1
    if round % 10 == 0 { print(round, best.name, best.hand, best.score) }
}
print(wins.sorted { $0.key < $1.key }, Array(Rank.ten ... .ace).map(\.symbol), Suit.allCases.firstIndex(of: .clubs)!)
