// Closures share the variables that they capture, and keep what they capture alive for as long as they live.
final class Resource {
    let name: String
    var onChange: (() -> Void)?
    init(_ name: String) { self.name = name }
    deinit { print("free", name) }
    func greet(_ other: String) -> String { "\(name) greets \(other)" }
    func watchWeakly() {
        onChange = { [weak self] in
            guard let self else { return print("gone") }
            print("changed", self.name)
        }
    }
    func watchUnowned() { onChange = { [unowned self] in print("changed", self.name) } }
}

func counters() -> (next: () -> Int, reset: () -> Void) {
    var count = 0
    func next() -> Int { count += 1; return count }
    return (next, { count = 0 })
}

func perIteration() {
    var actions: [() -> Int] = []
    var shared = 0
    for index in 1...3 {
        var own = index * 10
        actions.append { own += 1; shared += 1; return own + shared }
    }
    print(actions.map { $0() }, actions.map { $0() }, shared)
}

func captureLists() {
    var resource = Resource("first")
    var number = 1
    let early = { [resource, copy = number * 2] in print(resource.name, copy) }
    let late = { print(resource.name, number) }
    resource = Resource("second")
    number = 5
    early()
    late()
}

func nested(_ limit: Int) -> [Int] {
    var visited: [Int] = []
    func isEven(_ n: Int) -> Bool { visited.append(n); return n == 0 || isOdd(n - 1) }
    func isOdd(_ n: Int) -> Bool { n != 0 && isEven(n - 1) }
    func repeated<T>(_ value: T) -> [T] { Array(repeating: value, count: limit) }
    print(isEven(limit), repeated("x"), repeated(0.5))
    return visited
}

func lateValue(_ flag: Bool) -> () -> String {
    let resource: Resource
    var suffix: String
    if flag { resource = Resource("yes"); suffix = "!" } else { resource = Resource("no"); suffix = "?" }
    return { suffix += "."; return resource.name + suffix }
}

struct Accumulator {
    var sum = 0
    mutating func add(_ values: [Int]) { values.forEach { sum += $0 } }
}

func compose<A, B, C>(_ f: @escaping (A) -> B, _ g: @escaping (B) -> C) -> (A) -> C { { g(f($0)) } }
func twice(_ body: () throws -> Void) rethrows { try body(); try body() }
func either(_ first: Bool, _ second: @autoclosure () -> Bool) -> Bool { first || second() }
func memoised(_ body: @escaping ((Int) -> Int, Int) -> Int) -> (Int) -> Int {
    var cache: [Int: Int] = [:]
    func run(_ n: Int) -> Int {
        if let known = cache[n] { return known }
        let result = body(run, n)
        cache[n] = result
        return result
    }
    return run
}
class Animal { var sound: String { "..." } }
final class Dog: Animal { override var sound: String { "woof" } }
enum Wrapper { case number(Int) }

func conversions() {
    let makeDog: (Animal) -> Dog = { _ in Dog() }
    let general: (Dog) -> Animal? = makeDog
    let erased: (Dog) throws -> Any = makeDog
    print(general(Dog())!.sound, try! erased(Dog()) is Dog)
    let greet = Resource("bound").greet
    print(greet("you"), Resource.greet(Resource("unbound"))("me"))
    print([1, 2].map(Wrapper.number), ["a", "bc"].map(\.count), [3, 4].map(String.init), [5, 6].reduce(1, *))
}

let counter = counters()
print(counter.next(), counter.next())
counter.reset()
print(counter.next())
perIteration()
captureLists()
print(nested(4))
do {
    let describe = lateValue(true)
    print(describe(), describe(), lateValue(false)())
}
do {
    var resource: Resource? = Resource("watched")
    resource!.watchUnowned()
    resource?.onChange?()
    resource!.watchWeakly()
    let callback = resource!.onChange!
    callback()
    resource = nil
    callback()
}
var accumulator = Accumulator()
twice { accumulator.add([1, 2, 3]) }
print(accumulator.sum, either(true, { print("never"); return false }()))
print(compose({ (n: Int) in n + 1 }, { "\($0)!" })(41), memoised { fib, n in n < 2 ? n : fib(n - 1) + fib(n - 2) }(60))
conversions()
