//! `silo build`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use silo_ir::{Stage, text};

use super::arguments::PipelineFlags;
use super::{Session, output};
use crate::{Compiler, Result};

/// Compile a program to an executable, or show one of its stages
#[derive(Args)]
pub struct Build {
    /// Swift files or one SIL file; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file [default: standard output for text, else named after the first file]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, value_name = "STAGE")]
    emit: Emit,
    #[command(flatten)]
    pipeline: PipelineFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Emit {
    /// The syntax tree
    Ast,
    /// Generic ownership SSA, as the front end emits it
    SilRaw,
    /// Instantiated and optimised ownership SSA
    Sil,
    /// Explicit retains and releases, as the back end gets them
    SilLowered,
}

impl Build {
    pub fn execute(self, session: &mut Session) -> Result<()> {
        self.output.iter().try_for_each(|path| output::refuse_to_overwrite(path, &self.files))?;
        self.pipeline.apply(session, |Session { compiler, .. }| {
            self.files.iter().try_for_each(|path| compiler.add_file(path).map(drop))?;
            let text = match self.emit {
                Emit::Ast => compiler.dump_ast()?,
                Emit::SilRaw => sil(compiler, Stage::Raw)?,
                Emit::Sil => sil(compiler, Stage::Canonical)?,
                Emit::SilLowered => sil(compiler, Stage::Lowered)?,
            };
            output::write(self.output.as_deref(), text)
        })
    }
}

fn sil(compiler: &mut Compiler, stage: Stage) -> Result<String> {
    let module = compiler.compile(stage)?;
    Ok(compiler.timed("print", |_| text::print(&module)))
}
