//! What `profile` and `compare` share: how to name a pipeline, and how to run a program.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use silo_harness::process::Workload;
use silo_opt::OptLevel;

use super::Session;
use crate::{Options, Result, input};

#[derive(Args)]
pub struct WorkloadFlags {
    /// The processor time that one run may take
    #[arg(long, default_value_t = 120, value_name = "SECONDS")]
    timeout: u32,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<String>,
}

pub fn input_beside(source: &Path) -> PathBuf {
    source.with_extension("in")
}

impl WorkloadFlags {
    /// The program reads `input`, or else the file that is named as `source` is, with `.in`, if there is one.
    pub fn workload(&self, source: &Path, input: Option<&Path>) -> Result<Workload> {
        let beside = Some(input_beside(source)).filter(|path| path.is_file());
        Ok(Workload {
            arguments: self.arguments.clone(),
            input: input::for_program(input.or(beside.as_deref()))?,
            time_limit: Duration::from_secs(self.timeout.into()),
        })
    }
}

impl Session {
    /// Reads `O0`, `O2`, either with passes to leave out as in `O2,-inline`, or a list of passes.
    pub(super) fn options_named(&self, pipeline: &str) -> Result<Options> {
        let mut options = Options::default();
        let mut listed = Vec::new();
        for word in pipeline.split(',') {
            match (word, word.strip_prefix('-')) {
                ("O0" | "Onone", _) => options.level = OptLevel::O0,
                ("O2", _) => options.level = OptLevel::O2,
                (_, Some(disabled)) => options.disabled_passes.push(disabled.to_owned()),
                (_, None) => listed.push(word.to_owned()),
            }
        }
        self.passes_named(&options.disabled_passes)?;
        if !listed.is_empty() {
            options.pipeline = Some(self.passes_named(&listed)?.into_iter().collect());
        }
        Ok(options)
    }
}
