// An entity-component store with type-erased columns.
protocol Component { static var name: String { get } }
extension Component { static var name: String { String(describing: self) } }
struct Position: Component { var x, y: Float }
struct Velocity: Component { var dx: Float = 0, dy: Float = 0 }
struct Health: Component { var points: UInt8; static let name = "HP" }

struct Entity: Hashable, Comparable, CustomDebugStringConvertible, RawRepresentable {
    let rawValue: UInt16
    static func < (a: Entity, b: Entity) -> Bool { a.rawValue < b.rawValue }
    var debugDescription: String { "#\(rawValue)" }
}
private protocol AnyColumn: AnyObject { func remove(_ e: Entity); var count: Int { get }; var kind: any Component.Type { get } }
private final class Column<C: Component>: AnyColumn {
    var rows = [Entity: C]()
    func remove(_ e: Entity) { rows[e] = nil }
    var count: Int { rows.count }
    var kind: any Component.Type { C.self }
    deinit { print("drop column", C.name) }
}
struct Settings { private var values = ["gravity": -1.0]
    subscript(key: String) -> Double { get { values[key] ?? 0 } set { values[key] = newValue } } }
final class World {
    private var columns: [ObjectIdentifier: AnyColumn] = [:]
    private var next: UInt16 = 0
    var settings = Settings()
    private func column<C: Component>(_: C.Type = C.self) -> Column<C> {
        if let known = columns[ObjectIdentifier(C.self)] as? Column<C> { return known }
        let made = Column<C>()
        columns[ObjectIdentifier(C.self)] = made
        return made
    }
    @discardableResult func spawn(_ parts: any Component...) -> Entity {
        defer { next += 1 }
        let e = Entity(rawValue: next)
        func attach<C: Component>(_ c: C) { self[e] = c }
        for part in parts { attach(part) }
        return e
    }
    subscript<C: Component>(e: Entity, as type: C.Type = C.self) -> C? { get { column().rows[e] } set { column().rows[e] = newValue } }
    func each<A: Component, B: Component>(_ body: (Entity, inout A, B) throws -> Void) rethrows {
        let a = column(A.self)
        for e in a.rows.keys.sorted() { if let b: B = self[e] { try body(e, &a.rows[e]!, b) } }
    }
    func despawn(_ e: Entity) { columns.values.forEach { $0.remove(e) } }
    func dropColumn(named name: String) { columns = columns.filter { $1.kind.name != name } }
    var summary: String { columns.values.map { "\($0.kind.name):\($0.count)" }.sorted().joined(separator: " ") }
}
let world = World()
let hero = world.spawn(Position(x: 0, y: 10), Velocity(dx: 1.5), Health(points: 250))
world.spawn(Position(x: 5, y: 5))
world.settings["wind"] = 0.25
for _ in 0..<3 {
    world[hero, as: Velocity.self]?.dy += Float(world.settings["gravity"])
    world.each { (_, p: inout Position, v: Velocity) in p.x += v.dx + Float(world.settings["wind"]); p.y += v.dy }
}
let (sum, overflow) = world[hero, as: Health.self]!.points.addingReportingOverflow(10)
print(world[hero] as Position? as Any, sum, overflow, world.summary, [hero], hero)
world.despawn(hero)
world.dropColumn(named: "HP")
print(world.summary)
