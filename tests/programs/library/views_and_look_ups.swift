// Checks indices across a string's views, and members that need not search.

let text = "ae\u{301}😀"
for index in text.utf8.indices + [text.endIndex] {
    let places = [
        index.samePosition(in: text), index.samePosition(in: text.unicodeScalars), index.samePosition(in: text.utf8),
    ]
    print(places.map { $0 == nil ? "-" : "+" }.joined(), terminator: " ")
}
print(Substring(text.utf8.prefix(2)) ?? "none", Substring(text.unicodeScalars.dropFirst()).count)

func has<S: Sequence>(_ elements: S, _ element: S.Element) -> Bool where S.Element: Equatable {
    elements.contains(element)
}
print(has(0..<Int.max, Int.max - 1), has(0..<5, 5), has(1...Int.max, Int.max), has(1...5, 0))
print(has(Set([1, 2]), 2), has(Set([1, 2]), 3), has([1: 2].keys, 2), has([1, 2], 2))
print((3..<Int.max).firstIndex(of: Int.max - 1) ?? 0, (3..<9).firstIndex(of: 9) ?? 0)

let whole = [1, 2, 3, 4]
var queue = whole[1..<3]
for number in 5..<12 {
    queue.append(number)
    queue.removeFirst()
}
print(queue, queue.indices, whole, queue.capacity >= queue.count)

var evens: StrideToIterator<Int> = stride(from: 0, to: 4, by: 2).makeIterator()
print(evens.next()!, evens.next()!, evens.next() == nil, Result<Int, Never>.success(3).get())
print(Set((0..<100).map { _ in UInt64.random(in: 0 ... .max) }).count)
