// Macros, enums, nested structs, arrays, unions and handles, from a header that includes the system's.
// swiftc does not import `MASK`, `RATIO` and `GREETING`: their expected values are those that C gives them.
// modes: build jit interpret erase
print(BASE, MASK, type(of: MASK), LARGE, type(of: LARGE), RATIO, GREETING, FIRST, SECOND, type(of: SECOND))
var value = outer()
value.inner = padded(wide: 20, narrow: 3)
value.in = 4
value.row.2 = 5
value.level = HIGH
print(weigh(value), MemoryLayout<outer>.size, MemoryLayout<padded>.size, value.next == nil, value.inner)
print(halve(number(whole: 7)).real, renamed(6))

let counter = counter_new()
print(counter_step(counter))
print(counter_step(counter))
"some text".withCString { print(String(cString: skip($0, 5)), String(cString: motto())) }
var (whole, rest) = (Int32(0), 0.0)
split(2.75, &whole, &rest)
print(whole, rest, atoi("42"), abs(-3), strcmp("a", "a"))

// The program's own names hide the header's.
let index = 3
func remove(_ text: String) -> String { "kept " + text }
print(index, remove("this"))
