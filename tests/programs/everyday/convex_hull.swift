import Foundation
// Convex hulls, quadtrees and interpolation.
struct Point<S: FloatingPoint>: Hashable { var x, y: S
    static var zero: Self { .init(x: 0, y: 0) }
    static func - (a: Self, b: Self) -> Self { .init(x: a.x - b.x, y: a.y - b.y) }
    func cross(_ o: Self) -> S { x * o.y - y * o.x }
    var length: S { (x * x + y * y).squareRoot() } }
typealias P = Point<Double>
struct LCG: RandomNumberGenerator { var state: UInt64
    mutating func next() -> UInt64 { state = state &* 6364136223846793005 &+ 1442695040888963407; return state ^ (state >> 29) } }
var rng = LCG(state: 7)
let cloud = (0..<40).map { _ in P(x: .random(in: 0..<100, using: &rng), y: Double(Int.random(in: 0...99, using: &rng))) }
func hull<S>(_ points: [Point<S>]) -> [Point<S>] {
    let sorted = points.sorted { ($0.x, $0.y) < ($1.x, $1.y) }
    func half<C: Sequence<Point<S>>>(_ seq: C) -> ArraySlice<Point<S>> {
        var chain: [Point<S>] = []
        for p in seq {
            while chain.count >= 2, (chain[chain.count - 1] - chain[chain.count - 2]).cross(p - chain[chain.count - 2]) <= 0 { chain.removeLast() }
            chain.append(p)
        }
        return chain.dropLast()
    }
    return Array(half(sorted) + half(sorted.reversed()))
}
let ring = hull(cloud), edges = Array(zip(ring, ring.dropFirst() + [ring[0]]))
print(ring.count, String(format: "%.3f %.1f", abs(edges.reduce(0) { $0 + $1.0.cross($1.1) }) / 2, edges.map { ($1 - $0).length }.reduce(0, +)))
final class Quad { let xs, ys: Range<Double>; var points: [P] = []; var kids: (Quad, Quad, Quad, Quad)?
    init(_ xs: Range<Double>, _ ys: Range<Double>) { (self.xs, self.ys) = (xs, ys) }
    var children: [Quad] { kids.map { [$0.0, $0.1, $0.2, $0.3] } ?? [] }
    var depth: Int { 1 + (children.map(\.depth).max() ?? 0) }
    @discardableResult func insert(_ p: P) -> Bool {
        guard xs ~= p.x && ys.contains(p.y) else { return false }
        if kids == nil, points.count < 3 { points.append(p); return true }
        if kids == nil {
            let (mx, my) = ((xs.lowerBound + xs.upperBound) / 2, (ys.lowerBound + ys.upperBound) / 2)
            kids = (Quad(xs.lowerBound..<mx, ys.lowerBound..<my), Quad(mx..<xs.upperBound, ys.lowerBound..<my), Quad(xs.lowerBound..<mx, my..<ys.upperBound), Quad(mx..<xs.upperBound, my..<ys.upperBound))
        }
        return children.contains { $0.insert(p) }
    }
    func count(_ x: ClosedRange<Double>, _ y: ClosedRange<Double>) -> Int {
        guard xs.overlaps(x), ys.overlaps(y) else { return 0 }
        return points.count { x ~= $0.x && y ~= $0.y } + children.reduce(0) { $0 + $1.count(x, y) }
    } }
let quad = Quad(0..<100, 0..<100)
cloud.forEach { quad.insert($0) }
print(quad.depth, quad.count(0...50, 25...75), cloud.shuffled(using: &rng).prefix(2).map { Int($0.y) }, Bool.random(using: &rng))
extension Comparable { func clamped(to r: ClosedRange<Self>) -> Self { min(max(self, r.lowerBound), r.upperBound) } }
let ease: [(String, (Double) -> Double)] = [("lin", { $0 }), ("sin", { (1 - cos($0 * .pi)) / 2 }), ("exp", { pow(2, 10 * ($0 - 1)) })]
for (name, f) in ease { print(name, stride(from: -0.25, through: 1.25, by: 0.5).map { (f($0.clamped(to: 0...1)) * 1000).rounded(.towardZero) / 1000 }) }
print(Point<Float>(x: 3, y: 4).length, P.zero, 1e-7, Float(1) / 3, -Double.infinity, Double.ulpOfOne, 5.0.nextUp, (0.1 + 0.2).description, Int(exactly: 2.5) as Any)
