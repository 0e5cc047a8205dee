//! Whole programs: their time and memory, and the time to compile them.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use silo::harness::process::Finished;

use crate::{Outcome, STOCK, build, geometric_mean, succeed};

const ROUNDS: usize = 3;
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

pub fn race(silo: &str, sources: &[PathBuf]) -> Outcome<()> {
    let cells = |ratios: [f64; 4]| ratios.map(|ratio| format!("{ratio:.2}")).join(" | ");
    println!("| program | Silo, ms | stock | tuned | memory | compile |\n| --- | ---: | ---: | ---: | ---: | ---: |");
    let mut rows = Vec::new();
    for source in sources {
        let (time, ratios) = compare(silo, source)?;
        println!("| {} | {} | {} |", source.file_stem().unwrap_or_default().display(), time.as_millis(), cells(ratios));
        rows.push(ratios);
    }
    let means = std::array::from_fn(|column| geometric_mean(rows.iter().map(|row| row[column])));
    println!("| geometric mean | | {} |", cells(means));
    Ok(())
}

/// Silo's time, and then each of `swiftc`'s figures over Silo's.
fn compare(silo: &str, source: &PathBuf) -> Outcome<(Duration, [f64; 4])> {
    let ours = lap(silo, &["build"], "", source)?;
    let (stock, tuned) = (lap("swiftc", STOCK, "", source)?, lap("swiftc", TUNED, TUNED_ALLOCATOR, source)?);
    if ours.best.output != stock.best.output {
        return Err(format!("{} prints something else than with swiftc", source.display()).into());
    }
    let speed = |rival: &Lap| rival.best.time.div_duration_f64(ours.best.time);
    let memory = stock.best.peak_kibibytes as f64 / ours.best.peak_kibibytes as f64;
    Ok((ours.best.time, [speed(&stock), speed(&tuned), memory, stock.compile / ours.compile]))
}

struct Lap {
    compile: f64,
    best: Finished,
}

fn lap(compiler: &str, flags: &[&str], allocator: &str, source: &PathBuf) -> Outcome<Lap> {
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("main");
    let start = Instant::now();
    build(compiler, flags, std::slice::from_ref(source), &program)?;
    let compile = start.elapsed().as_secs_f64();
    let runs = (0..ROUNDS).map(|_| succeed(Command::new(&program).env("LD_PRELOAD", allocator)));
    let best =
        runs.collect::<Outcome<Vec<_>>>()?.into_iter().min_by_key(|run| run.time).ok_or("there are no rounds")?;
    if best.errors.is_empty() { Ok(Lap { compile, best }) } else { Err(best.errors.into()) }
}
