//! Edits that remove an instruction, or what it depends on.

use silo_ir::{Inst, Instruction, Ownership, Position, Use, Value};
use silo_opt::Editor;

use super::control::cut_off;
use super::slices::erase_if_idle;
use super::values::{Seen, constant, has_simplest, is_pointer, simplest};

/// Removes an instruction. What it consumed is destroyed.
pub fn erase(editor: &mut Editor<'_>, inst: Inst, seen: Seen<'_>) {
    erase_all(editor, vec![inst], Vec::new(), seen);
}

/// Removes instructions, and the uses of `dead` values: by a stand-in if there is one, or else along with the users.
pub fn erase_all(editor: &mut Editor<'_>, mut pending: Vec<Inst>, mut dead: Vec<Value>, seen: Seen<'_>) {
    let mut handled = 0;
    loop {
        if let Some(&value) = dead.get(handled) {
            handled += 1;
            stand_in(editor, value, editor.start_of(editor.entry()), seen, false);
            pending.extend_from_slice(editor.users(value));
        } else if let Some(inst) = pending.pop() {
            if editor.is_placed(inst) {
                erase_one(editor, inst, &mut dead, seen);
            }
        } else {
            return;
        }
    }
}

fn erase_one(editor: &mut Editor<'_>, inst: Inst, dead: &mut Vec<Value>, seen: Seen<'_>) {
    if editor[inst].instruction.is_terminator() {
        return cut_off(editor, inst);
    }
    if !matches!(editor[inst].instruction, Instruction::DestroyValue { .. }) {
        for operand in editor[inst].instruction.operand_uses(editor) {
            if matches!(operand.usage, Use::Consume | Use::ForwardOwned) && !dead.contains(&operand.value) {
                editor.before(inst, |builder| builder.destroy(operand.value));
            }
        }
    }
    for result in editor[inst].results.clone() {
        stand_in(editor, result, Position::Before(inst), seen, editor[result].ownership == Ownership::Owned);
        dead.push(result);
    }
    editor.remove(inst);
}

/// Gives the users of a value another, unless they only end its life or there is none to give.
fn stand_in(editor: &mut Editor<'_>, value: Value, position: Position, seen: Seen<'_>, may_own: bool) {
    let ty = editor[value].ty;
    let is_needed = editor.users(value).iter().any(|&user| !is_end(&editor[user].instruction));
    if !is_needed || !has_simplest(editor.declarations, ty) {
        return;
    }
    let bits = seen.content(editor, value).filter(|_| editor.declarations.scalar(ty).is_some());
    let first_new = editor.inst_capacity();
    let other =
        editor.build(position, |it| if let Some(bits) = bits { constant(it, ty, bits) } else { simplest(it, ty) });
    if may_own || editor[other].ownership == Ownership::None {
        return editor.replace_uses(value, other);
    }
    let made = (first_new..editor.inst_capacity()).rev().map(|index| Inst::from_u32(index as u32));
    made.for_each(|inst| editor.remove(inst));
}

pub fn is_end(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, DestroyValue { .. } | EndBorrow { .. } | EndAccess { .. })
}

/// Gives each number or pointer that an instruction uses a constant of its own: what it was seen to be, or else one.
pub fn use_constants(editor: &mut Editor<'_>, inst: Inst, seen: Seen<'_>) {
    for operand in editor[inst].instruction.operands() {
        let (ty, maker) = (editor[operand].ty, editor.defining_instruction(operand));
        if maker.is_none_or(|maker| !maker.operands().is_empty()) && editor.declarations.scalar(ty).is_some() {
            let has_text = |value: Value| is_pointer(editor.declarations, editor[value].ty);
            let is_length = editor[inst].instruction.operands().into_iter().any(has_text);
            let bits = seen.content(editor, operand).filter(|_| !is_length).unwrap_or(1);
            let constant = editor.before(inst, |builder| constant(builder, ty, bits));
            editor.replace_operand(inst, operand, constant);
            erase_if_idle(editor, operand);
        }
    }
}

