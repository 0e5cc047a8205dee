// Hindley-Milner inference for a tiny language.
indirect enum Term { case name(String), int(Int), lambda(String, Term), call(Term, Term), bind(String, value: Term, in: Term), pair(Term, Term) }
class Ty: CustomStringConvertible { var description: String { fatalError("abstract") }; var pruned: Ty { self } }
final class Var: Ty { private static var next = 0
    let id: Int = { defer { next += 1 }; return next }(); var link: Ty?
    override var pruned: Ty { link = link?.pruned; return link ?? self }
    override var description: String { link?.description ?? String(UnicodeScalar(UInt8(97 + id % 26))) } }
final class Con: Ty { let name: String, args: [Ty]
    init(_ name: String, _ args: Ty...) { self.name = name; self.args = args }
    init(name: String, args: some Sequence<Ty>) { self.name = name; self.args = .init(args) }
    override var description: String { args.count == 2 ? "(\(args[0]) \(name) \(args[1]))" : name } }
struct Failure: Error { let message: String }
struct Scope { var names: [String: Ty] = [:], fixed: [Var] = []
    func with(_ change: (inout Scope) -> Void) -> Scope { var copy = self; change(&copy); return copy } }
func occurs(_ v: Var, in t: Ty) -> Bool { switch t.pruned { case let o as Var: o === v; case let c as Con: c.args.contains { occurs(v, in: $0) }; default: false } }
func unify(_ a: Ty, _ b: Ty) throws {
    switch (a.pruned, b.pruned) {
    case let (x, y) where x === y: return
    case (let v as Var, let t), (let t, let v as Var):
        guard !occurs(v, in: t) else { throw Failure(message: "recursive") }
        v.link = t
    case let (x as Con, y as Con) where x.name == y.name: try zip(x.args, y.args).forEach(unify)
    case let (x, y): throw Failure(message: "\(x) is not \(y)")
    }
}
func infer(_ term: Term, _ scope: Scope = .init()) throws -> Ty {
    switch term {
    case .int: return Con("int")
    case .name(let n):
        var fresh = [ObjectIdentifier: Var]()
        func copy(_ t: Ty) -> Ty {
            if let c = t.pruned as? Con { return Con(name: c.name, args: c.args.map(copy)) }
            let v = t.pruned as! Var
            if scope.fixed.contains(where: { occurs(v, in: $0) }) { return v }
            if fresh[.init(v)] == nil { fresh[ObjectIdentifier(v)] = Var() }
            return fresh[ObjectIdentifier(v)]!
        }
        return try scope.names[n].map(copy) ?? { throw Failure(message: "unbound \(n)") }()
    case let .lambda(x, body): let v = Var(); return Con("->", v, try infer(body, scope.with { $0.names[x] = v; $0.fixed.append(v) }))
    case let .call(f, x): let r = Var(); try unify(infer(f, scope), Con("->", infer(x, scope), r)); return r
    case let .bind(x, value: v, in: body): let t = try infer(v, scope); return try infer(body, scope.with { $0.names[x] = t })
    case let .pair(a, b): return try Con("*", infer(a, scope), infer(b, scope))
    }
}
extension Term: ExpressibleByStringLiteral, ExpressibleByIntegerLiteral {
    init(stringLiteral s: String) { self = .name(s) }
    init(integerLiteral n: Int) { self = .int(n) }
    func callAsFunction(_ args: Term...) -> Term { args.reduce(self, Term.call) }
}
infix operator =>: TernaryPrecedence
func => (x: String, body: Term) -> Term { .lambda(x, body) }
let (f, g, id): (Term, Term, Term) = ("f", "g", "id")
for t in ["f" => "g" => "x" => f(g("x")), .bind("id", value: "x" => "x", in: .pair(id(1), id(id))), "f" => f(f), "f" => .pair(f(1), f(f)), f, Term.int(1)(2)] {
    switch Result(catching: { try infer(t) }) { case .success(let ty): print(ty); case .failure(let e): print("error:", (e as? Failure)?.message ?? "?") }
}
