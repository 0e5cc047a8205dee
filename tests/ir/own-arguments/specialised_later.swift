// RUN: silo run %s --interpret --passes promote-slots,forward-copies,borrow-copies,own-arguments,specialise-closures
// A closure whose conventions have changed is made anew within a clone of the function that it is passed to.

@inline(never) func repeated(_ count: Int, _ step: ([Int]) -> [Int]) -> [Int] {
    var items: [Int] = []
    for _ in 0..<count { items = step(items + [count]) }
    return items
}

print(repeated(3) { $0 })   // CHECK: [3, 3, 3]
