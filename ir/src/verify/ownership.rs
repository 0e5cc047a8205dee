//! The kinds of ownership that operands and results may have. `lifetimes` checks where they begin and end.

use super::{Checked, Verifier, require};
use crate::{Edge, Inst, Instruction, Operand, Ownership, Produces, Role, Use, Value};

fn adjective(ownership: Ownership) -> &'static str {
    match ownership {
        Ownership::None => "without ownership",
        Ownership::Owned => "owned",
        Ownership::Guaranteed => "guaranteed",
        Ownership::Unowned => "unowned",
    }
}

impl Verifier<'_> {
    pub(super) fn check_ownership(self, inst: Inst) -> Checked {
        let data = &self.func[inst];
        let instruction = &data.instruction;
        let forwarded = instruction.forwarded_ownership(self.func);
        for (number, operand) in (1..).zip(instruction.operand_uses(self.func)) {
            self.check_operand(operand, forwarded).map_err(|problem| {
                format!("operand {number} is {}, {problem}", adjective(self.func[operand.value].ownership))
            })?;
        }
        for edge in instruction.edges() {
            self.check_edge(edge, matches!(instruction, Instruction::CondBr { .. }))?;
        }
        for &result in &data.results {
            // What is made of values without ownership may be given any.
            let is_free = instruction.declaration().produces == Produces::Forwarded && forwarded == Ownership::None;
            let expected = match is_free {
                true => self.func[result].ownership,
                false => instruction.result_ownership(self.func[result].ty, self.func, self.declarations),
            };
            self.has_ownership(result, expected, "the result")?;
        }
        Ok(())
    }

    /// Requires `ownership`, or none where the type or the function allows none.
    pub(super) fn has_ownership(self, value: Value, ownership: Ownership, what: &str) -> Checked {
        let data = self.func[value];
        let expected = ownership.for_type(data.ty, self.func, self.declarations);
        let (ty, found) = (data.ty, data.ownership);
        require!(
            found == expected,
            "{what} of type `{ty}` must be {}, but is {}",
            adjective(expected),
            adjective(found)
        );
        Ok(())
    }

    fn check_operand(self, operand: Operand, forwarded: Ownership) -> Checked {
        let Operand { value, role, usage } = operand;
        let ownership = self.func[value].ownership;
        match (role, usage) {
            (_, Use::EndBorrow) => {
                require!(self.may_end_borrow(value), "and is not a borrow that this function began");
            }
            _ if ownership == Ownership::None => {}
            (_, Use::Consume) => {
                require!(ownership == Ownership::Owned, "so it cannot be consumed: consume a `copy_value` of it");
            }
            (Role::Projects, _) => {
                require!(ownership == Ownership::Guaranteed, "but must be guaranteed: use a `begin_borrow` of it");
            }
            (Role::Borrows, _) => {
                require!(ownership != Ownership::Unowned, "so it cannot be borrowed: borrow a `copy_value` of it");
            }
            (Role::Forwards, _) => {
                require!(ownership == forwarded, "but an earlier one is {}", adjective(forwarded));
            }
            _ => {}
        }
        Ok(())
    }

    fn may_end_borrow(self, value: Value) -> bool {
        let data = self.func[value];
        match self.func.defining_instruction(value) {
            Some(Instruction::StoreBorrow { .. }) => true,
            Some(Instruction::UncheckedOwnershipConversion { to: Ownership::Guaranteed, .. }) => true,
            _ => self.func.opens_borrow_scope(value) || data.ownership == Ownership::None && !data.ty.is_address(),
        }
    }

    fn check_edge(self, edge: &Edge, is_conditional: bool) -> Checked {
        for (number, (&arg, &param)) in (1..).zip(edge.args.iter().zip(self.func.params(edge.block))) {
            let (passed, taken) = (self.func[arg].ownership, self.func[param].ownership);
            self.has_ownership(param, taken, "a block parameter")?;
            if passed == Ownership::None {
                continue;
            }
            require!(
                !is_conditional,
                "argument {number} is {}, but only `br` may pass such a value",
                adjective(passed)
            );
            require!(
                passed == taken || taken == Ownership::Unowned,
                "argument {number} is {}, but the block's parameter is {}",
                adjective(passed),
                adjective(taken)
            );
            require!(
                !self.func[param].is_reborrow || self.func.opens_borrow_scope(arg),
                "the block ends the borrow of argument {number}, which is not a borrow that this function began"
            );
        }
        Ok(())
    }
}
