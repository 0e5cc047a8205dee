//! Removes the litter of emitting in one pass: settled flags, unreachable blocks, needless jumps and unused values.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use silo_ir::{Block, Function, Instruction, Ownership, Value};

use super::flags;

pub(super) fn tidy(func: &mut Function, flags: &[Value]) {
    if !flags.is_empty() {
        flags::fold(func, flags);
    }
    let predecessors = order_blocks(func);
    merge_blocks(func, &predecessors);
    remove_unused(func);
}

/// Keeps the reachable blocks, each after those that dominate it, and counts the edges into them.
fn order_blocks(func: &mut Function) -> SecondaryMap<Block, u32> {
    let mut predecessors = SecondaryMap::<Block, u32>::with_capacity(func.block_capacity());
    let mut postorder = Vec::new();
    let mut path = vec![(func.entry(), func.successors(func.entry()))];
    while let Some((block, successors)) = path.last_mut() {
        let Some(next) = successors.pop() else {
            postorder.push(*block);
            path.pop();
            continue;
        };
        predecessors[next] += 1;
        if predecessors[next] == 1 {
            path.push((next, func.successors(next)));
        }
    }
    postorder.reverse();
    func.block_order = postorder;
    predecessors
}

/// Appends a block to the only one that jumps to it.
fn merge_blocks(func: &mut Function, predecessors: &SecondaryMap<Block, u32>) {
    let mut replacements = FxHashMap::<Value, Value>::default();
    for block in func.block_order.clone() {
        while let Some(jump) = func.last_inst(block)
            && let Instruction::Br { target } = &func[jump].instruction
            && predecessors[target.block] == 1
        {
            let next = target.block;
            for (&param, arg) in func.params(next).iter().zip(&target.args) {
                replacements.insert(param, *replacements.get(arg).unwrap_or(arg));
            }
            func.remove(jump);
            while let Some(inst) = func.first_inst(next) {
                func.remove(inst);
                func.insert(inst, block, None);
            }
        }
    }
    func.block_order = func.block_order.iter().copied().filter(|&block| func.first_inst(block).is_some()).collect();
    if !replacements.is_empty() {
        func.map_operands(|value| replacements.get(&value).copied().unwrap_or(value));
    }
}

/// Removes the instructions that have no effect and whose results nothing uses or owns.
fn remove_unused(func: &mut Function) {
    let mut is_used = SecondaryMap::<Value, bool>::with_capacity(func.value_capacity());
    for block in func.block_order.clone().into_iter().rev() {
        let mut next = func.last_inst(block);
        while let Some(inst) = next {
            next = func.previous_inst(inst);
            let data = &func[inst];
            let mut matters = !data.instruction.effects().is_empty();
            matters |= data.results.iter().any(|&result| is_used[result] || func[result].ownership == Ownership::Owned);
            data.instruction.for_each_operand(|operand| matters |= func[operand].ownership == Ownership::Owned);
            match matters {
                true => data.instruction.for_each_operand(|operand| is_used[operand] = true),
                false => func.remove(inst),
            }
        }
    }
}
