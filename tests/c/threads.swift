// Threads share an object and a lazy global, allocate, throw and change their own objects in place.
// modes: build O0 jit erase
final class Shared {
    let values = Array(1...100)
    deinit { print("shared is freed once") }
}

final class Node {
    var next: Node?
    weak var owner: Shared?
    var words: [String] = []
}

struct Odd: Error { let value: Int }

enum Table {
    static let squares: [Int] = {
        print("the table is made once")
        return (0..<200_000).map { $0 * $0 }
    }()
}

func check(_ value: Int) throws { if value % 2 == 1 { throw Odd(value: value) } }

func work(on shared: Shared) -> Int {
    var total = Table.squares[3]
    var head: Node?
    for turn in 0..<200_000 {
        let node = Node()
        (node.next, node.owner) = (head, shared)
        node.words.append("a word that is too long to be inline \(turn)")
        head = node
        do { try check(turn) } catch let odd as Odd { total += odd.value % 3 } catch {}
        total += node.owner!.values[turn % 100]
    }
    return total
}

func run() {
    let shared = Shared()
    var threads = [pthread_t](repeating: 0, count: 4)
    for index in threads.indices {
        pthread_create(&threads[index], nil, { context in
            UnsafeMutableRawPointer(bitPattern: work(on: Unmanaged<Shared>.fromOpaque(context!).takeRetainedValue()))
        }, Unmanaged.passRetained(shared).toOpaque())
    }
    for thread in threads {
        var result: UnsafeMutableRawPointer?
        pthread_join(thread, &result)
        print(Int(bitPattern: result))
    }
    withExtendedLifetime(shared) {}
}

run()
