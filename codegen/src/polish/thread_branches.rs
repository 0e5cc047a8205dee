//! Moves a branch on a block's parameter into the jumps to that block, where it can test the flags of a comparison.

use cranelift_codegen::ir::{Block, BlockArg, Function, Inst, InstBuilder, InstructionData, Value};
use cranelift_entity::SecondaryMap;

/// Gives whether it changed anything.
pub fn run(func: &mut Function, uses: &SecondaryMap<Value, u32>) -> bool {
    // The counts are of the function as it was, so only branches that it had then are moved.
    let moves: Vec<_> =
        func.layout.blocks().filter_map(|block| plan(func, func.layout.last_inst(block)?, uses)).collect();
    let has_changed = !moves.is_empty();
    for (jump, condition, [on_true, on_false]) in moves {
        if let Some(bits) = super::literal(func, condition) {
            let (block, args) = if bits != 0 { on_true } else { on_false };
            func.replace(jump).jump(block, &args);
        } else {
            func.replace(jump).brif(condition, on_true.0, &on_true.1, on_false.0, &on_false.1);
        }
    }
    has_changed
}

type Edge = (Block, Vec<BlockArg>);

fn plan(func: &Function, jump: Inst, uses: &SecondaryMap<Value, u32>) -> Option<(Inst, Value, [Edge; 2])> {
    let dfg = &func.dfg;
    let InstructionData::Jump { destination, .. } = dfg.insts[jump] else { return None };
    let block = destination.block(&dfg.value_lists);
    let (branch, params) = (func.layout.first_inst(block)?, dfg.block_params(block));
    let InstructionData::Brif { arg, blocks, .. } = dfg.insts[branch] else { return None };
    // The block will no longer dominate what follows it.
    let is_local =
        |&param: &Value| dfg.inst_values(branch).filter(|&used| used == param).count() == uses[param] as usize;
    if !params.contains(&arg) || !params.iter().all(is_local) {
        return None;
    }
    let args: Vec<_> = destination.args(&dfg.value_lists).filter_map(|arg| arg.as_value()).collect();
    let passed = |value| params.iter().position(|&param| param == value).map_or(value, |index| args[index]);
    let edges = blocks.map(|edge| {
        (edge.block(&dfg.value_lists), edge.args(&dfg.value_lists).map(|arg| arg.map_value(passed)).collect())
    });
    Some((jump, passed(arg), edges))
}
