//! Files as editors save them, input past the limits, and damaged programs.

use silo_lower::syntax::{MAX_FILE_SIZE, MAX_NESTING};

use crate::parse;

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let clean = "let größe = 1 // é\nif größe > 0 {\n    print(\"\"\"\n    a\n    b\n    \"\"\")\n}\n";
    let expected = parse(clean).unwrap();
    for saved in [
        clean.replace('\n', "\r\n"),
        clean.replace("    ", "\t"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("#!/usr/bin/env silo\n{clean}"),
    ] {
        assert_eq!(parse(&saved).as_ref(), Ok(&expected), "{saved:?}");
    }
    assert_eq!(parse(""), Ok(String::new()));
}

#[track_caller]
fn exceeds_a_limit(source: &str) {
    let errors = parse(source).unwrap_err();
    assert!(errors.iter().all(|error| error.contains("limit")), "{}: {errors:?}", &source[..20]);
}

/// A test thread has a small stack, so this also shows how little the parser needs.
#[test]
fn deep_nesting_is_refused() {
    for (before, open, inner, close) in [
        ("", "(", "1", ")"),
        ("", "[", "1", "]"),
        ("", "f(", "1", ")"),
        ("", "f {\n", "1", "}"),
        ("", "if a {\n", "1", "}"),
        ("", "switch a { default:\n", "1", "}"),
        ("", "func f() {\n", "1", "}"),
        ("", "struct S {\n", "", "}"),
        ("", "\"\\(", "1", ")\""),
        ("", "try ", "a", ""),
        ("", "a ? ", "b", " : c"),
        ("let a: ", "Set<", "T", ">"),
        ("let a: ", "() -> ", "T", ""),
        ("let ", "(", "a", ")"),
        ("#if ", "(", "a", ")"),
    ] {
        exceeds_a_limit(&[before, &open.repeat(5_000), inner, &close.repeat(5_000)].concat());
    }
    let depth = MAX_NESTING as usize - 1;
    assert!(parse(&["(".repeat(depth), ")".repeat(depth)].join("1")).is_ok());
}

#[test]
fn long_chains_are_refused() {
    for (first, link) in [("a", " + a"), ("a", " ?? a"), ("a", ".b"), ("let a: T", "?"), ("if a {}", " else if a {}")] {
        exceeds_a_limit(&[first, &link.repeat(5_000)].concat());
    }
    assert!(parse(&"a.b.c + d\n".repeat(5_000)).is_ok());
    assert!(parse(&format!("[{}]", "a.b + c,".repeat(5_000))).is_ok());
}

#[test]
fn a_huge_file_is_refused() {
    let errors = parse(&" ".repeat(MAX_FILE_SIZE + 1)).unwrap_err();
    assert_eq!(errors, ["1: the file is larger than the limit of 16 MiB"]);
}

#[test]
fn damaged_programs_give_a_tree_or_errors() {
    const SPLINTERS: &str =
        "\" \"\"\" \\( \\ # #if @ $0 ` é “ < > ? ! . ... : , ; = -> & _ 0x 1e let case in where try";
    let splinters: Vec<_> = SPLINTERS.split(' ').chain(["\n", "()", "{}", "[]"]).collect();
    let declarations: Vec<_> = include_str!("../../stdlib/Sequence.swift").split_inclusive("\n}\n").collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for _ in 0..1_000 {
        let mut words: Vec<_> =
            declarations[random.usize(..declarations.len())].split_inclusive([' ', '(', '.']).collect();
        for _ in 0..random.usize(1..4) {
            let (here, there) = (random.usize(..words.len()), random.usize(..words.len()));
            match random.u8(..3) {
                0 => words.swap(here, there),
                1 => words[here] = "",
                _ => words.insert(here, splinters[random.usize(..splinters.len())]),
            }
        }
        match parse(&words.concat()) {
            Ok(_) => accepted += 1,
            Err(errors) => assert!(!errors.is_empty()),
        }
    }
    assert!((1..1_000).contains(&accepted), "the damage is too light or too heavy to test anything");
}
