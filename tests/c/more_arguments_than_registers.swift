// Arguments beyond the registers go on the stack, and a struct that does not fit goes there whole.
// modes: build O0 interpret erase
func integers() {
    print(nine_ints(1, 2, 3, 4, 5, 6, 7, 8, 9))
    print(nine_ints(0, 0, 0, 0, 0, 1, -2, -3, -4))
    for last in Int64(1)...3 {
        print(span_does_not_fit(1, 2, 3, 4, 5, Span(lo: 6, hi: 7), last))
    }
}

func reals() {
    print(ten_reals(1, 2, 3, 4, 5, 6, 7, 8, 9, 0.5))
    let pairs = [Pair(x: 1, y: 2), Pair(x: 3, y: 4), Pair(x: 5, y: 6), Pair(x: 8, y: 9)]
    print(pair_does_not_fit(pairs[0], pairs[1], pairs[2], 7, pairs[3], 0.25))
}

func mixed() {
    print(interleaved(1, 9, 2, 8, 3, 7, 4, 6, 5, 5, 6, 4, 7, 3, 8, 2, 1.5))
    let asValue = nine_ints
    print(asValue(9, 8, 7, 6, 5, 4, 3, 2, nine_ints(0, 0, 0, 0, 0, 0, 0, 0, 1)))
}

integers()
reals()
mixed()
