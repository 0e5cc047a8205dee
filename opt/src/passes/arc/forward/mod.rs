//! Gives a value and all its copies one lifetime, with as few copies as that allows.
//!
//! ```text
//! %copy = copy_value %node
//! apply %show(%node)                   apply %show(%node)
//! destroy_value %node            =>    store %node to [init] %slot
//! store %copy to [init] %slot
//! ```
//!
//! The joint lifetime reaches to the last use of any of them. A use that consumes the value gets a copy if the value
//! is needed afterwards, and the value is destroyed wherever it stops being needed, which is also what leaves an
//! array unique for the next append.
//!
//! Every use still sees a live object, so this is sound if nothing can tell when the object dies. If something can,
//! a destroy moves up only past instructions that nothing could notice, or as far as a consuming use with no release
//! between: the consumer still holds the object there, so the destroy was not the last release.
//!
//! Each value costs a step for each use and each block that it is live in. In a function where thousands of values are
//! live across thousands of blocks, the pass stops once it has spent its allowance.

mod pins;
mod prepare;

use silo_ir::analysis::LiveRange;
use silo_ir::{Effects, Inst, Instruction, Ownership, Position, Use, Value, ValueList};
use smallvec::smallvec;

use super::lifetimes::{
    Entangled, Lifetimes, Need, Positions, consume_copy, has_any, has_lexical_mark, is_destroy, is_doomed,
    is_stack_closure,
};
use crate::analysis::tested_type;
use crate::edit::InstList;
use crate::{Context, Editor};

/// How many blocks all the live ranges of a function may span, for each of its instructions.
const BLOCKS_PER_INSTRUCTION: usize = 32;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    prepare::run(func, cx);
    if !has_any(func, |instruction| {
        matches!(instruction, Instruction::CopyValue { .. } | Instruction::DestroyValue { .. })
    }) {
        return;
    }
    let lifetimes = Lifetimes::new(func, cx);
    let mut allowance = BLOCKS_PER_INSTRUCTION * func.inst_capacity();
    for root in lifetimes.owned_values(func) {
        if func.defining_block(root).is_none()
            || copied_owner(func, root).is_some()
            || is_stack_closure(func, root)
            || is_settled(func, root)
        {
            continue;
        }
        let location = func.defining_inst(root).and_then(|inst| func[inst].location);
        if allowance == 0 {
            return cx.missed(location, "too many values are live at once");
        }
        match Family::of(func, &lifetimes, root).map(|family| family.plan(func, &lifetimes, &mut allowance)) {
            Ok(Some(plan)) if cx.allow(location, plan.describe()) => plan.apply(func, &lifetimes),
            Ok(_) => {}
            Err(obstacle) => cx.missed(location, obstacle),
        }
    }
}

/// A quick test for the usual case: a value without copies that is either consumed, or destroyed right behind a use.
fn is_settled(func: &Editor<'_>, root: Value) -> bool {
    let users = func.users(root);
    users.iter().all(|&user| match func[user].instruction {
        Instruction::CopyValue { .. } | Instruction::MoveValue { .. } => false,
        Instruction::DestroyValue { .. } => func.previous_inst(user).is_some_and(|previous| users.contains(&previous)),
        _ => true,
    })
}

/// The owned value that this one merely copies or moves.
fn copied_owner(func: &Editor<'_>, value: Value) -> Option<Value> {
    let inst = func.defining_inst(value).filter(|&inst| !has_lexical_mark(func, inst))?;
    let (Instruction::CopyValue { value } | Instruction::MoveValue { value }) = func[inst].instruction else {
        return None;
    };
    (func[value].ownership == Ownership::Owned).then_some(value)
}

/// An owned value and its copies.
struct Family {
    /// The original comes first, and each copy after what it copies.
    members: ValueList,
    destroys: InstList,
    /// The other uses that end a member's life.
    consumes: Sorted,
    /// The uses that need a member alive and leave it so.
    reads: Sorted,
    scopes: ValueList,
    scope_ends: InstList,
    is_pinned: bool,
    escapes: bool,
}

/// One value may have thousands of uses, so these lists are searched by halving.
#[derive(Default)]
struct Sorted(InstList);

impl Sorted {
    fn contains(&self, inst: &Inst) -> bool {
        self.0.binary_search(inst).is_ok()
    }
}

struct Plan {
    family: Family,
    /// The consuming uses that get a copy, once for each such operand.
    copies: InstList,
    /// The destroys that stay where they are.
    kept: InstList,
    added: Positions,
}

impl Family {
    fn of(func: &Editor<'_>, lifetimes: &Lifetimes<'_>, root: Value) -> Result<Self, Entangled> {
        let (destroys, consumes, reads, scopes, scope_ends, is_pinned, escapes) = Default::default();
        let mut family =
            Self { members: smallvec![root], destroys, consumes, reads, scopes, scope_ends, is_pinned, escapes };
        let mut next = 0;
        while let Some(&member) = family.members.get(next) {
            next += 1;
            let needs = lifetimes.needs(func, member)?;
            family.is_pinned |= lifetimes.is_pinned(func, member, &needs);
            family.escapes |= needs.escapes;
            family.scopes.extend_from_slice(&needs.scopes);
            for need @ &Need { inst, operand, usage, .. } in &needs.uses {
                match func[inst].results.first() {
                    Some(&copy) if operand == member && copied_owner(func, copy).is_some() => family.members.push(copy),
                    _ if need.ends(member) && is_destroy(func, inst) => family.destroys.push(inst),
                    _ if need.ends(member) => family.consumes.0.push(inst),
                    _ if usage == Use::EndBorrow && needs.is_scope_end(func, need) => family.scope_ends.push(inst),
                    _ => family.reads.0.push(inst),
                }
            }
        }
        family.consumes.0.sort_unstable();
        family.reads.0.sort_unstable();
        Ok(family)
    }

