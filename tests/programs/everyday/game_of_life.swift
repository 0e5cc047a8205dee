// A sparse game of life, a grid that is a custom collection, and a maze searched breadth first.
struct Point: Hashable, Comparable {
    var x, y: Int
    static let zero = Point(x: 0, y: 0)
    static func + (a: Point, b: Point) -> Point { Point(x: a.x + b.x, y: a.y + b.y) }
    static func += (a: inout Point, b: Point) { a = a + b }
    static func < (a: Point, b: Point) -> Bool { (a.y, a.x) < (b.y, b.x) }
    var around: [Point] {
        (-1...1).flatMap { dy in (-1...1).compactMap { dx in dx == 0 && dy == 0 ? nil : self + Point(x: dx, y: dy) } }
    }
}

struct Matrix<Cell>: RandomAccessCollection, MutableCollection {
    let width: Int
    private var cells: [Cell]
    var height: Int { cells.count / width }
    var startIndex: Int { cells.startIndex }
    var endIndex: Int { cells.endIndex }

    init(rows: [[Cell]]) {
        width = rows.first?.count ?? 0
        cells = Array(rows.joined())
    }

    subscript(position: Int) -> Cell {
        get { cells[position] }
        set { cells[position] = newValue }
    }

    subscript(point: Point) -> Cell? {
        guard 0..<width ~= point.x, (0..<height).contains(point.y) else { return nil }
        return cells[point.y * width + point.x]
    }

    func point(of index: Index) -> Point { Point(x: index % width, y: index / width) }
    var rows: [SubSequence] { stride(from: 0, to: count, by: width).map { self[$0..<($0 + width)] } }
}

func generation(after alive: Set<Point>) -> Set<Point> {
    let counts = Dictionary(alive.flatMap(\.around).map { ($0, 1) }, uniquingKeysWith: +)
    return Set(counts.filter { point, n in n == 3 || n == 2 && alive.contains(point) }.keys)
}

let glider: Set = [Point(x: 1, y: 0), Point(x: 2, y: 1), Point(x: 0, y: 2), Point(x: 1, y: 2), Point(x: 2, y: 2)]
let history = Array(sequence(first: glider, next: generation).prefix(9))
print(history.map(\.count), history[4] == Set(glider.map { $0 + Point(x: 1, y: 1) }), history.last!.min()!)
for y in 2...4 { print(String((0...5).map { history[8].contains(Point(x: $0, y: y)) ? "#" : "." })) }

var maze = Matrix(rows: """
    S..#....
    .#.#.##.
    .#...#..
    .####.#.
    ......#E
    """.split(separator: "\n").map(Array.init))
let start = maze.point(of: maze.firstIndex(of: "S")!)
var cameFrom: [Point: Point] = [:]
var frontier: ArraySlice = [start]
search: while let current = frontier.popFirst() {
    for step in [(0, 1), (1, 0), (0, -1), (-1, 0)].map(Point.init) {
        let next = current + step
        guard let cell = maze[next], cell != "#", next != start, cameFrom[next] == nil else { continue }
        cameFrom[next] = current
        if cell == "E" {
            let path = sequence(first: current) { cameFrom[$0] }.dropLast()
            for point in path { maze[point.y * maze.width + point.x] = "*" }
            print("found in \(path.count + 1) steps")
            break search
        }
        frontier.append(next)
    }
}
print(maze.rows.map { String($0) }.joined(separator: "\n"))
maze.reverse()
print(String(maze.prefix(8)), maze.lastIndex(where: \.isLetter) ?? -1, maze.split(separator: "#").count)
