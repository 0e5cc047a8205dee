// Multiplies, solves and relaxes matrices that are arrays of rows.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

typealias Matrix = [[Double]]

func multiply(_ a: Matrix, _ b: Matrix) -> Matrix {
    var product = Matrix(repeating: [Double](repeating: 0, count: b[0].count), count: a.count)
    for i in 0..<a.count {
        for j in 0..<b[0].count {
            for k in 0..<b.count { product[i][j] += a[i][k] * b[k][j] }
        }
    }
    return product
}

func solve(_ matrix: Matrix, _ values: [Double]) -> [Double] {
    var a = matrix, b = values
    let count = b.count
    for column in 0..<count {
        let pivot = (column..<count).max { abs(a[$0][column]) < abs(a[$1][column]) }!
        a.swapAt(column, pivot)
        b.swapAt(column, pivot)
        for row in (column + 1)..<count {
            let factor = a[row][column] / a[column][column]
            for k in column..<count { a[row][k] -= factor * a[column][k] }
            b[row] -= factor * b[column]
        }
    }
    for row in (0..<count).reversed() {
        for k in (row + 1)..<count { b[row] -= a[row][k] * b[k] }
        b[row] /= a[row][row]
    }
    return b
}

final class Plate {
    var heat: Matrix
    var next: Matrix

    init(_ heat: Matrix) {
        self.heat = heat
        next = heat
    }

    func relax() {
        for y in 1..<heat.count - 1 {
            for x in 1..<heat[y].count - 1 {
                next[y][x] = (heat[y - 1][x] + heat[y + 1][x] + heat[y][x - 1] + heat[y][x + 1]) / 4
            }
        }
        swap(&heat, &next)
    }
}

func run() {
    var random = Random(state: 22)
    let size = 120
    var trace = 0.0, norm = 0.0, heat = 0.0
    for _ in 0..<25 {
        let matrix = (0..<size).map { _ in (0..<size).map { _ in Double(random.next(below: 2000)) / 1000 - 1 } }
        let square = multiply(matrix, matrix)
        trace += (0..<size).reduce(0) { $0 + square[$1][$1] }
        for row in matrix.prefix(3) { norm += solve(square, row).map { abs($0) }.reduce(0, +) }
        let plate = Plate(matrix)
        for _ in 0..<80 { plate.relax() }
        heat += plate.heat[size / 2].reduce(0, +)
    }
    print("trace \(Int(trace * 1000)), norm \(Int(norm)), heat \(Int(heat * 1000))")
}

run()
