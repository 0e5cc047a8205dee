// A fault in one declaration stops the code that uses it, without a second message.

protocol Source {
    associatedtype Output
    func produce() -> Output
}

struct Echo<Value>: Source {
    let value: Value
    let cost = missing  // error: missing
    func produce() -> Value { value }
}

func first(_ pair: (Int, Echo.Output)) -> Int { pair.0 }  // error: Output

struct Tag: ExpressibleByStringLiteral {  // error: Tag
    init(stringLiteral number: Int) {}
}

let tag: Tag = "a"  // error: Int
print(Echo(value: 1).cost)
