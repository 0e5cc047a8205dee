//! Runs function passes over the call graph, callees first.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::verify::verify_function;
use silo_ir::{Function, Module};

use super::{BrokenPass, Context, Log, Pass, PassStatistics, Report, Run, Session};
use crate::analysis::{CallGraph, Summaries};
use crate::edit::{Editor, compacted};

type Groups = [(Vec<Pass>, u32)];

/// What the functions of one level share.
struct Level<'a> {
    session: &'a Session,
    module: &'a Module,
    summaries: &'a Summaries,
    call_graph: &'a CallGraph,
    is_closed: bool,
}

impl Session {
    pub(super) fn sweep(&self, groups: &Groups, module: &mut Module, report: &mut Report) -> Result<(), BrokenPass> {
        let start = Instant::now();
        let is_informed = groups.iter().flat_map(|(passes, _)| passes).any(|pass| matches!(pass.run, Run::Informed(_)));
        let summaries = if is_informed { Summaries::new(module) } else { Summaries::default() };
        let call_graph = CallGraph::new(module);
        report.add("(analyses)", PassStatistics { runs: 1, rewrites: 0, time: start.elapsed() });

        let is_closed = module.is_closed();
        for mut indices in call_graph.levels() {
            indices.retain(|&index| module.functions[index].has_body());
            let mut bodies: Vec<_> = indices.iter().map(|&index| take_body(&mut module.functions[index])).collect();
            let level = Level { session: self, module, summaries: &summaries, call_graph: &call_graph, is_closed };
            let optimise = |func: &mut Function| level.optimise(groups, func);
            let outcomes: Vec<_> = match self.fuel {
                Some(_) => bodies.iter_mut().map(optimise).collect(),
                None => bodies.par_iter_mut().map(optimise).collect(),
            };
            indices.into_iter().zip(bodies).for_each(|(index, body)| module.functions[index] = body);
            for outcome in outcomes {
                report.merge(outcome?);
            }
        }
        Ok(())
    }
}

fn take_body(func: &mut Function) -> Function {
    std::mem::replace(func, Function::new(func.name, func.ty, func.attributes))
}

impl Level<'_> {
    fn optimise(&self, groups: &Groups, func: &mut Function) -> Result<Report, BrokenPass> {
        let mut report = Report::default();
        let mut editor = Editor::new(func, &self.module.declarations);
        // A pass that found nothing to do will find nothing again until the function changes.
        let mut idle_at = FxHashMap::default();
        for (passes, limit) in groups {
            for _ in 0..*limit {
                let rewrites_before = total_rewrites(&report);
                for pass in passes {
                    let version = editor.version();
                    if pass.form.admits(&editor) && idle_at.get(pass.name) != Some(&version) {
                        self.run(pass, &mut editor, &mut report)?;
                        idle_at.insert(pass.name, version);
                    }
                }
                if total_rewrites(&report) == rewrites_before {
                    break;
                }
                if is_sparse(&editor) {
                    editor.rebuild(|func| *func = compacted(func));
                }
            }
        }
        Ok(report)
    }

    fn run(&self, pass: &Pass, editor: &mut Editor<'_>, report: &mut Report) -> Result<(), BrokenPass> {
        let (Run::Function(run) | Run::Informed(run)) = pass.run else {
            panic!("`{}` is a module pass, and cannot be repeated on each function", pass.name)
        };
        let Self { session, module, summaries, call_graph, is_closed } = *self;
        let log = Log::new(session, pass.name, Some(editor.name));
        let mut cx = Context { module, summaries, call_graph, is_closed, log };
        let (start, version) = (Instant::now(), editor.version());
        let running = Running(pass, editor.name);
        run(editor, &mut cx);
        drop(running);
        report.record(cx.log, start.elapsed());
        session.watch(pass, module, editor, editor.version() != version, report);
        if editor.version() == version {
            return Ok(());
        }
        session.check(pass, Some(editor.name), || verify_function(module, editor))
    }
}

fn total_rewrites(report: &Report) -> u64 {
    report.passes.values().map(|pass| pass.rewrites).sum()
}

/// Whether most of a function's tables hold what has been removed.
fn is_sparse(func: &Function) -> bool {
    func.inst_capacity() > 64 + 3 * func.all_insts().count()
}

/// Names the pass and the function if the pass panics.
struct Running<'a>(&'a Pass, silo_ir::Symbol);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("note: while running pass `{}` on `{}`", self.0.name, self.1);
        }
    }
}
