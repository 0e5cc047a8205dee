//! Runs function passes over all the functions, in parallel waves.

use std::cmp::Reverse;
use std::time::Instant;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use silo_ir::failure::during;
use silo_ir::verify::verify_function;
use silo_ir::{Function, FunctionAttributes, Module};

use super::{BrokenPass, Context, Fingerprints, Group, Log, Pass, PassStatistics, Repeat, Report, Run, Scope, Session};
use crate::analysis::{CallGraph, Summaries, loop_membership};
use crate::edit::{Editor, compacted};

/// How many functions are copied for one wave, when their order does not matter.
const WAVE_SIZE: usize = 512;

/// What the functions of one wave share.
#[derive(Clone, Copy)]
struct Wave<'a> {
    session: &'a Session,
    module: &'a Module,
    summaries: &'a Summaries,
    call_graph: &'a CallGraph,
    fingerprints: &'a Fingerprints,
    is_closed: bool,
}

impl Session {
    /// If a pass wants callees first, each level of the call graph is a wave, whose bodies leave the module. Otherwise
    /// the waves are large, so that threads seldom wait, and work on copies, so that callees can still be read.
    pub(super) fn sweep(
        &self,
        groups: &[Group],
        fingerprints: &Fingerprints,
        module: &mut Module,
        report: &mut Report,
    ) -> Result<(), BrokenPass> {
        let start = Instant::now();
        let has = |is_kind: fn(&Pass) -> bool| groups.iter().flat_map(|group| &group.passes).any(is_kind);
        let is_informed = has(|pass| matches!(pass.run, Run::Informed(_)));
        let is_ordered = has(|pass| matches!(pass.run, Run::AfterCallees(_)));
        let (summaries, call_graph) = &rayon::join(
            || if is_informed { Summaries::new(module) } else { Summaries::default() },
            || CallGraph::new(module),
        );
        report.add("(analyses)", PassStatistics { runs: 1, rewrites: 0, time: start.elapsed() });

        let is_closed = module.is_closed();
        let waves = match is_ordered {
            true => call_graph.levels(),
            false => Vec::from_iter(0..module.functions.len()).chunks(WAVE_SIZE).map(<[_]>::to_vec).collect(),
        };
        for mut indices in waves {
            indices.retain(|&index| module.functions[index].has_body());
            let take = |&index: &usize| Job::new(index, &mut module.functions[index], is_ordered);
            let mut jobs: Vec<_> = indices.iter().map(take).collect();
            let wave = Wave { session: self, module, summaries, call_graph, fingerprints, is_closed };
            if self.fuel.is_some() || jobs.len() == 1 {
                jobs.iter_mut().for_each(|job| wave.complete(job, groups));
            } else {
                // The largest go first, so that none is left to one thread at the end.
                let mut queue: Vec<_> = jobs.iter_mut().collect();
                queue.sort_by_key(|job| Reverse(job.size));
                queue.into_iter().par_bridge().for_each(|job| wave.complete(job, groups));
            }
            for job in jobs {
                report.merge(job.outcome?);
                job.body.into_iter().for_each(|body| module.functions[job.index] = body);
            }
        }
        Ok(())
    }
}

/// One function's part in a wave.
struct Job {
    index: usize,
    size: usize,
    /// Absent while the module's own will do.
    body: Option<Function>,
    outcome: Result<Report, BrokenPass>,
}

impl Job {
    fn new(index: usize, func: &mut Function, takes_body: bool) -> Self {
        let size = func.inst_capacity();
        let body = takes_body.then(|| std::mem::replace(func, Function::new(func.name, func.ty, func.attributes)));
        Self { index, size, body, outcome: Ok(Report::default()) }
    }
}

impl Wave<'_> {
    fn complete(&self, job: &mut Job, groups: &[Group]) {
        let original = &self.module.functions[job.index];
        let is_in_scope = |group: &Group| self.is_in_scope(job.body.as_ref().unwrap_or(original), group.scope);
        if let Some(first) = groups.iter().position(is_in_scope) {
            job.outcome = self.optimise(&groups[first..], job.body.get_or_insert_with(|| original.clone()));
        }
    }

    fn optimise(&self, groups: &[Group], func: &mut Function) -> Result<Report, BrokenPass> {
        let mut report = Report::default();
        let mut editor = Editor::new(func, &self.module.declarations);
        // A pass that found nothing to do will find nothing again until the function changes.
        let mut idle_at = FxHashMap::with_capacity_and_hasher(32, FxBuildHasher);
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
            _ if func.attributes.contains(FunctionAttributes::RUNS_ONCE) => scope == Scope::RunOnce,
            Scope::RunOnce => false,
            Scope::All => true,
            Scope::Kept => !func.attributes.contains(FunctionAttributes::TRANSPARENT),
            Scope::Changed => self.fingerprints.has_changed(func),
            Scope::Hot | Scope::Looping if func.attributes.prefer_size() => false,
            Scope::Hot if may_repeat() => true,
            Scope::Hot | Scope::Looping => loop_membership(func).contains(&true),
        }
    }

    /// Gives the number of rewrites.
    fn run(&self, pass: &Pass, editor: &mut Editor<'_>, report: &mut Report) -> Result<u64, BrokenPass> {
        let (Run::Function(run) | Run::AfterCallees(run) | Run::Informed(run)) = pass.run else {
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
