//! Keeps the floating-point values of a loop in registers.

use cranelift_codegen::Context;
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Block, Function, Inst, InstBuilder, Opcode, Value};
use cranelift_codegen::loop_analysis::Loop;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::change_operands;

/// Takes each constant out of its loop. Cranelift makes it beside its use, by way of an integer register.
pub fn hoist_constants(Context { func, domtree, loop_analysis: loops, .. }: &mut Context, insts: &[Inst]) {
    for &inst in insts {
        if matches!(func.dfg.insts[inst].opcode(), Opcode::F32const | Opcode::F64const)
            && let Some(block) = func.layout.inst_block(inst).filter(|&block| !func.layout.is_cold(block))
            && let Some(before) = loops.innermost_loop(block).and_then(|inner| domtree.idom(loops.loop_header(inner)))
            && let Some(branch) = func.layout.last_inst(before)
        {
            func.layout.remove_inst(inst);
            func.layout.insert_inst(inst, branch);
        }
    }
}

/// Copies the variables of each loop on the way in and on the way out.
///
/// The allocator takes a variable, its first value and its last for one live range, and no register keeps a float
/// across a call. So a call before or after the loop could put a sum in the frame, and make each turn wait for memory.
pub fn isolate_variables(context: &mut Context, insts: &[Inst]) {
    let carriers = copy_first_values(context);
    if carriers.is_empty() {
        return;
    }
    let Context { func, domtree, loop_analysis: loops, .. } = context;
    let mut exits = SecondaryMap::<Loop, Vec<Block>>::new();
    for block in func.layout.blocks() {
        let before = domtree.idom(block).and_then(|before| loops.innermost_loop(before));
        before.filter(|&left| !loops.is_in_loop(block, left)).into_iter().for_each(|left| exits[left].push(block));
    }
    let mut copies = FxHashMap::default();
    for &inst in insts {
        change_operands(func, inst, |func, value| {
            let (&carrier, at) = (carriers.get(&value)?, func.layout.inst_block(inst)?);
            let &exit = exits[carrier].iter().find(|&&exit| domtree.block_dominates(exit, at))?;
            Some(*copies.entry((value, exit)).or_insert_with(|| copy(FuncCursor::new(func).at_first_inst(exit), value)))
        });
    }
}

/// Gives each float that a loop takes from turn to turn, with that loop.
fn copy_first_values(Context { func, cfg, loop_analysis: loops, .. }: &mut Context) -> FxHashMap<Value, Loop> {
    let is_float = |func: &Function, value| func.dfg.value_type(value).is_float();
    let mut carriers = FxHashMap::default();
    for id in loops.loops() {
        let header = loops.loop_header(id);
        let mut carried = func.dfg.block_params(header).to_vec();
        for from in cfg.pred_iter(header) {
            if loops.is_in_loop(from.block, id) {
                carried.extend(func.dfg.inst_values(from.inst));
            } else {
                change_operands(func, from.inst, |func, first| {
                    is_float(func, first).then(|| copy(FuncCursor::new(func).at_inst(from.inst), first))
                });
            }
        }
        let is_made_here = |&value: &Value| loops.innermost_loop(home(func, value)) == Some(id);
        let floats = carried.into_iter().filter(|&value| is_float(func, value));
        carriers.extend(floats.filter(is_made_here).map(|value| (value, id)));
    }
    carriers
}

fn home(func: &Function, value: Value) -> Block {
    let definition = func.dfg.value_def(value);
    definition.inst().and_then(|inst| func.layout.inst_block(inst)).unwrap_or_else(|| definition.unwrap_block())
}

/// Cranelift has no instruction that only copies.
fn copy(mut at: FuncCursor<'_>, value: Value) -> Value {
    at.ins().bor(value, value)
}
