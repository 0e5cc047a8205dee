//! Variables that have one value in every turn but the first.
//!
//! ```text
//!   br loop(%first)                        cond_br (%first == %later), loop, slow_turn
//! loop(%variable):                 =>    loop:
//!   … %variable … br loop(%later)          … %later … br loop
//! ```
//!
//! The guard makes the first turn like the others, and if it fails, one slow turn sets the variable. Rotation makes
//! such a variable of whatever a loop's test loads, such as the buffer in `while i < values.count`.

use silo_ir::{BuiltinOp, Value};

use super::Hoister;

impl Hoister<'_, '_, '_> {
    pub(super) fn hoist_settled_variables(&mut self) {
        for variable in self.func.params(self.blocks[0]).to_vec() {
            let ty = self.func[variable].ty;
            let is_object = self.func.declarations.class(ty).is_some();
            if (is_object || self.func.integer_width(ty).is_some())
                && !self.func.users(variable).is_empty()
                && self.later_value(variable).is_some()
                && self.can_guard()
                && let Some(later) = self.later_value(variable)
            {
                let mut pair = [self.passed(self.entry, variable), later];
                if is_object {
                    pair = pair.map(|object| self.address_of(object));
                }
                self.guard_against(BuiltinOp::Ne, pair[0], pair[1]);
                self.func.replace_uses(variable, later);
                self.func.remove_param(variable);
            }
        }
    }

    /// What every branch back to the top passes, if the loop does not change it.
    fn later_value(&self, variable: Value) -> Option<Value> {
        let inputs = self.func.phi_inputs(variable)?;
        let mut later = inputs.iter().filter(|input| input.0 != self.entry).map(|input| input.1);
        later.next().filter(|&first| self.is_invariant(first) && later.all(|other| other == first))
    }
}
