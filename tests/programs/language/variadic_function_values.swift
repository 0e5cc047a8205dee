// A function value keeps its variadic parameter.

func sum(_ values: Int...) -> Int { values.reduce(0, +) }

let named = sum
print(named(), named(1), named(1, 2, 3))

let count = { (words: String...) in words.count }
print(count("a", "b"))

func twice(_ combine: (Int...) -> Int) -> Int { combine(1, 2) + combine(3) }
print(twice(sum), twice { (values: Int...) in values.count })
