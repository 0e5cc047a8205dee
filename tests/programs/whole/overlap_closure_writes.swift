// An overlapping access that only the whole program shows.
// trap: access
var total = 0
struct Hook { let run: () -> Void }
@inline(never) func change(_ value: inout Int, _ hooks: [Hook]) { hooks.forEach { $0.run() }; value += 1 }
change(&total, [Hook {}])
print(total)
change(&total, [Hook { total = 5 }])
