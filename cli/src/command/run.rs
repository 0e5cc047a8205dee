//! `silo run`.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Args;
use silo_harness::interpreter::{Ending, Environment, interpret};
use silo_harness::process::end_on_closed_pipe;
use silo_ir::{Diagnostic, Module, Severity, Stage};

use super::Session;
use super::arguments::PipelineFlags;
use super::inputs::Inputs;
use super::messages::say;
use crate::{Compiler, Error, Language, Result};

/// Compile a program in memory and run it
#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    inputs: Inputs,
    /// Use the checking interpreter. It takes SIL as written, unless `-O` or `--passes` is given
    #[arg(long)]
    interpret: bool,
    /// At exit, print how many retains, releases and allocations the program made
    #[arg(long)]
    count_rc: bool,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    pipeline: PipelineFlags,
}

impl Run {
    pub fn execute(self, session: &mut Session) -> Result<ExitCode> {
        self.pipeline.protect(self.inputs.paths(), None)?;
        let name = self.inputs.files[0].clone().into_os_string();
        let arguments: Vec<_> = std::iter::once(name).chain(self.arguments.iter().cloned()).collect();
        let status = if self.interpret {
            let module = self.pipeline.apply(session, |session| self.module(&mut session.compiler))?;
            end_on_closed_pipe();
            self.interpret(&module, &arguments, session)
        } else {
            let program = self.pipeline.apply(session, |Session { compiler, .. }| {
                compiler.options.back_end.count_rc = self.count_rc;
                let module = self.module(compiler)?;
                compiler.generate(&module)
            })?;
            end_on_closed_pipe();
            program.run(&self.inputs.libraries(), &arguments)?
        };
        // A process can only pass on the low byte.
        Ok(ExitCode::from(status as u8))
    }

    fn module(&self, compiler: &mut Compiler) -> Result<Module> {
        self.inputs.add_to(compiler)?;
        let module = compiler.load()?;
        if !module.is_closed() {
            return Err(Error::input("the module has no `@main` to run"));
        }
        match self.interpret && compiler.language() == Language::Sil && !self.pipeline.is_chosen() {
            true => compiler.instantiate(module),
            false => compiler.advance(module, Stage::Lowered),
        }
    }

    fn interpret(&self, module: &Module, arguments: &[OsString], Session { compiler, messages, .. }: &Session) -> i32 {
        let arguments: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
        let (input, output, errors) =
            (&mut io::stdin().lock(), &mut BufWriter::new(io::stdout().lock()), &mut io::stderr());
        let outcome = interpret(
            module,
            Environment {
                arguments: &arguments,
                input,
                output,
                errors,
                libraries: Some(&self.inputs.libraries()),
                step_limit: None,
            },
        );
        _ = output.flush();

        if let Ending::Trapped(trap) = &outcome.ending {
            say(trap);
        }
        let faults = outcome.faults().map(|fault| (fault, Severity::Error));
        for (fault, severity) in faults.chain(outcome.cycles.iter().map(|cycle| (cycle, Severity::Warning))) {
            messages.diagnostic(&Diagnostic { severity, ..fault.to_diagnostic(&compiler.sources) }, &compiler.sources);
        }
        if self.count_rc {
            say(outcome.counts);
        }
        outcome.status()
    }
}
