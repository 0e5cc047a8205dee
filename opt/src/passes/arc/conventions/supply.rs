//! Which arguments a caller can pass with the other convention, for nothing.

use silo_ir::{Inst, Instruction, LoadQualifier, Ownership, Value};

use super::arguments::ArgumentSet;
use super::demand::Body;
use crate::analysis::{Base, Place};
use crate::passes::arc::lifetimes::made_from;
use crate::passes::arc::parts::{Part, wrapped_values};
use crate::passes::arc::take_loads::could_take;

impl Body<'_> {
    pub fn free_flips(&self, call: Inst, wanted: ArgumentSet) -> ArgumentSet {
        let called = self.func[call].instruction.as_call().expect("only a call passes arguments");
        let (consumed, borrowed) = wanted.split(self.func[called.callee].ty);
        let lent = consumed.iter().filter(|&position| self.can_lend(call, called.args[position]));
        lent.chain(borrowed.iter().filter(|&position| self.can_hand_over(call, called.args[position]))).collect()
    }

    pub fn is_any_counted(&self, call: Inst, positions: ArgumentSet) -> bool {
        let args = self.func[call].instruction.as_call().expect("only a call passes arguments").args;
        positions.iter().any(|position| self.func[args[position]].ownership != Ownership::None)
    }

    /// Whether an argument is only a copy of something that lives on, so that the callee cannot find it unique.
    fn can_lend(&self, call: Inst, arg: Value) -> bool {
        let Self { func, lifetimes, .. } = *self;
        func[arg].ownership == Ownership::Owned
            && self.is_spare(call, arg)
            && self.movable_needs(arg).is_some()
            && !lifetimes.summaries.may_test_part_of(func, call, func[arg].ty)
    }

    fn is_spare(&self, call: Inst, mut value: Value) -> bool {
        let func = self.func;
        while func[value].ownership == Ownership::Owned {
            let Some(inst) = func.defining_inst(value).or_else(|| func.defining_terminator(value)) else {
                return false;
            };
            value = match (&func[inst].instruction, &made_from(func, value)[..]) {
                (&Instruction::CopyValue { value }, _) => return !self.can_hand_over(call, value),
                (&Instruction::Load { address, qualifier: LoadQualifier::Copy }, _) => {
                    match Place::of(func, address).base {
                        Base::Object(object, _) => Part::of(func, object).whole,
                        _ => return true,
                    }
                }
                (_, &[whole]) if func.forwarded_values(inst).contains(&value) => whole,
                _ => return false,
            };
        }
        true
    }

    /// Whether the caller would give up an argument's count right after the call anyway.
    fn can_hand_over(&self, call: Inst, arg: Value) -> bool {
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
            return func.defining_inst(load).is_some_and(|load| could_take(func, self.lifetimes, self.memory, load));
        }
        match func[part.whole].ownership {
            Ownership::None => true,
            Ownership::Owned => {
                self.movable_needs(part.whole).is_some_and(|needs| self.is_last_use(&part, part.whole, &needs, call))
            }
            Ownership::Guaranteed => wrapped_values(func, part.whole)
                .is_some_and(|values| values.iter().all(|&value| self.can_hand_over(call, value))),
            Ownership::Unowned => false,
        }
    }
}
