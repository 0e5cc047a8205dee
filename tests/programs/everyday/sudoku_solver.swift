// Solves a sudoku by constraint propagation and search.
struct Grid: CustomStringConvertible {
    static let digits = Set(1...9)
    static let units: [[Int]] = {
        let rows = (0..<9).map { r in (0..<9).map { r * 9 + $0 } }
        let columns = (0..<9).map { c in stride(from: c, to: 81, by: 9).map { $0 } }
        var boxes = [[Int]](repeating: [], count: 9)
        for cell in 0..<81 { boxes[cell / 27 * 3 + cell % 9 / 3].append(cell) }
        return rows + columns + boxes
    }()
    static let peers: [Set<Int>] = (0..<81).map { cell in
        Set(units.filter { $0.contains(cell) }.joined()).subtracting([cell])
    }

    var cells: [Int?]

    init?(_ text: String) {
        cells = text.filter { !$0.isWhitespace }.map { $0.wholeNumberValue }
        guard cells.count == 81 else { return nil }
    }

    subscript(row: Int, column: Int) -> Int? {
        get { cells[row * 9 + column] }
        set { cells[row * 9 + column] = newValue }
    }

    func candidates(at cell: Int) -> [Int] {
        Grid.digits.subtracting(Grid.peers[cell].compactMap { cells[$0] }).sorted()
    }

    func solved(steps: inout Int) -> Grid? {
        let open = cells.indices.filter { cells[$0] == nil }
        guard let (cell, options) = open.map({ ($0, candidates(at: $0)) }).min(by: { $0.1.count < $1.1.count }) else {
            return self
        }
        for option in options {
            steps += 1
            var next = self
            next.cells[cell] = option
            if let solution = next.solved(steps: &steps) { return solution }
        }
        return nil
    }

    var isValid: Bool { Self.units.allSatisfy { Set($0.compactMap { cells[$0] }) == Self.digits } }

    var description: String {
        var lines = [String]()
        for row in 0..<9 {
            if row > 0, row.isMultiple(of: 3) { lines.append(String(repeating: "-", count: 21)) }
            let chunks = stride(from: 0, through: 6, by: 3).map { start in
                (start..<start + 3).map { self[row, $0].map(String.init) ?? "." }.joined(separator: " ")
            }
            lines.append(chunks.joined(separator: " | "))
        }
        return lines.joined(separator: "\n")
    }
}

let puzzle = """
    53..7.... 6..195... .98....6.
    8...6...3 4..8.3..1 7...2...6
    .6....28. ...419..5 ....8..79
    """
if let grid = Grid(puzzle) {
    print(grid)
    var steps = 0
    let solution = grid.solved(steps: &steps)
    print(solution?.description ?? "no solution", steps, solution?.isValid == true, grid.isValid, separator: "\n")
}
print(Grid("123") == nil ? "rejected" : "accepted")
