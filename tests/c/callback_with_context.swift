// C function pointers reach Swift objects through a borrowed or an owned Unmanaged context.
// modes: build jit erase
final class Collector {
    let name: String
    var seen: [Int32] = []
    init(_ name: String) { self.name = name }
    deinit { print("free", name, seen) }
}

let collect: @convention(c) (UnsafeMutableRawPointer?, Int32) -> Bool = { context, value in
    let collector = Unmanaged<Collector>.fromOpaque(context!).takeUnretainedValue()
    collector.seen.append(value)
    return value < 20
}

func triple(_ x: Int32) -> Int32 { return x * 3 }

func borrowed() {
    let collector = Collector("borrowed")
    withExtendedLifetime(collector) {
        print("stopped at", each_square(9, collect, Unmanaged.passUnretained(collector).toOpaque()))
    }
}

func listen(_ name: String) {
    let context = Unmanaged.passRetained(Collector(name)).toOpaque()
    listener_set(collect, { Unmanaged<Collector>.fromOpaque($0!).release() }, context)
}

borrowed()
listen("first")
print(listener_emit(3), listener_emit(30))
listen("second")
print(listener_emit(-1))
listener_set(nil, nil, nil)
print(listener_emit(5))
print(apply_twice(triple, 2), apply_twice({ $0 - 10 }, 2))
