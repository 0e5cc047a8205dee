// Checks conversion to AnyHashable, and casts from it.
let table: [AnyHashable: Any] = ["a": 1, 2: "b", true: 3.5]
let key = "a"
print(table["a"]!, table[2]!, table[key] as Any, table.keys.compactMap { $0 as? String })
let keys: [AnyHashable] = [key, 1]
print(keys, keys[1] is Int, keys[1] is String, AnyHashable(AnyHashable(1)) == AnyHashable(1))
