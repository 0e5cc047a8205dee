// Closures that are handed down through recursion, wrapped again, stored and thrown through.
struct Stop: Error {}
final class Tracer {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("drop", name) }
}
indirect enum Tree { case leaf, node(Tree, Int, Tree) }

@inline(never) func walk(_ tree: Tree, _ visit: (Int) throws -> Void) rethrows {
    guard case let .node(left, value, right) = tree else { return }
    try walk(left, visit)
    try visit(value)
    try walk(right, visit)
}
@inline(never) func sum(_ n: Int, then next: @escaping (Int) -> Int) -> Int {
    n == 0 ? next(0) : sum(n - 1) { next($0 + n) }
}
@inline(never) func alternate(_ n: Int, _ first: () -> Void, _ second: () -> Void) {
    if n > 0 { first(); alternate(n - 1, second, first) }
}
var kept: [() -> String] = []
@inline(never) func callAndKeep(_ body: @escaping () -> String) { print(body()); kept.append(body) }
@inline(never) func twice(_ body: @escaping () -> String) { print(body(), body()) }
func build(_ range: Range<Int>) -> Tree {
    let middle = (range.lowerBound + range.upperBound) / 2
    return range.isEmpty ? .leaf : .node(build(range.lowerBound..<middle), middle, build(middle + 1..<range.upperBound))
}

func run() {
    var seen: [Int] = []
    do { try walk(build(0..<9)) { if $0 == 6 { throw Stop() }; seen.append($0) } } catch { print("stopped", seen) }
    print(sum(20) { $0 * 2 })
    var log = ""
    alternate(5, { log += "a" }, { log += "b" })
    print(log)
    do { let tracer = Tracer("kept"); callAndKeep { tracer.name } }
    do { let tracer = Tracer("passed"); twice { tracer.name } }
    print("clearing")
    kept = []
    print([3, 1, 2, 9, 8, 7, 4, 6, 5, 0].sorted { seen.append(0); return $0 > $1 }, seen.count > 6)
}
run()