/// Gives an instruction the simplest values in the place of those that it uses, other than numbers and callees.
pub fn use_simplest(editor: &mut Editor<'_>, inst: Inst) {
    for operand in editor[inst].instruction.operand_uses(editor) {
        let (old, ty) = (operand.value, editor[operand.value].ty);
        let is_consumed = matches!(operand.usage, Use::Consume | Use::ForwardOwned);
        if editor.declarations.scalar(ty).is_some() || !has_simplest(editor.declarations, ty) {
            continue;
        }
        let new = editor.before(inst, |builder| simplest(builder, ty));
        editor.replace_operand(inst, old, new);
        if is_consumed {
            editor.before(inst, |builder| builder.destroy(old));
        } else if editor.next_inst(inst).is_some() {
            editor.build(editor.after(inst), |builder| builder.destroy(new));
        }
        erase_if_idle(editor, old);
    }
}

/// Gives an instruction's users an operand of the same type instead.
pub fn bypass(editor: &mut Editor<'_>, inst: Inst) {
    let [result] = editor[inst].results[..] else { return };
    let operands = editor[inst].instruction.operands();
    let Some(&operand) = operands.iter().find(|&&operand| editor[operand].ty == editor[result].ty) else { return };
    let is_copy = matches!(editor[inst].instruction, Instruction::CopyValue { .. });
    let goes_too = |&user: &Inst| match editor[user].instruction {
        Instruction::DestroyValue { .. } => is_copy,
        ref other => is_end(other),
    };
    let ends: Vec<_> = editor.users(result).iter().copied().filter(goes_too).collect();
    ends.into_iter().for_each(|end| editor.remove(end));
    editor.replace_inst(inst, operand);
}

/// Gives an instruction's users the earliest value that was seen to hold the same, which spares a way through memory.
pub fn reuse_equal_value(editor: &mut Editor<'_>, inst: Inst, seen: Seen<'_>) {
    let [result] = editor[inst].results[..] else { return };
    let Some(content) = seen.content(editor, result) else { return };
    let mut blocks: Vec<_> = editor.dominators().ancestors(editor.parent(inst)).collect();
    blocks.reverse();
    let defined_in = |block| {
        let earlier = editor.insts(block).take_while(|&other| other != inst);
        editor.params(block).iter().chain(earlier.flat_map(|other| &editor[other].results)).copied()
    };
    let is_equal =
        |&other: &Value| editor[other].ty == editor[result].ty && seen.content(editor, other) == Some(content);
    let Some(mut other) = blocks.into_iter().flat_map(defined_in).find(is_equal) else { return };
    if editor[result].ownership != Ownership::None {
        // It may have been consumed or ended since.
        let birth = editor.defining_inst(other).map(|maker| editor.after(maker));
        let birth = birth.unwrap_or_else(|| editor.start_of(editor.defining_block(other).unwrap_or(editor.entry())));
        other = editor.build(birth, |builder| builder.copy(other));
    }
    if editor[result].ownership == Ownership::Guaranteed && editor[other].ownership == Ownership::Owned {
        let (owner, end) = (other, editor.end_of(editor.parent(inst)));
        other = editor.before(inst, |builder| builder.value(Instruction::BeginBorrow { value: owner }));
        editor.before(end, |builder| {
            builder.push(Instruction::EndBorrow { value: other });
            builder.destroy(owner);
        });
    }
    let is_scope_end = |&user: &Inst| is_end(&editor[user].instruction) && editor[result].ownership != Ownership::Owned;
    let ends: Vec<_> = editor.users(result).iter().copied().filter(is_scope_end).collect();
    ends.into_iter().for_each(|end| editor.remove(end));
    editor.replace_uses(result, other);
    erase_if_idle(editor, result);
}
