// An editor with undo, written with commands.
protocol Command {
    var name: String { get }
    mutating func apply(to document: inout Document) throws
    func revert(_ document: inout Document)
}

extension Command {
    var name: String { String(describing: type(of: self)).lowercased() }
}

struct OutOfRange: Error, CustomStringConvertible {
    let offset: Int
    var description: String { "offset \(offset) is outside the text" }
}

struct Document {
    var text = "" { didSet { revision += 1 } }
    private(set) var revision = 0

    func index(at offset: Int) throws -> String.Index {
        guard offset >= 0, let index = text.index(text.startIndex, offsetBy: offset, limitedBy: text.endIndex) else {
            throw OutOfRange(offset: offset)
        }
        return index
    }

    subscript(offsets: Range<Int>) -> String {
        get { String(text.dropFirst(offsets.lowerBound).prefix(offsets.count)) }
        set { text.replaceSubrange(try! index(at: offsets.lowerBound)..<index(at: offsets.upperBound), with: newValue) }
    }

    var words: [Substring] { text.split { !$0.isLetter } }
}

struct Insert: Command {
    let text: String, offset: Int
    func apply(to document: inout Document) throws { document.text.insert(contentsOf: text, at: try document.index(at: offset)) }
    func revert(_ document: inout Document) { document[offset..<offset + text.count] = "" }
}

struct Transform: Command {
    let range: Range<Int>
    var change: (String) -> String = { _ in "" }
    private(set) var saved: (text: String, length: Int)! = nil

    mutating func apply(to document: inout Document) throws {
        _ = try document.index(at: range.upperBound)
        let changed = change(document[range])
        saved = (document[range], changed.count)
        document[range] = changed
    }
    func revert(_ document: inout Document) { document[range.lowerBound..<range.lowerBound + saved.length] = saved.text }
}

struct Macro: Command, ExpressibleByArrayLiteral {
    var steps: [Command]
    var name: String { steps.map(\.name).joined(separator: "+") }
    init(arrayLiteral elements: Command...) { steps = elements }

    mutating func apply(to document: inout Document) throws {
        var draft = document
        for i in steps.indices { try steps[i].apply(to: &draft) }
        document = draft
    }
    func revert(_ document: inout Document) { steps.reversed().forEach { $0.revert(&document) } }
}

extension Command where Self == Insert {
    static func insert(_ text: String, at offset: Int) -> Self { Insert(text: text, offset: offset) }
}

final class Editor {
    private(set) var document = Document()
    private var done: [any Command] = [], undone: [any Command] = []

    @discardableResult
    func run<C: Command>(_ command: C, then success: () -> Void = {}, onError: (Error) -> Void = { print("error:", $0) }) -> Self {
        var command = command
        do {
            try command.apply(to: &document)
            done.append(command)
            print("\(command.name): \(document.text.debugDescription)")
            success()
        } catch let error {
            onError(error)
        }
        return self
    }

    func undo(_ count: Int = 1) {
        for _ in 0..<count {
            guard let command = done.popLast() else { return print("nothing to undo") }
            command.revert(&document)
            undone.append(command)
        }
    }

    func redo() { if let command = undone.popLast() { run(command) } }
}

func wrap(_ words: [Substring], width: Int) -> [String] {
    var lines = [""]
    for word in words {
        if lines.last!.count + word.count >= width { lines.append("") }
        lines[lines.endIndex - 1] += (lines.last!.isEmpty ? "" : " ") + word
    }
    return lines
}

let editor = Editor()
editor.run(.insert("the quick fox 🦊", at: 0)).run(.insert("brown ", at: 10)).run(.insert("!", at: 99))
editor.run(Transform(range: 4..<9) { $0.uppercased() })
editor.run([Transform(range: 0..<4), Insert(text: "A \"naïve\"\t", offset: 0)] as Macro) {
    print("macro done")
} onError: { _ in
    print("macro failed")
}
print(wrap(editor.document.words, width: 12), editor.document.revision)
editor.undo(2)
editor.redo()
editor.undo(9)
print(editor.document)
