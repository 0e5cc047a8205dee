// Printing, and reading lines of numbers.

let streamCases = [
    Case("print/interpolation") { input in
        for number in input.numbers { print("\(number),", terminator: "") }
        print()
        return input.size
    },
    Case("print/items") { input in
        for number in input.numbers { print(number, true, separator: ":", terminator: " ") }
        print()
        return input.size
    },
    Case("read/lines") { input in (0..<input.size).reduce(0) { total, _ in total + Int(readLine()!)! } },
]
