//! Passes and pipelines, as data.

use std::sync::Arc;

use silo_ir::{Function, Module, Symbol};

use super::{Context, Log};
use crate::Editor;

/// One row of the pass table. A pass from elsewhere is one more value of this type.
#[derive(Clone, Copy)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub form: Form,
    /// Passes that a pipeline should have run before this one, each with the reason.
    pub after: &'static [(&'static str, &'static str)],
    pub run: Run,
}

/// The functions that a pass works on. It is not run on the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Any,
    /// In ownership SSA.
    Ownership,
    /// With explicit retains and releases.
    Lowered,
}

#[derive(Clone, Copy)]
pub enum Run {
    /// Changes one function, and assumes nothing of the program beyond its callees' bodies.
    Function(fn(&mut Editor<'_>, &mut Context<'_>)),
    /// As `Function`, but wants its callees to have been through the sweep already.
    AfterCallees(fn(&mut Editor<'_>, &mut Context<'_>)),
    /// As `Function`, but makes use of whole-program summaries, which are computed for its sweep.
    Informed(fn(&mut Editor<'_>, &mut Context<'_>)),
    Module(fn(&mut Module, &mut Log<'_>)),
}

#[derive(Clone, Default)]
pub struct Pipeline {
    pub(super) steps: Vec<Step>,
    pub(super) watcher: Option<Arc<Watcher>>,
}

/// Given a pass that has just run, a function, and whether the pass changed it, says whether to take a snapshot.
pub type Watcher = dyn Fn(&Pass, Symbol, bool) -> bool + Send + Sync;

#[derive(Clone)]
pub enum Step {
    Module(Pass),
    /// Runs all the groups on each function.
    Sweep(Vec<Group>),
}

/// Function passes that run together.
#[derive(Clone)]
pub struct Group {
    pub passes: Vec<Pass>,
    pub scope: Scope,
    pub repeat: Repeat,
}

/// The functions on which a group is worth its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Those that are `[runs_once]`, which no other scope includes.
    RunOnce,
    All,
    /// Those that are not `[transparent]`, and so may outlast inlining.
    Kept,
    /// Those that are new or have changed since the last sweep ended.
    Changed,
    /// Those that have a loop, or may be called from one, and are not `[cold]`.
    Hot,
    /// Those that have a loop, and are not `[cold]`.
    Looping,
}

/// How often a group runs on one function. The number is the most rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Once,
    WhileAnyWorks(u32),
    /// A round after the first ends as soon as its first pass finds nothing to do.
    WhileFirstWorks(u32),
}

#[derive(Debug, thiserror::Error)]
#[error("there is no pass named `{0}`")]
pub struct UnknownPass(pub String);

impl Step {
    pub(super) fn looks_for_changes(&self) -> bool {
        matches!(self, Self::Sweep(groups) if groups.iter().any(|group| group.scope == Scope::Changed))
    }
}

impl Form {
    pub(super) fn admits(self, func: &Function) -> bool {
        self == Self::Any || (self == Self::Ownership) == func.has_ownership()
    }
}

impl Pass {
    pub fn named(name: &str) -> Result<Self, UnknownPass> {
        crate::PASSES.iter().find(|pass| pass.name == name).copied().ok_or_else(|| UnknownPass(name.to_owned()))
    }
}

impl Pipeline {
    /// The passes of the table that have these names, each run once.
    pub fn from_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self, UnknownPass> {
        names.into_iter().map(Pass::named).collect()
    }

    /// Adds a pass at the end. A function pass joins the last sweep, if there is no module pass after that.
    pub fn push(&mut self, pass: Pass) {
        match pass.run {
            Run::Module(_) => self.steps.push(Step::Module(pass)),
            Run::Function(_) | Run::AfterCallees(_) | Run::Informed(_) => {
                self.push_group(Group { passes: vec![pass], scope: Scope::All, repeat: Repeat::Once })
            }
        }
    }

    /// Adds function passes at the end, as for [`Self::push`].
    pub fn push_group(&mut self, group: Group) {
        match self.steps.last_mut() {
            Some(Step::Sweep(groups)) => groups.push(group),
            _ => self.steps.push(Step::Sweep(vec![group])),
        }
    }

    /// This pipeline and then another.
    pub fn then(mut self, next: Self) -> Self {
        self.steps.extend(next.steps);
        self
    }

    /// This pipeline with every run of one pass left out.
    pub fn without(mut self, name: &str) -> Self {
        self.steps.retain_mut(|step| match step {
            Step::Module(pass) => pass.name != name,
            Step::Sweep(groups) => {
                groups.iter_mut().for_each(|group| group.passes.retain(|pass| pass.name != name));
                true
            }
        });
        self
    }

    /// This pipeline, with [`Snapshot`](super::Snapshot)s in its report wherever `watcher` wants one.
    pub fn watched(self, watcher: Arc<Watcher>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    /// Each module pass and each sweep, as a pipeline of its own. Only between these is the module whole.
    pub fn each_step(&self) -> impl Iterator<Item = Self> {
        self.steps.iter().map(|step| Self { steps: vec![step.clone()], watcher: self.watcher.clone() })
    }

    /// Each pass, in the order of its place in the pipeline.
    pub fn passes(&self) -> impl Iterator<Item = &Pass> {
        self.steps.iter().flat_map(|step| match step {
            Step::Module(pass) => vec![pass],
            Step::Sweep(groups) => groups.iter().flat_map(|group| &group.passes).collect(),
        })
    }
}

impl FromIterator<Pass> for Pipeline {
    fn from_iter<I: IntoIterator<Item = Pass>>(passes: I) -> Self {
        let mut pipeline = Self::default();
        passes.into_iter().for_each(|pass| pipeline.push(pass));
        pipeline
    }
}
