//! Each lifetime ends exactly once on every path, and after all that depends on it.
//!
//! One argument serves owned values and every kind of scope. Take the live range of all the value's uses, its ends
//! included. An end that the range continues past is followed by a use or a second end. If there is none, then each
//! path ends the value at most once, and misses it just when it leaves the range somewhere else. Paths that never
//! leave the function owe nothing.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Fault, Verifier};
use crate::analysis::{LiveRange, Liveness, User};
use crate::{Block, Function, Inst, Instruction, LoadQualifier, Ownership, StoreQualifier, Use, Value};

/// Something that begins at a value's definition and has to be ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifetime {
    Owned,
    Borrow,
    Access,
    Coroutine,
    StackSlot,
}

impl Lifetime {
    fn is_ended_by(self, user: User, instruction: &Instruction) -> bool {
        match self {
            Self::Owned | Self::Borrow => user.usage.ends_lifetime(),
            Self::Access => matches!(instruction, Instruction::EndAccess { .. }),
            Self::Coroutine => matches!(instruction, Instruction::EndApply { .. } | Instruction::AbortApply { .. }),
            Self::StackSlot => matches!(instruction, Instruction::DeallocStack { .. }),
        }
    }

    /// What it is called, and what happens to it at its end.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Owned => ("owned value", "consumed"),
            Self::Borrow => ("borrow", "ended"),
            Self::Access => ("access", "ended"),
            Self::Coroutine => ("coroutine", "resumed"),
            Self::StackSlot => ("stack slot", "freed"),
        }
    }
}

impl Verifier<'_> {
    pub(super) fn check_lifetimes(self, liveness: &Liveness<'_>) -> Vec<Fault> {
        let func = self.func;
        let defined_in =
            |&block: &Block| func.params(block).iter().chain(func.insts(block).flat_map(|inst| &func[inst].results));
        let values = liveness.cfg.reverse_postorder().iter().flat_map(defined_in);
        values.filter_map(|&value| Proof::new(self, liveness, value, self.lifetime_of(value)?).find_fault()).collect()
    }

    fn lifetime_of(self, value: Value) -> Option<Lifetime> {
        let func = self.func;
        match (func[value].ownership, func.defining_instruction(value)) {
            (Ownership::Owned, _) => Some(Lifetime::Owned),
            (Ownership::Guaranteed, _) => func.opens_borrow_scope(value).then_some(Lifetime::Borrow),
            (_, Some(Instruction::StoreBorrow { .. })) => Some(Lifetime::Borrow),
            (_, Some(Instruction::BeginAccess { .. })) => Some(Lifetime::Access),
            (_, Some(Instruction::AllocStack { .. })) => Some(Lifetime::StackSlot),
            (_, Some(Instruction::BeginApply { .. })) => {
                (func.result(func.defining_inst(value)?) != value).then_some(Lifetime::Coroutine)
            }
            _ => None,
        }
    }
}

/// The check of one value.
struct Proof<'a> {
    verifier: Verifier<'a>,
    liveness: &'a Liveness<'a>,
    value: Value,
    lifetime: Lifetime,
    /// Each use, with the value that it names: this one, or one that depends on it.
    users: SmallVec<[(Value, User); 8]>,
    /// Sorted, with an instruction repeated if it ends the value twice.
    ends: SmallVec<[Inst; 4]>,
    range: LiveRange<'a>,
}

impl<'a> Proof<'a> {
    fn new(verifier: Verifier<'a>, liveness: &'a Liveness<'a>, value: Value, lifetime: Lifetime) -> Self {
        let own_users = liveness.uses.of(value).iter().copied();
        let ends = own_users.filter(|&user| lifetime.is_ended_by(user, &verifier.func[user.inst].instruction));
        let (mut users, mut ends): (SmallVec<_>, SmallVec<[Inst; 4]>) =
            ends.map(|user| ((value, user), user.inst)).unzip();
        ends.sort_unstable();
        // An address stays valid after the access through which it was found.
        if lifetime != Lifetime::Access {
            users = liveness.transitive_uses(value).users;
        }
        let range = liveness.range_to(value, users.iter().map(|(_, user)| user.inst));
        Self { verifier, liveness, value, lifetime, users, ends, range }
    }

