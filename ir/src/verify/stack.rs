//! Swift's rule that frame memory is freed last in, first out.

use rustc_hash::FxHashMap;

use super::{Fault, Verifier};
use crate::analysis::Cfg;
use crate::{Attributes, Block, Inst, Instruction, Value};

impl Verifier<'_> {
    /// A stack is known by its top, since an allocation always sits on the same one.
    pub(super) fn check_stack_order(self, cfg: &Cfg) -> Result<(), Fault> {
        let func = self.func;
        let mut top_on_entry = FxHashMap::<Block, Option<Value>>::default();
        let mut below = FxHashMap::<Value, Option<Value>>::default();
        for &block in cfg.reverse_postorder().iter().filter(|&&block| !cfg.is_dead_end(block)) {
            let mut top = top_on_entry.get(&block).copied().flatten();
            for inst in func.insts(block) {
                match func[inst].instruction {
                    Instruction::DeallocStack { address: freed } | Instruction::DeallocStackRef { value: freed } => {
                        if top != Some(freed) {
                            return Err(self.stack_fault(inst, top, "frame memory is freed out of order"));
                        }
                        top = below[&freed];
                    }
                    _ if self.allocates_in_frame(inst) => {
                        below.insert(func.result(inst), top.replace(func.result(inst)));
                    }
                    _ => {}
                }
            }
            let successors = cfg.successors(block);
            let mut onward = successors.iter().filter(|&&next| !cfg.is_dead_end(next));
            let differs = onward.any(|&next| *top_on_entry.entry(next).or_insert(top) != top);
            if let Some(last) = func.last_inst(block).filter(|_| differs || successors.is_empty() && top.is_some()) {
                return Err(self.stack_fault(last, top, "frame memory is not freed on every path"));
            }
        }
        Ok(())
    }

    fn allocates_in_frame(self, inst: Inst) -> bool {
        match self.func[inst].instruction {
            Instruction::AllocStack { .. } => true,
            Instruction::PartialApply { on_stack, .. } => on_stack && !self.func.has_ownership(),
            Instruction::AllocRef { .. } | Instruction::AllocRefDynamic { .. } => {
                self.func[inst].attributes.contains(Attributes::STACK)
            }
            _ => false,
        }
    }

    fn stack_fault(self, inst: Inst, top: Option<Value>, message: &str) -> Fault {
        let fault = self.fault_at(inst, message);
        top.into_iter().fold(fault, |fault, top| self.note_origin(fault, top, "the newest allocation"))
    }
}
