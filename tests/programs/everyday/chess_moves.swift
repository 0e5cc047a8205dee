// Generates chess moves on bit boards and counts them.
struct Square: Hashable, RawRepresentable, ExpressibleByStringLiteral, CustomStringConvertible {
    let rawValue: Int
    init?(rawValue: Int) {
        guard (0..<64).contains(rawValue) else { return nil }
        self.rawValue = rawValue
    }
    init(stringLiteral name: String) {
        let bytes = Array(name.utf8)
        rawValue = Int(bytes[0] - Character("a").asciiValue!) + 8 * (Int(String(name.last!))! - 1)
    }
    var file: Int { rawValue & 7 }
    var rank: Int { rawValue >> 3 }
    var description: String { "\(Character(UnicodeScalar(97 + file)!))\(rank + 1)" }
    func offset(_ step: (files: Int, ranks: Int)) -> Square? {
        0...7 ~= file + step.files ? Square(rawValue: rawValue + step.files + 8 * step.ranks) : nil
    }
}

struct Board: OptionSet, Hashable {
    let rawValue: UInt64
    init(rawValue: UInt64) { self.rawValue = rawValue }
    init(_ square: Square) { rawValue = 1 << UInt64(square.rawValue) }
    var squares: [Square] {
        Array(sequence(state: rawValue) { bits -> Square? in
            defer { bits &= bits &- 1 }
            return Square(rawValue: bits.trailingZeroBitCount)
        })
    }
}

enum Piece: Character, CaseIterable {
    case knight = "n", bishop = "b", rook = "r", queen = "q", king = "k"
    var steps: [(Int, Int)] {
        let straight = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        let diagonal = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
        switch self {
        case .knight: return diagonal.flatMap { [($0, $1 * 2), ($0 * 2, $1)] }
        case .bishop: return diagonal
        case .rook: return straight
        case .queen, .king: return straight + diagonal
        }
    }
    var slides: Bool { self != .knight && self != .king }
}

struct Position {
    var pieces: [Square: (piece: Piece, isWhite: Bool)] = [:]
    init(fen: String) {
        for (row, line) in fen.split(separator: "/").reversed().enumerated() {
            var file = 0
            for c in line {
                if let gap = Int(String(c)) { file += gap; continue }
                pieces[Square(rawValue: row * 8 + file)!] = (Piece(rawValue: Character(c.lowercased()))!, c.isUppercase)
                file += 1
            }
        }
    }
    func targets(from square: Square) -> Board {
        guard let (piece, isWhite) = pieces[square] else { return [] }
        var result = Board()
        for step in piece.steps {
            var cursor = square.offset(step)
            while let next = cursor, pieces[next]?.isWhite != isWhite {
                result.formUnion(Board(next))
                cursor = piece.slides && pieces[next] == nil ? next.offset(step) : nil
            }
        }
        return result
    }
    func count(depth: Int, white: Bool) -> Int {
        if depth == 0 { return 1 }
        return pieces.filter { $0.value.isWhite == white }.keys.reduce(0) { total, from in
            total + targets(from: from).squares.reduce(0) { sum, to in
                var next = self
                next.pieces[to] = next.pieces.removeValue(forKey: from)
                return sum + next.count(depth: depth - 1, white: !white)
            }
        }
    }
}

let position = Position(fen: "r3k3/8/2n5/8/4B3/8/8/R3K1N1")
print(position.targets(from: "g1").squares, position.targets(from: "e4").contains(Board("c6")), position.targets(from: "h8").isEmpty)
print((1...2).map { position.count(depth: $0, white: true) }, String(position.targets(from: "a1").rawValue, radix: 16, uppercase: true))
