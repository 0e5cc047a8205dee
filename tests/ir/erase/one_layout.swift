// A generic struct has one layout, unless it is plain data or a pointer sees it.
// RUN: silo build %s -O0 --generics erase --emit sil
// CHECK: sil_global ...@main.named : $Pair<any _Erased, any _Erased>
// CHECK: sil_global ...@main.listed : $Pair<any _Erased, any _Erased>
// CHECK: sil_global ...@main.plain : $Pair<Int, Bool>
// CHECK: sil_global ...@main.seen : $Pair<Bool, String>
struct Pair<First, Second> { var first: First, second: Second }
let named = Pair(first: 1, second: "a")
let listed = Pair(first: [1], second: 2.5)
let plain = Pair(first: 1, second: true)
var seen = Pair(first: true, second: "b")
print(named.second, listed.second, plain.first, withUnsafePointer(to: &seen) { $0.pointee.second })