    fn find_fault(&self) -> Option<Fault> {
        let fault = match self.find_use_after_end() {
            Some((end, used, user)) => self.explain_use_after_end(end, used, user),
            None => match self.find_write_to_borrowed_memory() {
                Some(write) => {
                    self.verifier.fault_at(write, format!("{} is of memory that this changes", self.subject()))
                }
                None => self.explain_leak(self.find_leak()?),
            },
        };
        Some(self.verifier.note_origin(fault, self.value, &format!("the {}", self.lifetime.words().0)))
    }

    fn is_end(&self, inst: Inst) -> bool {
        self.ends.binary_search(&inst).is_ok()
    }

    /// An end, and a later use with the value that it names.
    fn find_use_after_end(&self) -> Option<(Inst, Value, Inst)> {
        if let Some(twice) = self.ends.windows(2).find(|pair| pair[0] == pair[1]) {
            return Some((twice[0], self.value, twice[0]));
        }
        // A callee may release an owned argument while it still needs another.
        let is_call = |inst: Inst| self.verifier.func[inst].instruction.as_call().is_some();
        let is_lent = |user: &User| matches!(user.usage, Use::Instant | Use::Borrow) && self.is_end(user.inst);
        if let Some(&(used, user)) = self.users.iter().find(|(_, user)| is_lent(user) && is_call(user.inst)) {
            return Some((user.inst, used, user.inst));
        }
        let end = *self.ends.iter().find(|&&end| self.range.is_live_after(end))?;
        let is_user: FxHashSet<Inst> = self.users.iter().map(|(_, user)| user.inst).collect();
        let next = self.first_after(end, |block| self.range.is_live_in(block), |inst| is_user.contains(&inst))?;
        self.users.iter().find(|(_, user)| user.inst == next).map(|&(used, _)| (end, used, next))
    }

    /// Only a write through the very address of a `load_borrow`, or one that it is a field of, is seen.
    fn find_write_to_borrowed_memory(&self) -> Option<Inst> {
        use Instruction::*;
        let func = self.verifier.func;
        let &LoadBorrow { address } = func.defining_instruction(self.value)? else { return None };
        let whole = |&part: &Value| match *func.defining_instruction(part)? {
            StructElementAddr { address, .. } | TupleElementAddr { address, .. } => Some(address),
            _ => None,
        };
        let is_borrowed =
            |written| std::iter::successors(Some(address), whole).any(|it| is_same_place(func, it, written));
        let is_global = |address| matches!(func.defining_instruction(address), Some(GlobalAddr { .. }));
        self.range.insts().find(|&inst| match func[inst].instruction {
            // An inlined lazy initialiser stands in the scope, but runs only while the global holds nothing.
            Store { address, qualifier: StoreQualifier::Init, .. } if is_global(address) => false,
            Store { address, .. } | DestroyAddr { address } | Load { address, qualifier: LoadQualifier::Take } => {
                is_borrowed(address) && self.range.is_live_after(inst)
            }
            _ => false,
        })
    }

    /// The first instruction outside the range on some path that leaves the function without ending the value.
    fn find_leak(&self) -> Option<Inst> {
        let (func, cfg) = (self.verifier.func, self.liveness.cfg);
        let mut boundary = self.range.boundary();
        boundary.last_users.retain(|user| !self.is_end(*user));
        let exits = boundary.last_users.iter().copied().filter(|&user| func.next_inst(user).is_none());
        let mut outside = boundary.positions(func).into_iter().filter_map(|position| match position {
            crate::Position::Before(inst) => Some(inst),
            crate::Position::End(_) => None,
        });
        let can_leave = |&inst: &Inst| func.block_of(inst).is_some_and(|block| !cfg.is_dead_end(block));
        outside.find(can_leave).or_else(|| exits.into_iter().find(can_leave))
    }

