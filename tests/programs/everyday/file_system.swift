// An in-memory file system with a class hierarchy, visitors, permissions and glob patterns.
struct Permissions: OptionSet, CustomStringConvertible {
    let rawValue: Int
    static let read = Self(rawValue: 4), write = Self(rawValue: 2), execute = Self(rawValue: 1)
    var description: String { String(zip([Self.read, .write, .execute], "rwx").map { contains($0) ? $1 : "-" }) }
}

class Node {
    var name: String
    weak var parent: Directory?
    var permissions: Permissions = [.read, .write]
    var size: Int { 0 }
    var path: String { sequence(first: self, next: { $0.parent }).map(\.name).reversed().joined(separator: "/") }
    init(name: String) { self.name = name }
    func accept<V: Visitor>(_ visitor: inout V) { fatalError("\(type(of: self)) must override \(#function)") }
}
final class File: Node {
    var bytes: [UInt8]
    override var size: Int { bytes.count }
    init(name: String, text: String) {
        bytes = Array(text.utf8)
        super.init(name: name)
    }
    convenience init?(path: Substring) {
        guard path.contains(".") else { return nil }
        self.init(name: String(path), text: String(repeating: "ü", count: path.count * 100))
    }
    override func accept<V: Visitor>(_ visitor: inout V) { visitor.visit(self) }
    deinit { print("deleted", name) }
}
final class Directory: Node {
    private(set) var children: [String: Node] = [:]
    override var size: Int { children.values.map(\.size).reduce(0, +) }
    override init(name: String) {
        super.init(name: name)
        permissions.insert(.execute)
    }
    override func accept<V: Visitor>(_ visitor: inout V) {
        visitor.visit(self)
        for (_, child) in children.sorted(by: { $0.0 < $1.0 }) { child.accept(&visitor) }
    }
    func create(_ path: String) {
        var directory = self
        for part in path.split(separator: "/") {
            let node = directory.children[String(part)] ?? File(path: part) ?? Directory(name: String(part))
            node.parent = directory
            directory.children[node.name] = node
            if let next = node as? Directory { directory = next }
        }
    }
    func remove(_ name: String) -> Bool { children.removeValue(forKey: name) != nil }
}

protocol Visitor {
    mutating func visit(_ file: File)
    mutating func visit(_ directory: Directory)
}
extension Visitor { func visit(_ directory: Directory) {} }

struct Lister: Visitor {
    func human(_ size: Int) -> String { size < 1024 ? "\(size)B" : "\((Double(size) / 102.4).rounded() / 10)K" }
    func visit(_ file: File) { print(file.permissions, human(file.size), file.path) }
    func visit(_ directory: Directory) { print(directory.permissions, human(directory.size), directory.path + "/") }
}
struct Finder: Visitor {
    let pattern: String
    var found: [String] = []
    static func matches(_ pattern: Substring, _ text: Substring) -> Bool {
        switch (pattern.first, text.first) {
        case (nil, let rest): return rest == nil
        case ("*", _): return text.indices.contains { matches(pattern.dropFirst(), text[$0...]) } || matches(pattern.dropFirst(), "")
        case ("?", _?): return matches(pattern.dropFirst(), text.dropFirst())
        case let (p, t): return p == t && matches(pattern.dropFirst(), text.dropFirst())
        }
    }
    mutating func visit(_ file: File) { if Self.matches(pattern[...], file.name[...]) { found.append(file.path) } }
}

let root = Directory(name: "")
["src/main.swift", "src/util/a.c", "docs/read.me", "src/util/list.swift"].forEach(root.create)
var lister = Lister()
root.accept(&lister)
for pattern in ["*.swift", "?.*"] {
    var finder = Finder(pattern: pattern)
    root.accept(&finder)
    print(finder)
}
print(root.remove("docs"), root.remove("docs"), root.size)
