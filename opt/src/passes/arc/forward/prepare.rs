//! Small rewrites that bring more copies and destroys into the same family, or show that they do nothing.

use silo_ir::{Attributes, Inst, Instruction, Ownership, Produces, Value};

use crate::edit::InstList;
use crate::passes::arc::lifetimes::{after_definition, is_destroy, is_stack_closure};
use crate::passes::arc::parts::{Part, wrapped_values};
use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        let (location, may_split) = (func[inst].location, cx.is_silo());
        let mut allow = |rewrite: &str| cx.allow(location, rewrite);
        match func[inst].instruction {
            _ if !func.is_placed(inst) => {}
            Instruction::DestroyValue { value } if is_uncounted(func, value) && allow("removed a needless destroy") => {
                forget_count(func, value);
            }
            Instruction::CopyValue { value }
                if func[value].ownership == Ownership::None && allow("removed a needless copy") =>
            {
                forget_count(func, func.result(inst));
                func.replace_inst(inst, value);
            }
            Instruction::CopyValue { value }
                if wraps_owner(func, value, may_split, 0) && allow("copied the owner of a borrow") =>
            {
                let copy = copy_at_owner(func, value, inst);
                func.replace_inst(inst, copy);
            }
            Instruction::BeginBorrow { value }
                if is_lexical_borrow_of_copied(func, inst, value) && allow("made an owner lexical") =>
            {
                pin_owner(func, inst, value);
            }
            _ => {}
        }
    }
}

fn is_uncounted(func: &Editor<'_>, value: Value) -> bool {
    let has_none = |value: Value| func[value].ownership == Ownership::None;
    has_none(value) || func.phi_inputs(value).is_some_and(|inputs| inputs.iter().all(|input| has_none(input.1)))
}

fn forget_count(func: &mut Editor<'_>, value: Value) {
    let destroys: InstList = func.users(value).iter().copied().filter(|&user| is_destroy(func, user)).collect();
    destroys.into_iter().for_each(|destroy| func.remove(destroy));
    func.set_ownership(value, Ownership::None);
}

fn is_lexical_borrow_of_copied(func: &Editor<'_>, borrow: Inst, owner: Value) -> bool {
    let is_copy = |&user: &Inst| matches!(func[user].instruction, Instruction::CopyValue { .. });
    func[borrow].attributes == Attributes::LEXICAL
        && func[owner].ownership == Ownership::Owned
        && !matches!(func.defining_instruction(owner), Some(Instruction::CopyValue { .. }))
        && func.users(owner).iter().chain(func.users(func.result(borrow))).any(is_copy)
}

/// The owner outlives its borrow, so pinning the owner pins no less. The scope is then free to shrink.
fn pin_owner(func: &mut Editor<'_>, borrow: Inst, owner: Value) {
    func.set_attributes(borrow, Attributes::empty());
    if func.defining_inst(owner).is_some_and(|inst| func[inst].attributes.contains(Attributes::LEXICAL)) {
        return;
    }
    let users = InstList::from_slice(func.users(owner));
    let position = after_definition(func, owner);
    let pinned = func
        .build(position, |builder| builder.value_with(Attributes::LEXICAL, Instruction::MoveValue { value: owner }));
    users.into_iter().for_each(|user| func.replace_operand(user, owner, pinned));
}

fn wraps_owner(func: &Editor<'_>, value: Value, may_split: bool, depth: u32) -> bool {
    const DEEPEST: u32 = 4;
    if let Some(&Instruction::BeginBorrow { value }) = func.defining_instruction(value) {
        return func[value].ownership == Ownership::Owned && !is_stack_closure(func, value);
    }
    let Some(mut parts) = wrapped_values(func, value).filter(|_| depth < DEEPEST) else {
        // The copy of a part may let its owner be taken apart.
        return may_split && depth > 0 && func[Part::of(func, value).whole].ownership == Ownership::Owned;
    };
    parts.retain(|part| func[*part].ownership == Ownership::Guaranteed);
    (may_split || parts.len() == 1) && parts.iter().any(|&part| wraps_owner(func, part, may_split, depth + 1))
}

/// An owned equal of a guaranteed value, rebuilt in front of `user` from copies of what it wraps.
fn copy_at_owner(func: &mut Editor<'_>, value: Value, user: Inst) -> Value {
    let source = match func.defining_instruction(value) {
        Some(&Instruction::BeginBorrow { value }) => value,
        Some(instruction) if wraps_owner(func, value, true, 0) => {
            let mut rebuilt = instruction.clone();
            debug_assert_eq!(rebuilt.declaration().produces, Produces::Forwarded);
            rebuilt.for_each_operand_mut(|part| *part = copy_at_owner(func, *part, user));
            return func.before(user, |builder| builder.value(rebuilt));
        }
        _ => value,
    };
    func.before(user, |builder| builder.copy(source))
}
