// The sign of a NaN shows in `print`, but not in `description`.

@inline(never) func same(_ value: Double) -> Double { value }

let invalid = same(0) / same(0)
print(invalid, "\(invalid)", [invalid], invalid.description, String(invalid), Float(invalid))
print(Double.nan, -Double.nan, -invalid, abs(invalid), 0.0 / 0.0, same(-1).squareRoot(), -same(0), -same(-0.0))

struct Both: CustomStringConvertible, TextOutputStreamable {
    var description: String { "described" }
    func write<Target: TextOutputStream>(to target: inout Target) { target.write("written") }
}

print(Both(), "\(Both())")
