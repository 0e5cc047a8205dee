// A scene graph with components, a state machine and a grid that is changed in place.
struct Vector: Hashable { var x = 0, y = 0 }
extension Vector: AdditiveArithmetic {
    static let zero = Vector()
    static func + (a: Self, b: Self) -> Self { Self(x: a.x + b.x, y: a.y + b.y) }
    static func - (a: Self, b: Self) -> Self { Self(x: a.x - b.x, y: a.y - b.y) }
}

struct Grid<Cell> {
    let size: (width: Int, height: Int)
    private var cells: [Cell]
    init(width: Int, height: Int, fill: (Vector) throws -> Cell) rethrows {
        size = (width, height)
        cells = []
        for y in 0..<height { for x in 0..<width { cells.append(try fill(Vector(x: x, y: y))) } }
    }
    subscript(point: Vector) -> Cell {
        get { self[point.x, point.y] }
        set { self[point.x, point.y] = newValue }
    }
    subscript(x: Int, y: Int) -> Cell {
        get { cells[(y % size.height) * size.width + x % size.width] }
        set(cell) { cells[(y % size.height) * size.width + x % size.width] = cell }
    }
    mutating func update(_ body: (inout Cell) -> Void) { for index in cells.indices { body(&cells[index]) } }
}

struct Flags: OptionSet {
    let rawValue: UInt8
    static let visible = Flags(rawValue: 1), solid = Flags(rawValue: 2), dirty = Flags(rawValue: 4)
    static let standard: Flags = [.visible, .solid]
}

protocol Component {
    static var priority: Int { get }
    mutating func update(_ node: Node, step: Int)
}
extension Component { static var priority: Int { 0 } }

struct Mover: Component {
    static let priority = 1
    var velocity: Vector
    mutating func update(_ node: Node, step: Int) {
        node.position += velocity
        if step % 2 == 1 { (velocity.x, velocity.y) = (velocity.y, velocity.x) }
    }
}
final class Fuse: Component {
    enum State { case idle(wait: Int), burning(left: Int, log: [Int]), spent }
    var state: State = .idle(wait: 1) { didSet { if case .spent = state { print("boom after", oldValue) } } }
    func update(_ node: Node, step: Int) {
        switch state {
        case .idle(0): state = .burning(left: 2, log: [])
        case .idle(var wait): wait -= 1; state = .idle(wait: wait)
        case .burning(1, _): state = .spent; node.removeFromParent()
        case .burning(let left, var log): log.append(step); state = .burning(left: left - 1, log: log)
        case .spent: break
        }
    }
    deinit { print("fuse gone") }
}

class Node: CustomStringConvertible {
    let name: String
    private(set) weak var parent: Node?
    private(set) var children: [Node] = []
    var flags: Flags = .standard
    var components: [any Component] = []
    var position = Vector.zero { didSet { if position != oldValue { flags.insert(.dirty) } } }
    var worldPosition: Vector {
        get { (parent?.worldPosition ?? .zero) + position }
        set { position = newValue - (parent?.worldPosition ?? .zero) }
    }
    var description: String { "\(type(of: self))(\(name) @\(worldPosition.x),\(worldPosition.y))" }

    required init(_ name: String) { self.name = name }
    convenience init(_ name: String, _ components: any Component..., configure: ((Node) -> Void)? = nil) {
        self.init(name)
        self.components = components.sorted { type(of: $0).priority > type(of: $1).priority }
        configure?(self)
    }
    deinit { print("destroy", name, children.count) }

    @discardableResult func add(_ child: Node) -> Self {
        child.removeFromParent()
        child.parent = self
        children.append(child)
        return self
    }
    func removeFromParent() {
        parent?.children.removeAll { $0 === self }
        parent = nil
    }
    func component<C: Component>(_: C.Type = C.self) -> C? { components.compactMap { $0 as? C }.first }
    func copy() -> Self {
        let copy = type(of: self).init(name + "'")
        (copy.position, copy.components) = (position, components)
        return copy
    }
    func tick(_ step: Int) {
        var updated = components
        for index in updated.indices { updated[index].update(self, step: step) }
        components = updated
        children.forEach { $0.tick(step) }
    }
    final func walk(depth: Int = 0, _ visit: (Node, Int) throws -> Void) rethrows {
        try visit(self, depth)
        for child in children where child.flags.contains(.visible) { try child.walk(depth: depth + 1, visit) }
    }
}
final class Sprite: Node {
    var glyph: Character = "*"
    override func tick(_ step: Int) {
        defer { glyph = step.isMultiple(of: 2) ? "+" : "x" }
        super.tick(step)
    }
}

func play() {
    let ship = Sprite("ship", Mover(velocity: Vector(x: 1))) { $0.position.y = 1 }
    let root = Node("root").add(ship.add(Sprite("bomb", Fuse(), Mover(velocity: .init(y: 1))))).add(ship.copy())
    root.children.last?.worldPosition.x += 3
    var grid = Grid(width: 6, height: 3) { _ in [Character]() }
    for step in 0..<5 {
        root.tick(step)
        root.walk { node, _ in
            guard let sprite = node as? Sprite, node.flags.remove(.dirty) != nil else { return }
            grid[node.worldPosition].append(sprite.glyph)
        }
    }
    grid.update { if $0.isEmpty { $0 = ["."] } }
    for y in 0..<grid.size.height { print((0..<grid.size.width).map { String(grid[$0, y]) }.joined(separator: " ")) }
    root.walk { print(String(repeating: "  ", count: $1) + "\($0)") }
    let mover: Mover? = ship.component()
    print(mover as Any, ship.component(Fuse.self) == nil)
}
play()
