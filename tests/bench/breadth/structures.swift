// Linked structures and object graphs, written as programs commonly write them.

private final class BalancedNode<Key: Comparable> {
    let key: Key
    var left: BalancedNode?, right: BalancedNode?
    var height = 1

    init(_ key: Key) { self.key = key }
    var balance: Int { (left?.height ?? 0) - (right?.height ?? 0) }
    func measure() { height = 1 + max(left?.height ?? 0, right?.height ?? 0) }

    func rotated(toRight: Bool) -> BalancedNode {
        let top = toRight ? left! : right!
        if toRight { (left, top.right) = (top.right, self) } else { (right, top.left) = (top.left, self) }
        measure()
        top.measure()
        return top
    }

    static func insert(_ key: Key, into node: BalancedNode?) -> BalancedNode {
        guard let node else { return BalancedNode(key) }
        if key < node.key {
            node.left = insert(key, into: node.left)
        } else {
            node.right = insert(key, into: node.right)
        }
        node.measure()
        if node.balance > 1 && node.left!.balance < 0 { node.left = node.left!.rotated(toRight: false) }
        if node.balance < -1 && node.right!.balance > 0 { node.right = node.right!.rotated(toRight: true) }
        return abs(node.balance) > 1 ? node.rotated(toRight: node.balance > 0) : node
    }
}

private final class WideNode {
    var keys: [Int] = []
    var children: [WideNode] = []

    func insert(_ key: Int) {
        var index = keys.firstIndex { $0 > key } ?? keys.count
        if children.isEmpty { return keys.insert(key, at: index) }
        if children[index].keys.count == 15 {
            split(at: index)
            if key > keys[index] { index += 1 }
        }
        children[index].insert(key)
    }

    func split(at index: Int) {
        let full = children[index], sibling = WideNode()
        sibling.keys = Array(full.keys[8...])
        sibling.children = Array(full.children.dropFirst(8))
        keys.insert(full.keys[7], at: index)
        children.insert(sibling, at: index + 1)
        full.keys.removeSubrange(7...)
        full.children = Array(full.children.prefix(8))
    }
}

private final class SkipNode {
    let key: Int
    var next: [SkipNode?]

    init(_ key: Int, levels: Int) { (self.key, next) = (key, Array(repeating: nil, count: levels)) }
}

private indirect enum LeftistHeap {
    case empty
    case node(rank: Int, Int, LeftistHeap, LeftistHeap)

    var rank: Int { if case .node(let rank, _, _, _) = self { return rank } else { return 0 } }

    func merged(with other: LeftistHeap) -> LeftistHeap {
        switch (self, other) {
        case (.empty, let heap), (let heap, .empty): return heap
        case (.node(_, let a, _, _), .node(_, let b, _, _)) where a > b: return other.merged(with: self)
        case (.node(_, let least, let left, let right), _):
            let rest = right.merged(with: other)
            return left.rank >= rest.rank
                ? .node(rank: rest.rank + 1, least, left, rest) : .node(rank: left.rank + 1, least, rest, left)
        }
    }
}

private struct Parser<Output> {
    let parse: (Substring) -> (Output, Substring)?

    func map<T>(_ transform: @escaping (Output) -> T) -> Parser<T> {
        Parser<T> { self.parse($0).map { (transform($0), $1) } }
    }

    func or(_ other: Parser) -> Parser { Parser { self.parse($0) ?? other.parse($0) } }

    var repeated: Parser<[Output]> {
        Parser<[Output]> { text in
            var outputs: [Output] = [], rest = text
            while let (output, next) = self.parse(rest) {
                outputs.append(output)
                rest = next
            }
            return outputs.isEmpty ? nil : (outputs, rest)
        }
    }
}

private func character(where matches: @escaping (Character) -> Bool) -> Parser<Character> {
    Parser { text in text.first.flatMap { matches($0) ? ($0, text.dropFirst()) : nil } }
}

private final class Scope {
    var values: [String: Int] = [:]
    let parent: Scope?

    init(parent: Scope?) { self.parent = parent }
    func value(of name: String) -> Int? { values[name] ?? parent?.value(of: name) }
}

private protocol Listener: AnyObject { func hear(_ event: Event) }
private struct Event { let topic: String, amount: Int }

private final class Account: Listener {
    var history: [Event] = []
    func hear(_ event: Event) { history.append(event) }
}

private final class Meter: Listener {
    var total = 0
    func hear(_ event: Event) { total += event.amount }
}

