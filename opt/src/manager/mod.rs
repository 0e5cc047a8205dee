//! Runs a pipeline over a module.
//!
//! Function passes run in *sweeps*, level by level up the call graph, with the functions of one level in parallel.
//! While a level is being optimised the module holds only declarations of its functions, and nothing else in it
//! changes. So no function sees another half done, and the output is the same for any number of threads.

mod context;
mod pass;
mod report;
mod sweep;

use std::sync::atomic::AtomicU64;
use std::time::Instant;

use silo_ir::verify::{Fault, verify};
use silo_ir::{Module, Symbol};

pub use context::{Context, Log};
pub use pass::{Form, Pass, Pipeline, Run, Step, UnknownPass};
pub use report::{PassStatistics, Remark, RemarkKind, Report};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Verify each function after every pass that changes it.
    pub verify_each: bool,
    /// Record what each pass did and declined to do.
    pub remarks: bool,
    /// Allow only this many optional rewrites. The passes then run on one thread, so that the order is fixed.
    pub bisect_limit: Option<u64>,
}

/// A pass left a function invalid.
#[derive(Debug, thiserror::Error)]
#[error("pass `{pass}` left invalid IR{}: {faults}", function.map(|name| format!(" in `{name}`")).unwrap_or_default())]
pub struct BrokenPass {
    pub pass: &'static str,
    /// Unknown for a module pass, whose faults name their functions.
    pub function: Option<Symbol>,
    pub faults: String,
}

/// What every pass of one run shares.
struct Session {
    options: Options,
    /// How many more rewrites the bisection limit allows.
    fuel: Option<AtomicU64>,
}

impl Pipeline {
    /// Runs on the current rayon pool.
    pub fn run(&self, module: &mut Module, options: Options) -> Result<Report, BrokenPass> {
        let session = Session { options, fuel: options.bisect_limit.map(AtomicU64::new) };
        let mut report = Report::default();
        for step in &self.steps {
            match step {
                Step::Module(pass) => session.run_module_pass(pass, module, &mut report)?,
                Step::Sweep(groups) => session.sweep(groups, module, &mut report)?,
            }
        }
        Ok(report)
    }
}

impl Session {
    fn run_module_pass(&self, pass: &Pass, module: &mut Module, report: &mut Report) -> Result<(), BrokenPass> {
        let Run::Module(run) = pass.run else { unreachable!("`Pipeline::push` puts function passes in sweeps") };
        let mut log = Log::new(self, pass.name, None);
        let start = Instant::now();
        run(module, &mut log);
        report.record(log, start.elapsed());
        self.check(pass, None, || verify(module))
    }

    fn check(
        &self,
        pass: &Pass,
        function: Option<Symbol>,
        verify: impl FnOnce() -> Vec<Fault>,
    ) -> Result<(), BrokenPass> {
        let faults = if self.options.verify_each { verify() } else { Vec::new() };
        if faults.is_empty() {
            return Ok(());
        }
        let faults = faults.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
        Err(BrokenPass { pass: pass.name, function, faults })
    }
}
