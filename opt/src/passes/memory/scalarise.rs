//! Splits the loads, stores and block parameters of small structs and tuples into one for each field.
//!
//! ```text
//! %point = load %address          %x = load (struct_element_addr %address, #Point.x)
//!                           =>    %y = load (struct_element_addr %address, #Point.y)
//!                                 %point = struct $Point (%x, %y)
//! ```
//!
//! Later passes then meet each number and reference by itself, and unused fields are never loaded. Of a large value,
//! only the fields that are extracted are loaded, if nothing needs the whole. `is_unique` becomes a load and a test of
//! the value. Linear in the function.

use silo_ir::{
    Block, Builder, Declarations, Inst, Instruction, LoadQualifier, Ownership, StoreQualifier, Type, TypeClass, Value,
};

use crate::edit::{Aggregates, InstList, extracted_field};
use crate::{Context, Editor};

/// A value with more leaves than this is better moved as a block.
const LEAF_LIMIT: usize = 12;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        let location = func[inst].location;
        match func[inst].instruction {
            Instruction::Load { address, .. } if has_fields(func.declarations, func[func.result(inst)].ty) => {
                if leaves(func, func[func.result(inst)].ty) > LEAF_LIMIT {
                    narrow(func, cx, inst, address);
                } else if cx.allow(location, "split a load") {
                    let value = func.before(inst, |builder| load_leaves(builder, address));
                    func.replace_inst(inst, value);
                }
            }
            Instruction::Store { value, address, .. }
                if is_small(func, value) && cx.allow(location, "split a store") =>
            {
                func.before(inst, |builder| store_leaves(builder, value, address));
                func.remove(inst);
            }
            Instruction::IsUnique { address } if cx.is_silo() && cx.allow(location, "tested a loaded reference") => {
                let answer = func.before(inst, |builder| {
                    let value = builder.load(address, LoadQualifier::Unqualified);
                    builder.value(Instruction::BeginCowMutation { value })
                });
                func.replace_inst(inst, answer);
            }
            _ => {}
        }
    }
    func.split_critical_edges();
    for index in 1..func.block_order.len() {
        split_params(func, cx, func.block_order[index]);
    }
}

fn has_fields(declarations: &Declarations, ty: Type) -> bool {
    matches!(declarations.type_class(ty), TypeClass::Struct | TypeClass::Tuple) && declarations.scalar(ty).is_none()
}

fn is_small(func: &Editor<'_>, value: Value) -> bool {
    has_fields(func.declarations, func[value].ty) && leaves(func, func[value].ty) <= LEAF_LIMIT
}

/// Stops counting above the limit.
fn leaves(func: &Editor<'_>, ty: Type) -> usize {
    if !has_fields(func.declarations, ty) {
        return 1;
    }
    let add = |total: usize, field| if total > LEAF_LIMIT { total } else { total + leaves(func, field) };
    func.declarations.field_types(ty).fold(0, add)
}

fn load_leaves(builder: &mut Builder<'_>, address: Value) -> Value {
    let ty = builder.type_of(address).pointee().expect("a load takes an address");
    if !has_fields(builder.declarations, ty) {
        return builder.load(address, LoadQualifier::Unqualified);
    }
    let count = builder.declarations.field_types(ty).count() as u32;
    let load_field = |field| {
        let address = builder.field_address(address, field);
        load_leaves(builder, address)
    };
    let parts = (0..count).map(load_field).collect();
    builder.aggregate(ty, parts)
}

fn store_leaves(builder: &mut Builder<'_>, value: Value, address: Value) {
    if !has_fields(builder.declarations, builder.type_of(value)) {
        builder.store(value, address, StoreQualifier::Unqualified);
        return;
    }
    for (field, part) in (0..).zip(builder.take_apart(value)) {
        let address = builder.field_address(address, field);
        store_leaves(builder, part, address);
    }
}

fn narrow(func: &mut Editor<'_>, cx: &mut Context<'_>, load: Inst, address: Value) {
    let users = InstList::from_slice(func.users(func.result(load)));
    let fields: Option<Vec<_>> = users.iter().map(|&user| extracted_field(&func[user].instruction)).collect();
    if let Some(fields) = fields
        && cx.allow(func[load].location, "loaded only the fields that are used")
    {
        for (user, (_, field)) in users.into_iter().zip(fields) {
            let is_small = leaves(func, func[func.result(user)].ty) <= LEAF_LIMIT;
            let part = func.before(load, |builder| {
                let address = builder.field_address(address, field);
                if is_small { load_leaves(builder, address) } else { builder.load(address, LoadQualifier::Unqualified) }
            });
            func.replace_inst(user, part);
        }
        func.remove(load);
    }
}

fn split_params(func: &mut Editor<'_>, cx: &mut Context<'_>, block: Block) {
    let mut index = 0;
    while let Some(&param) = func.params(block).get(index) {
        if !(is_small(func, param) && func.has_phis(block) && cx.allow(None, "split a block parameter")) {
            index += 1;
            continue;
        }
        let (ty, declarations) = (func[param].ty, func.declarations);
        let parts = declarations.field_types(ty).map(|ty| func.add_param(block, ty, Ownership::None)).collect();
        for (branch, input) in func.phi_inputs(param).into_iter().flatten() {
            for part in func.before(branch, |builder| builder.take_apart(input)) {
                func.push_argument(branch, part);
            }
        }
        func.remove_param(param);
        let whole = func.build(func.start_of(block), |builder| builder.aggregate(ty, parts));
        func.replace_uses(param, whole);
    }
}
