// Assembles and runs programs for a small stack machine.
enum Opcode: UInt8, CaseIterable {
    case halt = 0, push, pop, dup, swap, add = 0x10, sub, mul, less, jump = 0x20, jumpIfZero, load, store, out
    var takesOperand: Bool { [.push, .jump, .jumpIfZero, .load, .store].contains(self) }
    static let byName = Dictionary(uniqueKeysWithValues: allCases.map { ("\($0)".lowercased(), $0) })
}

struct AssemblyError: Error, CustomDebugStringConvertible {
    enum Kind { case mnemonic(Substring), operand }
    let line: Int, kind: Kind
    var debugDescription: String { "line \(line): \(kind)" }
}

func assemble(_ source: String) throws -> [UInt8] {
    var labels = [Substring: Int](), fixups = [(at: Int, label: Substring, line: Int)]()
    var code: [UInt8] = []
    for (number, raw) in source.split(separator: "\n", omittingEmptySubsequences: false).enumerated() {
        var words = raw.prefix { $0 != ";" }.split(whereSeparator: { $0 == " " || $0 == "\t" })[...]
        if let first = words.first, first.hasSuffix(":") {
            labels[first.dropLast()] = code.count
            words = words.dropFirst()
        }
        while let word = words.popFirst() {
            guard let op = Opcode.byName[word.lowercased()] else { throw AssemblyError(line: number + 1, kind: .mnemonic(word)) }
            code.append(op.rawValue)
            guard op.takesOperand else { continue }
            guard let operand = words.popFirst() else { throw AssemblyError(line: number + 1, kind: .operand) }
            if let value = Int8(operand) ?? (operand.starts(with: "0x") ? Int8(operand.dropFirst(2), radix: 16) : nil) {
                code.append(UInt8(bitPattern: value))
            } else {
                fixups.append((code.count, operand, number + 1))
                code.append(.max)
            }
        }
    }
    for fixup in fixups {
        guard let target = labels[fixup.label].flatMap(UInt8.init(exactly:)) else { throw AssemblyError(line: fixup.line, kind: .operand) }
        code[fixup.at] = target
    }
    return code
}

struct Log: TextOutputStream {
    var lines = [""]
    mutating func write(_ string: String) {
        for character in string {
            if character.isNewline { lines.append("") } else { lines[lines.count - 1].append(character) }
        }
    }
}

struct Machine<Word: FixedWidthInteger & SignedInteger, Output: TextOutputStream> {
    enum Fault: Error { case underflow(at: Int), overflow(Opcode) }
    var output: Output
    var stack: ContiguousArray<Word> = []
    var memory = [Word](repeating: .zero, count: 4)
    var pc = 0

    mutating func pop() throws -> Word {
        guard let top = stack.popLast() else { throw Fault.underflow(at: pc - 1) }
        return top
    }

    mutating func run(_ code: [UInt8]) throws {
        while let op = Opcode(rawValue: code[pc]), op != .halt {
            let operand = op.takesOperand ? Int(Int8(truncatingIfNeeded: code[pc + 1])) : 0
            pc += op.takesOperand ? 2 : 1
            switch op {
            case .push: stack.append(numericCast(operand))
            case .pop: _ = try pop()
            case .dup: stack += stack.suffix(1)
            case .swap: stack[(stack.count - 2)...].reverse()
            case .add, .sub, .mul:
                let (b, a) = try (pop(), pop())
                let operation = op == .add ? a.addingReportingOverflow : op == .sub ? a.subtractingReportingOverflow : a.multipliedReportingOverflow
                guard case (let result, false) = operation(b) else { throw Fault.overflow(op) }
                stack.append(result)
            case .less: stack.append(try pop() > pop() ? 1 : 0)
            case .jumpIfZero where try pop() != 0: break
            case .jump, .jumpIfZero: pc = operand
            case .load: stack.append(memory[operand])
            case .store: memory[operand] = try pop()
            case .out: print(try pop(), Word.self, separator: ":", to: &output)
            case .halt: return
            }
        }
    }
}

let factorials = try assemble("""
          push 1 store 0 push 1 store 1
    loop: load 0 load 1 mul dup store 0 out   ; running product
          load 1 push 1 add dup store 1
          push 0x0A swap less jumpIfZero loop
          halt
    """)
var wide = Machine<Int64, String>(output: "")
try wide.run(factorials)
print(wide.output.split(separator: "\n").suffix(2), factorials.count)
var narrow = Machine<Int16, Log>(output: Log())
do { try narrow.run(factorials) } catch { print(error, narrow.output.lines.dropLast().last!) }
for bad in ["push 1\nfrob", "\n\njump nowhere"] {
    do { _ = try assemble(bad) } catch { print(error) }
}
