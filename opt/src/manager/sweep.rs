//! Runs function passes over the call graph, callees first.

use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::failure::during;
use silo_ir::verify::verify_function;
use silo_ir::{Function, FunctionAttributes, Module};

use super::{BrokenPass, Context, Fingerprints, Group, Log, Pass, PassStatistics, Repeat, Report, Run, Scope, Session};
use crate::analysis::{CallGraph, Summaries, loop_membership};
use crate::edit::{Editor, compacted};

/// What the functions of one level share.
struct Level<'a> {
    session: &'a Session,
    module: &'a Module,
    summaries: &'a Summaries,
    call_graph: &'a CallGraph,
    fingerprints: &'a Fingerprints,
    is_closed: bool,
}

impl Session {
    pub(super) fn sweep(
        &self,
        groups: &[Group],
        fingerprints: &Fingerprints,
        module: &mut Module,
        report: &mut Report,
    ) -> Result<(), BrokenPass> {
        let start = Instant::now();
        let is_informed =
            groups.iter().flat_map(|group| &group.passes).any(|pass| matches!(pass.run, Run::Informed(_)));
        let summaries = if is_informed { Summaries::new(module) } else { Summaries::default() };
        let call_graph = CallGraph::new(module);
        report.add("(analyses)", PassStatistics { runs: 1, rewrites: 0, time: start.elapsed() });

        let is_closed = module.is_closed();
        for mut indices in call_graph.levels() {
            indices.retain(|&index| module.functions[index].has_body());
            let mut bodies: Vec<_> = indices.iter().map(|&index| take_body(&mut module.functions[index])).collect();
            let level = Level {
                session: self,
                module,
                summaries: &summaries,
                call_graph: &call_graph,
                fingerprints,
                is_closed,
            };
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
    fn optimise(&self, groups: &[Group], func: &mut Function) -> Result<Report, BrokenPass> {
        let mut report = Report::default();
        let mut editor = Editor::new(func, &self.module.declarations);
        // A pass that found nothing to do will find nothing again until the function changes.
        let mut idle_at = FxHashMap::default();
        for group in groups {
            let rounds = match group.repeat {
                _ if !self.is_in_scope(&editor, group.scope) => 0,
                Repeat::Once => 1,
                Repeat::WhileAnyWorks(rounds) | Repeat::WhileFirstWorks(rounds) => rounds,
            };
            'rounds: for round in 0..rounds {
                let mut rewrites = 0;
                for pass in &group.passes {
                    let version = editor.version();
                    if pass.form.admits(&editor) && idle_at.insert(pass.name, version) != Some(version) {
                        rewrites += self.run(pass, &mut editor, &mut report)?;
                    }
                    if rewrites == 0 && round > 0 && matches!(group.repeat, Repeat::WhileFirstWorks(_)) {
                        break 'rounds;
                    }
                }
                if rewrites == 0 {
                    break;
                }
                if rounds > 1 && is_sparse(&editor) {
                    editor.rebuild(|func| *func = compacted(func));
                }
            }
        }
        Ok(report)
    }

    fn is_in_scope(&self, func: &Function, scope: Scope) -> bool {
        let may_repeat =
            || self.module.functions.get_index_of(&func.name).is_some_and(|it| self.call_graph.may_repeat(it));
        match scope {
            Scope::All => true,
            Scope::Kept => !func.attributes.contains(FunctionAttributes::TRANSPARENT),
            Scope::Changed => self.fingerprints.has_changed(func),
            Scope::Hot | Scope::Looping if func.attributes.contains(FunctionAttributes::COLD) => false,
            Scope::Hot if may_repeat() => true,
            Scope::Hot | Scope::Looping => loop_membership(func).contains(&true),
        }
    }

    /// Gives the number of rewrites.
    fn run(&self, pass: &Pass, editor: &mut Editor<'_>, report: &mut Report) -> Result<u64, BrokenPass> {
        let (Run::Function(run) | Run::Informed(run)) = pass.run else {
            panic!("`{}` is a module pass, and cannot be repeated on each function", pass.name)
        };
        let Self { session, module, summaries, call_graph, is_closed, .. } = *self;
        let log = Log::new(session, pass.name, Some(editor.name));
        let mut cx = Context { module, summaries, call_graph, is_closed, log };
        let (start, version) = (Instant::now(), editor.version());
        let name = editor.name;
        during(format_args!("running pass `{}` on `{name}`", pass.name), || run(editor, &mut cx));
        let rewrites = cx.log.rewrites;
        report.record(cx.log, start.elapsed());
        session.watch(pass, module, editor, editor.version() != version, report);
        if editor.version() != version {
            session.check(pass, Some(editor.name), || verify_function(module, editor))?;
        }
        Ok(rewrites)
    }
}

/// Whether most of a function's tables hold what has been removed.
fn is_sparse(func: &Function) -> bool {
    func.inst_capacity() > 64 + 2 * func.all_insts().count()
}
