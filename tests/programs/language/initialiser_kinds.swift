// Every kind of initialiser sets, replaces and gives up its fields in Swift's order.
final class Part {
    let name: String
    init(_ name: String) { self.name = name; print("make", name) }
    deinit { print("free", name) }
}
enum Fault: Error { case early, late }

struct Pair {
    var first = Part("default")
    let second: Part
    var both: (Part?, Int)
    init(flag: Bool) {
        if flag { first = Part("replaced") }
        second = Part("second")
        both = (flag ? Part("tuple") : nil, 0)
        both.1 = 7
    }
    init?(count: Int) {
        guard count > 0 else { return nil }
        second = Part("counted")
        if count > 5 { return nil }
        both = (nil, count)
    }
    init(text: String) throws {
        if text.isEmpty { throw Fault.early }
        self.init(flag: false)
        if text == "late" { throw Fault.late }
        both.1 = text.count
    }
    init?(halving count: Int) {
        self.init(count: count / 2)
        print("halved")
    }
    init(copying other: Pair) {
        self = other
        both.1 += 1
    }
}

enum Level {
    case low, high(Part)
    init?(_ value: Int) {
        switch value {
        case ..<0: return nil
        case 0...9: self = .low
        default: self = .high(Part("level"))
        }
        if value == 99 { return nil }
    }
}

class Shape {
    var sides: Int { didSet { print("sides", oldValue, "->", sides) } }
    let tag = Part("tag")
    required init(sides: Int = 3) {
        self.sides = sides
        self.sides += 0
        describe()
    }
    init?(checked sides: Int) {
        if sides < 3 { return nil }
        self.sides = sides
    }
    convenience init(square: Bool) {
        self.init(sides: square ? 4 : 5)
        sides += 10
    }
    convenience init(parsing text: String) throws {
        guard let count = Int(text) else { throw Fault.early }
        self.init(sides: count)
        if count > 100 { throw Fault.late }
    }
    class func standard() -> Self { self.init(sides: 6) }
    func describe() { print("shape", sides) }
    deinit { print("Shape.deinit") }
}

class Solid: Shape {
    let filling = Part("filling")
    override func describe() { print("solid", sides, filling.name) }
    deinit { print("Solid.deinit") }
}

final class Prism: Solid {
    let cap: Part
    required init(sides: Int) {
        cap = Part("cap")
        super.init(sides: sides)
        self.sides = sides * 2
    }
    override init?(checked sides: Int) {
        cap = Part("checked cap")
        super.init(checked: sides)
        if sides == 13 { return nil }
    }
    deinit { print("Prism.deinit") }
}

protocol Seeded { init(seed: Int) }
extension Seeded {
    init() { self.init(seed: 42) }
    init?(positive seed: Int) {
        guard seed > 0 else { return nil }
        self.init(seed: seed)
    }
}
struct Die: Seeded { let seed: Int }
class Deck: Seeded {
    let seed: Int
    required init(seed: Int) { self.seed = seed }
}
final class Tarot: Deck {}

struct Options {
    var width = 80
    var title: String?
    let fixed = 3
    lazy var area = width * fixed
    weak var owner: Part?
}

func section(_ title: String, _ body: () throws -> Void) {
    print("--", title)
    do { try body() } catch { print("threw", error) }
}

section("struct") { print(Pair(flag: true).both.1) }
for count in [0, 3, 8] { section("failable \(count)") { print(Pair(count: count) != nil) } }
for text in ["", "late", "fine"] { section("throwing \(text)") { print(try Pair(text: text).both.1) } }
for count in [1, 4] { section("delegating \(count)") { print(Pair(halving: count) != nil) } }
section("assigning") { print(Pair(copying: Pair(flag: false)).both.1) }
for value in [-1, 5, 50, 99] { section("enum \(value)") { print(Level(value) != nil) } }
section("default argument") { _ = Solid() }
section("convenience") { print(type(of: Prism(square: true))) }
section("class method") { print(type(of: Solid.standard())) }
for text in ["x", "7", "700"] { section("parsing \(text)") { _ = try Solid(parsing: text) } }
for sides in [1, 4, 13] { section("checked \(sides)") { print(Prism(checked: sides) != nil) } }
section("protocol") { print(Die().seed, Die(positive: 0) == nil, type(of: Tarot()), Tarot(positive: 2)!.seed) }
section("metatypes") {
    let kinds: [Shape.Type] = [Shape.self, Prism.self]
    for kind in kinds { _ = kind.init(sides: 8) }
}
section("memberwise") {
    let owner = Part("owner")
    var options = Options(width: 10, owner: owner)
    var preset = Options(title: "t", area: 1)
    print(options.area, options.title ?? "none", options.owner?.name ?? "none", preset.area, preset.width)
}
