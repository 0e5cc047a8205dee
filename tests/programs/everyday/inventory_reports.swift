// Reads CSV records, groups them and prints tables.
import Foundation

protocol Record {
    static var columns: [String] { get }
    init?(fields: [String: String])
}

struct Product: Record, Equatable {
    enum Category: String, CaseIterable { case tools, garden = "garden & yard", kitchen }
    static let columns = ["sku", "name", "category", "price", "stock"]
    let sku: String
    var name: String
    var category: Category
    var price: Double
    var stock: UInt
    var tags: Set<String> = []

    init?(fields: [String: String]) {
        guard let sku = fields["sku"], !sku.isEmpty,
            let category = fields["category"].flatMap(Category.init(rawValue:)),
            let price = fields["price"].flatMap(Double.init), price.isFinite
        else { return nil }
        self.sku = sku.uppercased()
        self.category = category
        self.price = price
        name = fields["name", default: "?"]
        stock = UInt(fields["stock"] ?? "") ?? 0
    }
    var value: Double { price * Double(stock) }
}

func fields(of line: some StringProtocol) -> [String] {
    var result = [""], quoted = false
    var iterator = line.makeIterator()
    var previous: Character?
    while let c = iterator.next() {
        switch (c, quoted) {
        case ("\"", false) where previous == "\"":
            result[result.count - 1] += "\""
            fallthrough
        case ("\"", _): quoted.toggle()
        case (",", false): result.append("")
        default: result[result.count - 1].append(c)
        }
        previous = c
    }
    return result.map { $0.trimmingCharacters(in: .whitespaces) }
}

func load<R: Record>(_ text: String, as _: R.Type = R.self) -> (records: [R], rejected: [Int]) {
    let rows = text.components(separatedBy: "\n").map(fields(of:))
    let parsed = rows.map { R(fields: Dictionary(uniqueKeysWithValues: zip(R.columns, $0))) }
    return (parsed.compactMap { $0 }, parsed.indices.filter { parsed[$0] == nil }.map { $0 + 1 })
}

func table(_ header: [String], _ rows: [[CustomStringConvertible]]) -> String {
    let cells = [header] + rows.map { $0.map(\.description) }
    let widths = header.indices.map { column in cells.map { $0[column].count }.max() ?? 0 }
    var lines = cells.map { row in zip(row, widths).map { $0 + String(repeating: " ", count: $1 - $0.count) }.joined(separator: " │ ") }
    lines.insert(widths.map { String(repeating: "─", count: $0) }.joined(separator: "─┼─"), at: 1)
    return lines.joined(separator: "\n")
}

extension Sequence {
    func sorted<Key: Comparable>(on key: (Element) -> Key, descending: Bool = false) -> [Element] {
        sorted { descending ? key($0) > key($1) : key($0) < key($1) }
    }
    func sum<T: AdditiveArithmetic>(of value: (Element) -> T) -> T { reduce(.zero) { $0 + value($1) } }
}
extension Sequence where Element: Hashable {
    func uniqued() -> [Element] {
        var seen: Set<Element> = []
        return filter { seen.insert($0).inserted }
    }
}
extension Collection {
    subscript(safe index: Index) -> Element? { indices.contains(index) ? self[index] : nil }
}

var (products, rejected): ([Product], [Int]) = load(#"""
    t1, Hammer, tools, 12.50, 4
    g7,"Hose, 20 m",garden & yard,31,2
    k2,"12"" pan",kitchen,24.99,
    x9,Mystery,toys,1,1
    t4,Crème torch,tools,1e1,11
    k3,Whisk,kitchen,inf,3
    """#)
print("rejected lines:", rejected)
print(table(["SKU", "Name", "Price", "Stock"], products.sorted(on: \.value, descending: true).map { [$0.sku, $0.name, $0.price, $0.stock] }))
for i in products.indices where products[i].stock < 3 {
    products[i].tags.formUnion(["low"])
    products[i].price *= 1.1
}
for category in products.map(\.category).uniqued() {
    let group = products.filter { $0.category == category }
    print(category.rawValue.capitalized, group.sum(of: \.stock), String(format: "%8.2f", group.sum { $0.value }))
}
let split = products.partition { $0.tags.isEmpty }
print(products[..<split].map(\.sku).sorted(), products[safe: 9]?.name ?? "none", products[safe: 0]?.tags.first as Any)
print(products.first { $0.name.scalarCount > 10 }?.sku ?? "-")
extension String { fileprivate var scalarCount: Int { unicodeScalars.count } }
