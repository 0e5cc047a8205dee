// Union-find, a segment tree, modular arithmetic and dynamic programming, written tersely.
let MOD = 1_000_000_007
struct ModInt: Numeric, Hashable, CustomStringConvertible {
    var v: Int
    init(_ x: Int) { v = (x % MOD + MOD) % MOD }
    init(integerLiteral x: Int) { self.init(x) }
    init?<T>(exactly source: T) where T: BinaryInteger { guard let x = Int(exactly: source) else { return nil }; self.init(x) }
    var magnitude: Int { v }
    var description: String { v.description }
    static func + (a: ModInt, b: ModInt) -> ModInt { ModInt(a.v + b.v) }
    static func - (a: ModInt, b: ModInt) -> ModInt { ModInt(a.v - b.v) }
    static func * (a: ModInt, b: ModInt) -> ModInt { ModInt(a.v * b.v) }
    static func *= (a: inout ModInt, b: ModInt) { a = a * b }
}
precedencegroup Power { higherThan: MultiplicationPrecedence associativity: right }
infix operator **: Power
func ** <T: Numeric>(base: T, exponent: Int) -> T {
    var (result, b, e): (T, T, Int) = (1, base, exponent)
    while e > 0 { if e & 1 != 0 { result *= b }; b *= e > 1 ? b : 1; e >>= 1 }
    return result
}
func gcd<T: BinaryInteger>(_ a: T, _ b: T) -> T { b == 0 ? a : gcd(b, a % b) }
func chmin<T: Comparable>(_ a: inout T, _ b: T) { if b < a { a = b } }

struct UnionFind {
    var parent: [Int]
    init(_ n: Int) { parent = .init(repeating: -1, count: n) }
    mutating func root(_ x: Int) -> Int {
        if parent[x] < 0 { return x }
        parent[x] = root(parent[x])
        return parent[x]
    }
    @discardableResult mutating func unite(_ a: Int, _ b: Int) -> Bool {
        var (x, y) = (root(a), root(b))
        if x == y { return false }
        if parent[x] > parent[y] { swap(&x, &y) }
        parent[x] += parent[y]; parent[y] = x
        return true
    }
}

struct SegmentTree<T> {
    let n: Int, identity: T, op: (T, T) -> T
    var data: [T]
    init(_ values: [T], _ identity: T, _ op: @escaping (T, T) -> T) {
        n = 1 << (Int.bitWidth - (values.count - 1).leadingZeroBitCount)
        self.identity = identity; self.op = op
        data = [T](repeating: identity, count: 2 * n)
        data.replaceSubrange(n..<n + values.count, with: values)
        for i in (1..<n).reversed() { data[i] = op(data[2 * i], data[2 * i + 1]) }
    }
    subscript<R: RangeExpression>(range: R) -> T where R.Bound == Int {
        let r = range.relative(to: 0..<n)
        var lo = r.lowerBound + n, hi = r.upperBound + n, left = identity, right = identity
        while lo < hi {
            if lo % 2 == 1 { left = op(left, data[lo]); lo += 1 }
            if hi % 2 == 1 { hi -= 1; right = op(data[hi], right) }
            lo /= 2; hi /= 2
        }
        return op(left, right)
    }
}

extension RandomAccessCollection where Element: Comparable {
    func lowerBound(_ x: Element) -> Index {
        var lo = startIndex, n = count
        while n > 0 {
            let half = n / 2, mid = index(lo, offsetBy: half)
            if self[mid] < x { lo = index(after: mid); n -= half + 1 } else { n = half }
        }
        return lo
    }
}
func permutations<C: Collection>(_ xs: C) -> [[C.Element]] {
    guard let head = xs.first else { return [[]] }
    return permutations(Array(xs.dropFirst())).flatMap { p in (0...p.count).map { p[..<$0] + [head] + p[$0...] } }
}

let a = "5 2 8 6 3 6 9 7".split(separator: " ").map { Int($0)! }
var lis = [Int]()
for x in a { let i = lis.lowerBound(x); if i == lis.count { lis += [x] } else { lis[i] = x } }
print(lis.map(String.init).joined(separator: " "), a.reduce(0, gcd), 2 ** 3 ** 2, 1.5 ** 2, ModInt(3) ** (MOD - 2) * 3)
let tree = SegmentTree(a, Int.max, min), text = SegmentTree(a.map { "\($0)" }, "", +)
print(tree[2...4], tree[5...], text[..<5], (1...20).map(ModInt.init(_:)).reduce(1, *))
var edges = [(0, 1, 4), (1, 2, 2), (0, 2, 3), (2, 3, 7), (1, 3, 5)]
edges.sort { $0.2 < $1.2 }
var uf = UnionFind(4)
print(edges.filter { uf.unite($0.0, $0.1) }.map { $0.2 }.reduce(0, +), uf.parent)
let INF = Int(1e18)
var dist = (0..<4).map { i in (0..<4).map { $0 == i ? 0 : INF } }
for (u, v, w) in edges { dist[u][v] = w; dist[v][u] = w }
for k in 0..<4 { for i in 0..<4 { for j in 0..<4 { let d = dist[i][k] + dist[k][j]; chmin(&dist[i][j], d) } } }
dist.forEach { print($0.map { "\($0)" }.joined(separator: " ")) }
print(permutations("abc").map { String($0) }.sorted(), a.reduce(into: [0]) { $0.append($0.last! + $1) })
print(zip(a, a[1...]).allSatisfy(<=) ? "Yes" : "No", a.enumerated().max { $0.element < $1.element }!, a.firstIndex(of: 4) ?? -1)
