//! Interprets a program all the way through a pipeline, to find the rewrite that breaks it.
//!
//! The program is whole, and so can be run, after each module pass and after each sweep of function passes. Within the
//! first of those to go wrong, the rewrites are bisected.

use std::fmt;

use silo_ir::Module;
use silo_opt::{Options, Pipeline, Remark, RemarkKind};

use crate::behaviour::{Behaviour, Symptom, SymptomKind, run_checked};

/// Where a pipeline first goes wrong.
#[derive(Debug)]
pub struct Blame {
    pub symptom: Symptom,
    pub culprit: Culprit,
}

#[derive(Debug)]
pub enum Culprit {
    /// With one rewrite fewer the program is right. They are numbered from 1, as `--bisect-limit` counts them.
    Rewrite { number: u64, remark: Remark },
    /// One of these passes, in a change that it did not ask leave for, or that left nothing to run.
    Passes(Vec<&'static str>),
}

/// Checks each step of `pipeline` on an instantiated module against how that behaves.
pub fn validate(
    module: &Module,
    expected: &Behaviour,
    pipeline: &Pipeline,
    input: &[u8],
    mut earlier_rewrites: u64,
) -> Result<(), Box<Blame>> {
    let mut module = module.clone();
    for step in pipeline.each_step() {
        let trial = Trial { module: &module, step: &step, expected, input };
        let (after, rewrites) = trial.run(None).map_err(|failed| trial.blame(failed, earlier_rewrites))?;
        (module, earlier_rewrites) = (after, earlier_rewrites + rewrites);
    }
    Ok(())
}

struct Trial<'a> {
    module: &'a Module,
    step: &'a Pipeline,
    expected: &'a Behaviour,
    input: &'a [u8],
}

struct Failed {
    symptom: Symptom,
    /// Empty if the passes did not finish.
    rewrites: Vec<Remark>,
}

impl Trial<'_> {
    /// Gives the module after the step, and how many rewrites that made.
    fn run(&self, bisect_limit: Option<u64>) -> Result<(Module, u64), Failed> {
        let mut module = self.module.clone();
        let report = run_checked(self.step, &mut module, Options { remarks: true, bisect_limit, ..Options::default() });
        let mut rewrites = report.map_err(|symptom| Failed { symptom, rewrites: Vec::new() })?.remarks;
        rewrites.retain(|remark| remark.kind == RemarkKind::Applied);
        match self.expected.expect_of(&module, self.input) {
            Ok(_) => Ok((module, rewrites.len() as u64)),
            Err(symptom) => Err(Failed { symptom, rewrites }),
        }
    }

    fn blame(&self, mut failed: Failed, earlier_rewrites: u64) -> Box<Blame> {
        let (mut least, mut most) = (0, failed.rewrites.len() as u64);
        while least < most {
            let middle = least.midpoint(most);
            match self.run(Some(middle)) {
                Ok(_) => least = middle + 1,
                Err(earlier) => (most, failed) = (middle, earlier),
            }
        }
        let culprit = match failed.rewrites.pop() {
            Some(remark) => Culprit::Rewrite { number: earlier_rewrites + most, remark },
            None => {
                let names: silo_ir::OrderedSet<_> = self.step.passes().map(|pass| pass.name).collect();
                Culprit::Passes(names.into_iter().collect())
            }
        };
        Box::new(Blame { symptom: failed.symptom, culprit })
    }
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.culprit {
            // The verifier has named the very pass.
            _ if self.symptom.kind == SymptomKind::InvalidIr => self.symptom.fmt(f),
            Culprit::Rewrite { number, remark } => {
                write!(f, "pass `{}` breaks the program: {}", remark.pass, self.symptom)?;
                write!(f, "\nthe rewrite is number {number}: {remark}")
            }
            Culprit::Passes(names) if names.len() == 1 => {
                write!(f, "pass `{}` breaks the program: {}", names[0], self.symptom)
            }
            Culprit::Passes(names) => {
                write!(f, "the sweep of {} breaks the program: {}", names.join(","), self.symptom)
            }
        }
    }
}

impl std::error::Error for Blame {}
