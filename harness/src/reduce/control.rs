//! Edits that remove blocks and branches.

use silo_ir::{BuiltinOp, Function, Inst, Instruction, Module, Ownership, Position, Symbol, Type, Value};
use silo_opt::Editor;
use silo_opt::edit::Cloner;

use super::instructions::erase_all;
use super::values::Seen;
use super::{edit_body, edit_sites, sites};
use crate::interpreter::Observation;

/// Each loop that is peeled may double its function.
const LARGEST_PEELED: usize = 2_000;

/// Makes the program trap before an instruction. What never leaves the function owes no cleanup.
pub fn cut_off(editor: &mut Editor<'_>, inst: Inst) {
    let block = editor.parent(inst);
    let rest: Vec<_> = std::iter::successors(Some(inst), |&inst| editor.next_inst(inst)).collect();
    rest.into_iter().rev().for_each(|inst| editor.remove(inst));
    editor.build(Position::End(block), |builder| {
        builder.operate(BuiltinOp::Trap, &[], Type::unit());
        builder.push(Instruction::Unreachable {});
    });
}

/// Cuts off all that a run did not reach, and says whether there was any.
pub fn cut_off_unreached(module: &mut Module, run: &Observation) -> bool {
    let unreached = sites(module, |func, inst| {
        let is_reached = |inst| run.arrival(func.name, inst).is_some();
        !is_reached(inst) && func.previous_inst(inst).is_none_or(is_reached) && !is_nearly_over(func, inst)
    });
    edit_sites(module, &unreached, cut_off);
    !unreached.is_empty()
}

/// Whether cutting off here would leave no fewer instructions.
fn is_nearly_over(func: &Function, inst: Inst) -> bool {
    let last = func.next_inst(inst).unwrap_or(inst);
    let instruction = &func[last].instruction;
    matches!(instruction, Instruction::Unreachable {}) || last == inst && instruction.successors().is_empty()
}

/// Makes a terminator always go to the successor that the run reached last for the first time, as the exit of a loop is.
pub fn decide_as_seen(editor: &mut Editor<'_>, inst: Inst, seen: Seen<'_>) {
    let successors = editor[inst].instruction.successors().into_iter().enumerate();
    let arrivals =
        successors.filter_map(|(index, it)| Some((seen.arrival((editor.name, editor.first_inst(it)?))?, index)));
    if let Some((_, index)) = arrivals.max() {
        decide(editor, inst, index);
    }
}

/// Makes a terminator always go to one of its successors.
pub fn decide(editor: &mut Editor<'_>, inst: Inst, index: usize) {
    use Instruction::*;
    let instruction = editor[inst].instruction.clone();
    let Some(&target) = instruction.successors().get(index) else { return };
    let passed = match instruction {
        CondBr { .. } | SwitchInteger { .. } | SwitchEnum { .. } => return editor.take_arm(inst, index, target),
        TryApply { .. } if index == 0 => return editor.drop_error_edge(inst),
        CheckedCastBr { value, to, .. } if index == 0 => {
            editor.before(inst, |builder| builder.value(UnconditionalCheckedCast { value, to }))
        }
        CheckedCastBr { value, .. } => value,
        _ => return,
    };
    editor.set_jump(inst, target, editor.params(target).first().map(|_| passed));
}

/// Puts in the place of a jump the block that only it leads to.
pub fn merge(editor: &mut Editor<'_>, jump: Inst) {
    let block = editor.parent(jump);
    let Some(edge) = editor.jump_of(block).filter(|edge| editor.incoming(edge.block).len() == 1).cloned() else {
        return;
    };
    editor.remove(jump);
    for (param, arg) in editor.params(edge.block).to_vec().into_iter().zip(edge.args) {
        editor.replace_uses(param, arg);
    }
    for inst in editor.insts(edge.block).collect::<Vec<_>>() {
        editor.move_to(inst, Position::End(block));
    }
}

/// Takes the first turn of each loop out of it, by sending the jumps back to a copy of all that the header dominates.
pub fn peel_loops(module: &mut Module) {
    let jumps = sites(module, |func, inst| matches!(func[inst].instruction, Instruction::Br { .. }));
    edit_sites(module, &jumps, |editor, jump| {
        let (header, dominators) = (editor[jump].instruction.successors()[0], editor.dominators());
        if !dominators.dominates(header, editor.parent(jump)) || editor.inst_capacity() > LARGEST_PEELED {
            return;
        }
        let (mut cloner, original) = (Cloner::default(), Function::clone(editor));
        let blocks = dominators.subtree(header);
        editor.extend(|func| blocks.iter().for_each(|&block| _ = cloner.declare_block(&original, block, func)));
        for &block in blocks {
            let end = Position::End(cloner.blocks[&block]);
            original.insts(block).for_each(|inst| _ = editor.duplicate(&mut cloner, inst, end));
        }
        editor.redirect(jump, header, cloner.blocks[&header]);
    });
}

pub fn block_params(module: &Module) -> Vec<(Symbol, Value)> {
    let functions = module.functions.values().filter(|func| func.has_body());
    let blocks = functions.flat_map(|func| func.block_order[1..].iter().map(move |&block| (func, block)));
    blocks.flat_map(|(func, block)| func.params(block).iter().map(|&param| (func.name, param))).collect()
}

pub fn remove_block_params(module: &mut Module, params: &[(Symbol, Value)]) {
    for &(function, param) in params {
        edit_body(module, function, |editor| {
            let is_placed = editor.defining_block(param).is_some_and(|block| editor.block_order.contains(&block));
            let Some(inputs) = editor.phi_inputs(param).filter(|_| is_placed) else { return };
            for (branch, input) in inputs.into_iter().filter(|&(_, input)| input != param) {
                if editor[input].ownership == Ownership::Owned {
                    editor.before(branch, |builder| builder.destroy(input));
                }
            }
            editor.remove_param(param);
            erase_all(editor, Vec::new(), vec![param], Seen::default());
        });
    }
}
