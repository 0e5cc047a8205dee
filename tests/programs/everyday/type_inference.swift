// Hindley-Milner inference for a tiny functional language.
indirect enum Term: ExpressibleByStringLiteral, ExpressibleByIntegerLiteral {
    case variable(String), integer(Int)
    case lambda(String, Term), apply(Term, Term)
    case `let`(String, be: Term, in: Term)

    init(stringLiteral name: String) { self = .variable(name) }
    init(integerLiteral value: Int) { self = .integer(value) }
    func callAsFunction(_ arguments: Term...) -> Term { arguments.reduce(self, Term.apply) }
}

infix operator =>: TernaryPrecedence
func => (name: String, body: Term) -> Term { .lambda(name, body) }

precedencegroup ArrowPrecedence { associativity: right higherThan: AdditionPrecedence }
infix operator -->: ArrowPrecedence

class Ty {
    var resolved: Ty { self }
    func show(_ names: inout [ObjectIdentifier: String], nested: Bool = false) -> String { preconditionFailure("abstract") }
    static func --> (from: Ty, to: Ty) -> Ty { Constructor("->", from, to) }
}

final class Variable: Ty {
    var instance: Ty?
    var level: Int
    init(level: Int = .max) { self.level = level }
    override var resolved: Ty {
        instance = instance?.resolved
        return instance ?? self
    }
    override func show(_ names: inout [ObjectIdentifier: String], nested: Bool) -> String {
        if let instance { return instance.show(&names, nested: nested) }
        let fresh = String(UnicodeScalar(97 + UInt32(names.count))!)
        if names[ObjectIdentifier(self)] == nil { names[ObjectIdentifier(self)] = fresh }
        return names[ObjectIdentifier(self)]!
    }
}

final class Constructor: Ty {
    let name: String, arguments: [Ty]
    init(_ name: String, arguments: [Ty]) { self.name = name; self.arguments = arguments }
    convenience init(_ name: String, _ arguments: Ty...) { self.init(name, arguments: arguments) }
    override func show(_ names: inout [ObjectIdentifier: String], nested: Bool) -> String {
        let parts = arguments.enumerated().map { $1.show(&names, nested: name == "->" && $0 == 0) }
        switch (name, parts.count) {
        case (_, 0): return name
        case ("->", _) where !nested: return parts.joined(separator: " -> ")
        default: return "(" + parts.joined(separator: " \(name) ") + ")"
        }
    }
}

extension Ty: CustomStringConvertible {
    var description: String {
        var names: [ObjectIdentifier: String] = [:]
        return show(&names)
    }
}

enum TypeError: Error { case unbound(String), mismatch(Ty, Ty), infinite }

struct Checker {
    var environment: [String: Ty]
    var level = 0

    func unify(_ a: Ty, _ b: Ty) throws {
        switch (a.resolved, b.resolved) {
        case let (a, b) where a === b:
            return
        case let (variable as Variable, other), let (other, variable as Variable):
            try visit(other) {
                if $0 === variable { throw TypeError.infinite }
                $0.level = min($0.level, variable.level)
            }
            variable.instance = other
        case let (a as Constructor, b as Constructor) where a.name == b.name:
            try zip(a.arguments, b.arguments).forEach(unify)
        case let pair:
            throw TypeError.mismatch(pair.0, pair.1)
        }
    }

    private func visit(_ type: Ty, _ action: (Variable) throws -> Void) rethrows {
        if let variable = type.resolved as? Variable { return try action(variable) }
        for argument in (type.resolved as! Constructor).arguments { try visit(argument, action) }
    }

    private func instantiate(_ type: Ty) -> Ty {
        var copies: [(old: Variable, new: Variable)] = []
        func copy(_ type: Ty) -> Ty {
            switch type.resolved {
            case let variable as Variable where variable.level == .max:
                if let known = copies.first(where: { $0.old === variable }) { return known.new }
                copies += [(variable, Variable(level: level))]
                return copies.last!.new
            case let constructor as Constructor: return Constructor(constructor.name, arguments: constructor.arguments.map(copy))
            case let other: return other
            }
        }
        return copy(type)
    }

    private func binding(_ name: String, to type: Ty) -> Checker {
        Checker(environment: environment.merging([name: type]) { $1 }, level: level)
    }

    func infer(_ term: Term) throws -> Ty {
        switch term {
        case .integer: return Constructor("Int")
        case .variable(let name):
            return try environment[name].map(instantiate) ?? { throw TypeError.unbound(name) }()
        case let .lambda(name, body):
            let parameter = Variable(level: level)
            return try parameter --> binding(name, to: parameter).infer(body)
        case let .apply(function, argument):
            let result = Variable(level: level)
            try unify(infer(function), infer(argument) --> result)
            return result
        case let .let(name, be: value, in: body):
            let type = try Checker(environment: environment, level: level + 1).infer(value)
            visit(type) { if $0.level > level { $0.level = .max } }
            return try binding(name, to: type).infer(body)
        }
    }
}

let (a, b) = (Variable(), Variable())
let checker = Checker(environment: ["pair": a --> b --> Constructor("*", a, b), "true": Constructor("Bool")])
let (f, g, x, pair): (Term, Term, Term, Term) = ("f", "g", "x", "pair")
let terms: [Term] = [
    "f" => "g" => "x" => f(g(x)),
    .let("f", be: "x" => x, in: pair(f(1), f("true"))),
    "f" => pair(f(1), f("true")),
    "x" => x(x),
    pair("y"),
]
for term in terms {
    do { print(try checker.infer(term)) } catch { print("error:", error) }
}
