//! Turns each branch so that its likelier side comes next.
//!
//! Cranelift lays blocks out in reverse postorder, which puts a branch's false side before its true side. If a loop's
//! exit comes first, all that follows the loop lands inside it, and the register allocator takes that code to be hot.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::{Block, Function, InstBuilder, InstructionData, Opcode, Value};
use cranelift_codegen::loop_analysis::LoopAnalysis;

pub fn choose(func: &mut Function, loops: &LoopAnalysis) {
    let mut cursor = FuncCursor::new(func);
    while let Some(block) = cursor.next_block() {
        let Some(branch) = cursor.func.layout.last_inst(block) else { continue };
        let InstructionData::Brif { opcode, arg, blocks: [on_true, on_false] } = cursor.func.dfg.insts[branch] else {
            continue;
        };
        let stays = |next: Block| loops.innermost_loop(block).is_none_or(|inner| loops.is_in_loop(next, inner));
        let [if_true, if_false] = [on_true, on_false].map(|edge| {
            let next = edge.block(&cursor.func.dfg.value_lists);
            (stays(next), !cursor.func.layout.is_cold(next))
        });
        if if_true > if_false {
            cursor.goto_inst(branch);
            let arg = negation(&mut cursor, arg);
            cursor.func.dfg.insts[branch] = InstructionData::Brif { opcode, arg, blocks: [on_false, on_true] };
        }
    }
}

fn negation(cursor: &mut FuncCursor<'_>, condition: Value) -> Value {
    let dfg = &cursor.func.dfg;
    match dfg.value_def(condition).inst().map(|inst| dfg.insts[inst]) {
        Some(InstructionData::IntCompare { opcode: Opcode::Icmp, args: [left, right], cond }) => {
            cursor.ins().icmp(cond.complement(), left, right)
        }
        Some(InstructionData::FloatCompare { args: [left, right], cond, .. }) => {
            cursor.ins().fcmp(cond.complement(), left, right)
        }
        _ => cursor.ins().icmp_imm_u(IntCC::Equal, condition, 0),
    }
}
