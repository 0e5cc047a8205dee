// Learns exclusive-or with generic matrices, and differentiates with dual numbers.
import Foundation

struct Matrix<Scalar: Numeric> {
    let rows: Int, columns: Int
    fileprivate var cells: [Scalar]

    init(rows: Int, columns: Int, _ cell: (_ row: Int, _ column: Int) throws -> Scalar = { _, _ in .zero }) rethrows {
        (self.rows, self.columns) = (rows, columns)
        cells = try (0..<rows * columns).map { try cell($0 / columns, $0 % columns) }
    }

    subscript(row: Int, column: Int) -> Scalar {
        get { cells[row * columns + column] }
        set { cells[row * columns + column] = newValue }
    }
    static subscript(identity size: Int) -> Matrix { Matrix(rows: size, columns: size) { $0 == $1 ? 1 : 0 } }

    var transposed: Self { Self(rows: columns, columns: rows) { self[$1, $0] } }
    func map<T>(_ f: (Scalar) -> T) -> Matrix<T> { .init(rows: rows, columns: columns) { f(self[$0, $1]) } }
    func zipped(with other: Self, _ f: (Scalar, Scalar) -> Scalar) -> Self { Self(rows: rows, columns: columns) { f(self[$0, $1], other[$0, $1]) } }

    static func * (a: Self, b: Self) -> Self {
        assert(a.columns == b.rows, "shapes differ")
        return Self(rows: a.rows, columns: b.columns) { i, j in (0..<a.columns).reduce(0) { $0 + a[i, $1] * b[$1, j] } }
    }
    static func * (k: Scalar, m: Self) -> Self { m.map { k * $0 } }
    static func -= (a: inout Self, b: Self) { a = a.zipped(with: b, -) }
}

extension Matrix: Equatable {}
extension Matrix: ExpressibleByArrayLiteral {
    init(arrayLiteral rows: [Scalar]...) { self.init(rows: rows.count, columns: rows.first?.count ?? 0) { rows[$0][$1] } }
}

precedencegroup PowerPrecedence {
    higherThan: MultiplicationPrecedence
    associativity: right
}
infix operator **: PowerPrecedence
func ** <T>(base: Matrix<T>, exponent: Int) -> Matrix<T> {
    exponent == 0 ? Matrix[identity: base.rows] : base * base ** (exponent - 1)
}

protocol Layer {
    mutating func forward(_ input: Matrix<Double>) -> Matrix<Double>
    mutating func backward(_ gradient: Matrix<Double>, rate: Double) -> Matrix<Double>
}

struct Dense: Layer {
    var weights: Matrix<Double>
    private var input: Matrix<Double>?
    init(_ inputs: Int, _ outputs: Int) { weights = Matrix(rows: inputs + 1, columns: outputs) { sin(Double($0 * 7 + $1 * 3 + 1)) } }

    mutating func forward(_ x: Matrix<Double>) -> Matrix<Double> {
        input = Matrix(rows: x.rows, columns: x.columns + 1) { $1 < x.columns ? x[$0, $1] : 1 }
        return input! * weights
    }
    mutating func backward(_ gradient: Matrix<Double>, rate: Double) -> Matrix<Double> {
        let full = gradient * weights.transposed
        weights -= rate * (input!.transposed * gradient)
        return Matrix(rows: full.rows, columns: full.columns - 1) { full[$0, $1] }
    }
}

struct Tanh: Layer {
    var output: Matrix<Double> = []
    mutating func forward(_ input: Matrix<Double>) -> Matrix<Double> { output = input.map(tanh); return output }
    func backward(_ gradient: Matrix<Double>, rate _: Double) -> Matrix<Double> { gradient.zipped(with: output) { $0 * (1 - $1 * $1) } }
}

struct Chain<First: Layer, Second: Layer>: Layer {
    var first: First, second: Second
    mutating func forward(_ input: Matrix<Double>) -> Matrix<Double> { second.forward(first.forward(input)) }
    mutating func backward(_ gradient: Matrix<Double>, rate: Double) -> Matrix<Double> {
        first.backward(second.backward(gradient, rate: rate), rate: rate)
    }
}

extension Layer {
    func then(_ next: some Layer) -> some Layer { Chain(first: self, second: next) }
}

var model = Dense(2, 4).then(Tanh()).then(Dense(4, 1))
let inputs: Matrix<Double> = [[0, 0], [0, 1], [1, 0], [1, 1]], targets: Matrix = [[0.0], [1], [1], [0]]
for epoch in 0...300 {
    let error = model.forward(inputs).zipped(with: targets, -)
    if epoch % 100 == 0 { print(epoch, String(format: "%.4f", error.cells.map { $0 * $0 }.reduce(0, +))) }
    _ = model.backward(error, rate: 0.1)
}
print(model.forward(inputs).map { Int($0.rounded()) })
let fibonacci: Matrix<UInt32> = [[1, 1], [1, 0]]
print((fibonacci ** 20)[0, 1], fibonacci ** 0 == Matrix[identity: 2], type(of: fibonacci), Float(1) / 3)
