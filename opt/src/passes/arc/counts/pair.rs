//! Removes retains and releases that undo each other, across any control flow.
//!
//! ```text
//!   strong_retain %node
//!   cond_br %flag, left, right            cond_br %flag, left, right
//! left:                           =>    left:
//!   strong_release %node
//! right:                                right:
//!   strong_release %node
//! ```
//!
//! A *bracket* is a part of the function that is entered only through retains of one identity root and left only
//! through its releases, with no other change to that root's count inside. Removing them all lowers the count by one
//! within the bracket and leaves it unchanged elsewhere. That is sound if the object cannot die there, because
//!
//! - nothing inside may free an object of its class or test one for uniqueness; or
//! - another count covers the bracket: that of a `@guaranteed` parameter, that of the variable which it was loaded
//!   from, or the one that a release directly behind each exit gives up. A count that was acquired inside does not
//!   cover it, so there must be none.
//!
//! In Swift's dialect, where an object may die after its last use, it is also enough that no use follows a release.
//!
//! A bracket that releases first and retains afterwards is always of a living object. Removing it raises the count,
//! which only a uniqueness test could notice. Each bracket costs a step for each instruction in it, up to a limit.

use rustc_hash::FxHashSet;
use silo_ir::{Definition, Effects, Inst, Instruction, OrderedSet, Parameter, ParameterConvention, Value};

use super::{Change, count_change, endangers, may_need_object, root_change};
use crate::analysis::{Access, Base, Memory, Place, tested_type};
use crate::edit::InstList;
use crate::{Context, Editor};

const LARGEST_BRACKET: usize = 256;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let changes: Vec<_> = func.all_insts().filter_map(|inst| Some((inst, root_change(func, inst)?))).collect();
    let present: FxHashSet<(bool, Value)> =
        changes.iter().map(|&(_, (change, root))| (change == Change::Retain, root)).collect();
    // Inner brackets open later, and have to go before those around them can.
    for (inst, (opening, root)) in changes.into_iter().rev() {
        if !func.is_placed(inst) || !present.contains(&(opening != Change::Retain, root)) {
            continue;
        }
        let Some(bracket) = Bracket::opened_by(func, cx, inst, opening, root) else { continue };
        if !bracket.is_redundant(func, cx) {
            cx.missed(func[inst].location, "kept a retain and its release: the object might die between them");
        } else if cx.allow(func[inst].location, "removed a retain and its release") {
            bracket.openers.iter().chain(&bracket.closers).for_each(|&inst| func.remove(inst));
        }
    }
}

struct Bracket {
    root: Value,
    opening: Change,
    openers: InstList,
    closers: InstList,
    inside: OrderedSet<Inst>,
}

impl Bracket {
    /// Floods forwards and backwards from one instruction to the nearest changes of the root's count.
    fn opened_by(func: &Editor<'_>, cx: &Context<'_>, first: Inst, opening: Change, root: Value) -> Option<Self> {
        let (openers, closers, inside) = Default::default();
        let mut bracket = Self { root, opening, openers, closers, inside };
        let may_be_covered = !cx.is_silo() || is_guaranteed(func, root);
        let mut pending = vec![(first, false)];
        while let Some((inst, is_forwards)) = pending.pop() {
            let (before, after) = match root_change(func, inst).filter(|change| change.1 == root) {
                Some((change, _)) if (change == opening) == is_forwards => return None,
                Some(_) if is_forwards => (add(&mut bracket.closers, inst), false),
                Some(_) => (false, add(&mut bracket.openers, inst)),
                None => {
                    let is_hopeless = match opening {
                        Change::Retain => !may_be_covered && endangers(func, cx.summaries, inst, root),
                        Change::Release => false,
                    };
                    if is_hopeless || bracket.inside.len() == LARGEST_BRACKET || func.defining_inst(root) == Some(inst)
                    {
                        return None;
                    }
                    let is_new = bracket.inside.insert(inst);
                    (is_new, is_new)
                }
            };
            if before {
                pending.extend(preceding(func, inst, root)?.into_iter().map(|inst| (inst, false)));
            }
            if after {
                pending.extend(following(func, inst)?.into_iter().map(|inst| (inst, true)));
            }
        }
        (!bracket.closers.is_empty()).then_some(bracket)
    }

    fn is_redundant(&self, func: &Editor<'_>, cx: &Context<'_>) -> bool {
        let any = |holds: &dyn Fn(Inst) -> bool| self.inside.iter().any(|&inst| holds(inst));
        let tests_uniqueness = |inst: Inst| match cx.is_silo() {
            true => cx.summaries.may_test_part_of(func, inst, func[self.root].ty),
            false => tested_type(func, inst).is_some(),
        };
        let is_covered =
            || (is_guaranteed(func, self.root) || self.is_released_again(func)) && !any(&|inst| acquires(func, inst));
        self.is_held_by_memory(func, cx)
            || !any(&tests_uniqueness)
                && (self.opening == Change::Release
                    || !any(&|inst| endangers(func, cx.summaries, inst, self.root))
                    || is_covered()
                    || !cx.is_silo() && !self.is_used_after_release(func, cx))
    }

