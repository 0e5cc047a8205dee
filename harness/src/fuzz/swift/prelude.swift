protocol Shown { var digest: Int { get } }
func mix(_ a: Int, _ b: Int) -> Int { a &* 31 &+ b }
struct Failure: Error { let code: Int }

extension Int: Shown { var digest: Int { self } }
extension String: Shown { var digest: Int { utf8.count } }
extension Optional: Shown where Wrapped: Shown { var digest: Int { self?.digest ?? -1 } }
extension Array: Shown where Element: Shown { var digest: Int { reduce(count) { mix($0, $1.digest) } } }
extension Dictionary: Shown where Key == Int, Value: Shown { var digest: Int { mix(count, self[1].digest) } }

struct Pair<A: Shown, B: Shown>: Shown {
    var first: A
    var second: B
    var digest: Int { mix(first.digest, second.digest) }
}

enum Either<A: Shown, B: Shown>: Shown {
    case left(A), right(B), neither
    var digest: Int {
        switch self {
        case .left(let a): a.digest
        case .right(let b): ~b.digest
        case .neither: 7
        }
    }
}

indirect enum Tree<T: Shown>: Shown {
    case leaf, node(Tree, T, Tree)
    var digest: Int {
        guard case .node(let left, let value, let right) = self else { return 0 }
        return mix(mix(left.digest, value.digest), right.digest)
    }
    func adding(_ new: T, _ path: Int) -> Tree {
        guard case .node(let left, let value, let right) = self else { return .node(.leaf, new, .leaf) }
        if path & 1 == 0 { return .node(left.adding(new, path >> 1), value, right) }
        return .node(left, value, right.adding(new, path >> 1))
    }
    func mirrored() -> Tree {
        switch self {
        case .leaf: return self
        case let .node(left, value, right): return .node(right.mirrored(), value, left.mirrored())
        }
    }
}

final class Cell<T: Shown>: Shown {
    var value: T
    var next: Cell?
    init(value: T) { self.value = value }
    var digest: Int { mix(value.digest, next == nil ? 0 : 1) }
    func leading(to other: Cell) -> Cell {
        next = other
        return self
    }
    @inline(never) func follow(_ steps: Int) -> Cell {
        if steps > 0, let next = next { return next.follow(steps - 1) }
        return self
    }
    @inline(never) func relink(_ steps: Int) -> Int {
        var (tail, current, done) = (self, self, 0)
        while done < steps, let following = current.next {
            if done & 1 == 0 {
                tail.next = following.next
                tail = following
            } else {
                current.next = nil
            }
            current = following
            done += 1
        }
        return done
    }
}

final class Link<T: Shown>: Shown {
    let value: T
    let rest: Link?
    init(_ value: T, _ rest: Link?) { self.value = value; self.rest = rest }
    var digest: Int { mix(value.digest, rest?.digest ?? 0) }
    func replacing(_ depth: Int, with new: T) -> Link {
        guard depth > 0, let rest = rest else { return Link(new, rest) }
        return Link(value, rest.replacing(depth - 1, with: new))
    }
    func swapped() -> Link {
        guard let next = rest else { return self }
        return Link(next.value, Link(value, next.rest?.swapped()))
    }
}

class Step<T: Shown> { func apply(_ list: [T], _ item: consuming T) -> [T] { list } }
final class Push<T: Shown>: Step<T> {
    @inline(never) override func apply(_ list: [T], _ item: consuming T) -> [T] { list + [item] }
}
final class Pop<T: Shown>: Step<T> {
    @inline(never) override func apply(_ list: [T], _ item: consuming T) -> [T] {
        var rest = list
        _ = rest.popLast()
        return rest
    }
}

class Loud<T: Shown>: Shown {
    let id: Int
    var value: T
    init(id: Int, value: T) { self.id = id; self.value = value }
    deinit { print(id) }
    var digest: Int { mix(id, value.digest) }
}

final class Louder<T: Shown>: Loud<T> {
    deinit { print(-1) }
    override var digest: Int { id }
}

struct Watcher<T: Shown>: Shown {
    weak var target: Loud<T>?
    var digest: Int { target?.id ?? -2 }
}

struct Shared<T: Shown>: Shown {
    var cell: Cell<T>
    var value: T {
        get { cell.value }
        set { if isKnownUniquelyReferenced(&cell) { cell.value = newValue } else { cell = Cell(value: newValue) } }
    }
    var digest: Int { value.digest }
}

struct Observed<T: Shown>: Shown {
    var value: T { didSet { print(oldValue.digest) } }
    var digest: Int { value.digest }
}

enum Known {
    static let limits = [5, 9]
    static let squares = (0..<4).map { $0 * $0 }
    @inline(never) static func prime(_ n: Int) -> Int { [2, 3, 5, 7][n & 3] }
    @inline(never) static func tree(_ n: Int) -> Tree<Int> { .node(.leaf, n & 1 == 0 ? 1 : 2, .node(.leaf, 3, .leaf)) }
}

// These two can be made to hold themselves, so looking inside them is rationed.
var looks = 0
struct Thunk: Shown {
    let run: () -> Int
    var digest: Int { looks += 1; return looks < 30 ? run() : 0 }
}
struct Erased: Shown {
    var payload: any Shown
    var digest: Int { looks += 1; return looks < 30 ? payload.digest : 0 }
}

