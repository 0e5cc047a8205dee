//! Whole programs, each of which must behave the same however it is compiled.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;

use crate::Outcome;
use crate::silo::{Finished, files_in, run, silo};

#[derive(Clone, Copy)]
enum Mode {
    /// Builds an executable with these flags.
    Build(&'static [&'static str]),
    /// Gives these flags to `silo run`.
    Run(&'static [&'static str]),
    /// Prints this stage, which must print back the same, and runs that text.
    Through(&'static str),
    /// Runs passes in an order that the program's length decides, as a researcher might.
    Shuffled,
    /// Compiles on one thread and, five times, on eight. That is slow, so it is for the `core` programs only.
    Threads,
    /// Runs under Valgrind, which must be installed. That is slow too, so it is for the [`CORPUS`] only.
    Valgrind,
}

const CORPUS: [&str; 8] = ["apps", "casts", "core", "generics", "library", "ownership", "reported", "traps"];

/// Each mode, and for how many programs it is used once. A program's place in the list says which.
const MODES: [(&str, Mode, usize); 10] = [
    ("build", Mode::Build(&[]), 1),
    ("O0", Mode::Run(&["-O0"]), 4),
    ("interpret", Mode::Run(&["--interpret", "--verify-each"]), 16),
    ("erase", Mode::Build(&["--generics", "erase"]), 16),
    ("jit", Mode::Run(&[]), 32),
    ("sil-raw", Mode::Through("sil-raw"), 32),
    ("sil", Mode::Through("sil"), 32),
    ("sil-lowered", Mode::Through("sil-lowered"), 32),
    ("shuffled", Mode::Shuffled, 16),
    ("threads", Mode::Threads, 16),
];

/// To keep the suite quick, most modes take a share of the programs. The other pairs run with `--include-ignored`.
pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (position, (name, path)) in files_in("programs", &["swift"]).into_iter().enumerate() {
        for (turn, (mode_name, mode, period)) in MODES.into_iter().enumerate() {
            if matches!(mode, Mode::Threads) && !name.starts_with("programs/core/") {
                continue;
            }
            let path = path.clone();
            let trial = Trial::test(format!("{name} [{mode_name}]"), move || test(&path, mode));
            trials.push(trial.with_ignored_flag((position + turn) % period != 0));
        }
        if name.split('/').nth(1).is_some_and(|folder| CORPUS.contains(&folder)) {
            let trial = Trial::test(format!("{name} [valgrind]"), move || test(&path, Mode::Valgrind));
            trials.push(trial.with_ignored_flag(true));
        }
    }
    // The benchmarks run for too long in any other mode.
    let (breadth, programs): (Vec<_>, _) =
        files_in("bench", &["swift"]).into_iter().partition(|(name, _)| name.starts_with("bench/breadth/"));
    for (name, path) in programs {
        trials.push(Trial::test(format!("{name} [build]"), move || test(&path, Mode::Build(&[]))));
    }
    trials.push(Trial::test("bench/breadth [jit]", move || {
        let main = breadth[0].1.with_file_name("main.swift");
        let stdin = fs::read(main.with_extension("in"))?;
        behaves(&main, run(silo().arg("run").args(breadth.iter().map(|(_, path)| path)), &stdin)?)
    }));
    trials
}

fn test(source: &Path, mode: Mode) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let stdin = fs::read(source.with_extension("in")).unwrap_or_default();
    let build = |flags: &[&str]| {
        let program = scratch.path().join("program");
        run(silo().arg("build").arg(source).args(flags).arg("-o").arg(&program), b"")?.expect_status(0).map(|_| program)
    };
    let finished = match mode {
        Mode::Build(flags) => run(&mut Command::new(build(flags)?), &stdin)?,
        Mode::Valgrind => under_valgrind(source, &build(&["-g", "--plain-malloc"])?, &stdin)?,
        Mode::Run(flags) => run(silo().arg("run").arg(source).args(flags), &stdin)?,
        Mode::Through(stage) => {
            let module = scratch.path().join("module.sil");
            fs::write(&module, emit(source, stage, "2")?)?;
            run(silo().args(["fmt", "--check"]).arg(&module), b"")?.expect_status(0)?;
            run(silo().arg("run").arg(module), &stdin)?
        }
        Mode::Shuffled => {
            let passes = shuffled_passes(fs::metadata(source)?.len());
            run(silo().arg("run").arg(source).args(["--verify-each", "--passes", &passes]), &stdin)?
        }
        Mode::Threads => return is_deterministic(source),
    };
    behaves(source, finished)
}

/// Every pass, after the few that leave the others something to do.
fn shuffled_passes(seed: u64) -> String {
    let mut passes: Vec<_> = ::silo::opt::PASSES.iter().map(|pass| pass.name).collect();
    passes.retain(|name| !name.starts_with("lower-"));
    fastrand::Rng::with_seed(seed).shuffle(&mut passes);
    format!("inline,promote-slots,simplify,{}", passes.join(","))
}

/// A program that traps is stopped before it can free anything, and one that makes cycles leaks by its own doing.
fn under_valgrind(source: &Path, executable: &Path, stdin: &[u8]) -> Outcome<Finished> {
    let may_leak = fs::read_to_string(source)?.contains("// trap:")
        || run(silo().args(["run", "--interpret"]).arg(source), stdin)?.stderr.contains("only by a cycle");
    let leak_check = if may_leak { "--leak-check=no" } else { "--leak-check=full" };
    let finished =
        run(Command::new("valgrind").args(["--quiet", "--error-exitcode=99", leak_check]).arg(executable), stdin)?;
    if finished.status == Some(99) { Err(finished.stderr.into()) } else { Ok(finished) }
}

fn emit(source: &Path, stage: &str, threads: &str) -> Outcome<Vec<u8>> {
    let output = silo().args(["build", "--emit", stage, "-j", threads, "-o", "-"]).arg(source).output()?;
    if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

fn is_deterministic(source: &Path) -> Outcome {
    for stage in ["sil-lowered", "obj"] {
        let serial = emit(source, stage, "1")?;
        for _ in 0..5 {
            if emit(source, stage, "8")? != serial {
                return Err(format!("`--emit {stage}` depends on the number of threads").into());
            }
        }
    }
    Ok(())
}

pub fn behaves(source: &Path, mut finished: Finished) -> Outcome {
    let text = fs::read_to_string(source)?;
    match text.lines().find_map(|line| line.split_once("// trap:")) {
        None => finished = finished.expect_status(0)?,
        Some((_, words)) => {
            // The file's own name must not pass for the message.
            let message = finished.stderr.replace(&*source.to_string_lossy(), "").to_lowercase();
            if finished.status == Some(0) || !message.contains("fatal error") || !message.contains(words.trim()) {
                return Err(format!("expected a trap that names `{}`, got:\n{message}", words.trim()).into());
            }
        }
    }
    let expected = fs::read_to_string(source.with_extension("out"))?;
    let lines = |text| str::split(text, '\n').map(Some).chain([None]);
    match (1..).zip(lines(&expected).zip(lines(&finished.stdout))).find(|(_, (expected, found))| expected != found) {
        Some((line, (expected, found))) => Err(format!("line {line}: expected {expected:?}, got {found:?}").into()),
        None => Ok(()),
    }
}
