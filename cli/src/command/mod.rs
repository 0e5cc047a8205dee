//! The `silo` command line.
//!
//! | file | job |
//! | --- | --- |
//! | `arguments`, `inputs` | the flags that several commands share |
//! | `build`, `check`, `fmt`, `opt`, `run` | one command each |
//! | `compare`, `fuzz`, `profile`, `reduce` | the same, for the research harness |
//! | `measuring`, `page` | what two of those share; `--html` |
//! | `messages` | all that goes to standard error |
//! | `output` | all that goes to standard output or to a file |

mod arguments;
mod build;
mod check;
mod compare;
mod fmt;
mod fuzz;
mod inputs;
mod measuring;
mod messages;
mod opt;
mod output;
mod page;
mod profile;
mod reduce;
mod run;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use silo_ir::failure;
use silo_opt::{PASSES, Pass};

use crate::{Compiler, Error, Options, Result, on_threads};
use messages::{Format, Messages};

const INPUT_ERROR: u8 = 1;
const USAGE_ERROR: u8 = 2;
/// `EX_SOFTWARE` of `sysexits.h`.
const INTERNAL_ERROR: u8 = 70;

const EXAMPLES: &str = "\
Examples:
  silo run hello.swift                  compile and run
  silo build hello.swift -o hello       make an executable
  silo build hello.swift --emit sil     see the optimised IR
  silo opt module.sil --passes inline   try one pass";

/// An ownership-aware optimising compiler for a subset of Swift
#[derive(Parser)]
#[command(name = "silo", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// How to write errors
    #[arg(long, global = true, value_enum, default_value_t, value_name = "FORMAT")]
    message_format: Format,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Build(build::Build),
    Check(check::Check),
    Fmt(fmt::Fmt),
    Opt(opt::Opt),
    Profile(profile::Profile),
    Compare(compare::Compare),
    Fuzz(fuzz::Fuzz),
    Reduce(reduce::Reduce),
    /// Print a completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

/// What every command works with.
struct Session {
    compiler: Compiler,
    /// Those that may be named on the command line.
    passes: Vec<Pass>,
    messages: Messages,
}

impl Session {
    fn passes_named(&self, names: &[String]) -> Result<Vec<Pass>> {
        let find = |name: &String| {
            let unknown =
                || Error::usage(format_args!("there is no pass named `{name}`: see `silo opt --list-passes`"));
            self.passes.iter().find(|pass| pass.name == name).copied().ok_or_else(unknown)
        };
        names.iter().filter(|name| !name.is_empty()).map(find).collect()
    }
}

/// Runs the command that this process was given. `extra_passes` may be named wherever Silo's own may.
pub fn main(extra_passes: &[Pass]) -> ExitCode {
    let Arguments { command, jobs, message_format } = Arguments::parse_from(command_line());
    let messages = Messages { format: message_format };
    std::panic::set_hook(Box::new(messages::trace_panic));
    let passes = PASSES.iter().chain(extra_passes).copied().collect();
    let mut session = Session { compiler: Compiler::new(Options::default()), passes, messages };
    let error = match failure::caught(|| on_threads(jobs, || command.execute(&mut session))) {
        Ok(Ok(status)) => return status,
        Ok(Err(error)) => error,
        Err(panic) => Error::Internal(panic),
    };
    messages.error(&error, &session.compiler.sources);
    ExitCode::from(match error {
        Error::Input(_) => INPUT_ERROR,
        Error::Usage(_) => USAGE_ERROR,
        Error::Internal(_) => INTERNAL_ERROR,
    })
}

/// `silo FILE ARGS…` stands for `silo run FILE -- ARGS…`, since that is what a `#!` line runs.
fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let is_script = |word: &OsString| Path::new(word).is_file() && !word.to_str().is_some_and(Command::has_subcommand);
    if words.get(1).is_some_and(is_script) {
        words.insert(1, "run".into());
        words.insert(3, "--".into());
    }
    words
}

impl Command {
    fn execute(self, session: &mut Session) -> Result<ExitCode> {
        match self {
            Self::Run(run) => return run.execute(session),
            Self::Build(build) => build.execute(session)?,
            Self::Check(check) => check.execute(session)?,
            Self::Fmt(fmt) => fmt.execute(session)?,
            Self::Opt(opt) => opt.execute(session)?,
            Self::Profile(profile) => profile.execute(session)?,
            Self::Compare(compare) => compare.execute(session)?,
            Self::Fuzz(fuzz) => fuzz.execute(session)?,
            Self::Reduce(reduce) => reduce.execute(session)?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "silo", &mut script);
                output::print(script)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
