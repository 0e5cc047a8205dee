// Checks values that cross between generic and concrete code, in a program that polymorphic recursion makes erased.
func nest<T>(_ value: T, _ depth: Int) -> Int { depth == 0 ? 0 : 1 + nest([value], depth - 1) }
print(nest(0, 3))

@inline(never) func through<T>(_ value: T) -> T { [value, value][1] }
print([0, -1, 1 << 61, 1 << 62, -(1 << 62), -(1 << 62) - 1, Int.max, Int.min].map(through))
print([0.0, -0.0, 1, -2.5, 1e-300, 1e300, 1e77, 1e78, 5e-324, Double.infinity, Double.nan].map(through))
print(through(UInt64.max), through(Int8(-128)), through(UInt32.max), through(Float(-1.5)), through(false), through(()))
print(through(Int??.some(nil)) as Any, through(Int??.none) as Any, through(Character("é")), through(Int.self))

final class Noisy {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("deinit", name) }
}

struct Pair<First, Second> {
    var first: First
    var second: Second
    mutating func swapSecond(_ other: inout Second) { swap(&second, &other) }
}

extension Pair where First == Int {
    init(counting second: Second, from start: Int) {
        first = start
        self.second = second
        bump()
        first += Int.max / 2
    }

    mutating func bump() { first += 1 }
}

struct Record {
    var title: String?
    var pair: Pair<Int, Noisy>
    var range: Range<Int>
}

do {
    var record = Record(title: nil, pair: Pair(counting: Noisy("a"), from: 1), range: 1..<3)
    let before = record
    var other = Noisy("b")
    record.title = "some title that is long enough for the heap"
    record.title?.append("!")
    record.pair.first += 1
    record.pair.swapSecond(&other)
    let change = { record.pair.first -= 10 }
    change()
    print(record.title!, record.pair.first, record.pair.second.name, before.pair.first, before.title as Any, other.name)
}

struct Person { var name: String; var nickname: String?; var flags: Pair<Bool, Pair<Bool, Noisy>> }
print(MemoryLayout<Person>.size, MemoryLayout<Pair<Bool, String>>.size, MemoryLayout<Int?>.size)

func scratch<T>(_ values: [T]) -> [T] {
    let memory = UnsafeMutablePointer<T>.allocate(capacity: values.count)
    defer { memory.deallocate() }
    for (index, value) in values.enumerated() { (memory + index).initialize(to: value) }
    return (0..<values.count).reversed().map { (memory + $0).move() }
}
print(scratch([1, 2]), scratch([Pair(first: 1, second: "a"), Pair(first: 2, second: "b")]), scratch([Int8?.none, 3]))

var numbers: [Int16] = [1, 2, 3]
numbers.withUnsafeMutableBufferPointer { $0[0] += $0[2] }
func total(_ start: UnsafePointer<Int16>, _ count: Int) -> Int16 { (0..<count).reduce(0) { $0 + start[$1] } }
func clear(_ start: UnsafeMutablePointer<Int16>) { start[1] = 0 }
clear(&numbers)
print(numbers, total(numbers, 3), numbers.withUnsafeBytes { Array($0) })
do {
    var objects = [Noisy("c"), Noisy("d")]
    objects.withUnsafeMutableBufferPointer { buffer in
        buffer[0] = Noisy("e")
        print("replaced")
    }
    print(objects.map { $0.name })
}
