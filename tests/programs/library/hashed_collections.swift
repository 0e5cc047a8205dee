// Checks Set and Dictionary against a plain array through inserts, removals and copies.
var seed: UInt64 = 11
func draw(_ bound: Int) -> Int {
    seed = seed &* 6364136223846793005 &+ 1442695040888963407
    return Int(seed >> 33) % bound
}
struct Clumped: Hashable {
    let value: Int
    func hash(into hasher: inout Hasher) { hasher.combine(value / 4) }
}
var model = [Int?](repeating: nil, count: 200)
var table: [Clumped: Int] = [:]
var members: Set<Int> = []
var mismatches = 0
for step in 0..<3000 {
    let key = draw(200)
    let (tableBefore, countBefore) = (step % 50 == 0 ? table : [:], step % 50 == 0 ? table.count : 0)
    switch draw(5) {
    case 0:
        if table.removeValue(forKey: Clumped(value: key)) != model[key] { mismatches += 1 }
        model[key] = nil
        members.remove(key << 32)
    case 1:
        table[Clumped(value: key)]? += 1
        model[key]? += 1
    case 2:
        _ = table[Clumped(value: key)].take()
        model[key] = nil
        members.subtract([key << 32])
    default:
        table[Clumped(value: key), default: 0] += step
        model[key] = (model[key] ?? 0) + step
        members.insert(key << 32)
    }
    if tableBefore.count != countBefore || tableBefore.contains(where: { tableBefore[$0.key] != $0.value }) { mismatches += 1 }
}
for key in 0..<200 where table[Clumped(value: key)] != model[key] || members.contains(key << 32) != (model[key] != nil) {
    mismatches += 1
}
print(mismatches, table.count, members.count, table.values.reduce(0, +))
while let member = members.popFirst() { table[Clumped(value: member >> 32)] = nil }
print(table, members)
var lists = ["a": [1], "b": [2]]
for index in lists.values.indices { lists.values[index].append(0) }
print(lists.sorted { $0.key < $1.key }, lists.keys.contains("a"), lists.keys == lists.filter { !$1.isEmpty }.keys)
print(Set([Set([1, 2]), Set([2, 1]), []]).count, Set([[1: "a", 2: "b"], [2: "b", 1: "a"]]).count)
struct Style: OptionSet {
    let rawValue: UInt8
    static let bold = Style(rawValue: 1 << 0)
    static let italic = Style(rawValue: 1 << 1)
    static let underline = Style(rawValue: 1 << 2)
    static let all: Style = [.bold, .italic, .underline]
}
var style: Style = [.bold]
style.insert(.underline)
print(style, style.contains(.italic), Style.all.subtracting(style) == .italic, style.isSubset(of: .all), Style().isEmpty)
print(style.remove([.bold, .italic]) as Any, style.rawValue, style.isDisjoint(with: .bold))
