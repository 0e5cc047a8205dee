//! Shortens the live ranges that the register allocator handles badly.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Function, Inst, InstBuilder, Opcode, Value};
use cranelift_entity::SecondaryMap;

/// Makes an address again beside each use. Cranelift hoists it out of loops, where it then takes a register or a spill.
pub fn remake_addresses(func: &mut Function, insts: &[Inst]) {
    let mut operands = Vec::new();
    for &inst in insts {
        operands.clear();
        func.dfg.inst_values(inst).for_each(|operand| operands.push(operand));
        let mut has_changed = false;
        for operand in &mut operands {
            let Some(maker) = func.dfg.value_def(*operand).inst() else { continue };
            if matches!(func.dfg.insts[maker].opcode(), Opcode::StackAddr | Opcode::SymbolValue | Opcode::FuncAddr)
                && func.layout.inst_block(maker) != func.layout.inst_block(inst)
            {
                let again = func.dfg.clone_inst(maker);
                func.layout.insert_inst(again, inst);
                (*operand, has_changed) = (func.dfg.first_result(again), true);
            }
        }
        if has_changed {
            func.dfg.overwrite_inst_values(inst, operands.iter().copied());
        }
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
