// Complex numbers, a fast Fourier transform, and statistics generic over floating-point types.
import Foundation

struct Complex<T: BinaryFloatingPoint>: Equatable {
    var re: T = 0
    var im: T = 0
    var magnitude: T { (re * re + im * im).squareRoot() }
    var conjugate: Self { Self(re: re, im: -im) }
    static func + (a: Self, b: Self) -> Self { Self(re: a.re + b.re, im: a.im + b.im) }
    static func - (a: Self, b: Self) -> Self { Self(re: a.re - b.re, im: a.im - b.im) }
    static func * (a: Self, b: Self) -> Self { Self(re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re) }
    static func polar(_ angle: Double) -> Self { Self(re: T(cos(angle)), im: T(sin(angle))) }
}

func fft<T>(_ input: [Complex<T>]) -> [Complex<T>] {
    let n = input.count
    precondition(n.nonzeroBitCount == 1, "length must be a power of two")
    guard n > 1 else { return input }
    let even = fft(stride(from: 0, to: n, by: 2).map { input[$0] })
    let odd = fft(stride(from: 1, to: n, by: 2).map { input[$0] })
    let twiddled = odd.enumerated().map { k, value in .polar(-2 * .pi * Double(k) / Double(n)) * value }
    return zip(even, twiddled).map(+) + zip(even, twiddled).map { $0 - $1 }
}

extension Collection where Element: BinaryFloatingPoint {
    var mean: Element { isEmpty ? .nan : reduce(0, +) / Element(count) }
    var variance: Element {
        let m = mean
        return map { ($0 - m) * ($0 - m) }.mean
    }
    var median: Element? {
        let ordered = sorted()
        guard !ordered.isEmpty else { return nil }
        let middle = count / 2
        return count % 2 == 0 ? (ordered[middle - 1] + ordered[middle]) / 2 : ordered[middle]
    }
}

extension Comparable {
    func clamped(to range: ClosedRange<Self>) -> Self { min(max(self, range.lowerBound), range.upperBound) }
}

extension Array {
    func windows(of size: Int) -> [ArraySlice<Element>] {
        count < size ? [] : (0...count - size).map { self[$0..<$0 + size] }
    }
}

let samples = (0..<32).map { i -> Double in
    let t = Double(i) / 32
    return 3 * sin(2 * .pi * 4 * t) + 0.5 * cos(2 * .pi * 9 * t) + 1
}
let spectrum = fft(samples.map { Complex(re: $0) }).prefix(16).map { $0.magnitude / 16 }
for (bin, level) in spectrum.enumerated() where level > 1e-9 {
    print(String(format: "%2d %6.3f ", bin, level) + String(repeating: "#", count: Int((level * 8).rounded()).clamped(to: 1...20)))
}
print(String(format: "%.4f %.4f %.4f", samples.mean, sqrt(samples.variance), samples.median ?? 0))
print(samples.windows(of: 8).prefix(3).map { (($0.mean * 100).rounded() / 100) })
let small: [Float] = [1.5, 2.25, -4, 8]
print(small.mean, small.variance, small.median!, [Double]().mean, fft(small.map { Complex(re: $0) })[0])
var histogram = [Int: Int]()
for sample in samples { histogram[Int(floor(sample + 0.001)), default: 0] += 1 }
print(histogram.keys.sorted().map { "\($0):\(histogram[$0]!)" }.joined(separator: " "))
print(Double(Float(0.1)), Int8(clamping: 300), 7.0.truncatingRemainder(dividingBy: 2.5), pow(2.0, 0.5) > 1.41, 1e21, 1.0 / 3)
