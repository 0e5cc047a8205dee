// Endless recursion is reported, after the output so far.
// trap: stack overflow
func depth(_ level: Int) -> Int {
    if level < 0 { return 0 }
    return depth(level + 1) ^ depth(level + 2)
}

print("before")
print(depth(CommandLine.arguments.count))