    /// The nearest instruction after `start` that is wanted, looking only into blocks that may be entered.
    fn first_after(
        &self,
        start: Inst,
        may_enter: impl Fn(Block) -> bool,
        wanted: impl Fn(Inst) -> bool,
    ) -> Option<Inst> {
        let func = self.verifier.func;
        let mut entered = FxHashSet::default();
        let mut pending = VecDeque::from([(func.block_of(start)?, func.next_inst(start))]);
        while let Some((block, first)) = pending.pop_front() {
            if let Some(found) = std::iter::successors(first, |&inst| func.next_inst(inst)).find(|&inst| wanted(inst)) {
                return Some(found);
            }
            let successors = self.liveness.cfg.successors(block).iter().copied();
            let fresh = successors.filter(|&next| may_enter(next) && entered.insert(next));
            pending.extend(fresh.map(|next| (next, func.first_inst(next))));
        }
        None
    }

    fn subject(&self) -> String {
        format!("the {} of type `{}`", self.lifetime.words().0, self.verifier.func[self.value].ty)
    }

    fn explain_use_after_end(&self, end: Inst, used: Value, user: Inst) -> Fault {
        let (verifier, subject, (noun, ended)) = (self.verifier, self.subject(), self.lifetime.words());
        let is_repeated = self.ends.iter().filter(|&&other| other == end).count() > 1;
        let is_in_loop = end == user && !is_repeated && self.range.is_live_after(end);
        let message = match used == self.value {
            true if is_in_loop => format!("{subject} is {ended} again on each turn of a loop"),
            true if is_repeated || end != user && self.is_end(user) => format!("{subject} is {ended} twice"),
            _ if end == user => format!("{subject} is {ended} by a call that also borrows it"),
            true => format!("{subject} is used after it is {ended}"),
            false => format!("{subject} is {ended} while a value that depends on it is still in use"),
        };
        let mut fault = verifier.fault_at(user, message);
        if end != user {
            fault = fault.with_note(verifier.place(end), format!("the {noun} is {ended} here"));
        }
        if used == self.value { fault } else { verifier.note_origin(fault, used, "the dependent value") }
    }

    fn explain_leak(&self, outside: Inst) -> Fault {
        let (verifier, subject, (noun, ended)) = (self.verifier, self.subject(), self.lifetime.words());
        let Some(&end) = self.ends.first() else {
            let is_exit = |inst| {
                verifier.func.next_inst(inst).is_none() && verifier.func[inst].instruction.successors().is_empty()
            };
            let can_leave = |block| !self.liveness.cfg.is_dead_end(block);
            let exit = self.first_after(outside, can_leave, is_exit).unwrap_or(outside);
            return verifier.fault_at(exit, format!("{subject} is never {ended}"));
        };
        let fault = verifier.fault_at(outside, format!("{subject} is not {ended} on the path through here"));
        fault.with_note(verifier.place(end), format!("on another path the {noun} is {ended} here"))
    }
}

/// Whether two addresses are worked out in the same way, so that a pass might merge them.
fn is_same_place(func: &Function, mut first: Value, mut second: Value) -> bool {
    use Instruction::*;
    while first != second {
        (first, second) = match (func.defining_instruction(first), func.defining_instruction(second)) {
            (Some(&BeginAccess { address, .. }), _) => (address, second),
            (_, Some(&BeginAccess { address, .. })) => (first, address),
            (Some(&StructElementAddr { address, field }), Some(&StructElementAddr { address: other, field: same }))
            | (Some(&TupleElementAddr { address, field }), Some(&TupleElementAddr { address: other, field: same }))
                if field == same =>
            {
                (address, other)
            }
            (Some(one @ (GlobalAddr { .. } | RefElementAddr { .. } | ProjectBox { .. })), Some(other)) => {
                return one == other;
            }
            _ => return false,
        };
    }
    true
}
