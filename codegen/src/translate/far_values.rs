//! Finds the values of a very long function that should wait in the frame.
//!
//! The register allocator takes time and memory for each value in each block where it is live, which grows as the
//! square of such a function. A value that is used far from its definition would be spilled anyway.

use cranelift_entity::EntitySet;
use silo_ir::analysis::Cfg;
use silo_ir::{Function, Instruction, Value};

/// In blocks.
const VERY_LONG: usize = 1000;
const FAR: u32 = 100;

pub fn is_very_long(cfg: &Cfg) -> bool {
    cfg.reverse_postorder().len() > VERY_LONG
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
