//! `silo build`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use silo_codegen::Listing;
use silo_ir::{Stage, text};

use super::arguments::PipelineFlags;
use super::inputs::Inputs;
use super::{Session, output};
use crate::{Compiler, Result, input};

/// Compile a program to an executable, or show one of its stages
#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    inputs: Inputs,
    /// Write to this file [default: standard output for text, else named after the first file]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "exe", value_name = "STAGE")]
    emit: Emit,
    /// Make the program print, at exit, how many retains, releases and allocations it made
    #[arg(long)]
    count_rc: bool,
    /// Write line tables, for debuggers and profilers
    #[arg(short = 'g')]
    line_tables: bool,
    /// Take every object from malloc, where Valgrind can watch it
    #[arg(long)]
    plain_malloc: bool,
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
    /// The control-flow graphs of `sil`, for Graphviz
    Dot,
    /// Cranelift's IR
    Clif,
    /// Machine instructions
    Asm,
    /// An object file, without the runtime
    Obj,
    /// An executable
    Exe,
}

impl Build {
    pub fn execute(self, session: &mut Session) -> Result<()> {
        let destination = self.output.clone().or_else(|| self.default_output());
        self.pipeline.protect(self.inputs.paths(), destination.as_deref())?;
        self.pipeline.apply(session, |Session { compiler, .. }| {
            let Self { count_rc, line_tables, plain_malloc, .. } = self;
            compiler.options.back_end =
                silo_codegen::Options { count_rc, line_tables, plain_malloc, ..compiler.options.back_end };
            self.inputs.add_to(compiler)?;
            let kind = if self.emit == Emit::Exe { output::Kind::Executable } else { output::Kind::Plain };
            output::write(destination.as_deref(), self.produce(compiler)?, kind)
        })
    }

    fn default_output(&self) -> Option<PathBuf> {
        let source = self.inputs.sources().next().filter(|path| !input::is_standard_input(path));
        let mut name = source.and_then(|path| Path::file_stem(path)).unwrap_or("main".as_ref()).to_owned();
        match self.emit {
            Emit::Exe => {}
            Emit::Obj => name.push(".o"),
            _ => return None,
        }
        Some(name.into())
    }

    fn produce(&self, compiler: &mut Compiler) -> Result<Vec<u8>> {
        let stage = match self.emit {
            Emit::Ast => return Ok(compiler.dump_ast()?.into()),
            Emit::SilRaw => Stage::Raw,
            Emit::Sil | Emit::Dot => Stage::Canonical,
            _ => Stage::Lowered,
        };
        // The process is about to end, which frees the module far faster than its destructor would.
        let module = &*std::mem::ManuallyDrop::new(compiler.compile(stage)?);
        Ok(match self.emit {
            Emit::Dot => {
                let shown = module.functions.values().filter(|func| func.has_body() && self.pipeline.shows(func.name));
                silo_harness::journey::dot(module, shown).into()
            }
            Emit::Clif => compiler.listing(module, Listing::Clif)?.into(),
            Emit::Asm => compiler.listing(module, Listing::Asm)?.into(),
            Emit::Obj => compiler.generate(module)?.object()?,
            Emit::Exe => {
                let program = compiler.generate(module)?;
                compiler.timed("link", |_| program.executable(&self.inputs.libraries()))?
            }
            _ => compiler.timed("print", |_| text::print(module)).into(),
        })
    }
}
