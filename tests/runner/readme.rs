//! Runs each use of `silo` that the README shows.

use std::fs;

use libtest_mimic::Trial;

use crate::silo::{run, silo, tests_folder};

pub fn trials() -> Vec<Trial> {
    let root = tests_folder().join("..");
    let readme = fs::read_to_string(root.join("README.md")).expect("there is a README");
    let commands =
        readme.lines().filter_map(|line| line.strip_prefix("silo ").or(line.strip_prefix("cargo run --release -- ")));
    let trial = |command: &str| {
        let (args, examples) =
            (command.split_whitespace().map(str::to_owned).collect::<Vec<_>>(), root.join("examples"));
        Trial::test(format!("readme/{command}"), move || {
            let folder = tempfile::tempdir()?;
            std::os::unix::fs::symlink(examples, folder.path().join("examples"))?;
            run(silo().current_dir(&folder).args(args), &[])?.expect_status(0).map(drop)
        })
    };
    let trials: Vec<_> = commands.map(trial).collect();
    assert!(!trials.is_empty(), "the README shows no command");
    trials
}
