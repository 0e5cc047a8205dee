// An overlapping access that only the whole program shows.
// trap: access
final class Owner { var child: Child?; var count = 0 }
final class Child { let owner: Owner; init(_ owner: Owner) { self.owner = owner }; deinit { print(owner.count) } }
@inline(never) func change(_ count: inout Int, _ child: inout Child?) { count += 1; child = nil }
let owner = Owner()
owner.child = Child(owner)
print("start")
change(&owner.count, &owner.child)
