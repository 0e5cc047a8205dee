//! Makes a checked signed addition an `add` and a `jo`.
//!
//! Cranelift has that form only for unsigned addition, where it is an `add` and a `jb`. So once its optimiser, which
//! would reason about them as unsigned, has finished, the signed ones take that form with a trap code of their own.
//! The jumps to those traps are then changed in the machine code.

use cranelift_codegen::ir::{Function, InstBuilder, InstructionData, Opcode, TrapCode};
use cranelift_codegen::{CompiledCode, ir::Value};
use cranelift_entity::SecondaryMap;

use crate::x86;

const SIGNED_OVERFLOW: TrapCode = TrapCode::unwrap_user(2);

pub(super) fn fuse_additions(func: &mut Function) {
    let insts: Vec<_> = func.layout.blocks().flat_map(|block| func.layout.block_insts(block)).collect();
    let mut uses = SecondaryMap::<Value, u32>::new();
    insts.iter().flat_map(|&inst| func.dfg.inst_values(inst)).for_each(|value| uses[value] += 1);
    for pair in insts.windows(2) {
        let (addition, trap) = (pair[0], pair[1]);
        if let InstructionData::Binary { opcode: Opcode::SaddOverflow, args: [left, right] } = func.dfg.insts[addition]
            && let InstructionData::CondTrap { opcode: Opcode::Trapnz, arg, .. } = func.dfg.insts[trap]
            && let &[sum, flag] = func.dfg.inst_results(addition)
            && (arg, uses[flag]) == (flag, 1)
            && func.dfg.value_type(sum).bits() >= 32
        {
            // The trap keeps its place, and with it its site.
            func.dfg.clear_results(addition);
            func.layout.remove_inst(addition);
            let fused = func.replace(trap).uadd_overflow_trap(left, right, SIGNED_OVERFLOW);
            func.dfg.change_to_alias(sum, fused);
        }
    }
}

/// The machine code, with those jumps changed. `None` if they are not as expected.
pub fn patched(code: &CompiledCode) -> Option<Vec<u8>> {
    let traps = code.buffer.traps().iter().filter(|trap| trap.code == SIGNED_OVERFLOW);
    let mut bytes = code.code_buffer().to_vec();
    x86::test_overflow_for_carry(&mut bytes, &traps.map(|trap| trap.offset).collect::<Vec<_>>()).then_some(bytes)
}
