// Removing from and inserting into arrays that are too long to be moved in one piece.
struct Row: Equatable { var name: String, number: Int }

func shifts<T: Equatable>(_ make: (Int) -> T) -> Bool {
    [1, 85, 86, 87, 255, 256, 257, 258, 700, 5000].allSatisfy { count in
        var values = (0...count).map(make)
        values.removeFirst()
        let isShifted = values == (1...count).map(make)
        values.insert(make(0), at: 0)
        values.removeSubrange(0..<count / 3)
        return isShifted && values == (count / 3...count).map(make)
    }
}

print(shifts { $0 }, shifts { UInt8($0 % 251) }, shifts { Row(name: "a name that is long \($0)", number: $0) })
