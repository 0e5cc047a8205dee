protocol Walker {}
protocol Swimmer {}
struct Duck: Walker, Swimmer {}

extension Walker { func move() {} }
extension Swimmer { func move() {} }

func read() -> Int { 1 }
func read() -> String { "" }
func feed(_ animal: any Walker) {}
func feed(_ animal: any Swimmer) {}

func use() {
    let decided: Int = read()
    let undecided = read()  // error: read
    feed(Duck())  // error: feed
    Duck().move()  // error: move
    let empty = []  // error: empty
    let mixed = [1, "a"]  // error: [Any]
    let meant = [1, "a" as Any]
    let type = Int  // error: Int.self
}
