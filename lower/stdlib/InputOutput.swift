// The standard streams and the command line.

/// The compiler calls this for a `print` of one string.
@inline(never) func _printText(_ text: String, terminator: String = "\n") {
    _write(text)
    _write(terminator)
}

func print(_ items: Any..., separator: String = " ", terminator: String = "\n") {
    var index: Int = 0
    while index < items.count {
        if index > 0 { _write(separator) }
        // Written item by item, since a description may itself print.
        _write(String(describing: items._element(index)))
        index &+= 1
    }
    _write(terminator)
}

func debugPrint(_ items: Any..., separator: String = " ", terminator: String = "\n") {
    var output: _StandardOutput = _StandardOutput()
    _write(items, as: { (item: Any) -> String in String(reflecting: item) }, separator, terminator, to: &output)
}

func print<Target: TextOutputStream>(
    _ items: Any..., separator: String = " ", terminator: String = "\n", to output: inout Target
) {
    _write(items, as: { (item: Any) -> String in String(describing: item) }, separator, terminator, to: &output)
}

func debugPrint<Target: TextOutputStream>(
    _ items: Any..., separator: String = " ", terminator: String = "\n", to output: inout Target
) {
    _write(items, as: { (item: Any) -> String in String(reflecting: item) }, separator, terminator, to: &output)
}

func _write<Target: TextOutputStream>(
    _ items: [Any], as describe: (Any) -> String, _ separator: String, _ terminator: String, to output: inout Target
) {
    for index in 0..<items.count {
        output.write(index > 0 ? separator : "")
        output.write(describe(items[index]))
    }
    output.write(terminator)
}

@inline(never) func _write(_ text: String) {
    var words: (UInt64, UInt64) = text._words
    _runtimeWrite(text._bytes(orAt: Builtin.addressOf(&words)), text._count)
    Builtin.fixLifetime(text)
}

protocol TextOutputStream {
    mutating func write(_ text: String)
}

protocol TextOutputStreamable {
    func write<Target: TextOutputStream>(to target: inout Target)
}

extension StringProtocol {
    func write<Target: TextOutputStream>(to target: inout Target) { target.write(_string) }
}

struct _StandardOutput: TextOutputStream {
    mutating func write(_ text: String) { _write(text) }
}

func readLine(strippingNewline: Bool = true) -> String? {
    var count: Int = _runtimeReadLine()
    if count == 0 { return nil }
    let bytes: Builtin.RawPointer = _runtimeResult()
    if strippingNewline && _loadByte(bytes, at: count &- 1) == 10 {
        count &-= count > 1 && _loadByte(bytes, at: count &- 2) == 13 ? 2 : 1
    }
    return String(_result: count)
}

enum CommandLine {
    static var arguments: [String] = (0..<_runtimeArgumentCount()).map({ (index: Int) -> String in
        String(_result: _runtimeArgument(index))
    })

    static var argc: Int32 { Int32(_runtimeArgumentCount()) }
}
