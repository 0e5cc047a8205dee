//! `silo opt`.

use std::path::PathBuf;

use clap::Args;
use silo_ir::{Module, Stage, text};
use silo_opt::{OptLevel, Pipeline};

use super::arguments::PipelineFlags;
use super::{Session, output};
use crate::{Compiler, Language, Result};

/// Run passes on a module and print it
///
/// By default a SIL module gets the ownership and cast passes, and keeps its functions, signatures and stage.
#[derive(Args)]
pub struct Opt {
    /// One SIL file or Swift files; `-` is standard input
    #[arg(required_unless_present = "list_passes", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List the passes
    #[arg(long)]
    list_passes: bool,
    #[command(flatten)]
    pipeline: PipelineFlags,
}

impl Opt {
    pub fn execute(self, session: &mut Session) -> Result<()> {
        if self.list_passes {
            let rows: Vec<_> =
                session.passes.iter().map(|pass| format!("{:<28}{}\n", pass.name, pass.summary)).collect();
            return output::print(rows.concat());
        }
        self.pipeline.protect(self.files.iter(), self.output.as_deref())?;
        self.pipeline.apply(session, |Session { compiler, .. }| {
            compiler.add_files(&self.files)?;
            let module = optimise(compiler)?;
            output::write(
                self.output.as_deref(),
                compiler.timed("print", |_| text::print(&module)),
                output::Kind::Plain,
            )
        })
    }
}

fn optimise(compiler: &mut Compiler) -> Result<Module> {
    if compiler.language() == Language::Swift {
        return compiler.compile(Stage::Canonical);
    }
    let mut module = compiler.load()?;
    let standard = if compiler.options.level == OptLevel::O0 { Pipeline::default } else { Pipeline::open_module };
    let pipeline = compiler.options.pipeline.clone().unwrap_or_else(standard);
    compiler.run_passes("optimise", &mut module, pipeline)?;
    Ok(module)
}
