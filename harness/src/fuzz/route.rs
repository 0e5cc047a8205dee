//! One way through the compiler, and what is checked along it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use fastrand::Rng;
use silo_ir::verify::verify;
use silo_ir::{Module, SourceMap, sym, text};
use silo_opt::{Form, OptLevel, Pass, Pipeline, Report};

use crate::behaviour::{Behaviour, Symptom, SymptomKind, run_checked};
use crate::interpreter::Counts;
use crate::process;

const LOWERING: &str = "lower-ownership";
const NATIVE_TIME: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Route {
    Standard(OptLevel),
    /// As `--passes` runs them.
    Passes(Vec<Pass>),
}

impl Route {
    /// Some passes in ownership SSA, and then some more after it has been lowered.
    pub fn random(rng: &mut Rng, passes: &[Pass]) -> Self {
        let mut draw = |most, unfit: Form| {
            let fit: Vec<_> = passes.iter().filter(|pass| pass.form != unfit && pass.name != LOWERING).collect();
            (0..rng.usize(..=most)).filter_map(|_| rng.choice(&fit).map(|pass| **pass)).collect::<Vec<_>>()
        };
        let (before, after) = (draw(24, Form::Lowered), draw(8, Form::Ownership));
        Self::Passes(before.into_iter().chain(Pass::named(LOWERING)).chain(after).collect())
    }

    /// The passes that leave a module in ownership SSA, and those that lower it.
    pub fn stages(&self) -> [Pipeline; 2] {
        match self {
            Self::Standard(level) => [Pipeline::canonical(*level), Pipeline::lowering(*level)],
            Self::Passes(passes) => {
                let lowering = passes.iter().position(|pass| pass.name == LOWERING).unwrap_or(passes.len());
                let [before, after] =
                    [&passes[..lowering], &passes[lowering..]].map(|part| part.iter().copied().collect());
                [
                    Pipeline::canonical(OptLevel::O0).then(before),
                    Pipeline::then(after, Pipeline::lowering(OptLevel::O0)),
                ]
            }
        }
    }

    /// What selects this route on the command line.
    pub fn flags(&self) -> Vec<String> {
        match self {
            Self::Standard(OptLevel::O0) => vec!["-O0".to_owned()],
            Self::Standard(OptLevel::O2) => vec!["-O2".to_owned()],
            Self::Passes(passes) => {
                vec![format!("--passes={}", passes.iter().map(|pass| pass.name).collect::<Vec<_>>().join(","))]
            }
        }
    }

    /// Leaves out each pass that the route can do without.
    pub(super) fn shorten(&mut self, mut is_enough: impl FnMut(&Self) -> bool) {
        let Self::Passes(passes) = self else { return };
        for index in (0..passes.len()).rev() {
            let shorter = [&passes[..index], &passes[index + 1..]].concat();
            if is_enough(&Self::Passes(shorter.clone())) {
                *passes = shorter;
            }
        }
    }

    /// Gives what the passes did.
    pub(super) fn check(
        &self,
        module: &Module,
        expected: &Behaviour,
        command: Option<&Path>,
    ) -> Result<Report, Symptom> {
        let (mut optimised, mut found, mut report) = (module.clone(), expected.clone(), Report::default());
        for stage in self.stages() {
            report.merge(run_checked(&stage, &mut optimised, Default::default())?);
            found = expected.expect_of(&optimised, b"")?;
            verified(reparsed(&optimised, "optimised.sil")?)?;
        }
        command.map_or(Ok(()), |command| self.check_native(module, &found, command)).map(|()| report)
    }

    /// The interpreter has shown that these counts leak nothing, so the same ones show it of native code.
    fn check_native(&self, module: &Module, interpreted: &Behaviour, command: &Path) -> Result<(), Symptom> {
        let mut command = Command::new(command);
        command.args(["run", "-", "--count-rc", "--jobs=1"]).args(self.flags());
        let native = process::run(&mut command, text::print(module).as_bytes(), NATIVE_TIME)
            .map_err(|error| SymptomKind::Panic.with(format!("cannot run native code: {error}")))?;
        interpreted.expect(&native.output, native.status).map_err(|symptom| {
            symptom.kind.with(format!("in native code, {symptom}\n{}", native.errors.trim_end()).trim_end())
        })?;
        // Erased native code holds small values in the word for which the interpreter makes a box.
        if module.declarations.protocols.contains_key(&sym!("_Erased")) {
            return Ok(());
        }
        // The back end may put on the heap what a pass has allowed in the frame.
        let allocations = interpreted.counts.allocations..=interpreted.counts.allocations + interpreted.frame_objects;
        let agrees = |counts: &Counts| {
            allocations.contains(&counts.allocations)
                && Counts { allocations: counts.allocations, ..interpreted.counts } == *counts
        };
        match native.counts().filter(|counts| !agrees(counts)) {
            Some(counts) => {
                Err(SymptomKind::Counts.with(format!("native code counts {counts}, not {}", interpreted.counts)))
            }
            None => Ok(()),
        }
    }
}

/// The module as it is read from its text, which must print the same again. Nothing may be located in that file yet.
pub fn reparsed(module: &Module, file_name: &str) -> Result<Module, Symptom> {
    let (printed, mut sources) = (text::print(module), SourceMap::default());
    let file = sources.add(file_name, printed.clone());
    let unreadable = |errors: Vec<silo_ir::Diagnostic>| SymptomKind::Text.with(errors[0].render(&sources, false));
    let read = text::parse(&sources, file).map_err(unreadable)?;
    match crate::behaviour::first_difference(printed.as_bytes(), text::print(&read).as_bytes()) {
        Some(difference) => Err(SymptomKind::Text.with(format!("when its text is read and printed, {difference}"))),
        None => Ok(read),
    }
}

pub fn verified(module: Module) -> Result<Module, Symptom> {
    verify(&module).first().map_or(Ok(()), |fault| Err(SymptomKind::InvalidIr.with(fault)))?;
    Ok(module)
}