private struct Subscription { weak var listener: (any Listener)? }

private protocol Agent { mutating func step(_ input: Int) -> Int }

private struct Walker: Agent {
    var trail = [0, 0, 0, 0]
    mutating func step(_ input: Int) -> Int {
        trail[input & 3] += 1
        return trail[0]
    }
}

private struct Sitter: Agent {
    var name = "sitter", turns = 0
    mutating func step(_ input: Int) -> Int {
        turns += 1
        return turns
    }
}

private struct Team {
    struct Member { var name: String, scores: [Int] }
    var members: [Member]
}

private struct Outline {
    var value: Int
    var children: [Outline]

    init(_ values: ArraySlice<Int>) {
        let rest = values.dropFirst(), third = (rest.count + 2) / 3
        value = values.first!
        children = rest.isEmpty ? [] : stride(from: 0, to: rest.count, by: third).map {
            Outline(rest.dropFirst($0).prefix(third))
        }
    }

    var flattened: [Int] { [value] + children.flatMap(\.flattened) }

    mutating func double() {
        value *= 2
        for index in children.indices { children[index].double() }
    }
}

let structureCases = [
    Case("structure/avl-tree") { input in
        input.numbers.reduce(nil) { (root: BalancedNode<Int>?, key) in BalancedNode.insert(key, into: root) }!.height
    },
    Case("structure/b-tree") { input in
        var root = WideNode()
        for key in input.numbers {
            if root.keys.count == 15 {
                let top = WideNode()
                top.children = [root]
                top.split(at: 0)
                root = top
            }
            root.insert(key)
        }
        return root.keys.count
    },
    Case("structure/skip-list") { input in
        let head = SkipNode(-1, levels: 12)
        for (index, key) in input.numbers.enumerated() {
            let new = SkipNode(key, levels: min(12, (index + 1).trailingZeroBitCount + 1))
            var node = head
            for level in (0..<12).reversed() {
                while let next = node.next[level], next.key < key { node = next }
                if level < new.next.count { (new.next[level], node.next[level]) = (node.next[level], new) }
            }
        }
        let least = head.next[0]!.key
        while let first = head.next[0] { head.next.replaceSubrange(0..<first.next.count, with: first.next) }
        return least
    },
    Case("structure/leftist-heap") { input in
        var heap = input.numbers.reduce(LeftistHeap.empty) { $0.merged(with: .node(rank: 1, $1, .empty, .empty)) }
        var total = 0
        while case .node(_, let least, let left, let right) = heap {
            (total, heap) = (total &* 3 &+ least, left.merged(with: right))
        }
        return total
    },
    Case("structure/parser-combinators") { input in
        let word = character { $0.isLetter }.repeated.map { String($0).count }
        return word.or(character { _ in true }.map { _ in 0 }).repeated.parse(input.text[...])!.0.count
    },
    Case("structure/scopes") { input in
        let outer = Scope(parent: nil)
        outer.values = ["limit": 3, "step": 4]
        return input.numbers.reduce(0) { total, number in
            let inner = Scope(parent: outer)
            inner.values["n"] = number
            inner.values["total"] = inner.value(of: "n")! + inner.value(of: "step")!
            return total + inner.value(of: "total")!
        }
    },
    Case("structure/listeners") { input in
        let account = Account(), meter = Meter()
        let topics = [
            "pay": [Subscription(listener: account), Subscription(listener: meter)],
            "tick": [Subscription(listener: meter)],
        ]
        for number in input.numbers {
            let event = Event(topic: number % 4 == 0 ? "pay" : "tick", amount: number)
            topics[event.topic]?.forEach { $0.listener?.hear(event) }
        }
        return meter.total + account.history.count
    },
    Case("structure/mutating-existentials") { input in
        var agents: [any Agent] = [Walker(), Sitter(), Walker(), Sitter()]
        return input.numbers.enumerated().reduce(0) { $0 + agents[$1.offset % 4].step($1.element) }
    },
    Case("structure/copy-edit-store") { input in
        var teams = ["red": Team(members: Array(repeating: Team.Member(name: "someone", scores: [0, 0, 0]), count: 4))]
        for number in input.numbers {
            var team = teams["red"]!
            team.members[number % 4].scores[number % 3] += 1
            teams["red"] = team
        }
        return teams["red"]!.members[0].scores[0]
    },
    Case("structure/value-tree") { input in
        var outline = Outline(input.numbers[...])
        outline.double()
        return outline.flattened.reduce(0, +)
    },
]
