// Raw values are distinct literals, and a value has a finite size.
enum Plain { case a = 1 } // error: raw
enum Loaded: Int { case a(Int) } // error: payload
enum Clash: Int { case a = 1, b = 0, c } // error: same
enum Sum: Int { case a = 1 + 1 } // error: literal
enum List { case end, link(Int, List) } // error: indirect
struct Growing<T> { var next: Growing<[T]>? } // error: Growing
struct Even { var next: (Int, Odd) } // error: Even
struct Odd { var next: Even? } // error: Odd
