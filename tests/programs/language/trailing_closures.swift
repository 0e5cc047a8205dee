// A lone trailing closure goes to the last parameter that can take it, and otherwise to the first.
func both(x: () -> Int = { 1 }, y: () -> Int = { 2 }, count: Int = 3) { print(x(), y()) }
both { 5 }
both { 5 } y: { 6 }
both(x: { 4 }) { 5 }

func arities(one: ((Int) -> Void)? = nil, none: (() -> Void)? = nil) { print(one != nil, none != nil) }
arities { print($0) }
arities { print(1) }

func types(number: ((Int) -> Void)? = nil, text: ((String) -> Void)? = nil) { print(number != nil, text != nil) }
types { print($0) }
types { print($0 + 1) }
types { (_: Int) in }
types { value in
    print(value)
    print(value)
}

func required(x: () -> Int, y: () -> Int = { 2 }) { print(x(), y()) }
required { 5 }

func anything(x: () -> Int = { 1 }, y: Any = 2) { print(x(), y) }
anything { 5 }

func automatic(x: () -> Int = { 1 }, y: @autoclosure () -> Int = 2) { print(x(), y()) }
automatic { 5 }

func variadic(x: () -> Int = { 1 }, y: () -> Int...) { print(x(), y.count) }
variadic { 5 }

struct Button {
    var onTap: (() -> Void)? = nil
    var onHold: (() -> Void)? = nil
}
print(Button {}.onTap == nil)
