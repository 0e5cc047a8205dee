// Assembles and runs a small bytecode.
enum Opcode: UInt8, CaseIterable {
    case halt, push, load, store, add = 0x10, sub, mul, less, jump = 0x20, jumpIfZero, call, ret, emit = 0xF0

    var operandWidth: Int {
        switch self {
        case .push, .jump, .jumpIfZero, .call: return 2
        case .load, .store: return 1
        default: return 0
        }
    }
    static let byName = Dictionary(uniqueKeysWithValues: allCases.map { (String(describing: $0).lowercased(), $0) })
}

struct AssemblyError: Error {
    enum Kind { case unknownMnemonic(String), undefinedLabel(Substring) }
    let line: Int
    let kind: Kind
}

enum Assembler {
    static func assemble(_ source: String) throws -> ContiguousArray<UInt8> {
        var code = ContiguousArray<UInt8>(), labels = [Substring: Int]()
        var patches = [(at: Int, label: Substring, line: Int)]()
        for (index, line) in source.split(separator: "\n", omittingEmptySubsequences: false).enumerated() {
            var words = line.prefix { $0 != ";" }.split(whereSeparator: \.isWhitespace)[...]
            while let word = words.popFirst() {
                if word.hasSuffix(":") { labels[word.dropLast()] = code.count; continue }
                guard let opcode = Opcode.byName[String(word)] else { throw AssemblyError(line: index + 1, kind: .unknownMnemonic("\(word)")) }
                code.append(opcode.rawValue)
                guard opcode.operandWidth > 0, let operand = words.popFirst() else { continue }
                let value = Int16(operand) ?? { patches.append((code.count, operand, index + 1)); return 0 }()
                code += (0..<opcode.operandWidth).map { UInt8(truncatingIfNeeded: value >> (8 * $0)) }
            }
        }
        for patch in patches {
            guard let target = labels[patch.label] else { throw AssemblyError(line: patch.line, kind: .undefinedLabel(patch.label)) }
            code.replaceSubrange(patch.at...patch.at + 1, with: [UInt8(target & 0xFF), UInt8(target >> 8)])
        }
        return code
    }
}

struct Machine<Word: FixedWidthInteger & SignedInteger, Output: TextOutputStream> {
    enum Trap: Error { case underflow(pc: Int), overflow(Word, Word) }
    struct Frame { var returnTo: Int; var locals = [Word](repeating: 0, count: 4) }

    let code: ContiguousArray<UInt8>
    var output: Output
    private(set) var pc = 0, steps = 0
    private var stack: [Word] = [], frames = [Frame(returnTo: -1)]
    private var frame: Frame {
        get { frames[frames.count - 1] }
        set { frames[frames.count - 1] = newValue }
    }

    init(code: ContiguousArray<UInt8>, word _: Word.Type, output: Output) { (self.code, self.output) = (code, output) }

    private mutating func pop() throws -> Word {
        guard let top = stack.popLast() else { throw Trap.underflow(pc: pc) }
        return top
    }

    private mutating func arithmetic(_ op: (Word) -> (Word) -> (partialValue: Word, overflow: Bool)) throws {
        let b = try pop(), a = try pop()
        guard case (let result, false) = op(a)(b) else { throw Trap.overflow(a, b) }
        stack.append(result)
    }

    mutating func run() throws {
        dispatch: while let opcode = Opcode(rawValue: code[pc]) {
            let operand = code[pc + 1..<pc + 1 + opcode.operandWidth].reversed().reduce(Int16(0)) { $0 &<< 8 | Int16($1) }
            pc += 1 + opcode.operandWidth
            steps += 1
            switch opcode {
            case .halt: break dispatch
            case .push: stack.append(Word(clamping: operand))
            case .load: stack.append(frame.locals[Int(operand)])
            case .store: frame.locals[numericCast(operand)] = try pop()
            case .add: try arithmetic(Word.addingReportingOverflow)
            case .sub: try arithmetic(Word.subtractingReportingOverflow)
            case .mul: try arithmetic(Word.multipliedReportingOverflow(by:))
            case .less: try arithmetic { a in { b in (a < b ? 1 : 0, false) } }
            case .call:
                frames.append(.init(returnTo: pc))
                fallthrough
            case .jump: pc = Int(operand)
            case .jumpIfZero: if try pop() == .zero { pc = Int(operand) }
            case .ret: pc = frames.removeLast().returnTo
            case .emit: print(try pop(), terminator: " ", to: &output)
            }
        }
    }
}

struct Demo {
    static let factorial = """
        push 5 call fact emit  push 8 call fact emit  halt
        fact: store 0
            load 0 push 2 less jumpifzero more ; base case
            push 1 ret
        more: load 0 load 0 push 1 sub call fact mul ret
        """

    static func run<W: FixedWidthInteger & SignedInteger>(_ source: String, as word: W.Type) {
        do {
            var machine = Machine(code: try Assembler.assemble(source), word: word, output: "")
            defer { print("\(W.bitWidth) bits: \(machine.output)after \(machine.steps) steps") }
            try machine.run()
        } catch let error as AssemblyError {
            print("line \(error.line): \(error.kind)")
        } catch Machine<W, String>.Trap.overflow(let a, let b) {
            print("overflow on", a, b)
        } catch {
            print(error)
        }
    }
}

Demo.run(Demo.factorial, as: Int64.self)
Demo.run(Demo.factorial, as: Int16.self)
for source in ["push -300 emit add", "\njump nowhere", "nop"] { Demo.run(source, as: Int8.self) }
