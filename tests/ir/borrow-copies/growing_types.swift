// RUN: silo run %s
// The summaries follow only those of these ever longer types that the program makes.

final class Nest<T> {
    var pair: Nest<(T, T)>? = nil
    deinit { print("freed", pair == nil) }
}

func run() {
    let nest = Nest<Int>()
    print(nest.pair == nil)   // CHECK: true
}                             // CHECK-NEXT: freed true

run()
