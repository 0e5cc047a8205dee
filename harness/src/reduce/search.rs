//! Tries edits on the best module so far, and keeps those that leave it smaller, valid and interesting.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};
use silo_ir::verify::verify;
use silo_ir::{Function, Inst, Instruction, Module, SourceMap, text};
use silo_opt::Editor;

use super::values::Seen;
use super::{Site, calls, control, declarations, edit_sites, sites, unused};
use crate::behaviour::without_panic;
use crate::interpreter::{Ending, Observation};

/// A program that runs for longer is reduced without the interpreter's help, until it is shorter.
const MOST_STEPS: u64 = 2_000_000;
/// A candidate counts as endless once it has taken twice the steps of the best module, and these.
const SPARE_STEPS: u64 = 2_000;
/// How many times larger a detour may make a module.
const MOST_GROWTH: usize = 4;

/// Compared field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// An instruction weighs more for each operand, so that a constant is smaller than what it replaces.
    code: usize,
    declarations: usize,
}

impl Size {
    fn of(module: &Module) -> Self {
        let of_function = |func: &Function| {
            let params: usize = func.block_order.iter().map(|&block| 1 + func.params(block).len()).sum();
            let weight = |inst: Inst| 4 + func[inst].instruction.operands().len();
            params + func.all_insts().map(weight).sum::<usize>()
        };
        let declarations =
            declarations::parts(module).len() + declarations::fields(module).len() + module.declarations.nominals.len();
        Self { code: module.functions.values().map(of_function).sum(), declarations }
    }
}

#[derive(Clone)]
struct Candidate {
    module: Module,
    size: Size,
    /// Absent unless the interpreter has run it to an end.
    run: Option<Rc<Observation>>,
}

pub struct Search<'a> {
    best: Candidate,
    /// Into how many pieces each list of possible edits is cut.
    pub pieces: usize,
    /// Whether the best module does without the code that its run does not reach. Then so does each candidate.
    drops_unreached: bool,
    is_interesting: &'a mut dyn FnMut(&Module) -> bool,
    /// By the hash of a module's text, since many edits come to the same.
    verdicts: FxHashMap<u64, bool>,
}

impl<'a> Search<'a> {
    pub fn new(module: Module, is_interesting: &'a mut dyn FnMut(&Module) -> bool) -> Self {
        let best = Candidate { size: Size::of(&module), run: None, module };
        Self { best, pieces: 1, drops_unreached: false, is_interesting, verdicts: FxHashMap::default() }
    }

    pub fn module(&self) -> &Module {
        &self.best.module
    }

    pub fn into_module(self) -> Module {
        self.best.module
    }

    pub fn size(&self) -> Size {
        self.best.size
    }

    pub fn attempt(&mut self, edit: impl FnOnce(&mut Module)) -> bool {
        let size = self.best.size;
        self.attempt_if(|found| found < size, edit)
    }

    /// Makes an edit that need not leave the module smaller.
    pub fn step_aside(&mut self, edit: impl FnOnce(&mut Module)) -> bool {
        let most = MOST_GROWTH * self.best.size.code;
        self.attempt_if(|found| found.code <= most, edit)
    }

    /// Makes an edit and then searches on, and takes both back unless the module ends up smaller.
    pub fn detour(&mut self, edit: impl FnOnce(&mut Module), search_on: fn(&mut Self)) -> bool {
        let (start, drops_unreached) = (self.best.clone(), self.drops_unreached);
        if self.step_aside(edit) && text::print(&self.best.module) != text::print(&start.module) {
            search_on(self);
        }
        let has_paid = self.best.size < start.size;
        if !has_paid {
            (self.best, self.drops_unreached) = (start, drops_unreached);
        }
        has_paid
    }

    pub fn compact(&mut self) {
        self.step_aside(super::compact);
    }

    pub fn drop_what_is_not_reached(&mut self) {
        if self.best.run.is_none() {
            self.best.run = without_panic(|| observe(&self.best.module, MOST_STEPS)).ok().flatten();
        }
        if !self.drops_unreached && self.best.run.is_some() {
            self.drops_unreached = true;
            self.drops_unreached = self.step_aside(|_| {});
        }
    }

