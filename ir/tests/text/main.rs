//! The parser, the printer and the formatter.

use silo_ir::text::{format, instruction_reference, parse, print};
use silo_ir::{Diagnostic, Function, Instruction, Module, Ownership, SourceMap, Symbol};

/// Uses every instruction, in the shortest form that is read. It is not meant to verify.
const SILO: &str = include_str!("silo.sil");

fn with_file<T>(
    text: &str,
    read: impl Fn(&SourceMap, silo_ir::FileId) -> Result<T, Vec<Diagnostic>>,
) -> Result<T, String> {
    let mut sources = SourceMap::default();
    let file = sources.add("test.sil", text.to_owned());
    read(&sources, file).map_err(|errors| errors.iter().map(|error| error.render(&sources, false)).collect())
}

fn parsed(text: &str) -> Module {
    with_file(text, parse).unwrap_or_else(|errors| panic!("{errors}"))
}

fn formatted(text: &str) -> String {
    with_file(text, format).unwrap_or_else(|errors| panic!("{errors}"))
}

fn function<'a>(module: &'a Module, name: &str) -> &'a Function {
    &module.functions[&Symbol::new(name)]
}

#[test]
fn the_reference_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/instructions.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, instruction_reference()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == instruction_reference(), "run with UPDATE_DOCS=1");
}

#[test]
fn the_sample_has_every_instruction() {
    let printed = print(&parsed(SILO));
    for name in instruction_reference().lines().filter_map(|line| line.strip_prefix("### ")) {
        assert!(printed.split([' ', ',', '\n']).any(|word| word == name), "`{name}` is missing from silo.sil");
    }
}

#[test]
fn printing_loses_nothing() {
    let first = parsed(SILO);
    let second = parsed(&print(&first));
    assert_eq!(print(&first), print(&second));
    let tables = |module: &Module| format!("{:?}", (&module.declarations, &module.vtables, &module.globals));
    assert_eq!(tables(&first), tables(&second));
    for (before, after) in first.functions.values().zip(second.functions.values()) {
        assert_eq!((before.name, before.ty, before.attributes), (after.name, after.ty, after.attributes));
        let facts = |func: &Function| -> Vec<_> {
            let results =
                |inst: silo_ir::Inst| func[inst].results.iter().map(|&value| (func[value].ty, func[value].ownership));
            let each = |inst: silo_ir::Inst| {
                (func[inst].instruction.clone(), func[inst].attributes, results(inst).collect::<Vec<_>>())
            };
            func.all_insts().map(each).collect()
        };
        assert_eq!(facts(before), facts(after));
    }
}

#[test]
fn a_module_without_names_is_numbered_in_order() {
    let mut module = parsed(SILO);
    module.functions.values_mut().for_each(|func| func.written = Default::default());
    module.written = Default::default();
    let printed = print(&module);
    assert!(
        printed.contains("bb0(%0 : @guaranteed $Leaf, %1 : @owned $Optional<Base>, %2 : $Bool):\n  %3 = copy_value")
    );
    assert!(printed.contains("@reflected(\"Swift.Int\") struct Int {"));
    let mut sources = SourceMap::default();
    let file = sources.add("other.sil", printed.clone());
    assert_eq!(print(&parse(&sources, file).unwrap()), printed);
}

#[test]
fn literals_keep_their_values() {
    let module = parsed(SILO);
    let func = function(&module, "values");
    let literals: Vec<_> = func.all_insts().take(5).map(|inst| func[inst].instruction.clone()).collect();
    use Instruction::*;
    let [
        IntegerLiteral { value: i64::MIN, .. },
        IntegerLiteral { value: -1, .. },
        FloatLiteral { bits: small, .. },
        FloatLiteral { bits: nan, .. },
        StringLiteral { text },
    ] = literals[..]
    else {
        panic!("{literals:?}")
    };
    assert_eq!((f64::from_bits(small), f64::from_bits(nan).is_nan()), (-1.5e-7, true));
    assert_eq!(text.as_str(), "tab\t \"é\" \u{1} // no comment");
}

