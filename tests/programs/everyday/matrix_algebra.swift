// Generic matrices and polynomials.
struct Matrix<Scalar: Numeric>: Equatable {
    let rows: Int, columns: Int
    fileprivate(set) var grid: [Scalar]
    init(rows: Int, columns: Int, _ entry: (Int, Int) -> Scalar = { _, _ in 0 }) {
        self.rows = rows
        self.columns = columns
        grid = (0..<rows * columns).map { entry($0 / columns, $0 % columns) }
    }
    static func identity(_ n: Int) -> Matrix { Matrix(rows: n, columns: n) { $0 == $1 ? 1 : 0 } }
    subscript(r: Int, c: Int) -> Scalar {
        get { assert(r < rows && c < columns, "out of range"); return grid[r * columns + c] }
        set { grid[r * columns + c] = newValue }
    }
    subscript(row r: Int) -> ArraySlice<Scalar> {
        get { grid[r * columns..<(r + 1) * columns] }
        set { grid[r * columns..<(r + 1) * columns] = newValue }
    }
    var transposed: Matrix { .init(rows: columns, columns: rows) { self[$1, $0] } }
    func map<T>(_ f: (Scalar) -> T) -> Matrix<T> { Matrix<T>(rows: rows, columns: columns) { f(self[$0, $1]) } }
    static func * (a: Matrix, b: Matrix) -> Matrix {
        Matrix(rows: a.rows, columns: b.columns) { r, c in (0..<a.columns).reduce(.zero) { $0 + a[r, $1] * b[$1, c] } }
    }
}
extension Matrix: ExpressibleByArrayLiteral {
    init(arrayLiteral rows: [Scalar]...) { self.init(rows: rows.count, columns: rows[0].count) { rows[$0][$1] } }
}
extension Matrix: CustomStringConvertible {
    var description: String { (0..<rows).map { self[row: $0].description }.joined(separator: "; ") }
}
extension Matrix where Scalar: FloatingPoint {
    var determinant: Scalar {
        var m = self, result: Scalar = 1
        for k in 0..<rows {
            guard let pivot = (k..<rows).max(by: { abs(m[$0, k]) < abs(m[$1, k]) }), m[pivot, k].magnitude > .ulpOfOne else { return 0 }
            if pivot != k {
                (m[row: k], m[row: pivot]) = (m[row: pivot], m[row: k])
                result.negate()
            }
            result *= m[k, k]
            for r in stride(from: k + 1, to: rows, by: 1) {
                let factor = m[r, k] / m[k, k]
                m[row: r] = ArraySlice(zip(m[row: r], m[row: k]).map { $0 - factor * $1 })
            }
        }
        return result
    }
}

struct Polynomial<T: SignedNumeric & Comparable>: CustomStringConvertible {
    var coefficients: [T]
    func callAsFunction(_ x: T) -> T { coefficients.reversed().reduce(0) { $0 * x + $1 } }
    var derivative: Self { Self(coefficients: coefficients.enumerated().dropFirst().map { T(exactly: $0)! * $1 }) }
    var description: String {
        coefficients.enumerated().filter { $1 != 0 }.reversed().map { power, c in
            "\(c < 0 ? "-" : "+") \(abs(c))" + (power > 0 ? "x" : "") + (power > 1 ? "^\(power)" : "")
        }.joined(separator: " ")
    }
}

let step: Matrix<Int> = [[1, 1], [1, 0]]
print(repeatElement(step, count: 30).reduce(.identity(2), *), step.transposed == step)
let m: Matrix = [[2.0, -1, 0], [4, 1, 2], [0.5, 3, 8]]
print(m.determinant, m.map(Float.init).determinant, (m * m.transposed)[row: 1], step.map(Double.init).determinant)
let p = Polynomial(coefficients: [-2.0, 0, 1])
let newton = sequence(first: 1.0) { $0 - p($0) / p.derivative($0) }
print(p, Polynomial(coefficients: [1, -3, 0, 4]).derivative, newton.first { abs(p($0)) < 1e-12 }!, Array(newton.prefix(3)))
