func use(_ number: Int) {
    print(Int.max + 1)  // error: overflows
    print((100 + 28) as Int8)  // error: Int8
    print(number / (2 - 2))  // error: zero
    print(Int.max &+ 1, Int.max - 1 + 1, UInt64.max / 2, 1.0 / 0)
}
