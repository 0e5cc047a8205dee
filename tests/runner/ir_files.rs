//! Files that say in `RUN` lines what to do with them, and in `CHECK` lines what that must print.

use std::path::Path;

use libtest_mimic::Trial;

use crate::silo::{files_in, run, silo};
use crate::{Outcome, directives};

pub fn trials() -> Vec<Trial> {
    files_in("ir", &["sil", "swift"]).into_iter().map(|(name, path)| Trial::test(name, move || test(&path))).collect()
}

fn test(path: &Path) -> Outcome {
    let text = std::fs::read_to_string(path)?;
    let runs: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("// RUN:")).collect();
    if runs.is_empty() {
        return Err("there is no RUN line".into());
    }
    for line in runs {
        let (commands, prefix) = line.split_once("=>").unwrap_or((line, "CHECK"));
        let printed = execute(commands, path)?;
        let checked = directives::check(&text, prefix.trim(), &printed);
        checked.map_err(|fault| format!("{fault}\nRUN:{line}\n{printed}"))?;
    }
    Ok(())
}

/// Gives what the last command prints, standard output first.
fn execute(commands: &str, path: &Path) -> Outcome<String> {
    let (mut piped, mut errors) = (String::new(), String::new());
    for command in commands.split('|') {
        let words: Vec<_> = command.split_whitespace().collect();
        let (status, args) = match &words[..] {
            ["silo", args @ ..] => (0, args),
            ["not", "silo", args @ ..] => (1, args),
            ["trap", "silo", args @ ..] => (132, args),
            _ => return Err(format!("`{command}` does not run `silo`").into()),
        };
        let mut command = silo();
        command.args(args.iter().take(1));
        if matches!(args.first(), Some(&("opt" | "build" | "run"))) && !args.contains(&"--verify-each") {
            command.arg("--verify-each");
        }
        command.args(args.iter().skip(1).map(|&arg| if arg == "%s" { path.as_os_str() } else { arg.as_ref() }));
        let finished = run(&mut command, piped.as_bytes())?.expect_status(status)?;
        (piped, errors) = (finished.stdout, finished.stderr);
    }
    Ok(piped + &errors)
}
