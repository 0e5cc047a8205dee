// Overloads must differ in something that a caller can see.
func area(of side: Int) -> Int { side }
func area(of side: Int) -> Double { 0 }
func area(of length: Int) throws -> Int { length } // error: area

struct Account {
    var balance = 0
    static var balance = 0
    var balance = "" // error: balance
    subscript(index: Int) -> Int { 0 }
    subscript(offset: Int) -> Int { 0 } // error: subscript
    func close() {}
}

extension Account {
    func close() {} // error: close
}

enum Coin {
    case heads, tails
    case heads // error: heads
}

struct Pair<T, T> {} // error: twice
