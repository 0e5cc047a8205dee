//! `silo fuzz`.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;
use silo_harness::fuzz::{Failure, Fuzzer, Language, Route, Verdict};
use silo_ir::OrderedMap;

use super::messages::{progress, say};
use super::{Session, output};
use crate::{Error, Result};

/// Test the passes and the back end on random programs
///
/// Each program must behave in the same way at -O0, at -O2 and after passes in random order, in the interpreter and as
/// native code. A failure is reduced and saved as a file test.
#[derive(Args)]
pub struct Fuzz {
    /// The seed of the first program; each later one has the next
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// How many programs to test
    #[arg(long, default_value_t = 100, value_name = "N")]
    count: u32,
    /// Write Swift programs, not SIL
    #[arg(long)]
    swift: bool,
    /// Erase generics, and hold the result against the specialised program too
    #[arg(long)]
    erase: bool,
    /// Test only this list of passes
    #[arg(long, value_delimiter = ',', value_name = "PASS,…")]
    passes: Option<Vec<String>>,
    /// Use only the interpreter
    #[arg(long)]
    no_native: bool,
    /// The folder to save failures in
    #[arg(short, long, default_value = ".", value_name = "FOLDER")]
    output: PathBuf,
    /// Reduce and save at most this many failures
    #[arg(long, default_value_t = 5, value_name = "N")]
    keep: usize,
    /// Print the programs, and test nothing
    #[arg(long)]
    print: bool,
    /// Say in how many programs each pass changed something
    #[arg(long)]
    coverage: bool,
}

impl Fuzz {
    pub fn execute(self, session: &Session) -> Result<()> {
        let seed = |index: u32| self.seed.wrapping_add(index.into());
        let language = if self.swift { Language::Swift } else { Language::Sil };
        if self.print {
            return (0..self.count).try_for_each(|index| output::print(language.program(seed(index))));
        }
        let route = self.passes.as_deref().map(|names| session.passes_named(names)).transpose()?.map(Route::Passes);
        let command = (!self.no_native).then(std::env::current_exe).transpose().map_err(Error::input)?;
        let fuzzer = Fuzzer { language, erases: self.erase, passes: session.passes.clone(), route, command };

        let bar = progress(self.count as usize);
        let test = |index| {
            let verdict = fuzzer.test(seed(index));
            match &verdict {
                Verdict::Passed { .. } => {}
                Verdict::Wasted(why) => {
                    bar.suspend(|| say(format_args!("seed {} is wasted: {}", seed(index), headline(why))))
                }
                Verdict::Failed(failure) => {
                    bar.suspend(|| {
                        say(format_args!("seed {} fails: {}", failure.seed, headline(&failure.symptom.detail)))
                    });
                }
            }
            bar.inc(1);
            verdict
        };
        let (mut trapped, mut wasted, mut failures) = (0, 0, Vec::new());
        let mut coverage: OrderedMap<&str, usize> = fuzzer.passes.iter().map(|pass| (pass.name, 0)).collect();
        for verdict in (0..self.count).into_par_iter().map(test).collect::<Vec<_>>() {
            match verdict {
                Verdict::Passed { trapped: is_trapped, fired } => {
                    trapped += usize::from(is_trapped);
                    fired.into_iter().for_each(|pass| *coverage.entry(pass).or_default() += 1);
                }
                Verdict::Wasted(_) => wasted += 1,
                Verdict::Failed(failure) => failures.push(*failure),
            }
        }
        drop(bar);
        let failed = failures.len();
        failures.truncate(self.keep);
        let reports: Vec<_> = failures.into_par_iter().map(|failure| self.save(fuzzer.reduce(failure))).collect();
        reports.into_iter().try_for_each(|report| report.map(say))?;

        if self.coverage {
            output::print(
                coverage.iter().map(|(pass, programs)| format!("{pass:<28}{programs:>8}\n")).collect::<String>(),
            )?;
        }
        let passed = self.count as usize - failed - wasted;
        output::print(format!("{passed} passed ({trapped} ended in a trap), {failed} failed, {wasted} wasted\n"))?;
        if failed == 0 { Ok(()) } else { Err(Error::input("some programs were miscompiled")) }
    }

    /// Gives what to tell the user.
    fn save(&self, failure: Failure) -> Result<String> {
        let (path, explanation) = (self.output.join(format!("fuzz-{}.sil", failure.seed)), failure.explanation());
        std::fs::create_dir_all(&self.output)
            .map_err(|error| Error::input(format_args!("cannot make `{}`: {error}", self.output.display())))?;
        output::write(Some(&path), failure.file_test(&explanation), output::Kind::Plain)?;
        Ok(format!("seed {}, saved as {}: {explanation}", failure.seed, path.display()))
    }
}

fn headline(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}
