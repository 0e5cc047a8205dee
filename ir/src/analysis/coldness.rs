//! The blocks that seldom run.

use cranelift_entity::EntitySet;

use super::Cfg;
use crate::{Block, Function, FunctionAttributes, Inst, Instruction, Module};

/// A block is cold if it calls a `[cold]` function or ends in a trap or a `throw`, if it leads only to such blocks, or if
/// only such blocks lead to it. What every call of the function runs is never cold.
pub struct Coldness(EntitySet<Block>);

impl Coldness {
    pub fn new(func: &Function, cfg: &Cfg, module: &Module) -> Self {
        let mut cold = EntitySet::with_capacity(func.block_capacity());
        let all_cold = |cold: &EntitySet<Block>, blocks: &[Block]| {
            !blocks.is_empty() && blocks.iter().all(|&block| cold.contains(block))
        };
        for &block in cfg.reverse_postorder().iter().rev() {
            if all_cold(&cold, cfg.successors(block)) || func.insts(block).any(|inst| is_rare(func, inst, module)) {
                cold.insert(block);
            }
        }
        if cold.contains(func.entry()) {
            cold.clear();
        }
        for &block in cfg.reverse_postorder() {
            // A loop is as cold as the way into it.
            let mut entries = cfg.predecessors(block).iter().filter(|&&other| cfg.rank(other) < cfg.rank(block));
            if block != func.entry() && entries.all(|&entry| cold.contains(entry)) {
                cold.insert(block);
            }
        }
        Self(cold)
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.0.contains(block)
    }
}

fn is_rare(func: &Function, inst: Inst, module: &Module) -> bool {
    let instruction = &func[inst].instruction;
    let callee = instruction.as_call().and_then(|call| module.functions.get(&func.direct_callee(call.callee)?));
    matches!(instruction, Instruction::Unreachable {} | Instruction::Throw { .. })
        || callee.is_some_and(|callee| callee.attributes.contains(FunctionAttributes::COLD))
}