    /// Whether the object was loaded just before its retain from a variable that goes on holding it. Any other
    /// reference to it is then shared, with or without the retain.
    fn is_held_by_memory(&self, func: &Editor<'_>, cx: &Context<'_>) -> bool {
        let Some(load) = func.defining_inst(self.root).filter(|_| self.opening == Change::Retain) else { return false };
        let Instruction::Load { address, .. } = func[load].instruction else { return false };
        let (place, memory) = (Place::of(func, address), Memory::new(cx.summaries));
        let may_test_it = |inst: Inst| match func[inst].instruction {
            Instruction::IsUnique { .. } => false,
            _ => cx.summaries.may_test_part_of(func, inst, func[self.root].ty),
        };
        matches!(place.base, Base::Local(_))
            && self.openers[..] == *func.next_inst(load).as_slice()
            && !self.inside.iter().any(|&inst| {
                may_test_it(inst) || acquires(func, inst) || memory.may_access(func, inst, Access::DROP, &place)
            })
    }

    fn is_released_again(&self, func: &Editor<'_>) -> bool {
        self.closers.iter().all(|&closer| {
            let mut later = std::iter::successors(func.next_inst(closer), |&inst| func.next_inst(inst));
            let next = later.find(|&inst| !func[inst].instruction.effects().is_empty());
            next.is_some_and(|next| root_change(func, next) == Some((Change::Release, self.root)))
        })
    }

    fn is_used_after_release(&self, func: &Editor<'_>, cx: &Context<'_>) -> bool {
        let releases = self.inside.iter().copied().filter(|&inst| cx.summaries.may_release(func, inst));
        let mut pending: Vec<Inst> = releases.collect();
        if pending.iter().any(|&inst| lends_or_consumes(func, inst)) {
            return true;
        }
        let mut seen = FxHashSet::default();
        while let Some(inst) = pending.pop() {
            let onward = following(func, inst).into_iter().flatten();
            pending.extend(onward.filter(|next| self.inside.contains(next) && seen.insert(*next)));
        }
        seen.into_iter().any(|inst| may_use_object(func, inst))
    }
}

fn add(list: &mut InstList, inst: Inst) -> bool {
    let is_new = !list.contains(&inst);
    list.extend(is_new.then_some(inst));
    is_new
}

/// What may run just before an instruction, unless the root comes into being there.
fn preceding(func: &Editor<'_>, inst: Inst, root: Value) -> Option<InstList> {
    let block = func.parent(inst);
    match func.previous_inst(inst) {
        Some(previous) => Some([previous].into_iter().collect()),
        None if block == func.entry() || func[root].definition == Definition::Param(block) => None,
        None => Some(func.distinct_incoming(block)),
    }
}

/// What may run just after an instruction, unless it leaves the function.
fn following(func: &Editor<'_>, inst: Inst) -> Option<InstList> {
    let instruction = &func[inst].instruction;
    let firsts = instruction.successors().into_iter().filter_map(|block| func.first_inst(block));
    let next: InstList = func.next_inst(inst).into_iter().chain(firsts).collect();
    (!next.is_empty() || matches!(instruction, Instruction::Unreachable {})).then_some(next)
}

fn is_guaranteed(func: &Editor<'_>, root: Value) -> bool {
    let mut arguments = func.params(func.entry()).iter().zip(func.signature().arguments());
    arguments.any(|(&param, argument)| root == param && argument.convention == ParameterConvention::Guaranteed)
}

/// Whether an instruction may give the function a count, of this object under another name.
fn acquires(func: &Editor<'_>, inst: Inst) -> bool {
    let instruction = &func[inst].instruction;
    let callee = instruction.as_call().and_then(|call| func[call.callee].ty.as_function());
    instruction.effects().contains(Effects::RETAINS) || callee.is_some_and(|callee| !func.is_trivial(callee.result()))
}

/// Whether a callee may need an object after it has released something.
fn lends_or_consumes(func: &Editor<'_>, inst: Inst) -> bool {
    let Some(call) = func[inst].instruction.as_call() else { return count_change(func, inst).is_none() };
    let Some(callee) = func[call.callee].ty.as_function() else { return true };
    let is_kept_alive = |argument: Parameter| argument.convention != ParameterConvention::Unowned;
    callee.is_thick() || callee.arguments().any(is_kept_alive)
}

fn may_use_object(func: &Editor<'_>, inst: Inst) -> bool {
    let instruction = &func[inst].instruction;
    let may_refer = |value: &Value| {
        let ty = func[*value].ty;
        ty.as_function().is_none_or(|function| function.is_thick())
            && !matches!(func.defining_instruction(*value), Some(Instruction::IntegerLiteral { .. }))
            && func[*value].definition != Definition::Undef
    };
    may_need_object(instruction) && instruction.operands().iter().any(may_refer)
}
