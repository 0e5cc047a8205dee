//! Gives each field of a struct or tuple on the stack a slot of its own.
//!
//! ```text
//! %pair = alloc_stack $(A, B)                %first = alloc_stack $A
//! store %value to [init] %pair               %second = alloc_stack $B
//! %field = tuple_element_addr %pair, 1  =>   (%a, %b) = destructure_tuple %value
//! apply %change(%field)                      store %a to [init] %first …
//!                                            apply %change(%second)
//! ```
//!
//! A slot is split if some field is addressed, and the whole is only loaded, stored and destroyed. No field may be
//! made a pointer, which could be stepped to its neighbour. Fields are destroyed in order, as the whole would be.

use silo_ir::{Inst, Instruction, LoadQualifier, StoreQualifier, Use, Value, ValueList};

use super::{expand_to_values, stack_slots};
use crate::edit::{Aggregates, InstList, addressed_field};
use crate::{Context, Editor};

/// Each access to the whole becomes this many at most.
const FIELD_LIMIT: usize = 32;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let mut pending = stack_slots(func);
    while let Some(allocation) = pending.pop() {
        if can_split(func, func.result(allocation)) && cx.allow(func[allocation].location, "split a stack slot") {
            let fields = split(func, allocation);
            pending.extend(fields.iter().filter_map(|&field| func.defining_inst(field)));
        }
    }
}

fn can_split(func: &Editor<'_>, slot: Value) -> bool {
    use Instruction::*;
    let is_projection = |&user: &Inst| addressed_field(&func[user].instruction).is_some();
    let is_understood = |user: &Inst| match func[*user].instruction {
        Load { .. } | Store { .. } | DestroyAddr { .. } | CopyAddr { .. } | DeallocStack { .. } => true,
        LoadBorrow { .. } => func.uses(func.result(*user)).iter().all(|&(_, usage)| usage != Use::Reborrow),
        _ => is_projection(user) && !becomes_pointer(func, func.result(*user)),
    };
    func.users(slot).iter().any(is_projection)
        && func.users(slot).iter().all(is_understood)
        && func[slot].ty.pointee().is_some_and(|ty| func.declarations.field_type(ty, FIELD_LIMIT as u32).is_none())
}

fn becomes_pointer(func: &Editor<'_>, address: Value) -> bool {
    use Instruction::*;
    func.users(address).iter().any(|&user| match &func[user].instruction {
        AddressToPointer { .. } | IndexAddr { .. } | UncheckedAddrCast { .. } => true,
        _ => func[user].results.iter().any(|&result| func[result].ty.is_address() && becomes_pointer(func, result)),
    })
}

fn split(func: &mut Editor<'_>, allocation: Inst) -> ValueList {
    let slot = func.result(allocation);
    let ty = func[slot].ty.pointee().expect("a slot is an address");
    let attributes = func[allocation].attributes;
    let fields: ValueList = func.before(allocation, |builder| {
        let types = builder.declarations.field_types(ty);
        types.map(|ty| builder.value_with(attributes, Instruction::AllocStack { ty })).collect()
    });
    for user in InstList::from_slice(func.users(slot)) {
        if func.is_placed(user) {
            expand_to_values(func, user);
        }
    }
    while let Some(&user) = func.users(slot).last() {
        match func[user].instruction {
            Instruction::Load { qualifier, .. } => {
                let whole = func.before(user, |builder| {
                    let parts = fields.iter().map(|&field| builder.load(field, qualifier)).collect();
                    builder.aggregate(ty, parts)
                });
                func.replace_uses(func.result(user), whole);
            }
            Instruction::LoadBorrow { .. } => borrow_each(func, user, &fields),
            Instruction::Store { value, qualifier, .. } => func.before(user, |builder| {
                let qualifier = if qualifier == StoreQualifier::Trivial { StoreQualifier::Init } else { qualifier };
                for (part, &field) in builder.take_apart(value).into_iter().zip(&fields) {
                    builder.store(part, field, qualifier);
                }
            }),
            Instruction::DeallocStack { .. } => func.before(user, |builder| {
                fields.iter().rev().for_each(|&address| _ = builder.push(Instruction::DeallocStack { address }));
            }),
            ref projection => {
                let (_, field) = addressed_field(projection).expect("every other user is a projection");
                func.replace_uses(func.result(user), fields[field as usize]);
            }
        }
        func.remove(user);
    }
    func.remove(allocation);
    fields
}

fn borrow_each(func: &mut Editor<'_>, load: Inst, fields: &[Value]) {
    let borrowed = func.result(load);
    let (parts, whole) = func.before(load, |builder| {
        let borrow = |&address: &Value| match builder.type_of(address).pointee() {
            Some(ty) if builder.declarations.is_trivial(ty) => builder.load(address, LoadQualifier::Trivial),
            _ => builder.value(Instruction::LoadBorrow { address }),
        };
        let parts: ValueList = fields.iter().map(borrow).collect();
        (parts.clone(), builder.aggregate(builder.type_of(borrowed), parts))
    });
    for end in InstList::from_slice(func.users(borrowed)) {
        if matches!(func[end].instruction, Instruction::EndBorrow { .. }) {
            func.end_borrows(end, &parts);
            func.remove(end);
        }
    }
    func.replace_uses(borrowed, whole);
}
