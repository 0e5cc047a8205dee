//! A scratch folder to run commands in.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::Outcome;
use crate::silo::{Finished, run, silo};

/// What each folder holds as `hello.swift`, and what that prints.
pub const GREETING: &str =
    "// Grüße\nlet text = \"\"\"\n    two\n    lines\n    \"\"\"\nif true {\n    print(text, text.count)\n}\n";
pub const GREETED: &str = "two\nlines 9\n";

/// A trial for each of some functions that take a [`Folder`].
macro_rules! trials {
    ($group:literal: $($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(concat!($group, "/", stringify!($test)), || $test(&Folder::new()?))),*]
    };
}
pub(crate) use trials;

/// Where one test runs its commands.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Outcome<Self> {
        let folder = Self(tempfile::tempdir()?);
        folder.write("hello.swift", GREETING)?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Outcome {
        Ok(fs::write(self.0.path().join(name), bytes)?)
    }

    pub fn read(&self, name: &str) -> Outcome<String> {
        Ok(fs::read_to_string(self.0.path().join(name))?)
    }

    pub fn listing(&self) -> Outcome<Vec<String>> {
        let mut names: Vec<_> =
            self.0.path().read_dir()?.flatten().map(|entry| entry.file_name().display().to_string()).collect();
        names.sort();
        Ok(names)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = silo();
        command.current_dir(self.0.path()).args(args);
        command
    }

    pub fn silo(&self, args: &[&str], status: i32) -> Outcome<Finished> {
        run(&mut self.command(args), b"")?.expect_status(status)
    }

    /// Runs `silo` with two gigabytes of address space.
    pub fn capped(&self, args: &[&str], status: i32) -> Outcome<Finished> {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -v 2000000 && exec \"$0\" -j 2 \"$@\""]).arg(silo().get_program()).args(args);
        run(shell.current_dir(self.path()), b"")?.expect_status(status)
    }

    pub fn execute(&self, name: &str) -> Outcome<Finished> {
        run(&mut Command::new(self.0.path().join(name)), b"")?.expect_status(0)
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
