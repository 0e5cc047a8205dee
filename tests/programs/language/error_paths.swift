// An error releases what was half built, runs deferred code, and writes back what was being changed.
final class Guard {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("free", name) }
}
enum Problem: Error, Equatable { case minor(Int), major(reason: String), unknown }
struct Other: Error {}
final class Fatal: Error { let code = 3 }

func make(_ name: String, fails: Bool = false) throws -> Guard {
    if fails { throw Problem.major(reason: name) }
    return Guard(name)
}
func join(_ a: Guard, _ b: Guard, _ c: Guard) -> String { a.name + b.name + c.name }

func partialValues() {
    print((try? join(make("a"), make("b"), make("c", fails: true))) ?? "no call")
    print((try? (make("t"), make("u", fails: true))) == nil)
    print((try? [make("e"), make("f", fails: true)])?.count ?? -1)
    print((try? "\(make("i").name) \(make("j", fails: true).name)") ?? "no text")
    print((try? ["x", "y", "z"].map { try make($0, fails: $0 == "z") }) == nil)
}

func layered(_ error: Error?) throws -> Int {
    let outer = Guard("outer")
    defer { print("defer one", outer.name) }
    for round in 1...2 {
        let inner = Guard("inner \(round)")
        defer {
            defer { print("nested defer") }
            print("defer", inner.name)
        }
        do {
            if round == 2, let error { throw error }
        } catch Problem.minor(let code) where code < 10 {
            print("recovered", code)
            continue
        } catch Problem.minor, Problem.unknown {
            return -1
        } catch let fatal as Fatal {
            throw Problem.minor(fatal.code)
        }
    }
    let late: Guard
    if error == nil { late = Guard("late") } else { return 1 }
    return late.name.count
}

struct Account {
    var balance = 10 { didSet { print("balance", balance) } }
    mutating func withdraw(_ amount: Int) throws {
        balance -= amount
        guard balance >= 0 else { throw Problem.minor(balance) }
    }
}

func resultBeforeDefer() -> Int {
    var value = 1
    defer { value = 100 }
    return value + 1
}

protocol Source { func next() throws -> Int }
struct Steady: Source { func next() -> Int { 5 } }
class Flaky: Source { func next() throws -> Int { throw Other() } }
final class Repaired: Flaky { override func next() -> Int { 6 } }

partialValues()
for error in [nil, Problem.minor(2), Problem.minor(20), Problem.major(reason: "disk"), Fatal(), Other()] as [Error?] {
    do {
        print("gave", try layered(error))
    } catch let problem as Problem where problem != .minor(3) {
        print("problem", problem)
    } catch {
        print("other", error)
    }
}
var accounts = ["main": Account()]
do {
    try accounts["main"]!.withdraw(4)
    try accounts["spare", default: Account()].withdraw(50)
} catch {
    print(error, accounts["main"]!.balance, accounts["spare"]?.balance ?? 0)
}
print(resultBeforeDefer())
print(([Steady(), Flaky(), Repaired()] as [Source]).map { try? $0.next() })
switch Result(catching: { try make("result", fails: true) }) {
case .success(let value): print(value.name)
case .failure(let error): print("failure", error)
}
