//! `silo compare`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{Args, ValueEnum};
use silo_harness::behaviour::without_panic;
use silo_harness::compare::{Bench, Built, Comparison, Measurement};
use silo_ir::{Diagnostic, OrderedSet, Stage};
use silo_opt::{OptLevel, Pipeline};

use super::measuring::{WorkloadFlags, input_beside};
use super::messages::progress;
use super::{Session, output};
use crate::{Compiler, Options, Result};

/// Measure programs under several pipelines
///
/// Each FILE is a program, which reads the file of the same name with .in if there is one. It must print the same under
/// every pipeline. The first pipeline is the baseline.
#[derive(Args)]
pub struct Compare {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// O0, O2, O2,-PASS to leave a pass out, or PASS,… [default: O0 and O2, or O2 with --ablate]
    #[arg(long, value_name = "PIPELINE")]
    pipeline: Vec<String>,
    /// Also leave out each pass of the first pipeline in turn
    #[arg(long)]
    ablate: bool,
    /// How many times to run each program for its time
    #[arg(long, default_value = "3", value_name = "N")]
    runs: NonZeroUsize,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    workload: WorkloadFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Csv,
    Json,
    Html,
}

impl Compare {
    pub fn execute(self, session: &Session) -> Result<()> {
        let beside: Vec<_> = self.files.iter().map(|file| input_beside(file)).collect();
        output::refuse_to_overwrite(self.output.as_deref(), self.files.iter().chain(&beside))?;
        let pipelines = self.pipelines(session)?;
        let options: Vec<_> = pipelines.iter().map(|name| session.options_named(name)).collect::<Result<_>>()?;
        let bar = progress(self.files.len() * options.len());
        let mut programs = Vec::new();
        for file in &self.files {
            let mut bench = Bench::new(self.workload.workload(file, None)?, self.runs.get());
            let results = options.iter().map(|options| measure(&mut bench, file, options)).inspect(|_| bar.inc(1));
            programs.push((file.display().to_string(), results.collect()));
        }
        drop(bar);

        let comparison = Comparison { pipelines, programs };
        let report = match self.format {
            Format::Text => comparison.text(),
            Format::Csv => comparison.csv(),
            Format::Json => comparison.json(),
            Format::Html => comparison.html(),
        };
        output::write(self.output.as_deref(), report, output::Kind::Plain)?;
        let failures: Vec<_> = comparison.failures().into_iter().map(|it| Diagnostic::error(None, it)).collect();
        if failures.is_empty() { Ok(()) } else { Err(failures.into()) }
    }

    fn pipelines(&self, session: &Session) -> Result<Vec<String>> {
        let mut names = match &self.pipeline[..] {
            [] if self.ablate => vec!["O2".to_owned()],
            [] => vec!["O0".to_owned(), "O2".to_owned()],
            named => named.to_vec(),
        };
        if self.ablate {
            let standard = |level| Pipeline::canonical(level).then(Pipeline::lowering(level));
            let options = session.options_named(&names[0])?;
            let (required, whole) = (standard(OptLevel::O0), options.pipeline.unwrap_or(standard(options.level)));
            let optional =
                whole.passes().map(|pass| pass.name).filter(|&name| required.passes().all(|pass| pass.name != name));
            let ablations: Vec<_> =
                optional.collect::<OrderedSet<_>>().iter().map(|pass| format!("{},-{pass}", names[0])).collect();
            names.extend(ablations);
        }
        Ok(names)
    }
}

/// A failure concerns only this program under this pipeline.
fn measure(bench: &mut Bench, file: &Path, options: &Options) -> std::result::Result<Measurement, String> {
    let first_line = |failure: String| failure.lines().next().unwrap_or_default().to_owned();
    let measured = without_panic(|| {
        let (start, mut compiler) = (Instant::now(), Compiler::new(options.clone()));
        let module =
            compiler.add_file(file).and_then(|_| compiler.compile(Stage::Lowered)).map_err(|it| it.to_string())?;
        bench.measure(&Built { module, optimise: options.level != OptLevel::O0, time: start.elapsed() })
    });
    measured.unwrap_or_else(|panic| Err(panic.to_string())).map_err(first_line)
}
