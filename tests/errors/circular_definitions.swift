// Nothing is defined by itself.
typealias Left = Right & Right // error: itself
typealias Right = Left & Left

func same<T>(_ x: T) where T == (T, T) {} // error: contains
func hidden() -> some Equatable { hidden() } // error: itself

protocol Marked {}
struct Wrapper<T> {}
extension Wrapper: Marked where Wrapper<Wrapper<T>>: Marked {}
func mark(_ x: some Marked) {}
func use() { mark(Wrapper<Int>()) } // error: Marked
