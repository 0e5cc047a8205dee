//! Finds the values of a very long function that should wait in the frame.
//!
//! The register allocator takes time and memory for each value in each block where it is live, which grows as the
//! square of such a function. A value that is used far from its definition would be spilled anyway.

use cranelift_entity::EntitySet;
use silo_ir::analysis::Cfg;
use silo_ir::{Block, Function, Instruction, Value};

/// In blocks.
const VERY_LONG: usize = 1000;
const FAR: u32 = 100;
/// In edges.
const CROWDED: usize = 500;

pub fn is_very_long(cfg: &Cfg) -> bool {
    cfg.reverse_postorder().len() > VERY_LONG
}

/// Whether a block takes its arguments in the frame. The allocator would join them all to its parameters, and go over
/// the whole join again for each.
pub fn is_crowded(func: &Function, cfg: &Cfg, block: Block) -> bool {
    let has_one_edge = |&from: &Block| {
        func.last_inst(from).is_some_and(|last| matches!(func[last].instruction, Instruction::Br { .. }))
    };
    cfg.predecessors(block).len() > CROWDED && cfg.predecessors(block).iter().all(has_one_edge)
}

pub fn find(func: &Function, cfg: &Cfg) -> EntitySet<Value> {
    use Instruction::{FloatLiteral, FunctionRef, IntegerLiteral};
    let mut far = EntitySet::new();
    for (rank, &block) in (0..).zip(cfg.reverse_postorder()).filter(|_| is_very_long(cfg)) {
        for value in func.insts(block).flat_map(|inst| func[inst].instruction.operands()) {
            let defined = func.defining_block(value).and_then(|block| cfg.rank(block));
            let is_literal = matches!(
                func.defining_instruction(value),
                Some(IntegerLiteral { .. } | FloatLiteral { .. } | FunctionRef { .. })
            );
            if defined.is_some_and(|defined| defined + FAR < rank) && !is_literal {
                far.insert(value);
            }
        }
    }
    far
}
