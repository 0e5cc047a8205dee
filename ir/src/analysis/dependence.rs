//! Which values are valid only while another is, one step at a time.

use super::User;
use crate::{Function, Inst, Instruction, Ownership, Role, Use, Value, ValueList};

/// What a coroutine lends until `token` resumes it.
pub fn yielded_with(func: &Function, token: Value) -> Option<Value> {
    let call = &func[func.defining_inst(token)?];
    match (&call.instruction, &call.results[..]) {
        (Instruction::BeginApply { .. }, &[yielded, own]) if own == token && is_lent(func, yielded) => Some(yielded),
        _ => None,
    }
}

fn is_lent(func: &Function, value: Value) -> bool {
    func[value].ownership == Ownership::Guaranteed || func[value].ty.is_address()
}

/// Visits the values that `user` makes which are valid only while `used` is.
pub fn for_each_dependent(func: &Function, used: Value, user: User, is_dependent: bool, visit: &mut impl FnMut(Value)) {
    let data = &func[user.inst];
    let results = data.results.iter().copied();
    let is_address = func[used].ty.is_address();
    match (user.usage, &data.instruction) {
        (_, Instruction::Br { .. } | Instruction::CondBr { .. }) => {}
        (usage, Instruction::BeginApply { .. }) if usage == Use::Borrow || is_address => {
            results.skip(1).for_each(visit)
        }
        (Use::Borrow, _) => results.for_each(visit),
        // The only owned values that depend on another are closures on the stack.
        (Use::ForwardOwned, _) if is_dependent => results.for_each(visit),
        (Use::Instant, Instruction::CopyValue { .. }) if is_dependent && is_stack_closure(func, used) => {
            results.for_each(visit)
        }
        (Use::Derive, instruction) if instruction.is_terminator() => instruction.for_each_successor(|block| {
            func.params(block).iter().copied().filter(|&param| is_lent(func, param)).for_each(&mut *visit)
        }),
        (usage, _) if usage == Use::Derive || is_address => {
            results.filter(|&result| is_lent(func, result)).for_each(visit)
        }
        _ => {}
    }
}

fn is_stack_closure(func: &Function, value: Value) -> bool {
    matches!(func.defining_instruction(value), Some(Instruction::PartialApply { on_stack: true, .. }))
}

/// Whether `used` may be needed later at places that cannot be listed.
pub fn lets_escape(func: &Function, used: Value, user: User) -> bool {
    let instruction = &func[user.inst].instruction;
    match (user.usage, user.role) {
        (Use::Escape, _) => true,
        (Use::Derive, _) if matches!(instruction, Instruction::UncheckedOwnershipConversion { .. }) => true,
        (Use::Consume, Role::Captured) | (_, Role::Branches) => func[used].ty.is_address(),
        _ => matches!(instruction, Instruction::AddressToPointer { .. }),
    }
}

/// The operands that an instruction's guaranteed results and addresses are directly taken from.
pub fn lending_operands(func: &Function, inst: Inst) -> ValueList {
    let operands = func[inst].instruction.operand_uses(func).into_iter();
    let lends = |role, value: Value| match role {
        Role::Forwards | Role::Projects | Role::PointsInto | Role::Borrows => true,
        Role::Reads => func[value].ty.is_address(),
        _ => false,
    };
    operands.filter(|operand| lends(operand.role, operand.value)).map(|operand| operand.value).collect()
}

/// The token of the coroutine that yields `value`, which is valid until that coroutine is resumed.
pub fn yielding_token(func: &Function, value: Value) -> Option<Value> {
    let call = &func[func.defining_inst(value)?];
    call.results.last().copied().filter(|_| matches!(call.instruction, Instruction::BeginApply { .. }))
}
