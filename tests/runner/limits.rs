//! Input that is far past a limit is refused with a message that names it, within two gigabytes of address space.

use ::silo::ir::Stage;
use ::silo::{Compiler, Language};
use libtest_mimic::Trial;

use crate::Outcome;
use crate::folder::{Folder, assert_has};

const DEEP: usize = 100_000;

fn nested(open: &str, inner: &str, close: &str) -> String {
    [&open.repeat(DEEP), inner, &close.repeat(DEEP)].concat()
}

/// A line for each step, in which `NEW` is its number and `OLD` the one before.
fn chain(first: &str, step: &str, steps: usize) -> String {
    let line = |number: usize| step.replace("NEW", &number.to_string()).replace("OLD", &(number - 1).to_string());
    std::iter::once(first.to_owned()).chain((1..=steps).map(line)).map(|line| line + "\n").collect()
}

fn swift() -> Vec<(&'static str, String, &'static str)> {
    vec![
        ("parentheses", nested("(", "1", ")"), "limit of 256"),
        ("arrays", nested("[", "1", "]"), "limit of 256"),
        ("blocks", nested("do {", "", "}"), "limit of 256"),
        ("interpolations", nested("\"\\(", "1", ")\""), "limit of 256"),
        ("array types", format!("var a: {}", nested("[", "Int", "]")), "limit of 256"),
        ("optionals", format!("var a: {}", nested("", "Int", "?")), "limit"),
        ("doubling tuples", chain("let a0 = 1", "let aNEW = (aOLD, aOLD)", 60), "limit"),
        ("doubling aliases", chain("typealias T0 = Int", "typealias TNEW = (TOLD, TOLD)", 60), "limit"),
        ("doubling structs", chain("struct S0 { var a: Int }", "struct SNEW { var a, b: SOLD }", 60), "limit"),
        ("deep classes", chain("class C0 {}", "class CNEW: COLD {}", 20_000), "limit of 1000"),
        ("cyclic classes", "class A: B {}\nclass B: A {}".into(), "itself"),
        ("cyclic aliases", "typealias A = B\ntypealias B = A".into(), "itself"),
    ]
}

fn sil() -> Vec<(&'static str, String, &'static str)> {
    let using =
        |ty: &str| format!("sil @main : $() -> () {{\n  %0 = alloc_stack ${ty}\n  load %0\n  unreachable\n}}\n");
    let member = "protocol P { associatedtype E }\nstruct A {}\nstruct B<T where T : P> { var e: T.E }\n";
    let witness =
        |ty: &str| format!("{member}sil_witness_table A : P {{ associated_type E: {ty} }}\n") + &using("B<A>");
    let pairs = format!("{}Int{}", "P<".repeat(60), ">".repeat(60));
    vec![
        ("parentheses", using(&nested("(", "Int", ")")), "limit of 100"),
        ("arguments", using(&nested("Optional<", "Int", ">")), "limit of 100"),
        ("boxes", using(&nested("{ var ", "Int", " }")), "limit of 100"),
        ("functions", using(&nested("() -> ", "Int", "")), "limit of 100"),
        ("metatypes", using(&nested("", "Int", ".Type")), "limit of 100"),
        ("declarations", nested("struct A {", "", "}"), "limit of 100"),
        ("doubling aliases", chain("typealias T0 = Int", "typealias TNEW = (TOLD, TOLD)", 30) + &using("T30"), "limit"),
        ("doubling structs", chain("struct S0 {}", "struct SNEW { var a: SOLD, b: SOLD }", 60), "limit"),
        ("doubling enums", chain("struct S0 {}", "enum SNEW { case a(SOLD), b(SOLD) }", 60), "limit"),
        ("doubling arguments", format!("struct P<T> {{ var a: T, b: T }}\n{}", using(&pairs)), "limit"),
        ("deep structs", chain("struct S0 {}", "struct SNEW { var a: SOLD }", 2_000), "limit of 1000"),
        ("deep classes", chain("class C0 {}", "class CNEW : COLD {}", 2_000), "1000 ancestors"),
        ("cyclic classes", "class A : B {}\nclass B : A {}".into(), "itself"),
        ("cyclic aliases", format!("typealias A = B\ntypealias B = A\n{}", using("A")), "itself"),
        ("a witness that is itself", witness("((A).E, (A).E)"), "is not known"),
        ("a witness that holds itself", witness("B<A>"), "its own type"),
    ]
}

pub fn trials() -> Vec<Trial> {
    let in_sil =
        sil().into_iter().map(|(name, text, words)| (name, format!("silo_version 1\nimport Swift\n{text}"), words));
    let cases = swift().into_iter().map(|case| ("far.swift", case)).chain(in_sil.map(|case| ("far.sil", case)));
    let trial = |(file, (name, text, words)): (&'static str, (_, String, &'static str))| {
        Trial::test(format!("limits/{file}/{name}"), move || {
            let folder = Folder::new()?;
            folder.write(file, text)?;
            assert_has(&folder.capped(&["build", "-O0", file], 1)?.stderr, words);
            Ok(())
        })
    };
    cases.map(trial).chain([Trial::test("limits/the library on a small stack", library_on_a_small_stack)]).collect()
}

/// Input just within the limits takes megabytes of stack, which a caller of the library need not have.
fn library_on_a_small_stack() -> Outcome {
    let sum = vec!["n"; 1_900].join(" + ");
    let text = format!("func f(_ n: Int) -> Int {{ {}{sum}{} }}\nprint(f(1))", "(".repeat(240), ")".repeat(240));
    let compile = move || {
        let mut compiler = Compiler::new(Default::default());
        compiler.add_text("deep.swift", Language::Swift, &text);
        compiler.dump_ast()?;
        compiler.compile(Stage::Lowered).and_then(|module| compiler.generate(&module)).map(drop)
    };
    let outcome = std::thread::Builder::new().stack_size(128 << 10).spawn(compile)?.join();
    Ok(outcome.map_err(|_| "the compiler panicked")?.map_err(|error| format!("{error:?}"))?)
}
