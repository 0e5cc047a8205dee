// A double-entry ledger with typed money, validation errors and a monthly report.
import Foundation

struct Money: Hashable, Comparable, AdditiveArithmetic, CustomStringConvertible, ExpressibleByIntegerLiteral {
    private(set) var cents: Int
    init(cents: Int) { self.cents = cents }
    init(integerLiteral value: Int) { cents = value * 100 }
    static func + (lhs: Money, rhs: Money) -> Money { Money(cents: lhs.cents + rhs.cents) }
    static func - (lhs: Money, rhs: Money) -> Money { Money(cents: lhs.cents - rhs.cents) }
    static func < (lhs: Money, rhs: Money) -> Bool { lhs.cents < rhs.cents }
    static func * (lhs: Money, rate: Double) -> Money { .init(cents: Int((Double(lhs.cents) * rate).rounded(.toNearestOrEven))) }
    var description: String {
        let (whole, part) = abs(cents).quotientAndRemainder(dividingBy: 100)
        var groups: [String] = []
        var digits = Substring(String(whole))
        while digits.count > 3 {
            groups.insert(String(digits.suffix(3)), at: 0)
            digits = digits.dropLast(3)
        }
        return (cents < 0 ? "-" : "") + "$" + ([String(digits)] + groups).joined(separator: ",") + String(format: ".%02d", part)
    }
}

enum Month: Int, CaseIterable, Comparable {
    case january = 1, february, march
    static func < (lhs: Self, rhs: Self) -> Bool { lhs.rawValue < rhs.rawValue }
}

enum LedgerError: Error, Equatable {
    case unknownAccount(String)
    case insufficientFunds(needed: Money, available: Money)
    case frozen
}

protocol LedgerObserver: AnyObject {
    func ledger(_ ledger: Ledger, didPost entry: Ledger.Entry)
}

final class Ledger {
    struct Entry: Identifiable {
        let id: Int
        let month: Month
        let from, to: String
        let amount: Money
        var memo: String? = nil
    }

    private(set) var balances: [String: Money] = [:]
    private(set) var entries: [Entry] = [] {
        didSet { if let last = entries.last { observer?.ledger(self, didPost: last) } }
    }
    weak var observer: LedgerObserver?
    var frozen = Set<String>()

    func open(_ names: String..., with deposit: Money = .zero) {
        names.forEach { balances[$0] = deposit }
    }

    @discardableResult
    func transfer(_ amount: Money, from: String, to: String, in month: Month, memo: String? = nil) throws -> Entry {
        guard let available = balances[from] else { throw LedgerError.unknownAccount(from) }
        guard balances.keys.contains(to) else { throw LedgerError.unknownAccount(to) }
        guard frozen.isDisjoint(with: [from, to]) else { throw LedgerError.frozen }
        if available < amount { throw LedgerError.insufficientFunds(needed: amount, available: available) }
        balances[from]! -= amount
        balances[to, default: 0] += amount
        let entry = Entry(id: entries.count + 1, month: month, from: from, to: to, amount: amount, memo: memo)
        entries.append(entry)
        return entry
    }
}

class Auditor: LedgerObserver {
    var flagged: [Int] = []
    func ledger(_ ledger: Ledger, didPost entry: Ledger.Entry) {
        if entry.amount >= 1_000 { flagged.append(entry.id) }
    }
    deinit { print("auditor flagged \(flagged)") }
}

let ledger = Ledger()
var auditor: Auditor? = Auditor()
ledger.observer = auditor
ledger.open("bank", with: 1_250_000)
ledger.open("ann", "bob", "cy")
let plan: [(Money, String, String, Month)] = [
    (5_000, "bank", "ann", .january), (120, "ann", "bob", .january), (300, "bob", "cy", .february),
    (Money(cents: 1999), "ann", "dee", .february), (2_500, "bank", "cy", .march), (75, "cy", "bob", .march),
]
for (index, (amount, from, to, month)) in plan.enumerated() {
    if index == 5 { ledger.frozen.insert("bob") }
    do {
        let entry = try ledger.transfer(amount, from: from, to: to, in: month)
        print("#\(entry.id) ok \(entry.memo ?? "-")")
    } catch LedgerError.insufficientFunds(let needed, let available) {
        print("short by \(needed - available)")
    } catch let error as LedgerError where error == .frozen {
        print("frozen")
    } catch {
        print("failed: \(error)")
    }
}
auditor = nil
let byMonth = Dictionary(grouping: ledger.entries, by: \.month)
for month in Month.allCases {
    let total = byMonth[month]?.map(\.amount).reduce(.zero, +) ?? .zero
    print("\(month)".capitalized.padding(toLength: 10, withPad: " ", startingAt: 0), total, total * 0.0175)
}
for (name, balance) in ledger.balances.sorted(by: { ($1.value, $0.key) < ($0.value, $1.key) }) {
    print(name, balance, separator: "\t")
}
print(ledger.entries.max { $0.amount < $1.amount }!)
print(Result { try ledger.transfer(1, from: "x", to: "y", in: .march) }.map(\.id))
