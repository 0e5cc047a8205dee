//! Tidies the control-flow graph.
//!
//! ```text
//!   br bb1(%x)                 %y = builtin "add"(%x, %x)
//! bb1(%a):                     br bb3(%y)
//!   %y = builtin "add"(%a, %a)
//!   br bb2(%y)           =>
//! bb2(%b):
//!   br bb3(%b)
//! ```
//!
//! It drops unreachable blocks, parameters that only ever receive one value, blocks that only jump on, and branches
//! whose arms are empty, and it joins a block to its only predecessor. Afterwards the blocks are in reverse postorder
//! and every join is entered by plain branches. Linear in the blocks, and in the instructions that move.

use silo_ir::{Block, Edge, Inst, Instruction, Ownership, Position, Use, Value};

use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    if func.block_order.len() == 1 {
        return;
    }
    func.prune_blocks();
    func.split_critical_edges();
    loop {
        let version = func.version();
        for index in 0..func.block_order.len() {
            let block = func.block_order[index];
            if func.last_inst(block).is_some() {
                drop_redundant_params(func, cx, block);
                skip_empty_arms(func, cx, block);
                while absorb_successor(func, cx, block) {}
                bypass(func, cx, block);
            }
        }
        if func.version() == version {
            return;
        }
        func.prune_blocks();
    }
}

pub fn drop_redundant_params(func: &mut Editor<'_>, cx: &mut Context<'_>, block: Block) {
    if func.params(block).is_empty() || !func.has_phis(block) {
        return;
    }
    for index in (0..func.params(block).len()).rev() {
        let param = func.params(block)[index];
        if let Some(input) = only_input(func, block, index)
            && can_stand_for(func, input, param)
            && cx.allow(None, "removed a parameter that has one value")
        {
            func.remove_param(param);
            func.replace_uses(param, input);
        }
    }
}

fn only_input(func: &Editor<'_>, block: Block, index: usize) -> Option<Value> {
    let param = func.params(block)[index];
    let edges = func.incoming(block).iter().flat_map(|&branch| func[branch].instruction.edges());
    let mut inputs = edges.filter(|edge| edge.block == block).map(|edge| edge.args[index]).filter(|&arg| arg != param);
    inputs.next().filter(|&first| inputs.all(|other| other == first))
}

fn can_stand_for(func: &Editor<'_>, input: Value, param: Value) -> bool {
    match (func[input].ownership, func[param].ownership) {
        // Only a borrow can be passed to a reborrow.
        (Ownership::None, Ownership::Guaranteed) => func.uses(param).iter().all(|&(_, usage)| usage != Use::Reborrow),
        (Ownership::None, _) => true,
        (passed, taken) => passed == taken,
    }
}

/// A branch whose every arm does nothing but jump to the same place need not look at its operand.
fn skip_empty_arms(func: &mut Editor<'_>, cx: &mut Context<'_>, block: Block) {
    use Instruction::{CheckedCastBr, CondBr, SwitchEnum, SwitchInteger};
    let branch = func.end_of(block);
    let (CondBr { condition: value, .. }
    | SwitchInteger { value, .. }
    | SwitchEnum { value, .. }
    | CheckedCastBr { value, .. }) = func[branch].instruction
    else {
        return;
    };
    let arms = func.successors(block);
    let mut jumps = arms.iter().map(|&arm| only_jump(func, arm).filter(|_| has_unused_params(func, arm)));
    if let Some(Some(first)) = jumps.next()
        && jumps.all(|other| other == Some(first))
        && func[value].ownership != Ownership::Owned
        && cx.allow(func[branch].location, "removed a branch whose arms are alike")
    {
        func.set(branch, Instruction::Br { target: first.clone() });
        arms.into_iter().for_each(|arm| func.clear_block(arm));
    }
}

fn has_unused_params(func: &Editor<'_>, block: Block) -> bool {
    func.params(block).iter().all(|&param| func.users(param).is_empty())
}

/// The branch of a block that holds nothing else.
fn only_jump<'a>(func: &'a Editor<'_>, block: Block) -> Option<&'a Edge> {
    func.jump_of(block).filter(|edge| func.first_inst(block) == func.last_inst(block) && edge.block != block)
}

fn absorb_successor(func: &mut Editor<'_>, cx: &mut Context<'_>, block: Block) -> bool {
    let Some(next) = func.jump_of(block).map(|edge| edge.block) else { return false };
    if next == block || func.incoming(next).len() != 1 {
        return false;
    }
    drop_redundant_params(func, cx, next);
    if !func.params(next).is_empty() || !cx.allow(None, "joined two blocks") {
        return false;
    }
    func.remove(func.end_of(block));
    while let Some(inst) = func.first_inst(next) {
        func.move_to(inst, Position::End(block));
    }
    true
}

/// Sends the predecessors of a block that only jumps on straight to its target.
fn bypass(func: &mut Editor<'_>, cx: &mut Context<'_>, block: Block) {
    let Some(onward) = only_jump(func, block) else { return };
    let jump = func.end_of(block);
    let is_plain = |&branch: &Inst| matches!(func[branch].instruction, Instruction::Br { .. });
    let is_passed_on = |&param: &Value| func.users(param).iter().all(|&user| user == jump);
    let keeps_kind = |&param: &Value| match func[param].ownership {
        Ownership::Unowned => false,
        Ownership::None => true,
        _ => !func.users(param).is_empty(),
    };
    if block == func.entry()
        || !func.incoming(block).iter().all(is_plain)
        || !func.params(block).iter().all(|param| is_passed_on(param) && keeps_kind(param))
        || !cx.allow(None, "bypassed an empty block")
    {
        return;
    }
    let (onward, params) = (onward.clone(), func.params(block).to_vec());
    func.update_edges_to(block, |edge| {
        let passed = |arg: &Value| params.iter().position(|param| param == arg).map_or(*arg, |index| edge.args[index]);
        *edge = Edge::new(onward.block, onward.args.iter().map(passed));
    });
    func.clear_block(block);
}
