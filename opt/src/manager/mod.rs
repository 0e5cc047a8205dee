//! Runs a pipeline over a module.
//!
//! Function passes run in *sweeps*, which take each function through all their passes. A sweep goes in waves, with the
//! functions of one wave in parallel. Nothing in the module changes during a wave, so no function sees another half
//! done, and the output is the same for any number of threads.

mod context;
mod fingerprints;
mod pass;
mod report;
mod sweep;
mod tables;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use rustc_hash::FxHashMap;
use silo_ir::failure::during;
use silo_ir::text::print_function;
use silo_ir::verify::{Fault, verify};
use silo_ir::{Function, Module, Symbol};

pub use context::{Context, Log};
use fingerprints::Fingerprints;
pub use pass::{Form, Group, Pass, Pipeline, Repeat, Run, Scope, Step, UnknownPass, Watcher};
pub use report::{PassStatistics, Remark, RemarkKind, Report, Snapshot};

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
    watcher: Option<Arc<Watcher>>,
}

impl Pipeline {
    /// Runs on the current rayon pool.
    pub fn run(&self, module: &mut Module, options: Options) -> Result<Report, BrokenPass> {
        let session =
            Session { options, fuel: options.bisect_limit.map(AtomicU64::new), watcher: self.watcher.clone() };
        tables::add_missing(module);
        let mut report = Report::default();
        let mut fingerprints = Fingerprints::default();
        for (index, step) in self.steps.iter().enumerate() {
            match step {
                Step::Module(pass) => session.run_module_pass(pass, module, &mut report)?,
                Step::Sweep(groups) => {
                    session.sweep(groups, &fingerprints, module, &mut report)?;
                    if self.steps[index + 1..].iter().any(Step::looks_for_changes) {
                        fingerprints = Fingerprints::of(module);
                    }
                }
            }
        }
        Ok(report)
    }
}

impl Session {
    fn run_module_pass(&self, pass: &Pass, module: &mut Module, report: &mut Report) -> Result<(), BrokenPass> {
        let Run::Module(run) = pass.run else { unreachable!("`Pipeline::push` puts function passes in sweeps") };
        let mut log = Log::new(self, pass.name, None);
        let before = self.watcher.as_ref().map(|_| texts(module));
        let start = Instant::now();
        during(format_args!("running pass `{}`", pass.name), || run(module, &mut log));
        report.record(log, start.elapsed());
        if let Some(before) = before {
            let after = texts(module);
            for func in module.functions.values().filter(|func| func.has_body()) {
                self.watch(pass, module, func, before.get(&func.name) != after.get(&func.name), report);
            }
        }
        self.check(pass, None, || verify(module))
    }

    fn watch(&self, pass: &Pass, module: &Module, func: &Function, is_changed: bool, report: &mut Report) {
        if self.watcher.as_ref().is_some_and(|wants| wants(pass, func.name, is_changed)) {
            report.snapshots.push(Snapshot::new(pass.name, module, func));
        }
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

/// A module pass does not say which functions it changes, so their texts are compared.
fn texts(module: &Module) -> FxHashMap<Symbol, String> {
    module.functions.values().map(|func| (func.name, print_function(module, func))).collect()
}
