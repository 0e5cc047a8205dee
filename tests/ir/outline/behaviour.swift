// RUN: silo run %s --passes outline-finely
// RUN: silo run %s --passes outline-finely --interpret
final class Noisy {
    let name: String
    init(_ name: String) { self.name = name }
    deinit { print("end of", name) }
}

func story(_ seed: Int, _ log: inout [String]) -> Int {
    var total = seed
    var held = Noisy("first")
    let second = total > 0 ? Noisy("second") : held
    log.append(second.name)
    if total == 1 { held = second } else { total += 1 }
    print("replaced")
    for step in 1...3 { total += step }
    guard total < 100 else { return 0 }
    let third = Noisy("third")
    log.append(held.name + third.name)
    return total
}

var log: [String] = []
print(story(1, &log), log)
// CHECK: end of first
// CHECK-NEXT: replaced
// CHECK-NEXT: end of third
// CHECK-NEXT: end of second
// CHECK-NEXT: 7 ["second", "secondthird"]
