//! Finds test files and runs commands on them.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Outcome;

pub fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in the workspace").join("tests")
}

/// The files with one of these extensions anywhere in a folder of `tests/`, each with the name of its test.
pub fn files_in(folder: &str, extensions: &[&str]) -> Vec<(String, PathBuf)> {
    let (root, mut found) = (tests_folder(), Vec::new());
    let mut pending = vec![root.join(folder)];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if extensions.iter().any(|&extension| path.extension() == Some(extension.as_ref())) {
            found.push((path.strip_prefix(&root).unwrap().with_extension("").display().to_string(), path));
        }
    }
    assert!(!found.is_empty(), "there are no tests in `{folder}`");
    found.sort();
    found
}

pub fn silo() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_silo"));
    command.env("NO_COLOR", "1");
    command
}

pub struct Finished {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Outcome<Finished> {
    let mut input = tempfile::tempfile()?;
    input.write_all(stdin)?;
    input.rewind()?;
    let output = command.stdin(input).output()?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ok(Finished { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) })
}

impl Finished {
    pub fn expect_status(self, expected: i32) -> Outcome<Self> {
        match self.status == Some(expected) {
            true => Ok(self),
            false => Err(format!("expected exit {expected}, got {:?}:\n{}", self.status, self.stderr).into()),
        }
    }
}
