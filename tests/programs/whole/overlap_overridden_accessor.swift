// An overlapping access that only the whole program shows.
// trap: access
class Cell { var value = 0; func peek() -> Int { value } }
class Loud: Cell { override var value: Int { didSet { print("set") } } }
@inline(never) func change(_ value: inout Int, _ cell: Cell) { value += cell.peek() + 1 }
let cells = [Loud(), Cell(), Cell()]
change(&cells[0].value, cells[1])
change(&cells[1].value, cells[2])
print(cells.map(\.value))
change(&cells[1].value, cells[1])
