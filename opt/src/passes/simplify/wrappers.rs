//! Replaces a value that only wraps others by those others: an aggregate by its parts, a closure by its captures, a
//! boxed existential by its payload.
//!
//! ```text
//! %closure = partial_apply %f(%node)
//! %again = copy_value %closure               %again = copy_value %node
//! apply %again(%x)                     =>    apply %f(%x, %again)
//! destroy_value %again                       destroy_value %again
//! destroy_value %closure                     destroy_value %node
//! ```
//!
//! Each copy, borrow and destroy of the wrapper becomes one of each part, in order, so the parts die where they did.
//! An aggregate costs nothing to make, and is made again for a user that needs it whole.

use silo_ir::{Attributes, Builder, Inst, Instruction, Ownership, Use, Value, ValueList};

use super::calls::{call_directly, can_call_directly};
use super::{Outcome, Simplifier};
use crate::Editor;
use crate::edit::{Counting, InstList};

/// What becomes of one user of the wrapper.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// It gives the wrapper another name, whose users have fates too.
    Aliases,
    Counts,
    /// It wants what is inside.
    Opens,
    NeedsWhole,
}

impl Simplifier<'_, '_, '_> {
    pub(super) fn dissolve(&mut self, wrapper: Inst) -> Outcome {
        let func = &*self.func;
        let whole = func.result(wrapper);
        let allocates = !func[wrapper].instruction.effects().is_empty();
        if let Instruction::PartialApply { on_stack: true, .. } = func[wrapper].instruction {
            return self.drop_unused_stack_closure(wrapper);
        }
        if !allocates && func[whole].ownership != Ownership::Owned {
            return None;
        }
        let users = plan(func, wrapper)?;
        let has = |fate| users.iter().any(|user| user.1 == fate);
        if has(Fate::NeedsWhole) && !has(Fate::Opens) {
            return None;
        }
        users.iter().for_each(|&(user, _)| self.revisit_around(user));
        users.iter().for_each(|&(user, _)| self.revisit(user));
        self.changed_graph |= allocates && users.iter().any(|user| self.func[user.0].instruction.is_terminator());
        self.rewrite(wrapper, "replaced a wrapper by its parts", |func| {
            let parts = parts_of(&func[wrapper].instruction);
            distribute(func, wrapper, whole, &parts);
            func.remove(wrapper);
        })
    }

    fn drop_unused_stack_closure(&mut self, closure: Inst) -> Outcome {
        let is_end = |&user: &Inst| {
            matches!(self.func[user].instruction, Instruction::DestroyValue { .. } | Instruction::DeallocStack { .. })
        };
        let is_unused = self.func.users(self.func.result(closure)).iter().all(is_end);
        is_unused.then(|| self.rewrite(closure, "removed an unused closure", |func| func.remove_with_users(closure)))?
    }
}

fn parts_of(wrapper: &Instruction) -> ValueList {
    match wrapper {
        Instruction::PartialApply { args, .. } => args.clone(),
        other => other.operands(),
    }
}

/// Each user of the wrapper and of its aliases, unless one stands in the way.
fn plan(func: &Editor<'_>, wrapper: Inst) -> Option<Vec<(Inst, Fate)>> {
    if let Instruction::PartialApply { callee, ref args, .. } = func[wrapper].instruction {
        let signature = func[callee].ty.as_function().filter(|signature| !signature.is_thick())?;
        if signature.params.iter().rev().take(args.len()).any(|param| param.convention.is_value_in_memory()) {
            return None;
        }
    }
    let mut users = Vec::new();
    let mut aliases: ValueList = [func.result(wrapper)].into_iter().collect();
    while let Some(alias) = aliases.pop() {
        for &user in func.users(alias) {
            let fate = fate(func, wrapper, alias, user)?;
            aliases.extend((fate == Fate::Aliases).then(|| func.result(user)));
            users.push((user, fate));
        }
    }
    Some(users)
}

