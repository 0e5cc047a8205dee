//! Turns a terminator that chooses into one that does not.

use silo_ir::{Block, Inst, Instruction, Ownership};

use super::Editor;

impl Editor<'_> {
    /// Makes a test a plain branch to `target`, which takes what the test's successor number `arm` would.
    pub fn take_arm(&mut self, test: Inst, arm: usize, target: Block) {
        let args = match &self[test].instruction {
            &Instruction::SwitchEnum { value, ref cases, .. } => {
                let case = cases.get(arm).map(|case| case.case);
                match (self.params(target), case) {
                    ([], _) if self[value].ownership != Ownership::Owned => Vec::new(),
                    ([], _) => {
                        self.before(test, |builder| builder.destroy(value));
                        Vec::new()
                    }
                    (_, Some(case)) => {
                        vec![self.before(test, |builder| builder.value(Instruction::UncheckedEnumData { value, case }))]
                    }
                    (_, None) => vec![value],
                }
            }
            other => other.edges().nth(arm).map_or_else(Vec::new, |edge| edge.args.to_vec()),
        };
        self.set_jump(test, target, args);
    }

    /// Makes a `try_apply` a plain call and a branch to its normal successor.
    pub fn drop_error_edge(&mut self, call: Inst) {
        let Instruction::TryApply { callee, substitutions, args, normal, .. } = self[call].instruction.clone() else {
            return;
        };
        let result = self.before(call, |builder| builder.value(Instruction::Apply { callee, substitutions, args }));
        self.set_jump(call, normal, self.params(normal).first().map(|_| result));
    }
}
