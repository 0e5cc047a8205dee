//! Which parameters a function would rather have with the other convention.

use silo_ir::{Inst, Instruction, Ownership, Type, Use, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use super::arguments::ArgumentSet;
use crate::Editor;
use crate::analysis::{Callee, Memory, is_payload_box};
use crate::passes::arc::lifetimes::{Lifetimes, Need, Needs, is_copy, is_destroy, is_plain_end};
use crate::passes::arc::parts::{Part, is_record, projections, wrapped_values};

/// A value with more uses keeps its convention, since each is compared with all the others.
const MOST_USES: usize = 256;

/// What one function does with its parameters, apart from what its callees do.
#[derive(Default)]
pub struct Demand {
    pub flipped: ArgumentSet,
    /// It wants a parameter flipped if that callee wants the argument at that position flipped.
    pub passed_on: Vec<(usize, Callee, usize)>,
}

pub struct Body<'a> {
    pub func: &'a Editor<'a>,
    pub lifetimes: &'a Lifetimes<'a>,
    pub memory: &'a Memory<'a>,
}

impl Body<'_> {
    pub fn demand(&self) -> Demand {
        let func = self.func;
        let cells = func.all_insts().filter_map(|inst| match func[inst].instruction {
            Instruction::AllocBox { ty } | Instruction::AllocRef { ty, tail_count: None } => Some((inst, ty)),
            _ => None,
        });
        let cells: Vec<(Inst, Type)> = cells.collect();
        let mut demand = Demand::default();
        for (position, &param) in func.params(func.entry()).iter().enumerate() {
            match (func[param].ownership, self.movable_needs(param)) {
                (Ownership::Guaranteed, Some(needs)) => {
                    self.demand_to_own(position, param, &needs, &cells, &mut demand)
                }
                (Ownership::Owned, Some(_)) => self.demand_to_borrow(position, param, &mut demand),
                _ => {}
            }
        }
        demand
    }

    fn demand_to_own(&self, position: usize, param: Value, needs: &Needs, cells: &[(Inst, Type)], demand: &mut Demand) {
        let func = self.func;
        for need in needs.uses.iter().filter(|need| self.may_return(need.inst)) {
            let is_last = || self.is_last_use(&Part::of(func, need.operand), param, needs, need.inst);
            match func[need.inst].instruction {
                ref other if is_copy(other) && is_last() => demand.flipped.insert(position),
                Instruction::ProjectBox { value: cell } | Instruction::RefElementAddr { object: cell, .. }
                    if self.is_rebuilt(cell, cells) =>
                {
                    demand.flipped.insert(position)
                }
                _ => {
                    let passed = passed_at(func, need.inst, need.operand).filter(|_| is_last());
                    demand.passed_on.extend(passed.map(|(callee, at)| (position, callee, at)));
                }
            }
        }
    }

    fn demand_to_borrow(&self, position: usize, param: Value, demand: &mut Demand) {
        let func = self.func;
        let mut pending: ValueList = smallvec![param];
        while let Some(value) = pending.pop() {
            for (user, usage) in func.uses(value).into_iter().filter(|used| self.may_return(used.0)) {
                match usage {
                    Use::Consume if is_destroy(func, user) => demand.flipped.insert(position),
                    Use::Consume => {
                        demand.passed_on.extend(passed_at(func, user, value).map(|(callee, at)| (position, callee, at)))
                    }
                    Use::ForwardOwned if func[user].instruction.operands().len() == 1 => {
                        pending.extend(func.forwarded_values(user))
                    }
                    _ => {}
                }
            }
        }
    }

    fn may_return(&self, inst: Inst) -> bool {
        !self.lifetimes.cfg.is_dead_end(self.func.parent(inst))
    }

    /// The uses of a value whose death may move into or out of a callee. A closure may live in its caller's frame.
    pub fn movable_needs(&self, value: Value) -> Option<Needs> {
        let Self { func, lifetimes, .. } = *self;
        let needs = lifetimes.needs(func, value).ok().filter(|_| func[value].ty.as_function().is_none())?;
        (needs.uses.len() <= MOST_USES && !lifetimes.is_pinned(func, value, &needs)).then_some(needs)
    }

    /// Whether a cell of the same type as this one is allocated wherever it has been looked into.
    fn is_rebuilt(&self, cell: Value, cells: &[(Inst, Type)]) -> bool {
        let func = self.func;
        let follows = |allocation: Inst| {
            func.defining_block(cell)
                .is_some_and(|home| self.lifetimes.dominators(func).dominates(home, func.parent(allocation)))
        };
        (is_payload_box(func, cell) || is_record(func[cell].ty, func.declarations))
            && cells.iter().any(|&(allocation, ty)| ty == func[cell].ty && follows(allocation))
    }

    /// Whether a part of `whole` is needed for nothing after this use of it.
    pub fn is_last_use(&self, part: &Part, whole: Value, needs: &Needs, user: Inst) -> bool {
        let func = self.func;
        let competes = |need: &&Need| {
            let other = Part::of(func, need.operand);
            let only_looks = projections(func, need.inst).is_some() && !need.usage.ends_lifetime();
            !only_looks
                && !is_plain_end(func, need.inst)
                && (other.whole != whole || part.whole != whole || other.overlaps(part))
        };
        let users: SmallVec<[Inst; 8]> = needs.uses.iter().filter(competes).map(|need| need.inst).collect();
        (part.whole == whole || wrapped_values(func, part.whole).is_some())
            && users.iter().filter(|&&other| other == user).count() <= 1
            && !self.lifetimes.range(func, whole, users).is_live_after(user)
    }
}

/// The callee to which an instruction passes a value, and the argument's position.
fn passed_at(func: &Editor<'_>, user: Inst, value: Value) -> Option<(Callee, usize)> {
    let call = func[user].instruction.as_call()?;
    Some((Callee::of(func, call.callee)?, call.args.iter().position(|&arg| arg == value)?))
}
