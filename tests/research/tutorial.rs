//! Runs each block of commands in `docs/research.md`.

use std::os::unix::fs::symlink;
use std::process::Command;

use libtest_mimic::{Failed, Trial};

use crate::{AS_COMMAND, test_file};

pub fn trials() -> Vec<Trial> {
    let page = std::fs::read_to_string(test_file("../docs/research.md")).expect("the tutorial is there");
    let blocks: Vec<_> = page.split("```").skip(1).step_by(2).collect();
    let mut trials = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        // Cargo has built this program, which stands for the example.
        let Some(script) = block.strip_prefix("sh\n").filter(|script| !script.starts_with("cargo")) else { continue };
        let error = blocks.get(index + 1).and_then(|next| next.strip_prefix("text\nerror: ")?.lines().next());
        let (script, error) = (script.to_owned(), error.map(str::to_owned));
        let is_slow_or_needs_graphviz =
            ["| dot", "--ablate", " fuzz ", " reduce "].iter().any(|it| script.contains(it));
        let name = format!("tutorial/{}", script.lines().last().unwrap_or_default());
        trials.push(Trial::test(name, move || follow(&script, error)).with_ignored_flag(is_slow_or_needs_graphviz));
    }
    assert!(!trials.is_empty(), "the tutorial shows no command");
    trials
}

/// The commands must succeed, unless the page shows the error that they give.
fn follow(script: &str, error: Option<String>) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    symlink(env!("CARGO_BIN_EXE_silo"), folder.path().join("silo"))?;
    symlink(std::env::current_exe()?, folder.path().join("release-early"))?;
    for name in ["tests", "examples"] {
        symlink(test_file("..").join(name), folder.path().join(name))?;
    }
    // A few random programs show that the command is right.
    let words: Vec<_> = script.split(' ').collect();
    let shortened = |index: usize| if index > 0 && words[index - 1] == "--count" { "2" } else { words[index] };
    let script = (0..words.len()).map(shortened).collect::<Vec<_>>().join(" ");

    let mut shell = Command::new("sh");
    shell.args(["-ec", &format!("PATH=$PWD:$PATH\n{script}")]).current_dir(&folder).env(AS_COMMAND, "");
    let finished = shell.env("NO_COLOR", "1").output()?;
    let said = String::from_utf8_lossy(&finished.stderr);
    match error.map_or(finished.status.success(), |error| finished.status.code() == Some(1) && said.contains(&error)) {
        true => Ok(()),
        false => Err(format!("{}:\n{said}", finished.status).into()),
    }
}
