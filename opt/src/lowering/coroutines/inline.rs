//! Puts the first half of a coroutine at its `begin_apply`, and a copy of the second half at each of its ends.

use silo_ir::{Block, Function, Inst, Instruction, Ownership, Position};

use super::{copy_blocks, stretch, yields};
use crate::Editor;
use crate::edit::Cloner;

/// `callee` has exactly one `yield`, so what it defines before that dominates every end.
pub fn call(editor: &mut Editor<'_>, call: Inst, callee: &Function) {
    let suspension = yields(callee).next().map(|inst| &callee[inst].instruction);
    let Some(&Instruction::Yield { value, resume, unwind }) = suspension else { unreachable!("it has a `yield`") };
    let &[result, token] = &editor[call].results[..] else { unreachable!("`begin_apply` has two results") };

    let (mut cloner, mut borrows) = editor.bind_arguments(call, callee);
    let first_copy = editor.inst_capacity();
    let suspended = splice(editor, call, callee, callee.entry(), &mut cloner);
    let mut yielded = cloner.values.get(&value).copied().unwrap_or_else(|| editor.undef(callee[value].ty));
    let mut lent = None;
    if editor[yielded].ownership == Ownership::Owned {
        let borrow = Instruction::BeginBorrow { value: yielded };
        yielded = editor.build(editor.start_of(suspended), |builder| builder.value(borrow));
        lent = Some(yielded);
    }
    editor.replace_uses(result, yielded);

    borrows.reverse();
    for end in editor.users(token).to_vec() {
        if let Some(value) = lent {
            editor.before(end, |builder| builder.push(Instruction::EndBorrow { value }));
        }
        let start = if matches!(editor[end].instruction, Instruction::AbortApply { .. }) { unwind } else { resume };
        let finished = splice(editor, end, callee, start, &mut cloner);
        editor.build(editor.start_of(finished), |builder| {
            borrows.iter().for_each(|&value| _ = builder.push(Instruction::EndBorrow { value }));
        });
    }
    editor.refresh_argument_users(first_copy, callee, &cloner);
}

/// Replaces an instruction by the stretch of `callee` from `start`, and gives the block that then follows.
fn splice(editor: &mut Editor<'_>, inst: Inst, callee: &Function, start: Block, cloner: &mut Cloner) -> Block {
    let (block, location) = (editor.parent(inst), editor[inst].location);
    let rest = editor.split_after(inst);
    editor.remove(inst);
    cloner.blocks.insert(start, block);
    let blocks = stretch(callee, &[start]);
    let exits = editor.extend(|func| {
        for &other in blocks.iter().filter(|&&other| other != start) {
            cloner.declare_block(callee, other, func);
        }
        copy_blocks(cloner, callee, &blocks, func)
    });
    for (exit, _) in exits {
        editor.build(Position::End(exit), |builder| {
            builder.location = location;
            builder.jump(rest, [])
        });
    }
    rest
}
