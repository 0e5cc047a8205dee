//! Follows `docs/research.md`, with the command that `examples/release_early.rs` makes.
//!
//! This program is that command too, when it finds [`AS_COMMAND`] in its environment.

#[path = "../../examples/release_early.rs"]
mod release_early;
mod tutorial;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use silo::opt::{Form, Pass, Run};

const AS_COMMAND: &str = "SILO_TEST_AS_COMMAND";
const WITH_PANICS: &str = "with panics";

const PANICS: [Pass; 2] = {
    let run = Run::Function(|func, _| assert!(!func.name.as_str().contains("audit"), "out of order"));
    let in_function = Pass { name: "panic", summary: "", form: Form::Any, after: &[], run };
    [in_function, Pass { name: "module-panic", run: Run::Module(|_, _| panic!("out of order")), ..in_function }]
};

fn main() -> ExitCode {
    match std::env::var(AS_COMMAND).as_deref() {
        Ok(WITH_PANICS) => return silo::command::main(&PANICS),
        Ok(_) => return release_early::main(),
        Err(_) => {}
    }
    macro_rules! trials {
        ($($test:ident),* $(,)?) => { vec![$(Trial::test(stringify!($test), || { $test(); Ok(()) })),*] };
    }
    let mut trials = trials![
        validation_names_the_draft_and_passes_the_finished_pass,
        the_drafts_failure_reduces_to_a_few_instructions,
        a_test_that_hangs_is_given_up_on,
        a_panic_is_called_silos_own_bug,
        fuzzing_passes_the_finished_pass_natively,
        fuzzing_saves_the_drafts_failure,
        a_profile_adds_up_to_the_counts,
        a_comparison_goes_on_past_a_failure,
        ablation_leaves_out_each_pass,
        pages_and_graphs_keep_text_as_text,
    ];
    trials.extend(trials![the_journey_answers_clicks_in_chromium].into_iter().map(|it| it.with_ignored_flag(true)));
    trials.extend(tutorial::trials());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn test_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests").join(name)
}