#[test]
fn locations_are_stated_or_else_the_line_itself() {
    let module = parsed(SILO);
    let func = function(&module, "counting");
    let location = |index| format!("{:?}", func[func.all_insts().nth(index).unwrap()].location);
    let line = SILO.lines().position(|line| line.contains("copy_value %leaf")).unwrap() + 1;
    assert_eq!(location(0), format!(r#"Some(["test.sil:{line}:3"])"#));
    assert_eq!(location(5), r#"Some(["inner.swift:1:2", "middle.swift:3:4", "outer \"x\".swift:5:6"])"#);
    assert_eq!(location(6), "None");
}

const PHIS: &str = "
class C {}
struct S { var c: C }
sil [ossa] @f : $(@owned S) -> () {
bb0(%s : @owned $S):
  %scope = begin_borrow %s
  %c = struct_extract %scope, #S.c
  br bb1(%scope, %c)
bb1(%scope1 : @guaranteed $S, %c1 : @guaranteed $C):
  %named = borrowed %c1 from (%scope1)
  fix_lifetime %named
  br bb2(%scope1)
bb2(%scope2 : @guaranteed $S):
  end_borrow %scope2
  unreachable
}
";

#[test]
fn reborrows_are_inferred_in_both_dialects() {
    for header in ["", "silo_version 1"] {
        let module = parsed(&format!("{header}{PHIS}"));
        let func = function(&module, "f");
        let params = func.block_order[1..].iter().flat_map(|&block| func.params(block)).map(|&param| func[param]);
        let found: Vec<_> = params.map(|param| (param.ownership == Ownership::Guaranteed, param.is_reborrow)).collect();
        assert_eq!(found, [(true, true), (true, false), (true, true)]);
        assert!(print(&module).contains("fix_lifetime %c1 : $C"));
    }
}

#[test]
fn swifts_dialect_prints_as_it_was_written() {
    let text = include_str!("swift.sil");
    assert_eq!(formatted(text), text);
    assert_eq!(print(&parsed(text)), text);
}

#[test]
fn formatting_keeps_names_and_comments() {
    let untidy = "// first\nclass C {}  \n\n\n\nsil [ossa] @leak:$(@owned C)->(){ // header\nstart(%c:@owned $C):\n\
        // own line\n%kept=copy_value %c /* one */ // two\n\n\n    fix_lifetime // inside\n %kept\nbr next\nnext: unreachable\n\
        \t// last\n} // end\n\n";
    let tidy = "// first\nclass C {}\n\nsil [ossa] @leak : $@convention(thin) (@owned C) -> () { // header\n\
        start(%c : @owned $C):\n  // own line\n  %kept = copy_value %c : $C  /* one */  // two\n\n  \
        fix_lifetime %kept : $C  // inside\n  br next\n\nnext:\n  unreachable\n  // last\n} // end\n";
    assert_eq!(formatted(untidy), tidy);
    assert_eq!(formatted(tidy), tidy);
    assert_eq!(formatted(&formatted(SILO)), formatted(SILO));
}

#[test]
fn faults_are_explained() {
    let body = |line: &str| format!("struct S {{ var x: Int }}\nsil @f : $(Int) -> () {{\nbb0(%0 : $Int):\n{line}\n}}");
    let cases = [
        (body("hop_to_executor %0"), "not supported: the instruction `hop_to_executor`\n --> test.sil:4:1"),
        (body("builtin \"once\"() : $()"), "not supported: the builtin `once`"),
        (body("load [volatile] %0"), "not supported: `[volatile]` on `load`"),
        (body("load %0"), "expected an address, found a value of type `Int`"),
        (body("fix_lifetime %1"), "no value is named `%1`"),
        (body("fix_lifetime %0 : $S"), "`%0` has type `Int`, not `S`"),
        (body("fix_lifetime undef"), "write `undef : $T`"),
        (body("%0 = tuple ()"), "`%0` is defined twice"),
        (body("%1 = copy_value %2\n%2 = copy_value %1"), "depends on its own result"),
        (body("%1 = fix_lifetime %0"), "is 0, not 1"),
        (body("struct_extract %0, #S.x"), "not a member of `Int`"),
        (body("struct_extract %0, #S.y"), "`S` has no field named `y`"),
        (body("function_ref @g"), "names nothing that the module declares"),
        (body("br bb1"), "no block is named `bb1`"),
        (body("bb0:"), "two blocks are named `bb0`"),
        (body("alloc_stack $Optional"), "Optional takes 1 generic arguments, but has 0"),
        (body("alloc_stack $T"), "no type is named `T`"),
        (body(&format!("alloc_stack ${}Int", "*".repeat(10_000))), "nested past the limit"),
        ("silo_version 2".into(), "not supported: format version 2"),
        ("struct S { var next: S? }".into(), "`S` holds a value of its own type"),
        ("struct S<T> { var next: S<(T, T)>? }".into(), "`S` has more parts than the limit"),
        ("class A : B {}\nclass B : A {}".into(), "`A` inherits from itself"),
        ("typealias A = A?\nsil_global @g : $A".into(), "defined in terms of itself"),
        ("enum E {}\nclass E {}".into(), "`E` is declared twice"),
    ];
    for (text, expected) in cases {
        let found = with_file(&text, parse).err().unwrap_or_default();
        assert!(found.contains(expected), "expected {expected:?}, found {found:?}");
    }
}

/// Whatever is cut from a file, it is either rejected or prints as something that is read back.
#[test]
fn damaged_files_never_panic() {
    for text in [SILO, include_str!("swift.sil")] {
        let words: Vec<_> = text.split_inclusive([' ', '\n', '(', '<']).collect();
        for cut in (0..words.len()).step_by(7) {
            for rest in [&words[cut + 1..], &[]] {
                if let Ok(module) = with_file(&(words[..cut].concat() + &rest.concat()), parse) {
                    parsed(&print(&module));
                }
            }
        }
    }
}