fn fate(func: &Editor<'_>, wrapper: Inst, alias: Value, user: Inst) -> Option<Fate> {
    use Instruction::*;
    if func[user].attributes.contains(Attributes::LEXICAL) {
        return None;
    }
    let opens = match (&func[wrapper].instruction, &func[user].instruction) {
        (_, CopyValue { .. } | BeginBorrow { .. } | MoveValue { .. } | ConvertFunction { .. }) => {
            return Some(Fate::Aliases);
        }
        (_, DestroyValue { .. } | EndBorrow { .. }) => return Some(Fate::Counts),
        (_, StrongRetain { .. } | StrongRelease { .. } | RetainValue { .. } | ReleaseValue { .. }) => {
            return Some(Fate::Counts);
        }
        (_, StructExtract { .. } | TupleExtract { .. } | DestructureStruct { .. } | DestructureTuple { .. }) => true,
        (Enum { case, .. }, UncheckedEnumData { case: taken, .. }) => case == taken,
        (InitExistentialValue { value, .. }, OpenExistentialValue { to, .. }) => func[*value].ty == *to,
        (PartialApply { callee, args: captures, .. }, Apply { args, .. } | TryApply { args, .. }) => {
            !args.contains(&alias) && can_call_directly(func, user, *callee, captures.len())
        }
        _ => false,
    };
    if opens {
        return Some(Fate::Opens);
    }
    let can_remake = |usage: Use| match func[alias].ownership {
        Ownership::Owned => usage.ends_lifetime(),
        _ => !usage.ends_lifetime(),
    };
    let operands = func[user].instruction.operand_uses(func);
    let mut usages = operands.iter().filter(|operand| operand.value == alias).map(|operand| operand.usage);
    (func[wrapper].instruction.effects().is_empty() && usages.all(can_remake)).then_some(Fate::NeedsWhole)
}

/// Rewrites the users of `alias`, for which `parts` now stand.
fn distribute(func: &mut Editor<'_>, wrapper: Inst, alias: Value, parts: &[Value]) {
    use Instruction::*;
    let mut pending = vec![(alias, ValueList::from_slice(parts))];
    while let Some((alias, parts)) = pending.pop() {
        for user in InstList::from_slice(func.users(alias)) {
            if !func.is_placed(user) || !func[user].instruction.operands().contains(&alias) {
                continue;
            }
            let each = |func: &mut Editor<'_>, make: fn(&mut Builder<'_>, Value) -> Value| -> ValueList {
                func.before(user, |builder| parts.iter().map(|&part| make(builder, part)).collect())
            };
            let fate = fate(func, wrapper, alias, user);
            match func[user].instruction {
                _ if fate == Some(Fate::NeedsWhole) => {
                    remake(func, wrapper, user, alias, &parts);
                    continue;
                }
                CopyValue { .. } => pending.push((func.result(user), each(func, |builder, part| builder.copy(part)))),
                BeginBorrow { .. } => pending.push((func.result(user), each(func, borrow))),
                MoveValue { .. } | ConvertFunction { .. } => pending.push((func.result(user), parts.clone())),
                EndBorrow { .. } => func.end_borrows(user, &parts),
                StrongRetain { .. } | RetainValue { .. } => _ = each(func, |builder, part| builder.acquire(part)),
                DestroyValue { .. } | StrongRelease { .. } | ReleaseValue { .. } => {
                    func.before(user, |builder| parts.iter().for_each(|&part| builder.discard(part)));
                }
                StructExtract { field, .. } | TupleExtract { field, .. } => {
                    func.replace_uses(func.result(user), parts[field as usize]);
                }
                Apply { .. } | TryApply { .. } => {
                    let function = func[wrapper].instruction.operands()[0];
                    call_directly(func, user, function, &parts);
                    continue;
                }
                _ => func[user]
                    .results
                    .clone()
                    .into_iter()
                    .zip(&parts)
                    .for_each(|(old, &new)| func.replace_uses(old, new)),
            }
            func.remove(user);
        }
    }
}

fn borrow(builder: &mut Builder<'_>, value: Value) -> Value {
    match builder.func[value].ownership {
        Ownership::None => value,
        _ => builder.value(Instruction::BeginBorrow { value }),
    }
}

fn remake(func: &mut Editor<'_>, wrapper: Inst, user: Inst, alias: Value, parts: &[Value]) {
    let (mut instruction, mut parts) = (func[wrapper].instruction.clone(), parts.iter());
    instruction.for_each_operand_mut(|operand| *operand = *parts.next().expect("each operand is a part"));
    let whole = func.before(user, |builder| builder.value(instruction));
    func.replace_operand(user, alias, whole);
}
