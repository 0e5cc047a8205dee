//! Wrong programs, in which `// error: WORD` marks the line that must get an error naming `WORD`.

use std::path::Path;

use libtest_mimic::Trial;
use serde_json::Value;

use crate::Outcome;
use crate::silo::{files_in, run, silo};

pub fn trials() -> Vec<Trial> {
    files_in("errors", &["swift"]).into_iter().map(|(name, path)| Trial::test(name, move || test(&path))).collect()
}

fn test(path: &Path) -> Outcome {
    let text = std::fs::read_to_string(path)?;
    let printed = run(silo().args(["check", "--message-format=json"]).arg(path), b"")?.expect_status(1)?.stderr;
    let errors: Vec<Value> = printed.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    let mark = |(line, text): (u32, _)| Some((line, str::split_once(text, "// error")?.1.trim_start_matches(':')));
    let marks: Vec<_> = (1..).zip(text.lines()).filter_map(mark).collect();
    if marks.is_empty() {
        return Err("no line is marked".into());
    }
    if let Some(stray) = errors.iter().find(|error| marks.iter().all(|(line, _)| error["line"] != *line)) {
        return Err(format!("an error is on a line that is not marked: {stray}").into());
    }
    for (line, rest) in marks {
        let word = rest.split_whitespace().next().unwrap_or_default();
        let names_word =
            |message: &str| message.contains(word) && message.contains("not supported") == (word == "supported");
        if !errors.iter().any(|error| error["line"] == line && error["message"].as_str().is_some_and(names_word)) {
            return Err(format!("no error on line {line} names `{word}`:\n{printed}").into());
        }
    }
    Ok(())
}
