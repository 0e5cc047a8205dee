// Arithmetic on natural numbers of any size: factorials, Fibonacci numbers and powers.

struct Random {
    var state: UInt64

    mutating func next(below bound: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % bound
    }
}

struct Natural: CustomStringConvertible {
    static let base = 1_000_000_000
    private var limbs: [Int]

    init(_ value: Int) { limbs = [value] }

    private init(limbs: [Int]) {
        self.limbs = limbs
        while self.limbs.count > 1 && self.limbs.last == 0 { self.limbs.removeLast() }
    }

    static func + (a: Natural, b: Natural) -> Natural {
        var sum: [Int] = []
        var carry = 0
        for index in 0..<max(a.limbs.count, b.limbs.count) {
            carry += (index < a.limbs.count ? a.limbs[index] : 0) + (index < b.limbs.count ? b.limbs[index] : 0)
            sum.append(carry % base)
            carry /= base
        }
        return Natural(limbs: sum + [carry])
    }

    static func * (a: Natural, b: Natural) -> Natural {
        var product = [Int](repeating: 0, count: a.limbs.count + b.limbs.count)
        for (i, left) in a.limbs.enumerated() {
            var carry = 0
            for (j, right) in b.limbs.enumerated() {
                let cell = product[i + j] + left * right + carry
                product[i + j] = cell % base
                carry = cell / base
            }
            product[i + b.limbs.count] += carry
        }
        return Natural(limbs: product)
    }

    mutating func divide(by divisor: Int) -> Int {
        var remainder = 0
        for index in limbs.indices.reversed() {
            let dividend = remainder * Natural.base + limbs[index]
            (limbs[index], remainder) = dividend.quotientAndRemainder(dividingBy: divisor)
        }
        if limbs.count > 1 && limbs.last == 0 { limbs.removeLast() }
        return remainder
    }

    var description: String {
        limbs.dropLast().reversed().reduce(into: String(limbs.last!)) { text, limb in
            let digits = String(limb)
            text += String(repeating: "0", count: 9 - digits.count) + digits
        }
    }

    var digitSum: Int { description.compactMap { $0.wholeNumberValue }.reduce(0, +) }
}

func run() {
    var random = Random(state: 26)
    var factorial = (1...5_000).reduce(Natural(1)) { Natural($1) * $0 }
    print("factorial \(factorial.digitSum)")
    let remainders = (0..<3_000).reduce(0) { total, _ in total + factorial.divide(by: 2 + random.next(below: 999)) }
    print("remainders \(remainders)")

    var (previous, current) = (Natural(0), Natural(1))
    for _ in 0..<35_000 { (previous, current) = (current, previous + current) }
    print("fibonacci \(current.digitSum)")

    var power = Natural(7)
    for _ in 0..<16 { power = power * power }
    print("power \(power.digitSum)")
}

run()
