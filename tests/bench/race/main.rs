//! Races Silo against `swiftc`, and prints the tables of `docs/performance.md`.
//!
//! ```text
//! cargo bench --bench race                      every program in tests/bench
//! cargo bench --bench race -- FILE.swift…       other programs
//! cargo bench --bench race -- breadth           the microbenchmarks, a row for each group
//! cargo bench --bench race -- breadth PREFIX…   a row for each case whose name starts so
//! ```
//!
//! `SILO` names another build to race.

mod breadth;
mod programs;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use silo::harness::process::{self, Finished};

const TIME_LIMIT: Duration = Duration::from_secs(120);
const STOCK: &[&str] = &["-O", "-wmo"];

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let silo = std::env::var("SILO").unwrap_or(env!("CARGO_BIN_EXE_silo").to_owned());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/bench");
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.split_first() {
        Some((first, prefixes)) if first == "breadth" => {
            breadth::race(&silo, &swift_files(&folder.join("breadth"))?, prefixes)
        }
        Some(_) => programs::race(&silo, &arguments.iter().map(PathBuf::from).collect::<Vec<_>>()),
        None => programs::race(&silo, &swift_files(&folder)?),
    }
}

fn swift_files(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut files: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Outcome<_>>()?;
    files.retain(|path| path.extension().is_some_and(|extension| extension == "swift"));
    files.sort();
    Ok(files)
}

fn succeed(command: &mut Command) -> Outcome<Finished> {
    let finished = process::run(command, &[], TIME_LIMIT).map_err(|error| format!("{command:?}: {error}"))?;
    if finished.status == 0 { Ok(finished) } else { Err(format!("{command:?}: {}", finished.failure()).into()) }
}

fn build(compiler: &str, flags: &[&str], sources: &[PathBuf], program: &Path) -> Outcome<()> {
    succeed(Command::new(compiler).args(flags).args(sources).arg("-o").arg(program)).map(drop)
}

fn geometric_mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = ratios.len() as f64;
    (ratios.map(f64::ln).sum::<f64>() / count).exp()
}