    /// There is no plan if the lifetime cannot be bettered.
    fn plan(self, func: &Editor<'_>, lifetimes: &Lifetimes<'_>, allowance: &mut usize) -> Option<Plan> {
        if self.members.len() == 1 && (self.is_pinned || self.destroys.is_empty()) && !self.is_unused_copy(func) {
            return None;
        }
        let mut range = lifetimes.range(func, self.members[0], self.reads.0.iter().chain(&self.consumes.0).copied());
        let pins = if self.is_pinned { self.pins(func, lifetimes) } else { InstList::new() };
        if self.is_pinned {
            range.extend(pins.iter().copied());
            range.extend(self.members.iter().flat_map(|&member| lifetimes.abandoned_in(func, member)));
        }

        *allowance = allowance.saturating_sub(range.blocks().count());

        let is_final = |inst: Inst| !range.is_live_after(inst) && !self.reads.contains(&inst);
        let (mut copies, mut finals) = (InstList::new(), InstList::new());
        for &inst in &self.consumes.0 {
            if is_final(inst) && !pins.contains(&inst) && !finals.contains(&inst) {
                finals.push(inst)
            } else {
                copies.push(inst)
            }
        }
        let mut kept: InstList =
            self.destroys.iter().copied().filter(|&end| range.contains(end) && is_final(end)).collect();
        let mut added = lifetimes.open_ends(func, &range, |user| finals.contains(&user) || kept.contains(&user))?;
        added.retain(|position| self.is_pinned || !is_doomed(func, *position));
        added.retain(|position| {
            let destroy = self.destroy_close_behind(func, *position, &range);
            kept.extend(destroy);
            destroy.is_none()
        });

        let old_copies = self.members[1..].iter().filter(|&&member| !self.is_hand_over(func, member, &copies)).count();
        let is_better = match lifetimes.is_silo {
            true => old_copies > 0 || !added.is_empty() && !self.is_pinned,
            false => copies.len() + kept.len() + added.len() < self.members.len() - 1 + self.destroys.len(),
        };
        (is_better || self.is_unused_copy(func)).then_some(Plan { family: self, copies, kept, added })
    }

    /// A copy of a borrowed value that is only destroyed.
    fn is_unused_copy(&self, func: &Editor<'_>) -> bool {
        let is_copy = matches!(func.defining_instruction(self.members[0]), Some(Instruction::CopyValue { .. }));
        is_copy && !self.is_pinned && self.reads.0.is_empty() && self.consumes.0.is_empty()
    }

    /// Whether a copy is already one that the plan would make: only for a consuming use that needs it.
    fn is_hand_over(&self, func: &Editor<'_>, member: Value, copies: &[Inst]) -> bool {
        let is_copy = func.defining_instruction(member) == Some(&Instruction::CopyValue { value: self.members[0] });
        let is_beside = |user: Inst| func.block_of(user) == func.defining_block(member);
        is_copy && matches!(*func.users(member), [user] if copies.binary_search(&user).is_ok() && is_beside(user))
    }

    /// An existing destroy that is as good as one at `position`, since nothing between them would notice.
    fn destroy_close_behind(&self, func: &Editor<'_>, position: Position, range: &LiveRange<'_>) -> Option<Inst> {
        let Position::Before(first) = position else { return None };
        let is_quiet = |inst: &Inst| {
            !func[*inst].instruction.effects().intersects(Effects::CALLS | Effects::ALLOCATES)
                && tested_type(func, *inst).is_none()
        };
        let following = std::iter::successors(Some(first), |&inst| func.next_inst(inst)).take(LONGEST_SCAN);
        following.take_while(is_quiet).find(|inst| self.destroys.contains(inst) && !range.contains(*inst))
    }
}

/// How far to look along a block for a neighbouring use, which keeps the pass linear.
const LONGEST_SCAN: usize = 64;

impl Plan {
    fn describe(&self) -> &'static str {
        if self.family.members.len() > 1 {
            "joined a value's lifetime with its copies'"
        } else {
            "shortened a lifetime"
        }
    }

    fn apply(self, func: &mut Editor<'_>, lifetimes: &Lifetimes<'_>) {
        let Self { family, copies, kept, added } = self;
        let root = family.members[0];
        let is_unused = family.is_unused_copy(func);
        // Each position is in front of an instruction that may be about to go, so the new destroys come first.
        added
            .into_iter()
            .filter(|_| !is_unused)
            .for_each(|position| func.build(position, |builder| builder.destroy(root)));
        family.destroys.iter().filter(|end| is_unused || !kept.contains(end)).for_each(|&end| func.remove(end));
        for &member in family.members[1..].iter().rev() {
            func.replace_inst(func.defining_inst(member).expect("a copy is an instruction"), root);
        }
        if is_unused {
            return func.remove(func.defining_inst(root).expect("a copy is an instruction"));
        }
        copies.into_iter().for_each(|user| consume_copy(func, user, root));
        if !family.scope_ends.is_empty() {
            lifetimes.close(func, family.scopes);
        }
    }
}
