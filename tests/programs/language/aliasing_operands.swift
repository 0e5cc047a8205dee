// An operand keeps the value that it had when it was evaluated, whatever the rest of the statement changes.
final class Cell {
    var value: Int
    var next: Cell?
    init(_ value: Int, _ next: Cell? = nil) { self.value = value; self.next = next }
    deinit { print("free", value) }
}

struct Arena {
    var nodes: [Int] = [10]
    var names = ["root"]
    mutating func allocate() -> Int {
        nodes.append(nodes.count * 10 + 10)
        return nodes.count - 1
    }
    mutating func newest() -> Int { nodes[allocate()] }
    mutating func link() { nodes[0] = allocate() }
    mutating func rename() { names[0] = names[0] + names.removeLast() + { names = ["new"]; return "!" }() }
}

func show(_ values: [Int], _ count: Int) { print(values, count) }
func grow(_ values: inout [Int]) -> Int { values.append(0); return values.count }
func advance(_ cell: inout Cell) -> Int { cell = cell.next!; return cell.value }

func locals() {
    var values = [1, 2]
    show(values, grow(&values))
    values.append(contentsOf: values)
    values[values.count - 1] = values[0] + grow(&values)
    values += values.prefix(1)
    print(values)

    var index = 0
    (index, values[index]) = (2, 99)
    (values[0], values[1]) = (values[1], values[0])
    print(index, values)

    var text = "ab"
    text += text
    text = text + String(text.removeLast()) + text
    print(text)

    var pair = (first: [1], second: [2])
    pair = (pair.second, pair.first)
    (pair.first, pair.second) = (pair.second + pair.first, pair.first)
    print(pair)
}

func references() {
    var cursor = Cell(1, Cell(2, Cell(3, Cell(4))))
    cursor.value = advance(&cursor) * 100
    print(cursor.value)
    (cursor, cursor.value) = (cursor.next!, -2)
    print(cursor.value)
    cursor = cursor.next!
    print(cursor.value)
}

func iteration() {
    var values = [1, 2, 3]
    for value in values { values.append(value * 2) }
    var state: [Int]? = values
    if let snapshot = state {
        state?.removeAll()
        print(snapshot, state ?? [])
    }
    var action = { print("first") }
    action = { [action] in action(); print("second") }
    action()
}

var shared = [0]
func extend() -> Int { shared.append(shared.count); return shared.count - 1 }

locals()
references()
iteration()
var arena = Arena()
print(arena.newest())
arena.link()
arena.rename()
print(arena.nodes, arena.names)
print(shared[extend()], shared.count)
show(shared, extend())
