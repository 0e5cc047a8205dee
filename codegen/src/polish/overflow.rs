//! Makes checked signed arithmetic jump on the overflow flag, which Cranelift would first move to a register.
//!
//! It has the direct form only for unsigned addition, as an `add` and a `jb`. So once its optimiser, which would reason
//! about them as unsigned, has finished, signed additions take that form. They and the other operations get trap codes
//! of their own, and the jumps to those traps are then changed in the machine code.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, InstructionData, Opcode, TrapCode, Value};
use cranelift_entity::SecondaryMap;

use crate::x86;

const CARRY_MEANS_OVERFLOW: TrapCode = TrapCode::unwrap_user(2);
const FLAG_IS_UNUSED: TrapCode = TrapCode::unwrap_user(3);

pub(super) fn fuse(func: &mut Function, insts: &[Inst], uses: &SecondaryMap<Value, u32>) {
    for pair in insts.windows(2) {
        let (operation, trap) = (pair[0], pair[1]);
        if let InstructionData::Binary { opcode, args: [left, right] } = func.dfg.insts[operation]
            && let InstructionData::CondTrap { opcode: Opcode::Trapnz, arg, .. } = func.dfg.insts[trap]
            && let &[result, flag] = func.dfg.inst_results(operation)
            && (arg, uses[flag]) == (flag, 1)
        {
            if opcode == Opcode::SaddOverflow && func.dfg.value_type(result).bits() >= 32 {
                // The trap keeps its place, and with it its site.
                func.dfg.clear_results(operation);
                func.layout.remove_inst(operation);
                let fused = func.replace(trap).uadd_overflow_trap(left, right, CARRY_MEANS_OVERFLOW);
                func.dfg.change_to_alias(result, fused);
            } else {
                func.replace(trap).trapnz(flag, FLAG_IS_UNUSED);
            }
        }
    }
}

/// Changes those jumps, and gives whether they were as expected.
pub(super) fn patch(code: &CompiledCode, bytes: &mut [u8]) -> bool {
    let traps = |wanted| {
        code.buffer.traps().iter().filter(|trap| trap.code == wanted).map(|trap| trap.offset).collect::<Vec<_>>()
    };
    x86::jump_on_overflow_flag(bytes, &traps(FLAG_IS_UNUSED));
    x86::test_overflow_for_carry(bytes, &traps(CARRY_MEANS_OVERFLOW))
}
