// Types that grow at run time, so the program is erased: classes, existentials, casts and descriptions of them.
import Foundation
protocol Depth { static var depth: Int { get }; var leaves: Int { get } }
extension Int: Depth { static var depth: Int { 0 }; var leaves: Int { 1 } }
struct Pair<T> { var left: T; var right: T? }
extension Pair: Depth where T: Depth {
    static var depth: Int { T.depth + 1 }
    var leaves: Int { left.leaves + (right?.leaves ?? 0) }
}
extension Pair: Equatable where T: Equatable {}
extension Pair: Hashable where T: Hashable {}

class Holder<T> {
    var value: T
    weak var peer: Holder<T>?
    init(_ value: T) { self.value = value }
    func show() -> String { "holder" }
    deinit { print("drop", type(of: self)) }
}
final class ListHolder<T>: Holder<[T]> { override func show() -> String { "list of \(value.count) \(T.self)" } }

func grow<T: Depth & Hashable>(_ value: T, _ steps: Int, into all: inout [Any]) {
    all.append(value)
    let holder: Holder<[T]> = ListHolder([value])
    holder.value.append(value)
    holder.peer = holder
    var counts = [value: 1]
    counts[value, default: 0] += 1
    print(T.depth, value.leaves, holder.peer!.show(), counts[value]!, Set(holder.value).count, holder is ListHolder<Int>)
    if steps > 0 { grow(Pair(left: value, right: steps.isMultiple(of: 2) ? value : nil), steps - 1, into: &all) }
}
var all: [Any] = []
grow(7, Int("3")!, into: &all)
for value in all {
    print(value, (value as? any Depth)?.leaves ?? -1, value is Pair<Int>, value as? Pair<Pair<Int>> != nil)
}
print(MemoryLayout<Pair<Int32>>.size, String(format: "%.2f", 1.0 / 3), Array("añb".utf8))
