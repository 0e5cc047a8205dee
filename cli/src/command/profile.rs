//! `silo profile`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use silo_harness::profile::{Optimised, Profile as Counted};
use silo_ir::Stage;

use super::inputs::Inputs;
use super::measuring::{WorkloadFlags, input_beside};
use super::{Session, output};
use crate::{Error, Result};

/// Count the retains, releases, allocations, copies and type tests of each line, before and after optimisation
#[derive(Args)]
pub struct Profile {
    #[command(flatten)]
    inputs: Inputs,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The pipeline for "after": O0, O2, O2,-PASS or PASS,…
    #[arg(long, default_value = "O2", value_name = "PIPELINE")]
    pipeline: String,
    /// The pipeline for "before"
    #[arg(long, default_value = "O0", value_name = "PIPELINE")]
    baseline: String,
    /// What the program reads [default: the first FILE with .in, if there is one]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// How many lines and surviving retains to list
    #[arg(long, default_value_t = 15, value_name = "N")]
    top: usize,
    /// How many branches and calls to interpret in finding the floor
    #[arg(long, default_value_t = 30_000_000, value_name = "N")]
    floor_steps: u64,
    #[command(flatten)]
    workload: WorkloadFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Html,
}

impl Profile {
    pub fn execute(self, session: &mut Session) -> Result<()> {
        let input = self.input.clone().unwrap_or_else(|| input_beside(&self.inputs.files[0]));
        output::refuse_to_overwrite(self.output.as_deref(), self.inputs.paths().chain([&input]))?;
        let [baseline, mut pipeline] = [session.options_named(&self.baseline)?, session.options_named(&self.pipeline)?];
        let workload = self.workload.workload(&self.inputs.files[0], self.input.as_deref())?;
        let compiler = &mut session.compiler;
        self.inputs.add_to(compiler)?;
        let loaded = compiler.load()?;
        let module = compiler.instantiate(loaded)?;

        compiler.options = baseline;
        let before = compiler.advance(module.clone(), Stage::Lowered)?;
        pipeline.manager.remarks = true;
        compiler.options = pipeline;
        let after = compiler.advance(module, Stage::Lowered)?;
        let optimised = Optimised { module: &after, remarks: &compiler.report.remarks };
        let profile = Counted::new(&before, optimised, &self.inputs.libraries(), &workload, self.floor_steps)
            .map_err(Error::input)?;

        let report = match self.format {
            Format::Text => profile.text(&compiler.sources, self.top),
            Format::Json => profile.json(),
            Format::Html => profile.html(&compiler.sources, self.top),
        };
        output::write(self.output.as_deref(), report, output::Kind::Plain)
    }
}