    fn attempt_if(&mut self, is_small: impl Fn(Size) -> bool, edit: impl FnOnce(&mut Module)) -> bool {
        let Ok(Some(candidate)) = without_panic(|| self.candidate(is_small, edit)) else { return false };
        let printed = text::print(&candidate.module);
        let verdict = self.verdicts.entry(FxBuildHasher.hash_one(&printed));
        // The verifier does not look at declarations that no code uses, but the parser does.
        let is_kept = *verdict.or_insert_with(|| (self.is_interesting)(&candidate.module) && parses(printed));
        if is_kept {
            self.best = candidate;
        }
        is_kept
    }

    /// The edited module without all that it leaves unused, if that is worth a test.
    fn candidate(&self, is_small: impl Fn(Size) -> bool, edit: impl FnOnce(&mut Module)) -> Option<Candidate> {
        let mut module = self.best.module.clone();
        edit(&mut module);
        calls::declare_output(&mut module);
        unused::remove(&mut module);
        if !(self.drops_unreached || is_small(Size::of(&module))) || !verify(&module).is_empty() {
            return None;
        }
        let run = match self.best.run.as_ref().filter(|_| module.is_closed()) {
            None => None,
            Some(earlier) => {
                let is_faulty = |run: &Observation| run.outcome.faults().next().is_some();
                let run = observe(&module, 2 * earlier.outcome.steps + SPARE_STEPS);
                Some(run.filter(|run| !is_faulty(run) || is_faulty(earlier))?)
            }
        };
        if let Some(run) = run.as_ref().filter(|_| self.drops_unreached)
            && control::cut_off_unreached(&mut module, run)
        {
            unused::remove(&mut module);
            verify(&module).is_empty().then_some(())?;
        }
        let size = Size::of(&module);
        is_small(size).then_some(Candidate { module, size, run })
    }

    /// Tries the last piece first, as later code tends to depend on earlier.
    pub fn in_pieces<T>(&mut self, list: impl Fn(&Module) -> Vec<T>, edit: impl Fn(&mut Module, &[T])) {
        self.in_observed_pieces(|module, _| list(module), |module, piece, _| edit(module, piece));
    }

    fn in_observed_pieces<T>(
        &mut self,
        list: impl Fn(&Module, Seen<'_>) -> Vec<T>,
        edit: impl Fn(&mut Module, &[T], Seen<'_>),
    ) {
        let listed = |best: &Candidate| list(&best.module, Seen(best.run.as_deref()));
        let mut items = listed(&self.best);
        let (mut end, length) = (items.len(), items.len().div_ceil(self.pieces));
        while end > 0 {
            let (start, run) = (end.saturating_sub(length), self.best.run.clone());
            if self.attempt(|module| edit(module, &items[start..end], Seen(run.as_deref()))) {
                items = listed(&self.best);
            }
            end = start.min(items.len());
        }
    }

    pub fn in_bodies(
        &mut self,
        is_wanted: impl Fn(&Instruction) -> bool,
        edit: impl Fn(&mut Editor<'_>, Inst, Seen<'_>),
    ) {
        self.in_observed_pieces(
            |module, _| sites(module, |func, inst| is_wanted(&func[inst].instruction)),
            |module, piece, seen| edit_sites(module, piece, |editor, inst| edit(editor, inst, seen)),
        );
    }

    /// Tries an edit at single instructions, spread over the order in which the run first reaches them.
    pub fn at_moments(&mut self, is_wanted: impl Fn(&Instruction) -> bool, edit: impl Fn(&mut Module, Site)) {
        let in_order = |module: &Module, seen: Seen<'_>| {
            let mut wanted = sites(module, |func, inst| is_wanted(&func[inst].instruction));
            wanted.retain(|&site| seen.arrival(site).is_some());
            wanted.sort_by_key(|&site| seen.arrival(site));
            wanted
        };
        self.in_observed_pieces(in_order, |module, piece, _| edit(module, piece[0]));
    }
}

fn observe(module: &Module, step_limit: u64) -> Option<Rc<Observation>> {
    let run = module.is_closed().then(|| Observation::of(module, step_limit))?;
    (!matches!(run.outcome.ending, Ending::OutOfSteps)).then(|| run.into())
}

fn parses(printed: String) -> bool {
    let mut sources = SourceMap::default();
    let file = sources.add("candidate.sil", printed);
    text::parse(&sources, file).is_ok()
}
