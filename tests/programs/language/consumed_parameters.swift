// A consuming parameter goes where it is last handed on, and dies with the branch that does not hand it on.
final class Parcel {
    let label: String
    init(_ label: String) { self.label = label }
    deinit { print("free", label) }
}
final class Shelf { var parcel: Parcel? }

func burn(_ parcel: consuming Parcel) { print("burn", parcel.label) }

func sort(_ parcel: consuming Parcel, kind: Int) {
    if kind == 0 {
        burn(parcel)
        print("burnt")
    } else if kind == 1 {
        print("ignored")
    } else {
        print("checked")
        burn(parcel)
        print("burnt later")
    }
    print("sorted")
}

func offer(_ parcel: consuming Parcel, to shelf: Shelf) {
    if shelf.parcel == nil { shelf.parcel = parcel }
    print("offered")
}

for kind in 0...2 { sort(Parcel("kind \(kind)"), kind: kind) }
let shelf = Shelf()
offer(Parcel("first"), to: shelf)
offer(Parcel("second"), to: shelf)

func route(_ parcel: consuming Parcel, by shelf: Shelf?) {
    switch shelf?.parcel {
    case .some: burn(parcel); print("burnt")
    case .none: print("returned")
    }
    print("routed")
}
route(Parcel("third"), by: shelf)
route(Parcel("fourth"), by: nil)
