// Bit sets, permutations and a sliding puzzle.
struct Bits<Word: FixedWidthInteger & UnsignedInteger>: SetAlgebra, Sequence, CustomStringConvertible {
    var word: Word = 0
    func contains(_ m: Int) -> Bool { word >> m & 1 == 1 }
    func union(_ o: Self) -> Self { Self(word: word | o.word) }
    func intersection(_ o: Self) -> Self { Self(word: word & o.word) }
    func symmetricDifference(_ o: Self) -> Self { Self(word: word ^ o.word) }
    @discardableResult mutating func insert(_ m: Int) -> (inserted: Bool, memberAfterInsert: Int) { defer { word |= 1 << m }; return (!contains(m), m) }
    @discardableResult mutating func remove(_ m: Int) -> Int? { defer { word &= ~(1 << m) }; return contains(m) ? m : nil }
    mutating func update(with m: Int) -> Int? { insert(m).inserted ? nil : m }
    mutating func formUnion(_ o: Self) { self = union(o) }
    mutating func formIntersection(_ o: Self) { self = intersection(o) }
    mutating func formSymmetricDifference(_ o: Self) { self = symmetricDifference(o) }
    func makeIterator() -> some IteratorProtocol<Int> { sequence(state: word) { w in w == 0 ? nil : { defer { w &= w - 1 }; return w.trailingZeroBitCount }() } }
    var description: String { "{" + map(String.init).joined(separator: ",") + "}/\(Word.bitWidth)" }
}
let a: Bits<UInt16> = [1, 3, 15], b = Bits<UInt16>(2...4)
print(a.union(b), a.subtracting(b), a.isSubset(of: b), a.word.nonzeroBitCount, String(a.word.byteSwapped, radix: 2), a.max()!)
extension MutableCollection where Self: BidirectionalCollection, Element: Comparable {
    mutating func nextPermutation() -> Bool {
        guard let i = indices.dropLast().last(where: { self[$0] < self[index(after: $0)] }) else { return false }
        swapAt(i, lastIndex { $0 > self[i] }!)
        self[index(after: i)...].reverse()
        return true
    }
}
var letters = Array("aabc"), all = [String]()
repeat { all.append(String(letters)) } while letters.nextPermutation()
print(all.count, all.suffix(3), all.firstIndex(of: "baca") ?? -1)
enum Move: Character, CaseIterable { case up = "U", down = "D", left = "L", right = "R"
    var delta: (row: Int, column: Int) { switch self { case .up: (-1, 0); case .down: (1, 0); case .left: (0, -1); case .right: (0, 1) } } }
struct Board: Hashable { var tiles: [UInt8]; static let side = 3, solved = Board(tiles: Array(1...8) + [0])
    func applying(_ m: Move) -> Board? {
        let hole = tiles.firstIndex(of: 0)!, (r, c) = hole.quotientAndRemainder(dividingBy: Self.side)
        guard case (0..<Self.side, 0..<Self.side) = (r + m.delta.row, c + m.delta.column) else { return nil }
        var next = self; next.tiles.swapAt(hole, hole + m.delta.row * Self.side + m.delta.column); return next } }
let start = "ULDLURRULD".compactMap(Move.init).reduce(Board.solved) { $0.applying($1) ?? $0 }
var came: [Board: (Board, Move)?] = [start: nil], frontier = [start]
search: while !frontier.isEmpty {
    frontier = frontier.flatMap { board in Move.allCases.compactMap { m -> Board? in
        guard let n = board.applying(m), came.index(forKey: n) == nil else { return nil }
        came[n] = (board, m); return n } }
    if came.keys.contains(.solved) { break search }
}
let path = sequence(state: Board.solved) { (at: inout Board) -> Move? in
    guard let (before, m) = came[at] ?? nil else { return nil }
    at = before; return m }
print(start.tiles, String(path.map(\.rawValue).reversed()), came.count, MemoryLayout<Move>.size, Int8.min.magnitude, UInt8(clamping: 300), Int16(truncatingIfNeeded: 70000))
