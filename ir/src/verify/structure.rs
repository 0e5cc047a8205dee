//! The shape of blocks, and the dominance of definitions over uses.

use cranelift_entity::EntitySet;

use super::{Checked, Fault, Verifier, require};
use crate::analysis::{Cfg, Dominators, Uses};
use crate::{Block, Definition, Inst, Value};

impl Verifier<'_> {
    pub(super) fn check_blocks(self) -> Vec<Fault> {
        let mut faults = Vec::new();
        let mut listed = EntitySet::with_capacity(self.func.block_capacity());
        for (index, &block) in self.func.block_order.iter().enumerate() {
            if !listed.insert(block) {
                faults.push(self.fault_in_block(block, "a block is listed twice"));
            }
            match self.func.last_inst(block) {
                None => faults.push(self.fault_in_block(block, format!("bb{index} is empty"))),
                Some(last) if !self.func[last].instruction.is_terminator() => {
                    faults.push(self.fault_at(last, "the block does not end in a terminator"))
                }
                Some(_) => {}
            }
        }
        faults.extend(self.check_each(|inst| self.check_placement(inst, &listed)));
        faults
    }

    fn check_placement(self, inst: Inst, listed: &EntitySet<Block>) -> Checked {
        let func = self.func;
        let instruction = &func[inst].instruction;
        require!(!instruction.is_terminator() || func.next_inst(inst).is_none(), "it must be the last in its block");
        for successor in instruction.successors() {
            require!(listed.contains(successor), "it jumps to a block that is not in the function");
            require!(successor != func.entry(), "nothing may jump to the entry block");
        }
        let is_own = |&result: &Value| func[result].definition == Definition::Result(inst);
        require!(func[inst].results.iter().all(is_own), "one of its results has another definition");
        for (number, operand) in (1..).zip(instruction.operands()) {
            require!(self.is_defined(operand, listed), "the definition of operand {number} has been removed");
        }
        Ok(())
    }

    fn is_defined(self, value: Value, listed: &EntitySet<Block>) -> bool {
        let func = self.func;
        cranelift_entity::EntityRef::index(value) < func.value_capacity()
            && match func[value].definition {
                Definition::Undef => true,
                Definition::Param(block) => listed.contains(block) && func.params(block).contains(&value),
                Definition::Result(inst) => {
                    func.block_of(inst).is_some_and(|block| listed.contains(block))
                        && func[inst].results.contains(&value)
                }
            }
    }

    pub(super) fn check_dominance(self, cfg: &Cfg, uses: &Uses) -> Vec<Fault> {
        let func = self.func;
        let dominators = Dominators::new(cfg);
        let mut faults = Vec::new();
        for &block in cfg.reverse_postorder() {
            for inst in func.insts(block) {
                func[inst].instruction.for_each_operand(|operand| {
                    let is_dominated = match (func.defining_block(operand), func.defining_inst(operand)) {
                        (None, _) => true,
                        (Some(home), Some(definition)) if home == block => uses.order.precedes(func, definition, inst),
                        (Some(home), _) => dominators.dominates(home, block),
                    };
                    if !is_dominated {
                        let fault = self.fault_at(inst, "a value is used on a path that has not defined it");
                        faults.push(self.note_origin(fault, operand, "the value"));
                    }
                });
            }
        }
        faults
    }
}
