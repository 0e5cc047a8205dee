// A few lines can spell a type of any size.
typealias Twice<T> = (T, T)
typealias Many<T> = Twice<Twice<Twice<Twice<Twice<T>>>>>
typealias TooMany = Many<Many<Many<Int>>> // error: limit

struct Pair<T> { var a: T, b: T }
typealias Wide<T> = Pair<Pair<Pair<Pair<Pair<Pair<T>>>>>>
func take(_ value: Wide<Wide<Wide<Int>>>) {} // error: limit

func d<T>(_ x: T) -> (T, T) { (x, x) }
func inferred() { _ = d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(d(1)))))))))))))))))))))))))))))) } // error: limit
