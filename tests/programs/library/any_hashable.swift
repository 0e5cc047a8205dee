// Checks conversion to AnyHashable, and casts from it.
let table: [AnyHashable: Any] = ["a": 1, 2: "b", true: 3.5]
let key = "a"
print(table["a"]!, table[2]!, table[key] as Any, table.keys.compactMap { $0 as? String })
let keys: [AnyHashable] = [key, 1]
print(keys, keys[1] is Int, keys[1] is String, AnyHashable(AnyHashable(1)) == AnyHashable(1))

// Equal numbers are one key, whatever their types, and so are collections of them.
let numbers: [AnyHashable] = [1, Int8(1), UInt(1), 1.0, Float(1), 1.5, Float(1.5), 0.1, Float(0.1), -1, UInt64.max, true]
print(numbers.map { numbers.firstIndex(of: $0)! }, Set(numbers).count, type(of: numbers[1].base))
print(AnyHashable([1, 2]) == AnyHashable([Int8(1), 2]), AnyHashable(Set([1])) == AnyHashable(Set([1.0])))
print(AnyHashable([1: 2]) == AnyHashable([UInt8(1): Int8(2)]), AnyHashable(Double.nan) == AnyHashable(Double.nan))
