//! Which parameters a function would rather own, and which arguments a caller can hand over for nothing.

use silo_ir::{Inst, Instruction, Ownership, Symbol, Type, Value};
use smallvec::SmallVec;

use crate::Editor;
use crate::analysis::{Memory, is_payload_box};
use crate::passes::arc::lifetimes::{Lifetimes, Need, Needs, is_copy, is_plain_end};
use crate::passes::arc::parts::{Part, is_record, projections, wrapped_values};
use crate::passes::arc::take_loads::could_take;

/// Each use of a value is held against all the others, so one with more is left as it is.
const MOST_USES: usize = 256;

/// A set of a function's arguments, by position. Those past the last bit are never in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ArgumentSet(u32);

impl ArgumentSet {
    pub fn contains(self, position: usize) -> bool {
        position < 32 && self.0 >> position & 1 == 1
    }

    pub fn insert(&mut self, position: usize) {
        self.0 |= 1u32.checked_shl(position as u32).unwrap_or(0);
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..32).filter(move |&position| self.contains(position))
    }
}

impl FromIterator<usize> for ArgumentSet {
    fn from_iter<I: IntoIterator<Item = usize>>(positions: I) -> Self {
        let mut set = Self::default();
        positions.into_iter().for_each(|position| set.insert(position));
        set
    }
}

/// What one function does with its `@guaranteed` parameters, apart from what its callees do.
#[derive(Default)]
pub struct Demand {
    /// It copies these or their parts when it has no further use for them, or it could reuse their memory.
    pub own: ArgumentSet,
    /// It wants a parameter if that callee wants the argument at that position.
    pub passed_on: Vec<(usize, Symbol, usize)>,
}

pub struct Body<'a> {
    pub func: &'a Editor<'a>,
    pub lifetimes: &'a Lifetimes<'a>,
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
            let Some(needs) = self.movable_needs(param).filter(|_| func[param].ownership == Ownership::Guaranteed)
            else {
                continue;
            };
            for need in needs.uses.iter().filter(|need| !self.lifetimes.cfg.is_dead_end(func.parent(need.inst))) {
                let is_last = || self.is_last_use(&Part::of(func, need.operand), param, &needs, need.inst);
                match func[need.inst].instruction {
                    ref other if is_copy(other) && is_last() => {
                        demand.own.insert(position);
                    }
                    Instruction::ProjectBox { value: cell } | Instruction::RefElementAddr { object: cell, .. }
                        if self.is_rebuilt(cell, &cells) =>
                    {
                        demand.own.insert(position)
                    }
                    _ => {
                        let passed = passed_at(func, need).filter(|_| is_last());
                        demand.passed_on.extend(passed.map(|(callee, at)| (position, callee, at)));
                    }
                }
            }
        }
        demand
    }

    /// The uses of a value whose death may move into or out of a callee. A closure may live in its caller's frame.
    fn movable_needs(&self, value: Value) -> Option<Needs> {
        let Self { func, lifetimes } = *self;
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
    fn is_last_use(&self, part: &Part, whole: Value, needs: &Needs, user: Inst) -> bool {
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

    /// Whether the caller would give up an argument's count right after the call anyway.
    pub fn can_hand_over(&self, memory: &Memory<'_>, call: Inst, arg: Value) -> bool {
        let func = self.func;
        let part = Part::of(func, arg);
        if func[arg].ownership == Ownership::None {
            return true;
        } else if func[part.whole].ty.is_address() {
            let chain = std::iter::successors(Some(arg), |&value| {
                func.defining_instruction(value)?.operands().first().copied()
            });
            let load = chain.take_while(|&value| !func[value].ty.is_address()).last();
            let Some(load) = load.filter(|&load| func.opens_borrow_scope(load)) else { return false };
            return func.defining_inst(load).is_some_and(|load| could_take(func, self.lifetimes, memory, load));
        }
        match func[part.whole].ownership {
            Ownership::None => true,
            Ownership::Owned => {
                self.movable_needs(part.whole).is_some_and(|needs| self.is_last_use(&part, part.whole, &needs, call))
            }
            Ownership::Guaranteed => wrapped_values(func, part.whole)
                .is_some_and(|values| values.iter().all(|&value| self.can_hand_over(memory, call, value))),
            Ownership::Unowned => false,
        }
    }
}

/// The function to which a use lends its operand, and the argument's position.
fn passed_at(func: &Editor<'_>, need: &Need) -> Option<(Symbol, usize)> {
    let call = func[need.inst].instruction.as_call()?;
    Some((func.direct_callee(call.callee)?, call.args.iter().position(|&arg| arg == need.operand)?))
}
