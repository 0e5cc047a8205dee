// A closure that escapes may not read a variable while it is being changed.
// trap: access
func accumulate(_ total: inout Int, from sources: [() -> Int]) {
    for source in sources { total += source() }
}

func run() {
    var total = 1
    accumulate(&total, from: [{ 2 }])
    print(total)
    accumulate(&total, from: [{ total }])
    print("not reached")
}
run()
