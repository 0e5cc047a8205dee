// Many integers and floats stay live in a loop whose rare paths grow an array and free objects.
final class Cell {
    let text: String
    init(_ number: Int) { text = "a text that is too long to be inline \(number)" }
}

@inline(never) func mix(_ turns: Int) {
    var (a, b, c, d, e, f, g, h) = (1, 2, 3, 4, 5, 6, 7, 8)
    var (p, q, r, s, t, u) = (0.5, 1.5, 2.5, 3.5, 4.5, 5.5)
    var sums: [Double] = []
    var cells = (0..<turns).map(Cell.init)
    for turn in 0..<turns {
        (a, b, c, d, e, f, g, h) = (b &+ turn, c ^ a, d &* 3, e &- b, f &+ c, g ^ d, h &+ e, a &* 5)
        (p, q, r, s, t, u) = (q + 1, r * 0.5, s - p, t * 0.25, u + q, p * 0.125)
        sums.append(p + t)
        cells.removeLast()
    }
    print(a, b, c, d, e, f, g, h)
    print(p, q, r, s, t, u, sums.count, sums[turns / 2], cells.count)
}

mix(1000 * CommandLine.arguments.count)
