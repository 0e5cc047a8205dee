//! Edits that remove an instruction with all that hangs on it, such as an object with the code that fills it.

use rustc_hash::FxHashSet;
use silo_ir::{Effects, Function, Inst, Instruction, StoreQualifier, Value};
use silo_opt::Editor;

use super::instructions::{erase, is_end};
use super::values::Seen;

/// Removes an instruction, what depends on it other than through a number, and then what only those needed.
pub fn erase_slice(editor: &mut Editor<'_>, inst: Inst, seen: Seen<'_>) {
    let operands = erase_dependants(editor, inst, seen);
    erase_idle(editor, operands);
}

/// Removes the definition of a value that is never read, and so on for what that used.
pub fn erase_if_idle(editor: &mut Editor<'_>, value: Value) {
    erase_idle(editor, vec![value]);
}

fn erase_idle(editor: &mut Editor<'_>, mut pending: Vec<Value>) {
    while let Some(value) = pending.pop() {
        let maker = editor.defining_inst(value).filter(|&maker| editor.is_placed(maker));
        if let Some(maker) = maker.filter(|&maker| is_never_read(editor, maker)) {
            pending.extend(erase_dependants(editor, maker, Seen::default()));
        }
    }
}

/// Gives the operands of all that it removes.
fn erase_dependants(editor: &mut Editor<'_>, first: Inst, seen: Seen<'_>) -> Vec<Value> {
    let (mut slice, mut pending) = (FxHashSet::default(), vec![first]);
    while let Some(inst) = pending.pop() {
        if editor[inst].instruction.is_terminator() || !slice.insert(inst) {
            continue;
        }
        let is_number = |result: Value| editor.declarations.scalar(editor[result].ty).is_some();
        pending.extend(editor[inst].results.iter().filter(|&&it| !is_number(it)).flat_map(|&it| editor.users(it)));
        // Memory that is no longer initialised must go too.
        if let Instruction::Store { address, qualifier: StoreQualifier::Init, .. } = editor[inst].instruction {
            pending.extend(origin(editor, address));
        }
    }
    let in_order: Vec<_> = editor.all_insts().filter(|inst| slice.contains(inst)).collect();
    let operands = in_order.iter().flat_map(|&inst| editor[inst].instruction.operands()).collect();
    in_order.into_iter().rev().for_each(|inst| erase(editor, inst, seen));
    operands
}

/// What makes the memory that an address points into.
fn origin(func: &Function, address: Value) -> Option<Inst> {
    let base = |&inst: &Inst| {
        let instruction = &func[inst].instruction;
        let operand = instruction.operands().first().copied().filter(|_| is_view(instruction));
        func.defining_inst(operand?)
    };
    std::iter::successors(func.defining_inst(address), base).last()
}

/// Whether its results only give another way to reach its first operand.
fn is_view(instruction: &Instruction) -> bool {
    let is_load = matches!(instruction, Instruction::LoadBorrow { .. } | Instruction::BeginAccess { .. });
    is_load || (Effects::MARKS | Effects::RETAINS).contains(instruction.effects()) && !instruction.is_terminator()
}

/// Whether an instruction's results are only written to and disposed of.
fn is_never_read(editor: &Editor<'_>, maker: Inst) -> bool {
    use Instruction::*;
    let (mut pending, mut seen) = (vec![maker], FxHashSet::default());
    while let Some(inst) = pending.pop() {
        for (result, &user) in
            editor[inst].results.iter().flat_map(|&it| editor.users(it).iter().map(move |user| (it, user)))
        {
            match editor[user].instruction {
                Store { address, .. } if address == result => {}
                DeallocStack { .. } | DestroyAddr { .. } => {}
                ref other if is_end(other) => {}
                ref other if is_view(other) => pending.extend(seen.insert(user).then_some(user)),
                _ => return false,
            }
        }
    }
    true
}