/// Runs the command with `words` and then `paths`, and gives its standard output and its standard error.
#[track_caller]
fn silo(status: i32, words: &[&str], paths: &[&Path]) -> (String, String) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let finished = command.env(AS_COMMAND, "").env("NO_COLOR", "1").args(words).args(paths).output().unwrap();
    let [output, errors] = [finished.stdout, finished.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(finished.status.code(), Some(status), "{errors}");
    (output, errors)
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn validation_names_the_draft_and_passes_the_finished_pass() {
    let program = test_file("research/ledger.swift");
    let (_, errors) = silo(1, &["opt", "--validate", "--passes=release-early-draft"], &[&program]);
    assert!(errors.contains("pass `release-early-draft` breaks the program: line 1 of the output"), "{errors}");
    assert!(errors.contains("ledger.swift:") && errors.contains("released a `Ledger` early"), "{errors}");

    let number =
        errors.split("is number ").nth(1).and_then(|rest| rest.split(':').next()?.parse::<u64>().ok()).unwrap();
    let printed = |flag: String| silo(0, &["run", "--interpret", "--passes=release-early-draft", &flag], &[&program]).0;
    let (right, _) = silo(0, &["run", "--interpret", "--validate", "--passes=release-early"], &[&program]);
    assert_eq!(printed(format!("--bisect-limit={}", number - 1)), right);
    assert_ne!(printed(format!("--bisect-limit={number}")), right);
}

fn the_drafts_failure_reduces_to_a_few_instructions() {
    let (program, folder) =
        (test_file("programs/ownership/scopes_and_early_return.swift"), tempfile::tempdir().unwrap());
    let test = format!(
        "breaks() {{ '{}' opt -j1 --validate --passes=release-early-draft \"$1\" 2>&1 | grep -q 'of the output'; }}; breaks",
        std::env::current_exe().unwrap().display().to_string().replace('\'', r"'\''"),
    );
    let path = folder.path().join("reduced.sil");
    silo(0, &["reduce", "--test", &test, "-o"], &[&path, &program]);
    for file in [&program, &path] {
        let (_, errors) = silo(1, &["opt", "--validate", "--passes=release-early-draft"], &[file]);
        assert!(errors.contains("pass `release-early-draft` breaks the program"), "{errors}");
    }
    let reduced = std::fs::read_to_string(path).unwrap();
    assert!((1..=20).contains(&instruction_count(&reduced)), "{reduced}");
}

fn instruction_count(module: &str) -> usize {
    let bodies = module.split("\nbb0").skip(1).flat_map(|body| body.lines().take_while(|line| *line != "}"));
    bodies.filter(|line| line.starts_with("  ")).count()
}

/// The test succeeds on the input, sleeps on the first candidate, spins on the second, and succeeds from then on.
fn a_test_that_hangs_is_given_up_on() {
    let folder = tempfile::tempdir().unwrap();
    let test = "hang() { echo >> \"$1.runs\"; case $(wc -l < \"$1.runs\") in 2) sleep 9999;; 3) while :; do :; done;; esac; }; hang";
    let path = folder.path().join("two.sil");
    let function = |name| format!("sil @{name} : $() -> () {{\n  %0 = alloc_stack $Int\n  unreachable\n}}\n");
    std::fs::write(&path, function("a") + &function("b")).unwrap();
    let (reduced, errors) = silo(0, &["reduce", "--timeout=1", "--test", test], &[&path]);
    // The two that hung count as failures, so the empty module is not kept.
    assert_eq!(instruction_count(&reduced), 1, "{errors}{reduced}");
}

fn a_panic_is_called_silos_own_bug() {
    for (pass, activity) in [("panic", "pass `panic` on `main.audit(_:)`"), ("module-panic", "pass `module-panic`")] {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(AS_COMMAND, WITH_PANICS).env("RUST_BACKTRACE", "0");
        command.args(["opt", "--message-format=json", "--passes", pass]).arg(test_file("research/ledger.swift"));
        let finished = command.output().unwrap();
        let error = json(&String::from_utf8(finished.stderr).unwrap());
        assert_eq!(finished.status.code(), Some(70));
        assert!(
            error["message"].as_str().unwrap().contains(&format!("out of order\nwhile running {activity}")),
            "{error}"
        );
        assert!(error["notes"][0]["message"].as_str().unwrap().contains("a bug in Silo"), "{error}");
    }
}

fn fuzzing_passes_the_finished_pass_natively() {
    let (output, _) = silo(0, &["fuzz", "--count=3", "--passes=release-early"], &[]);
    assert!(output.starts_with("3 passed"), "{output}");
}

fn fuzzing_saves_the_drafts_failure() {
    let folder = tempfile::tempdir().unwrap();
    let words = ["fuzz", "--count=40", "--keep=1", "--no-native", "--passes=release-early-draft", "-o"];
    silo(1, &words, &[folder.path()]);
    let saved = folder.path().read_dir().unwrap().next().unwrap().unwrap().path();
    let (_, errors) = silo(1, &["opt", "--validate", "--passes=release-early-draft"], &[&saved]);
    assert!(errors.contains("release-early-draft"), "{errors}");
}

fn a_profile_adds_up_to_the_counts() {
    let program = test_file("research/ledger.swift");
    let profile = json(&silo(0, &["profile", "--format=json"], &[&program]).0);
    for (stage, level) in [("before", "-O0"), ("after", "-O2")] {
        let counts = json(&silo(0, &["run", "--count-rc", level], &[&program]).1);
        for event in ["retains", "releases", "allocations"] {
            let lines = profile["lines"].as_array().unwrap().iter().map(|line| line[stage][event].as_u64().unwrap());
            assert_eq!(counts[event], lines.sum::<u64>(), "{event} {stage}");
            assert_eq!(counts[event], profile["totals"][stage][event], "{event} {stage}");
        }
    }

    let source = std::fs::read_to_string(&program).unwrap();
    let marked = |mark: &str, entries: &Value| {
        let number = source.lines().position(|line| line.contains(mark)).unwrap() + 1;
        entries.as_array().unwrap().iter().find(|entry| entry["line"] == number).cloned().unwrap()
    };
    assert_eq!(marked("// copies", &profile["lines"])["before"]["copies"], 1);
    assert_eq!(marked("// tests", &profile["lines"])["before"]["type_tests"], 3);
    assert_eq!(marked("// shares", &profile["survivors"])["retains"], 3);
    let floor = &profile["floor"];
    assert_eq!(floor["of"], profile["totals"]["after"]["retains"]);
    assert!((3..=floor["of"].as_u64().unwrap()).contains(&floor["needed"].as_u64().unwrap()), "{floor}");
}

fn a_comparison_goes_on_past_a_failure() {
    let words =
        ["compare", "--format=json", "--runs=1", "--pipeline=O0", "--pipeline=release-early-draft", "--pipeline=O2"];
    let (output, errors) = silo(1, &words, &[Path::new("missing.swift"), &test_file("research/ledger.swift")]);
    assert!(errors.contains("missing.swift: cannot read"), "{errors}");
    let comparison = json(&output);
    let results = &comparison["programs"][1]["results"];
    assert!(results[1]["failure"].as_str().unwrap().contains("line 1 of the output"));
    let [before, after] = [0, 2].map(|pipeline| results[pipeline]["retains"].as_f64().unwrap());
    let mean = comparison["geometric_means"][2]["ratios"]["retains"].as_f64().unwrap();
    assert!(after < before && (mean - (after + 1.0) / (before + 1.0)).abs() < 1e-9, "{output}");
}

fn ablation_leaves_out_each_pass() {
    let words = ["compare", "--format=csv", "--runs=1", "--ablate", "--pipeline=release-early,simplify"];
    let (output, _) = silo(0, &words, &[&test_file("research/ledger.swift")]);
    let pipelines: Vec<_> = output.lines().skip(1).filter_map(|row| row.split('"').nth(1)).collect();
    assert_eq!(pipelines, ["", ",-release-early", ",-simplify"].map(|rest| format!("release-early,simplify{rest}")));
}

fn pages_and_graphs_keep_text_as_text() {
    let (program, folder) = (test_file("research/ledger.swift"), tempfile::tempdir().unwrap());
    let path = folder.path().join("page.html");
    let (graphs, _) = silo(0, &["build", "--emit=dot", "--function=audit", "--html"], &[&path, &program]);
    assert!(
        graphs.starts_with("digraph \"main.audit")
            && graphs.contains(" -> ")
            && graphs.contains(r#"utf8 \"</div><script>"#),
        "{graphs}"
    );

    let journey = std::fs::read_to_string(path).unwrap();
    assert!(
        ["<b>inline</b>", "<b>lower-ownership</b>", "<svg", "class=\"gone\"", "%rsp"]
            .iter()
            .all(|it| journey.contains(it))
    );
    for page in [journey, silo(0, &["profile", "--format=html"], &[&program]).0] {
        assert!(page.contains("&lt;/div&gt;&lt;script&gt;") && !page.contains("</div><script>"));
    }
}

fn the_journey_answers_clicks_in_chromium() {
    const CLICKS: &str = r#"<script>
        const shown = () => [...document.querySelectorAll(".column:not([hidden]) h2 b")].map((it) => it.textContent);
        [...document.querySelectorAll("nav button")].find((it) => it.textContent.startsWith("lower-ownership")).click();
        document.querySelector(".column:not([hidden]) .label a:nth-of-type(2)").click();
        const uses = document.querySelectorAll("a.chosen").length;
        document.title = `shown ${shown()}; used ${uses > 1}; scripts ${document.scripts.length}`;
    </script>"#;
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    silo(0, &["opt", "--function=audit", "--html"], &[&page, &test_file("research/ledger.swift")]);
    std::fs::write(&page, std::fs::read_to_string(&page).unwrap() + CLICKS).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--no-sandbox", "--dump-dom", "--host-resolver-rules=MAP * ~NOTFOUND"]);
    let document = chromium.arg(format!("--user-data-dir={}", folder.path().display())).arg(page).output().unwrap();
    let document = String::from_utf8(document.stdout).unwrap();
    let title = document.split("<title>").nth(1).and_then(|rest| rest.split('<').next());
    assert_eq!(title, Some("shown source,lower-ownership; used true; scripts 2"));
}
