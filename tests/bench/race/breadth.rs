//! Microbenchmarks: one program that holds many cases, and times whichever it is asked for.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Outcome, STOCK, build, geometric_mean};

/// The small size shows what it costs to set up, and the large one what each element costs.
const SIZES: [usize; 2] = [20, 50_000];
/// More lines than a case can read while it is timed.
const LINES: usize = 4_000_000;
/// A case whose ratio is below this at either size is named as lost. Runs differ by a tenth and more.
const LOSS: f64 = 0.8;

struct Case {
    name: String,
    /// The title of its row in the table.
    row: String,
    /// `swiftc`'s time over Silo's, at each size.
    ratios: [f64; 2],
}

pub fn race(silo: &str, sources: &[PathBuf], prefixes: &[String]) -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let (ours, theirs) = (folder.path().join("ours"), folder.path().join("theirs"));
    build(silo, &["build"], sources, &ours)?;
    build("swiftc", STOCK, sources, &theirs)?;

    let input = folder.path().join("input");
    std::fs::write(&input, "1234\n".repeat(LINES))?;
    let listing = output_of(&mut Command::new(&ours), &input)?;
    let mut cases = Vec::new();
    for line in listing.lines() {
        if let ["case", name, group, _] = line.split(' ').collect::<Vec<_>>()[..]
            && (prefixes.is_empty() || prefixes.iter().any(|prefix| name.starts_with(prefix)))
        {
            let [small, large] = SIZES.map(|size| compare(&ours, &theirs, name, size, &input));
            let row = if prefixes.is_empty() { group } else { name };
            cases.push(Case { name: name.to_owned(), row: row.to_owned(), ratios: [small?, large?] });
        }
    }

    if cases.is_empty() {
        return Err("no case has such a name".into());
    }

    println!("| cases | number | small | large | lost |\n| --- | ---: | ---: | ---: | --- |");
    for row in cases.chunk_by(|a, b| a.row == b.row) {
        let lost: Vec<_> = row.iter().filter_map(Case::loss).collect();
        println!("| {} | {} | {} |", row[0].row, means(row), lost.join(", "));
    }
    println!("| all | {} | |", means(&cases));
    Ok(())
}

impl Case {
    fn loss(&self) -> Option<String> {
        let worst = self.ratios[0].min(self.ratios[1]);
        (worst < LOSS).then(|| format!("{} {worst:.2}", self.name))
    }
}

fn means(cases: &[Case]) -> String {
    let [small, large] = [0, 1].map(|size| geometric_mean(cases.iter().map(|case| case.ratios[size])));
    format!("{} | {small:.2} | {large:.2}", cases.len())
}

fn compare(ours: &Path, theirs: &Path, name: &str, size: usize, input: &Path) -> Outcome<f64> {
    let measure = |program: &Path| -> Outcome<(String, f64)> {
        let output = output_of(Command::new(program).arg(name).arg(size.to_string()), input)?;
        let (checksum, time) = output.lines().last().and_then(|line| line.split_once(' ')).ok_or("no time is given")?;
        Ok((checksum.to_owned(), time.parse()?))
    };
    let ((checksum, time), (expected, rival_time)) = (measure(ours)?, measure(theirs)?);
    if checksum != expected {
        return Err(format!("{name} gives {checksum} at size {size}, but {expected} with swiftc").into());
    }
    Ok(rival_time / time)
}

/// There is no limit on processor time, since under one Linux advances `clock()` only every few milliseconds.
fn output_of(command: &mut Command, input: &Path) -> Outcome<String> {
    let finished = command.stdin(File::open(input)?).output()?;
    if !finished.status.success() {
        return Err(format!("{command:?}: {}", finished.status).into());
    }
    Ok(String::from_utf8(finished.stdout)?)
}
