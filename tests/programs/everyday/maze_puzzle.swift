// Grid puzzles: a shortest path with turning costs, regions, and a cellular automaton.
struct Point: Hashable {
    var x, y: Int
    static func + (p: Point, d: Direction) -> Point { Point(x: p.x + d.delta.dx, y: p.y + d.delta.dy) }
    var neighbours: [Point] { Direction.allCases.map { self + $0 } }
    var around: some Sequence<Point> {
        (-1...1).flatMap { dy in (-1...1).compactMap { dx in dx == 0 && dy == 0 ? nil : Point(x: x + dx, y: y + dy) } }
    }
}

enum Direction: Character, CaseIterable {
    case north = "^", east = ">", south = "v", west = "<"
    var delta: (dx: Int, dy: Int) { [.north: (0, -1), .east: (1, 0), .south: (0, 1), .west: (-1, 0)][self]! }
}

extension CaseIterable where Self: Equatable, AllCases.Index == Int {
    func rotated(by steps: Int) -> Self {
        let all = Self.allCases
        return all[(all.firstIndex(of: self)! + steps + all.count) % all.count]
    }
}

struct Grid<Cell>: Collection {
    struct Index: Comparable {
        fileprivate let offset: Int
        static func < (a: Index, b: Index) -> Bool { a.offset < b.offset }
    }
    private var cells: [Cell]
    let width: Int

    init(_ text: String, parse: (Character) -> Cell) {
        let rows = text.split(separator: "\n")
        width = rows.map(\.count).max() ?? 0
        cells = rows.joined().map(parse)
    }

    var startIndex: Index { Index(offset: 0) }
    var endIndex: Index { Index(offset: cells.count) }
    func index(after i: Index) -> Index { Index(offset: i.offset + 1) }
    subscript(i: Index) -> (point: Point, cell: Cell) { (Point(x: i.offset % width, y: i.offset / width), cells[i.offset]) }
    subscript(p: Point) -> Cell? {
        get { (0..<width).contains(p.x) && cells.indices ~= p.y * width + p.x ? cells[p.y * width + p.x] : nil }
        set { if let newValue, self[p] != nil { cells[p.y * width + p.x] = newValue } }
    }
}

extension Grid where Cell == Character {
    init(_ text: String) { self.init(text) { $0 } }
    var picture: String { stride(from: 0, to: count, by: width).map { String(cells[$0..<$0 + width]) }.joined(separator: "\n") }
}

func cheapestPath<State: Hashable, Cost: Comparable & AdditiveArithmetic>(
    from start: State, isGoal: (State) -> Bool, moves: (State) -> [(State, cost: Cost)]
) -> (cost: Cost, path: [State])? {
    var best = [start: Cost.zero], parent = [State: State]()
    var queue = [(state: start, cost: Cost.zero)]
    while let index = queue.indices.min(by: { queue[$0].cost < queue[$1].cost }) {
        let (state, cost) = queue.remove(at: index)
        if isGoal(state) { return (cost, sequence(first: state) { parent[$0] }.reversed()) }
        for (next, step) in moves(state) where best[next].map({ cost + step < $0 }) ?? true {
            (best[next], parent[next]) = (cost + step, state)
            queue.append((next, cost + step))
        }
    }
    return nil
}

var maze = Grid("""
    #########
    #S..#..E#
    #.#.#.#.#
    #.#...#.#
    #.......#
    #########
    """)
struct Pose: Hashable { var at: Point, facing = Direction.east }
guard let start = maze.first(where: { $0.cell == "S" })?.point else { fatalError("no start") }
func moves(from pose: Pose) -> [(Pose, cost: Int)] {
    let turns = [-1, 1].map { (Pose(at: pose.at, facing: pose.facing.rotated(by: $0)), cost: 100) }
    return maze[pose.at + pose.facing] == "#" ? turns : turns + [(Pose(at: pose.at + pose.facing, facing: pose.facing), 1)]
}
if let (cost, path) = cheapestPath(from: Pose(at: start), isGoal: { maze[$0.at] == "E" }, moves: moves) {
    for pose in path.dropLast() where pose.at != start { maze[pose.at] = pose.facing.rawValue }
    print(cost, maze.picture, separator: "\n")
}

let garden = Grid("1123\n1223\n4423") { $0.wholeNumberValue! }
var unvisited = Set(garden.map(\.point)), prices: [Int: Int] = [:]
while let seed = unvisited.popFirst() {
    var region: Set = [seed], frontier = region
    while !frontier.isEmpty {
        frontier = Set(frontier.flatMap(\.neighbours).filter { garden[$0] == garden[seed] }).subtracting(region)
        region.formUnion(frontier)
    }
    unvisited.subtract(region)
    prices[garden[seed]!, default: 0] += region.count * region.flatMap(\.neighbours).filter { !region.contains($0) }.count
}
print(prices.keys.sorted().map { prices[$0]! })

let glider = Set(Grid(".#.\n..#\n###").filter { $0.cell == "#" }.map(\.point))
let generations = sequence(first: glider) { live in
    let counts = Dictionary(live.flatMap(\.around).map { ($0, 1) }, uniquingKeysWith: +)
    return Set(counts.filter { $0.value == 3 || $0.value == 2 && live.contains($0.key) }.keys)
}
print(generations.dropFirst(4).first { _ in true } == Set(glider.map { $0 + .east + .south }))
