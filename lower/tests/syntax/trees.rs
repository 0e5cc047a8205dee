//! Valid programs, above all those with more than one possible reading.

use crate::{parse, parse_files};

#[track_caller]
fn trees(cases: &[(&str, &str)]) {
    for &(source, tree) in cases {
        assert_eq!(parse(source), Ok(tree.to_owned()), "{source}");
    }
}

#[test]
fn operators_fold_by_precedence() {
    trees(&[
        ("a + b * c - d", "(- (+ a (* b c)) d)"),
        ("a = b ? c : d ? e : f", "(= a (?: b c (?: d e f)))"),
        ("a ?? b ?? c == d", "(== (?? a (?? b c)) d)"),
        ("a + b as? T ?? c", "(?? (as? (+ a b) T) c)"),
        ("x = try a + b", "(= x (try (+ a b)))"),
        ("0..<n - 1", "(..< 0 (- n 1))"),
    ]);
}

#[test]
fn spacing_tells_the_fixity_of_an_operator() {
    trees(&[
        ("a-b", "(- a b)"),
        ("a\n-b", "a (prefix - b)"),
        ("a\n- b", "(- a b)"),
        ("a[1...]", "(subscript a (postfix ... 1))"),
        ("f(-1, -x, -2.magnitude, +)", "(call f -1 (prefix - x) (prefix - (. 2 magnitude)) +)"),
    ]);
}

#[test]
fn operators_may_be_declared_in_a_later_file() {
    let group = "precedencegroup Power { higherThan: MultiplicationPrecedence associativity: right }";
    let tree = parse_files(&["a * b ** c ** d", "infix operator **: Power", group]);
    assert_eq!(tree.unwrap(), "(* a (** b (** c d)))");
}

#[test]
fn optional_chains_take_in_assignments_but_no_other_operator() {
    trees(&[
        ("a?.b!.c += 1", "(chain (+= (. (force (. (bind a) b)) c) 1))"),
        ("a[k]? = 1", "(chain (= (bind (subscript a k)) 1))"),
        ("a?.b ?? c", "(?? (chain (. (bind a) b)) c)"),
        ("(a?.b)?.c", "(chain (. (bind (paren (chain (. (bind a) b)))) c))"),
    ]);
}

#[test]
fn types_stand_among_expressions() {
    trees(&[
        ("Set<Set<Int>>()", "(call (type (Set (Set Int))))"),
        ("f(a<b, c>d)", "(call f (< a b) (> c d))"),
        ("[String: Int?]()", "(call (dictionary String (type (optional Int))))"),
        ("[(Int) -> Int]()", "(call (array (type (function (param _ Int) (-> Int)))))"),
        ("Int??.none", "(. (type (optional (optional Int))) none)"),
        ("(any P).self", "(.self (paren (type (any P))))"),
        ("let a: Set<Int>? = nil", "(let a (: (optional (Set Int))) nil)"),
    ]);
}

#[test]
fn closures() {
    trees(&[
        (
            "f { $1 } else: { a, _ in a }",
            "(call f (closure $0 $1 (block $1)) (else: (closure (param a) (param _) (block a))))",
        ),
        ("f { [weak self, n = 1] in }", "(call f (closure (capture weak self self) (capture n 1) (block)))"),
        ("if f { a }", "(if f (block a))"),
        ("if f { a } { b }", "(if (call f (closure (block a))) (block b))"),
        ("var a = f { didSet {} }", "(var a f (didset (block)))"),
        (r"f(\.a?.b, \T.0)", "(call f (key-path (chain (. (bind (. $0 a)) b))) (key-path T (. $0 0)))"),
    ]);
}

#[test]
fn a_closure_throws_only_if_an_error_can_leave_it() {
    for (body, throws) in [
        ("try g()", true),
        ("try? h(try g())", false),
        ("do { try g() } catch {}", false),
        ("do { try g() } catch is E {}", true),
        ("do { try g() } catch { throw error }", true),
        ("func h() throws { try g() }", false),
    ] {
        let tree = parse(&format!("f {{ {body} }}")).unwrap();
        assert_eq!(tree.starts_with("(call f (closure throws"), throws, "{body}");
    }
}

#[test]
fn patterns() {
    for (pattern, tree) in [
        ("let .a(x, y: 1...2)", "(case a x (y: (~= (... 1 2))))"),
        ("E<Int>.a(let x as T, y)", "(case (E Int) a (as x T) (~= y))"),
        ("(let x?, 1?)", "(tuple (some x) (some (~= 1)))"),
        ("(a + 1)...b", "(~= (... (paren (+ a 1)) b))"),
        ("Int.min..<0", "(~= (..< (. Int min) 0))"),
        ("is T", "(as _ T)"),
    ] {
        trees(&[(&format!("if case {pattern} = v {{}}"), &format!("(if (match {tree} v) (block))"))]);
    }
}

#[test]
fn declarations() {
    trees(&[
        ("var a, b: Int, c = 1", "(var a (: Int)) (var b (: Int)) (var c 1)"),
        ("func ==<T: P>(a: T)", "(func == (generic T) (where (: T P)) (param a T))"),
        ("final class C { class var a: T { set.b } }", "(class final C (var class a (: T) (get (block (. set b)))))"),
        ("protocol P { var a: T { get set } }", "(protocol P (var a (: T) (get) (set)))"),
        ("enum E { case a(x: T), `default` }", "(enum E (case a (param x: x T)) (case default))"),
        ("let x = open\nvar y = 1", "(let x open) (var y 1)"),
    ]);
}

#[test]
fn literals() {
    trees(&[
        ("0xf_f", "255"),
        ("[0b11, 0o17, 1e-3, 0x1.8p1, 0xe.description]", "(array 3 15 0.001 3.0 (. 14 description))"),
        ("t.0.1", "(. (. t 0) 1)"),
        (r#""a\u{e9}\n\(f("\(x))"))""#, r#"(interpolate "aé\n" (call f (interpolate x ")")))"#),
        (r##"#"\n"\#(x)"#"##, r#"(interpolate "\\n\"" x)"#),
        ("\"\"\"\n  a \\\n  b\n\n   \\(c)\n  \"\"\"", r#"(interpolate "a b\n\n " c)"#),
        ("\"\"\"\n\"\"\"", r#""""#),
    ]);
}

#[test]
fn conditional_compilation_works_wherever_tokens_stand() {
    trees(&[
        ("#if os(macOS)\na\n#elseif canImport(Glibc) && !DEBUG\nb\n#else\nc\n#endif", "b"),
        ("#if false\n#if true\na\n#else\nb\n#endif\n#endif", ""),
        ("a\n#if swift(>=5.9)\n.b\n#endif", "(. a b)"),
    ]);
}
