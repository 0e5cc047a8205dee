//! Races Silo against `swiftc`, and prints the tables of `docs/performance.md`.
//!
//! `cargo bench --bench race` takes every program here, and with `-- FILE…` others. `SILO` names another build.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use silo::harness::process::{self, Finished};

const ROUNDS: usize = 3;
const TIME_LIMIT: Duration = Duration::from_secs(120);
const STOCK: &[&str] = &["-O", "-wmo"];
/// Gives `swiftc` what Silo has without any pass: counts that are not atomic, and a quick allocator.
const TUNED: &[&str] = &[
    "-O",
    "-wmo",
    "-assume-single-threaded",
    "-Xfrontend",
    "-assume-single-threaded",
    "-enforce-exclusivity=unchecked",
];
const TUNED_ALLOCATOR: &str = "libmimalloc.so.2";

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

struct Lap {
    compile: f64,
    best: Finished,
}

fn succeed(command: &mut Command) -> Outcome<Finished> {
    let finished = process::run(command, &[], TIME_LIMIT).map_err(|error| format!("{command:?}: {error}"))?;
    if finished.status == 0 { Ok(finished) } else { Err(format!("{command:?}: {}", finished.failure()).into()) }
}

fn lap(compiler: &str, flags: &[&str], allocator: &str, source: &Path) -> Outcome<Lap> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("main");
    let start = Instant::now();
    succeed(Command::new(compiler).args(flags).arg(source).arg("-o").arg(&program))?;
    let compile = start.elapsed().as_secs_f64();
    let runs = (0..ROUNDS).map(|_| succeed(Command::new(&program).env("LD_PRELOAD", allocator)));
    let best =
        runs.collect::<Outcome<Vec<_>>>()?.into_iter().min_by_key(|run| run.time).ok_or("there are no rounds")?;
    if best.errors.is_empty() { Ok(Lap { compile, best }) } else { Err(best.errors.into()) }
}

/// Silo's time, and then each of `swiftc`'s figures over Silo's.
fn race(silo: &str, source: &Path) -> Outcome<(Duration, [f64; 4])> {
    let ours = lap(silo, &["build"], "", source)?;
    let (stock, tuned) = (lap("swiftc", STOCK, "", source)?, lap("swiftc", TUNED, TUNED_ALLOCATOR, source)?);
    if ours.best.output != stock.best.output {
        return Err(format!("{} prints something else than with swiftc", source.display()).into());
    }
    let speed = |rival: &Lap| rival.best.time.div_duration_f64(ours.best.time);
    let memory = stock.best.peak_kibibytes as f64 / ours.best.peak_kibibytes as f64;
    Ok((ours.best.time, [speed(&stock), speed(&tuned), memory, stock.compile / ours.compile]))
}

fn main() -> Outcome<()> {
    let silo = std::env::var("SILO").unwrap_or(env!("CARGO_BIN_EXE_silo").to_owned());
    let mut sources: Vec<_> = std::env::args().skip(1).map(PathBuf::from).collect();
    let is_swift = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "swift");
    if !sources.iter().any(is_swift) {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/bench");
        sources = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Outcome<_>>()?;
    }
    sources.retain(is_swift);
    sources.sort();

    let cells = |ratios: [f64; 4]| ratios.map(|ratio| format!("{ratio:.2}")).join(" | ");
    println!("| program | Silo, ms | stock | tuned | memory | compile |\n| --- | ---: | ---: | ---: | ---: | ---: |");
    let mut logarithms = [0.0; 4];
    for source in &sources {
        let (time, ratios) = race(&silo, source)?;
        println!("| {} | {} | {} |", source.file_stem().unwrap_or_default().display(), time.as_millis(), cells(ratios));
        logarithms.iter_mut().zip(ratios).for_each(|(sum, ratio)| *sum += ratio.ln());
    }
    println!("| geometric mean | | {} |", cells(logarithms.map(|sum| (sum / sources.len() as f64).exp())));
    Ok(())
}
