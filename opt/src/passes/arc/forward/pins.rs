//! How far up the destroy of a value may move, when its death can be seen.

use rustc_hash::FxHashSet;
use silo_ir::{Block, Definition, Effects, Inst, Instruction, Ownership, Value};

use super::{Family, LONGEST_SCAN};
use crate::Editor;
use crate::edit::InstList;
use crate::passes::arc::lifetimes::Lifetimes;

impl Family {
    /// The instructions that the value has to outlive, so that it seems to die at its destroys.
    pub(super) fn pins(&self, func: &Editor<'_>, lifetimes: &Lifetimes<'_>) -> InstList {
        let mut pins = InstList::new();
        for &destroy in &self.destroys {
            if self.consumes.0.is_empty() {
                pins.push(destroy);
            } else if !(lifetimes.is_silo && self.follows_consume(func, lifetimes, destroy)) {
                pins.extend(
                    self.barriers_before(func, lifetimes, destroy).unwrap_or_else(|| [destroy].into_iter().collect()),
                );
            }
        }
        pins
    }

    /// Whether the object may die inside this instruction, if that is given the last reference. In Swift's dialect a
    /// callee is expected to keep an owned argument for as long as it matters.
    fn may_kill(&self, func: &Editor<'_>, lifetimes: &Lifetimes<'_>, inst: Inst) -> bool {
        let summaries = lifetimes.summaries;
        matches!(func[inst].instruction, Instruction::DeallocRef { .. } | Instruction::DeallocBox { .. })
            || if self.escapes {
                summaries.may_release(func, inst)
            } else {
                lifetimes.is_silo && summaries.may_release_observably(func, inst)
            }
    }

    /// Whether a consuming use still holds the object when it is destroyed.
    fn follows_consume(&self, func: &Editor<'_>, lifetimes: &Lifetimes<'_>, destroy: Inst) -> bool {
        let previous = |&inst: &Inst| {
            func.previous_inst(inst).or_else(|| func.last_inst(lifetimes.cfg.single_predecessor(func.parent(inst))?))
        };
        let is_harmless = |inst: Inst| !self.reads.contains(&inst) && !self.may_kill(func, lifetimes, inst);
        let earlier = std::iter::successors(previous(&destroy), previous).take(LONGEST_SCAN);
        let mut passed = earlier.filter(|inst| !self.destroys.contains(inst)).take_while(|&inst| is_harmless(inst));
        passed.any(|inst| self.consumes.contains(&inst))
    }

    /// The last instruction on each path to a destroy that could tell whether the object is still alive.
    fn barriers_before(&self, func: &Editor<'_>, lifetimes: &Lifetimes<'_>, destroy: Inst) -> Option<InstList> {
        let (cfg, definition) = (&lifetimes.cfg, func[self.members[0]].definition);
        let (mut barriers, mut seen, mut pending) = (InstList::new(), FxHashSet::default(), vec![destroy]);
        while let Some(inst) = pending.pop() {
            let block = func.parent(inst);
            if !seen.insert(inst) || definition == Definition::Result(inst) || self.reads.contains(&inst) {
                continue;
            } else if seen.len() > LONGEST_SCAN {
                return None;
            } else if self.consumes.contains(&inst) {
                barriers.extend(self.may_kill(func, lifetimes, inst).then_some(inst));
            } else if !self.destroys.contains(&inst)
                && (is_barrier(&func[inst].instruction) || self.escapes && may_follow_bits(func, inst))
            {
                barriers.push(inst);
            } else if let Some(previous) = func.previous_inst(inst) {
                pending.push(previous);
            } else if definition != Definition::Param(block) {
                // A loop may never end.
                let is_entry = |&before: &Block| cfg.rank(before) < cfg.rank(block);
                cfg.predecessors(block).iter().all(is_entry).then_some(())?;
                pending.extend(cfg.predecessors(block).iter().filter_map(|&before| func.last_inst(before)));
            }
        }
        Some(barriers)
    }
}

fn is_barrier(instruction: &Instruction) -> bool {
    use Instruction::{BeginBorrow, DebugValue, EndBorrow};
    !(instruction.effects() - Effects::RETAINS - Effects::ALLOCATES - Effects::TERMINATES).is_empty()
        && !matches!(instruction, BeginBorrow { .. } | EndBorrow { .. } | DebugValue { .. })
}

/// Whether an instruction may need an object that it knows only by its bits.
fn may_follow_bits(func: &Editor<'_>, inst: Inst) -> bool {
    let instruction = &func[inst].instruction;
    let is_unowned = |value: Value| func[value].ownership == Ownership::Unowned;
    !instruction.is_terminator()
        && (instruction.effects().contains(Effects::RETAINS) || instruction.operands().into_iter().any(is_unowned))
}
