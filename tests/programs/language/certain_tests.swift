// A test that cannot fail covers a switch, or makes a loop endless.
class Animal { var name: String { "animal" } }
final class Cat: Animal { override var name: String { "cat" } }
protocol Sized { var size: Int { get } }
struct Crate: Sized { var size = 3 }

func name(of cat: Cat) -> String {
    switch cat {
    case let animal as Animal: return animal.name
    }
}

func size(of crate: Crate, _ count: Int?) -> Int {
    switch (crate, count) {
    case (let sized as Sized, let count?) where count > 1: return sized.size * count
    case (is Sized, let count as Any): return "\(count)".count
    default: return 0
    }
}

func isSized(_ crate: Crate) -> Bool {
    switch crate {
    case is Sized: return true
    }
}
print(isSized(Crate()))
print(name(of: Cat()), size(of: Crate(), 2), size(of: Crate(), 1), size(of: Crate(), nil))

func firstSquare(above limit: Int) -> Int {
    var root = 0
    while 1 > 0 {
        root += 1
        if root * root > limit { return root * root }
    }
}

func halved(_ start: Int) -> Int {
    var number = start
    repeat {
        if number % 2 == 1 { return number }
        number /= 2
    } while !false
}
print(firstSquare(above: 20), halved(40))
if 2 <= 1 { print("never") } else if 2 != 1, 1 >= 1, 1 < 2, 3 == 3 { print("always") }
if UInt64.max > 1, 0xFFFF_FFFF_FFFF_FFFF > UInt64(1), -1 < 0 { print("signs") }

// A cast pattern first unwraps a subject that is more optional than its type.
func kind<T>(_ value: Int??, _: T.Type) -> String {
    switch value {
    case let inner as T: return "T \(inner)"
    case let inner as Int?: return "optional \(inner as Any)"
    default: return "nil"
    }
}
print(kind(1, Any.self), kind(.some(nil), Any.self), kind(nil, Int?.self), kind(2, String.self), separator: ", ")
let animals: [Animal?] = [Cat(), Animal(), nil]
for case let cat as Cat in animals { print(cat.name) }
for case let object as AnyObject in animals { print(type(of: object)) }
for case let cat as Cat? in animals { print(cat?.name ?? "none") }
let things: [Any?] = [1, nil, Int?.none as Any]
for case let thing as Any in things { print(thing) }
for case is Int in things { print("an Int") }
