//! Swift programs that import a header, and use the C code beside it.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Trial;

use crate::Outcome;
use crate::programs::behaves;
use crate::silo::{files_in, run, silo};

pub fn trials() -> Vec<Trial> {
    let mut trials = Vec::new();
    for (name, path) in files_in("c", &["swift"]) {
        let text = fs::read_to_string(&path).unwrap_or_default();
        let modes = text.lines().find_map(|line| line.strip_prefix("// modes: ")).unwrap_or("build O0 erase");
        for mode in modes.split(' ').map(str::to_owned) {
            let (path, uses_blocks) = (path.clone(), text.contains("-lBlocksRuntime"));
            let trial = Trial::test(format!("{name} [{mode}]"), move || test(&path, &mode, uses_blocks));
            // Only Clang compiles blocks.
            trials.push(trial.with_ignored_flag(uses_blocks));
        }
    }
    trials
}

fn test(source: &Path, mode: &str, uses_blocks: bool) -> Outcome {
    let scratch = tempfile::tempdir()?;
    let is_linked = matches!(mode, "build" | "O0" | "erase");
    let (library, program) =
        (scratch.path().join(if is_linked { "side.o" } else { "side.so" }), scratch.path().join("program"));
    let mut compiler = Command::new(if uses_blocks { "clang" } else { "cc" });
    compiler.args(uses_blocks.then_some("-fblocks")).args(["-fPIC", if is_linked { "-c" } else { "-shared" }]);
    run(compiler.arg(source.with_extension("c")).arg("-o").arg(&library), b"")?.expect_status(0)?;

    let mut command = silo();
    command.arg(if is_linked { "build" } else { "run" }).args([source, &library]);
    command.arg("--import-header").arg(source.with_extension("h")).args(uses_blocks.then_some("-lBlocksRuntime"));
    command.args((mode == "O0").then_some("-O0")).args((mode == "interpret").then_some("--interpret"));
    command.args((mode == "erase").then_some("--generics=erase"));
    if !is_linked {
        return behaves(source, run(&mut command, b"")?);
    }
    run(command.arg("-o").arg(&program), b"")?.expect_status(0)?;
    behaves(source, run(&mut Command::new(program), b"")?)
}
