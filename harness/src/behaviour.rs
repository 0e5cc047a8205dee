//! What optimisation must preserve: all that a program prints, `deinit`s included, and how it ends.

use std::fmt;

use silo_ir::{Module, failure};
use silo_opt::{Pipeline, Report};

use crate::interpreter::{Counts, Ending, interpret_captured};

/// An optimised program may take this many times the steps of the original before it counts as endless.
const SLOWDOWN: u64 = 16;

/// A run without faults.
#[derive(Clone, Debug)]
pub struct Behaviour {
    pub output: Vec<u8>,
    /// A trap has a status of its own. Which of two traps comes first need not be preserved.
    pub status: i32,
    pub counts: Counts,
    pub frame_objects: u64,
    pub steps: u64,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Symptom {
    pub kind: SymptomKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymptomKind {
    /// The compiler refuses the program.
    Unsupported,
    /// The compiler panicked.
    Panic,
    InvalidIr,
    /// The IR's text does not read back as it was written.
    Text,
    /// The interpreter found a misuse of memory.
    Fault,
    Leak,
    Endless,
    Output,
    /// Native code counts otherwise than the interpreter.
    Counts,
}

impl SymptomKind {
    pub fn with(self, detail: impl fmt::Display) -> Symptom {
        Symptom { kind: self, detail: detail.to_string() }
    }
}

impl Behaviour {
    pub fn of(module: &Module, input: &[u8], step_limit: Option<u64>) -> Result<Self, Symptom> {
        let (outcome, output) = interpret_captured(module, input, step_limit);
        match (&outcome.ending, outcome.leaks.first()) {
            (Ending::Faulted(fault), _) => Err(SymptomKind::Fault.with(fault)),
            (Ending::OutOfSteps, _) => {
                Err(SymptomKind::Endless.with(format!("it runs past {} steps", step_limit.unwrap_or(outcome.steps))))
            }
            (_, Some(leak)) => Err(SymptomKind::Leak.with(leak)),
            _ => Ok(Self {
                output,
                status: outcome.status(),
                counts: outcome.counts,
                frame_objects: outcome.frame_objects,
                steps: outcome.steps,
            }),
        }
    }

    /// Requires another form of the program to behave as this run did.
    pub fn expect_of(&self, module: &Module, input: &[u8]) -> Result<Self, Symptom> {
        let found = Self::of(module, input, Some(self.steps.saturating_add(1000).saturating_mul(SLOWDOWN)))?;
        self.expect(&found.output, found.status).map(|()| found)
    }

    pub fn expect(&self, output: &[u8], status: i32) -> Result<(), Symptom> {
        match first_difference(&self.output, output) {
            Some(difference) => Err(SymptomKind::Output.with(difference)),
            None if status == self.status => Ok(()),
            None => Err(SymptomKind::Output.with(format!("it ends with status {status}, not {}", self.status))),
        }
    }
}

/// Describes the first line in which two outputs differ.
pub fn first_difference(expected: &[u8], found: &[u8]) -> Option<String> {
    let line = |text: &[u8], index| {
        let line = text.split_inclusive(|&byte| byte == b'\n').nth(index);
        line.map_or("missing".to_owned(), |line| format!("{:?}", String::from_utf8_lossy(line).trim_end_matches('\n')))
    };
    let agreed = std::iter::zip(expected, found).take_while(|(a, b)| a == b).count();
    let index = expected[..agreed].iter().filter(|&&byte| byte == b'\n').count();
    (expected != found)
        .then(|| format!("line {} of the output is {}, not {}", index + 1, line(found, index), line(expected, index)))
}

/// Turns a panic in the compiler into a symptom.
pub fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, Symptom> {
    failure::caught(work).map_err(|message| SymptomKind::Panic.with(format!("the compiler panics: {message}")))
}

/// Runs passes that may be wrong, and verifies what each leaves.
pub fn run_checked(pipeline: &Pipeline, module: &mut Module, options: silo_opt::Options) -> Result<Report, Symptom> {
    let options = silo_opt::Options { verify_each: true, ..options };
    without_panic(|| pipeline.run(module, options))?.map_err(|broken| SymptomKind::InvalidIr.with(broken))
}
