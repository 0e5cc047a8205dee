// A game world of entities, components and systems.
struct Entity: Hashable, Comparable, ExpressibleByIntegerLiteral {
    let id: UInt16
    init(integerLiteral value: UInt16) { id = value }
    static func < (a: Self, b: Self) -> Bool { a.id < b.id }
}

protocol Component {}
extension Component { static var key: ObjectIdentifier { .init(Self.self) } }

struct Vector: AdditiveArithmetic, Hashable {
    var x: Float = 0, y: Float = 0
    static let zero = Vector()
    var length: Float { (x * x + y * y).squareRoot() }
    static func + (a: Self, b: Self) -> Self { Self(x: a.x + b.x, y: a.y + b.y) }
    static func - (a: Self, b: Self) -> Self { Self(x: a.x - b.x, y: a.y - b.y) }
    static func * (a: Self, k: Float) -> Self { Self(x: a.x * k, y: a.y * k) }
}

struct Position: Component { var value: Vector }
struct Velocity: Component { var value: Vector }
struct Health: Component { var points: Int8 { didSet { points = max(0, points) } } }
enum Faction: Component, CaseIterable { case hero, monster }

private protocol AnyStorage: AnyObject {
    func remove(_ entity: Entity)
    func erased(_ entity: Entity) -> (any Component)?
}

private final class Storage<C: Component>: AnyStorage {
    var items: [Entity: C] = [:]
    func remove(_ entity: Entity) { items[entity] = nil }
    func erased(_ entity: Entity) -> (any Component)? { items[entity] }
}

protocol Event {}
struct Hit: Event { let attacker, victim: Entity; let damage: Int8 }
struct Died: Event { let entity: Entity }

final class World {
    private var storages: [ObjectIdentifier: AnyStorage] = [:]
    private var handlers: [(any Event) -> Void] = []
    private(set) var alive: Set<Entity> = []
    private var counter = (1 as UInt16)...

    private func storage<C>(_: C.Type) -> Storage<C> {
        if let existing = storages[C.key] as? Storage<C> { return existing }
        let made = Storage<C>()
        storages[C.key] = made
        return made
    }

    subscript<C: Component>(entity: Entity, _ type: C.Type = C.self) -> C? {
        get { storage(type).items[entity] }
        set { storage(type).items[entity] = newValue }
    }

    @discardableResult
    func spawn(_ components: any Component...) -> Entity {
        let entity = Entity(integerLiteral: counter.lowerBound)
        counter = (counter.lowerBound + 1)...
        func attach(_ component: some Component) { self[entity] = component }
        for component in components { attach(component) }
        alive.insert(entity)
        return entity
    }

    func despawn(_ entity: Entity) {
        alive.remove(entity)
        storages.values.forEach { $0.remove(entity) }
    }

    func each<A: Component, B: Component>(_ body: (Entity, inout A, B) -> Void) {
        for entity in alive.sorted() {
            guard var a: A = self[entity], let b = self[entity, B.self] else { continue }
            body(entity, &a, b)
            if alive.contains(entity) { self[entity] = a }
        }
    }

    func on<E: Event>(_ handle: @escaping (E) -> Void) { handlers.append { ($0 as? E).map(handle) } }
    func post(_ event: any Event) { handlers.forEach { $0(event) } }
    func describe(_ entity: Entity) -> [String] { storages.values.compactMap { $0.erased(entity) }.map { "\($0)" }.sorted() }
}

protocol System { func update(_ world: World, dt: Float) }

struct Movement: System {
    func update(_ world: World, dt: Float) {
        world.each { (_, position: inout Position, velocity: Velocity) in position.value += velocity.value * dt }
    }
}

struct Combat: System {
    var reach: Float = 1.5
    func update(_ world: World, dt _: Float) {
        world.each { (attacker, position: inout Position, faction: Faction) in
            let here = position.value
            let target = world.alive.sorted().first {
                world[$0] != faction && (world[$0, Position.self].map { ($0.value - here).length <= reach } ?? false)
            }
            if let target { world.post(Hit(attacker: attacker, victim: target, damage: faction == .hero ? 7 : 2)) }
        }
    }
}

let world = World()
let hero = world.spawn(Position(value: .zero), Velocity(value: .init(x: 1)), Health(points: 20), Faction.hero)
for x: Float in [2, 4.5] { world.spawn(Position(value: Vector(x: x, y: 0.5)), Health(points: 10), Faction.monster) }
world.on { [unowned world] (hit: Hit) in
    world[hit.victim, Health.self]?.points -= hit.damage
    print("\(hit.attacker.id) hits \(hit.victim.id)")
    if world[hit.victim, Health.self]?.points == 0 { world.post(Died(entity: hit.victim)) }
}
world.on { (death: Died) in print(death); world.despawn(death.entity) }
let systems: [any System] = [Movement(), Combat()]
for _ in 1...5 { for system in systems { system.update(world, dt: 0.75) } }
print(world.describe(hero), world.alive == [1], MemoryLayout<Vector>.stride)
