class Account {}
final class Savings: Account {}

final class Ledger {
    var accounts: [Account] = []
    deinit { print("closed") }
}

@inline(never) func audit(_ account: Account) {
    let ledger = Ledger()
    for _ in 0..<3 {
        ledger.accounts.append(account) // shares
    }
    var savings = 0
    for account in ledger.accounts {
        if account is Savings { savings += 1 } // tests
    }
    var draft = ledger.accounts
    draft.removeLast() // copies
    print("</div><script> is only text", savings, draft.count)
}

audit(Savings())
