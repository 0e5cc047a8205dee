// Narrow integers and bool keep their sign and width on the way to C and back.
// modes: build O0 interpret erase
print(widen(-1, 255, -1, 65535))
print(widen(Int8.min, 0, Int16.min, 0))

let samples: [Int32] = [0x1234_5680, -1, 0x7FFF_7F7F, 256]
for x in samples {
    let a = low_signed(x)
    let b = low_unsigned(x)
    let c = half_signed(x)
    print(Int(a), Int(b), Int(c), a < 0, widen(a, b, c, UInt16(truncatingIfNeeded: x)))
}

var port: port_t = 65534
for _ in 0..<3 {
    port = next_port(port)
    print("port", port)
}

print(is_odd(0x100), is_odd(-3), !is_odd(254))
print(vote(true, false, true), vote(is_odd(2), !is_odd(2), port > 0))

var mode = MODE_OFF
for _ in 0..<3 {
    mode = mode_after(mode)
    print("mode", mode.rawValue, mode == MODE_FAST)
}
print(LEVEL_LIMIT + LEVEL_FLOOR, type(of: LEVEL_LIMIT))
