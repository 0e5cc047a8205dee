// A type has all that its protocols ask for.
protocol Named { var name: String { get set } }
protocol Resettable { func reset() }
protocol Makeable { init() }
protocol Store { associatedtype Key: Hashable }
protocol Delegate: AnyObject {}

struct Fixed: Named { let name = "" } // error: name
struct Mutating: Resettable { mutating func reset() {} } // error: reset
struct Throwing: Resettable { func reset() throws {} } // error: reset
struct Keyless: Store {} // error: Key
struct Loose: Store { typealias Key = () -> Void } // error: Hashable
struct Value: Delegate {} // error: AnyObject
class Open: Makeable { init() {} } // error: required
struct Callback: Equatable { var run: () -> Void } // error: Callback
class Reference: Equatable {} // error: Equatable
struct Number: Int {} // error: Int
struct Lost: Missing {} // error: Missing
extension Named: Resettable {} // error: extension

func count(_ set: Set<Fixed>) {} // error: Hashable
