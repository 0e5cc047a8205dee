// A ledger with observers, undo and nested value types.
import Foundation

enum Currency: String, CaseIterable, CustomStringConvertible {
    case usd = "USD", eur = "EUR", gbp = "GBP"
    var description: String { rawValue }
}

struct Money: Comparable, CustomStringConvertible, ExpressibleByIntegerLiteral {
    private(set) var cents: Int
    init(cents: Int) { self.cents = cents }
    init(integerLiteral value: Int) { cents = value * 100 }
    static func < (a: Money, b: Money) -> Bool { a.cents < b.cents }
    static func + (a: Money, b: Money) -> Money { .init(cents: a.cents + b.cents) }
    static func += (a: inout Money, b: Money) { a = a + b }
    static prefix func - (a: Money) -> Money { Money(cents: -a.cents) }
    var description: String { (cents < 0 ? "-" : "") + String(format: "%d.%02d", abs(cents) / 100, abs(cents) % 100) }
}

enum LedgerError: Error {
    case unknownAccount(String)
    case insufficient(needed: Money, available: Money)
    case frozen
}

protocol LedgerDelegate: AnyObject {
    func ledger(_ ledger: Ledger, didApply entry: Ledger.Entry)
    func ledgerWillRollBack(_ ledger: Ledger)
}
extension LedgerDelegate { func ledgerWillRollBack(_ ledger: Ledger) { print("rolling back") } }

final class Ledger {
    struct Entry { let account: String; let amount: Money; var memo: String? = nil }
    struct Account {
        var balances: [Currency: Money] = [:]
        var isFrozen = false
        subscript(currency: Currency) -> Money {
            get { balances[currency] ?? 0 }
            set { balances[currency] = newValue == 0 ? nil : newValue }
        }
    }
    private(set) var accounts: [String: Account] = [:]
    private(set) var history: [Entry] = [] { didSet { if history.count > 4 { history.removeFirst() } } }
    private var undoStack: [() -> Void] = []
    weak var delegate: LedgerDelegate?
    static private(set) var instances = 0

    init(names: String...) {
        for name in names { accounts[name] = Account() }
        Self.instances += 1
    }
    deinit { Ledger.instances -= 1; print("ledger closed") }

    func freeze(_ name: String) { accounts[name]?.isFrozen.toggle() }

    func apply(_ amount: Money, _ currency: Currency = .usd, to name: String, memo: String? = nil) throws {
        guard let account = accounts[name] else { throw LedgerError.unknownAccount(name) }
        guard !account.isFrozen else { throw LedgerError.frozen }
        if account[currency] + amount < 0 { throw LedgerError.insufficient(needed: -amount, available: account[currency]) }
        accounts[name]![currency] += amount
        undoStack.append { [unowned self] in accounts[name]![currency] += -amount }
        let entry = Entry(account: name, amount: amount, memo: memo)
        history.append(entry)
        delegate?.ledger(self, didApply: entry)
    }

    @discardableResult
    func transaction<T>(_ body: (Ledger) throws -> T) rethrows -> T {
        let mark = undoStack.count
        var succeeded = false
        defer {
            if !succeeded {
                delegate?.ledgerWillRollBack(self)
                while undoStack.count > mark { undoStack.removeLast()() }
            }
        }
        let result = try body(self)
        succeeded = true
        return result
    }
}

class Auditor: LedgerDelegate {
    lazy var totals: [String: Money] = { print("opening the books"); return [:] }()
    func ledger(_ ledger: Ledger, didApply entry: Ledger.Entry) {
        totals[entry.account, default: 0] += entry.amount
        print("  \(entry.account): \(entry.amount)\(entry.memo.map { " (\($0))" } ?? "")")
    }
    deinit { print("auditor leaves", totals.sorted { $0.key < $1.key }.map { "\($0)=\($1)" }) }
}

func main() {
    let ledger = Ledger(names: "alice", "bob", "carol")
    var auditor: Auditor? = Auditor()
    ledger.delegate = auditor
    ledger.freeze("carol")
    let transfers: [(from: String, to: String, amount: Money)] = [
        ("alice", "bob", 30), ("bob", "dave", 5), ("bob", "alice", Money(cents: 9999)), ("alice", "carol", 1),
    ]
    try! ledger.apply(100, to: "alice", memo: "opening")
    try? ledger.apply(7, .eur, to: "bob")
    for (number, transfer) in transfers.enumerated() {
        do {
            try ledger.transaction {
                try $0.apply(-transfer.amount, to: transfer.from)
                try $0.apply(transfer.amount, to: transfer.to, memo: "#\(number)")
            }
        } catch LedgerError.insufficient(let needed, let available) {
            print("short by", needed + -available)
        } catch let LedgerError.unknownAccount(name) {
            print("who is \(name)?")
            auditor = nil
        } catch {
            print("failed:", error)
        }
    }
    for (name, account) in ledger.accounts.sorted(by: { $0.key < $1.key }) {
        print(name, Currency.allCases.compactMap { c in account.balances[c].map { "\($0) \(c)" } })
    }
    print(ledger.history.map(\.amount), Ledger.instances)
}
main()
print(Ledger.instances)
