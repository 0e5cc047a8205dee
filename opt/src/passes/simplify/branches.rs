//! Rules for conditional branches and traps.

use silo_ir::{BuiltinOp, Inst, Instruction, Position, Value};

use super::{Known, Outcome, Simplifier};
use crate::Editor;
use crate::edit::Cloner;

impl Simplifier<'_, '_, '_> {
    pub(super) fn branch(&mut self, inst: Inst) -> Outcome {
        let instruction = &self.func[inst].instruction;
        let tested = tested_value(instruction)?;
        if let Some(arm) = Known::of(self.func, tested).and_then(|known| known.arm_of(instruction)) {
            let target = instruction.successors()[arm];
            return self.reshape(inst, "folded a branch", |func| func.take_arm(inst, arm, target));
        }
        if let (Instruction::CondBr { on_true, on_false, .. }, Some(condition)) =
            (instruction, self.func.negated(tested))
        {
            let swapped = Instruction::CondBr { condition, on_true: on_false.clone(), on_false: on_true.clone() };
            return self.set(inst, "swapped the arms of a negated branch", swapped);
        }
        (!matches!(instruction, Instruction::SwitchEnum { .. })).then(|| self.skip_retyping(inst, &[tested]))?
    }

    pub(super) fn cond_fail(&mut self, inst: Inst, condition: Value) -> Outcome {
        let Some(known) = self.func.integer(condition) else {
            return self.skip_retyping(inst, &[condition]).or_else(|| self.split_check(inst, condition));
        };
        if known.is_zero() {
            return self.remove(inst, "removed a check that cannot fail");
        }
        let next = self.func.next_inst(inst)?;
        let is_cut = matches!(self.func[next].instruction, Instruction::Unreachable {});
        (!is_cut).then(|| self.reshape(inst, "removed what follows a certain trap", |func| cut_after(func, inst)))?
    }

    /// Each half of a check can be proved or hoisted by itself.
    fn split_check(&mut self, check: Inst, condition: Value) -> Outcome {
        let (BuiltinOp::Or, &[first, second]) = self.func.builtin(condition)? else { return None };
        (self.func.users(condition).len() == 1).then_some(())?;
        self.rewrite(check, "split a check in two", |func| {
            let earlier = func.duplicate(&mut Cloner::default(), check, Position::Before(check));
            func.replace_operand(earlier, condition, first);
            func.replace_operand(check, condition, second);
        })
    }

    /// A rewrite that changes the control-flow graph.
    pub(super) fn reshape(&mut self, inst: Inst, what: &str, edit: impl FnOnce(&mut Editor<'_>)) -> Outcome {
        let outcome = self.rewrite(inst, what, |func| edit(func));
        self.changed_graph |= outcome.is_some();
        outcome
    }
}

/// Leaves what follows an instruction in a block that nothing leads to.
pub(super) fn cut_after(func: &mut Editor<'_>, inst: Inst) {
    func.split_after(inst);
    func.build(Position::End(func.parent(inst)), |builder| builder.push(Instruction::Unreachable {}));
}

/// The value by which a terminator picks its successor.
pub fn tested_value(terminator: &Instruction) -> Option<Value> {
    use Instruction::{CondBr, SwitchEnum, SwitchInteger};
    match *terminator {
        CondBr { condition: value, .. } | SwitchEnum { value, .. } | SwitchInteger { value, .. } => Some(value),
        _ => None,
    }
}
