//! `silo reduce`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::Args;
use indicatif::ProgressBar;
use silo_harness::process;
use silo_harness::reduce::{instruction_count, reduce};
use silo_ir::{Module, text};

use super::messages::say;
use super::{Session, output};
use crate::{Error, Language, Result};

/// Shrink a module for as long as a command still succeeds on it
///
/// Swift input is first instantiated. The result verifies, and the input is left as it is. If the interpreter runs the
/// input to its end without a fault, no candidate that it finds endless or faulty is tested.
#[derive(Args)]
pub struct Reduce {
    /// One SIL file or Swift files; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// A shell command, which is given the path of a candidate as its last argument
    #[arg(long, value_name = "COMMAND")]
    test: String,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Give up on a candidate after this much processor time, or five times as long on the clock
    #[arg(long, default_value_t = 10, value_name = "SECONDS")]
    timeout: u32,
}

impl Reduce {
    pub fn execute(self, Session { compiler, .. }: &mut Session) -> Result<()> {
        output::refuse_to_overwrite(self.output.as_deref(), &self.files)?;
        compiler.add_files(&self.files)?;
        let mut module = compiler.load()?;
        if compiler.language() == Language::Swift {
            module = compiler.instantiate(module)?;
        }
        let folder = tempfile::tempdir().map_err(Error::input)?;
        let path = folder.path().join("candidate.sil");
        let first = self.run_test(&module, &path)?;
        if first.status != 0 {
            let said = first.errors.trim_end();
            return Err(Error::input(format!(
                "the test must succeed on the input, but exits with {}\n{said}",
                first.status
            )));
        }

        let (before, bar) = (instruction_count(&module), ProgressBar::new_spinner());
        let reduced = reduce(module, |candidate| {
            let is_interesting = self.run_test(candidate, &path).is_ok_and(|finished| finished.status == 0);
            bar.inc(1);
            if is_interesting {
                bar.set_message(format!("{} instructions", instruction_count(candidate)));
            }
            is_interesting
        });
        bar.finish_and_clear();
        say(format_args!("from {before} instructions to {}, in {} tests", instruction_count(&reduced), bar.position()));
        output::write(self.output.as_deref(), text::print(&reduced), output::Kind::Plain)
    }

    fn run_test(&self, module: &Module, path: &Path) -> Result<process::Finished> {
        output::write(Some(path), text::print(module), output::Kind::Plain)?;
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("{} \"$1\"", self.test)).arg("sh").arg(path);
        process::run(&mut shell, b"", Duration::from_secs(self.timeout.into()))
            .map_err(|error| Error::input(format_args!("cannot run the test: {error}")))
    }
}
