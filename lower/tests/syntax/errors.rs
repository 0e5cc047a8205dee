//! Programs that the parser refuses.

use crate::parse;

/// Each source has exactly one error, whose `line: message` starts as given.
#[track_caller]
fn refuses(cases: &[(&str, &str)]) {
    for &(source, expected) in cases {
        let errors = parse(source).expect_err(source);
        assert!(matches!(&errors[..], [only] if only.starts_with(expected)), "{source}: {errors:?}");
    }
}

#[test]
fn malformed_text() {
    refuses(&[
        ("let a = \"x\nlet b = 1", "1: unterminated string"),
        ("a\n/* /* */", "2: unterminated '/*'"),
        ("f(a\n}", "1: expected ')'"),
        ("let a =\nlet b = 1", "1: expected an expression"),
        ("a b", "1: expected a new line or ';'"),
        (r#""\q""#, "1: invalid escape"),
        ("\"\"\"\n a\n  \"\"\"", "1: a line of a multi-line string is indented less"),
        ("0b12", "1: invalid digit"),
        ("a < b < c", "1: '<' and '<' are not associative"),
        ("a <=> b", "1: cannot find the infix operator '<=>'"),
        ("precedencegroup A { higherThan: A }", "1: precedence group 'A' is higher than itself"),
        ("#if true\na", "1: expected '#endif'"),
    ]);
}

#[test]
fn misplaced_statements() {
    refuses(&[
        ("if a { break }", "1: 'break' without a label"),
        ("while a { f { continue } }", "1: 'continue' is only allowed in a loop"),
        ("x: if a { while b { continue x } }", "1: no enclosing loop has the label 'x'"),
        ("func f() { defer { return } }", "1: 'return' cannot transfer control out of a 'defer'"),
        ("return", "1: 'return' is only allowed"),
        ("switch a { case 1: fallthrough }", "1: 'fallthrough' has no following case"),
        ("switch a { case 1:\ncase 2: b }", "1: a case needs at least one statement"),
        ("f { a in $0 }", "1: '$0' cannot be used"),
        ("struct S { deinit {} }", "1: 'deinit' is only valid in a class"),
    ]);
}

#[test]
fn features_outside_the_language_are_named() {
    refuses(&[
        ("func f() async {}", "1: not supported: concurrency"),
        ("actor A {}", "1: not supported: concurrency"),
        ("let a = await f()", "1: not supported: concurrency"),
        ("@propertyWrapper struct W {}", "1: not supported: property wrappers"),
        ("@resultBuilder enum B {}", "1: not supported: result builders"),
        ("#expect(a)", "1: not supported: macros"),
        ("func f<each T>() {}", "1: not supported: parameter packs"),
        ("struct S: ~Copyable {}", "1: not supported: noncopyable"),
        ("let r = #/a/#", "1: not supported: regular expressions"),
        ("@objc class C {}", "1: not supported: Objective-C"),
    ]);
}

#[test]
fn each_mistake_gives_one_message() {
    let errors = parse("func f() {\n  g(1 2)\n  h()\n}\nstruct S {\n  var a: = 1\n  func b( -> Int) {}\n}\nlet c = 1")
        .unwrap_err();
    let lines: Vec<_> = errors.iter().map(|error| error.split_once(':').unwrap().0).collect();
    assert_eq!(lines, ["2", "6", "7"]);
}
