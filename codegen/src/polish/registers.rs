//! Shortens the live ranges that the register allocator handles badly.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, Opcode, Value};
use cranelift_entity::SecondaryMap;

/// Makes an address again beside each use. Cranelift hoists it out of loops, where it then takes a register or a spill.
pub fn remake_addresses(func: &mut Function, insts: &[Inst]) {
    for &inst in insts {
        super::change_operands(func, inst, |func, operand| {
            let maker = func.dfg.value_def(operand).inst()?;
            let is_address =
                matches!(func.dfg.insts[maker].opcode(), Opcode::StackAddr | Opcode::SymbolValue | Opcode::FuncAddr);
            (is_address && func.layout.inst_block(maker) != func.layout.inst_block(inst)).then(|| {
                let again = func.dfg.clone_inst(maker);
                func.layout.insert_inst(again, inst);
                func.dfg.first_result(again)
            })
        });
    }
}

/// Passes each call a copy of an argument that has other uses. The allocator would otherwise want the argument's own
/// register for the whole life of the value, and split and spill it wherever that is taken.
pub fn copy_arguments(func: &mut Function, insts: &[Inst], uses: &SecondaryMap<Value, u32>) {
    for &call in insts {
        if !func.dfg.insts[call].opcode().is_call() {
            continue;
        }
        for position in 0..func.dfg.inst_args(call).len() {
            let argument = func.dfg.inst_args(call)[position];
            let is_literal =
                func.dfg.value_def(argument).inst().is_some_and(|maker| func.dfg.inst_args(maker).is_empty());
            if uses[argument] > 1 && !is_literal && func.dfg.value_type(argument) == I64 {
                let copy = FuncCursor::new(func).at_inst(call).ins().iadd_imm_u(argument, 0);
                func.dfg.inst_args_mut(call)[position] = copy;
            }
        }
    }
}
