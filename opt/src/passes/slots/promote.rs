//! Turns a stack slot that is only loaded and stored into SSA values.
//!
//! ```text
//! %slot = alloc_stack $C
//! store %new to [init] %slot
//! %view = load_borrow %slot       =>    %view = begin_borrow %new
//! end_borrow %view                      end_borrow %view
//! destroy_addr %slot                    destroy_value %new
//! ```
//!
//! The value that the slot would hold is owned from the store to whatever takes or destroys it, so every object dies
//! where it did. That needs each block to find the slot either full on all paths or empty on all. The cost is a few
//! steps for each block in which the slot is live.

use rustc_hash::FxHashMap;
use silo_ir::{
    Attributes, Block, Inst, Instruction, LoadQualifier, OrderedMap, Ownership, StoreQualifier, Type, Use, Value,
};

use super::{assign, expand_to_values, stack_slots};
use crate::edit::{InstList, Variable};
use crate::{Context, Editor};

/// The users of a slot in each block, in order.
type Accesses = OrderedMap<Block, InstList>;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let mut allocations = stack_slots(func);
    allocations.retain(|&allocation| is_only_accessed(func, cx, func.result(allocation)));
    if allocations.is_empty() {
        return;
    }
    func.prune_blocks();
    func.split_critical_edges();
    let accesses = gather(func, &allocations);
    let mut chosen = Vec::new();
    for (&allocation, accesses) in
        allocations.iter().zip(&accesses).filter(|(allocation, _)| func.is_placed(**allocation))
    {
        if !has_one_state_per_block(func, allocation, accesses) {
            cx.missed(func[allocation].location, "the slot is initialised on only some paths");
        } else if cx.allow(func[allocation].location, "promoted a stack slot") {
            chosen.push(allocation);
        }
    }
    let version = func.version();
    chosen.iter().for_each(|&allocation| expand_accesses(func, func.result(allocation)));
    let is_unchanged = func.version() == version && chosen.len() == allocations.len();
    let accesses = if is_unchanged { accesses } else { gather(func, &chosen) };
    for (allocation, accesses) in chosen.into_iter().zip(&accesses) {
        promote(func, cx, allocation, accesses);
    }
}

fn is_only_accessed(func: &Editor<'_>, cx: &Context<'_>, slot: Value) -> bool {
    use Instruction::*;
    let is_loadable = cx.is_silo() || func[slot].ty.pointee().is_some_and(|ty| is_loadable_in_swift(func, ty));
    is_loadable
        && func.users(slot).iter().all(|&user| match func[user].instruction {
            Load { .. } | Store { .. } | DestroyAddr { .. } | DeallocStack { .. } => true,
            CopyAddr { source, destination, .. } => source != destination,
            IsUnique { .. } => cx.is_silo(),
            LoadBorrow { .. } => func.uses(func.result(user)).iter().all(|&(_, usage)| usage != Use::Reborrow),
            _ => false,
        })
}

/// Swift keeps some types only in memory. These are the ones that it surely does not.
fn is_loadable_in_swift(func: &Editor<'_>, ty: Type) -> bool {
    func.is_trivial(ty) || func.declarations.class(ty.wrapped().unwrap_or(ty)).is_some() || {
        matches!(ty.kind(), silo_ir::TypeKind::Builtin(_)) || ty == Type::error()
    }
}

fn gather(func: &Editor<'_>, allocations: &[Inst]) -> Vec<Accesses> {
    let indices: FxHashMap<Value, usize> = allocations.iter().map(|&inst| func.result(inst)).zip(0..).collect();
    let mut accesses = vec![Accesses::default(); allocations.len()];
    for &block in &func.block_order {
        for inst in func.insts(block) {
            let mut note = |slot: Value| {
                if func[slot].ty.is_address()
                    && let Some(&index) = indices.get(&slot)
                {
                    accesses[index].entry(block).or_default().push(inst);
                }
            };
            match &func[inst].instruction {
                Instruction::AllocStack { .. } => note(func.result(inst)),
                instruction => instruction.for_each_operand(note),
            }
        }
    }
    accesses
}

/// Whether an access needs the slot to be full, and whether it leaves it full.
fn transition(instruction: &Instruction, slot: Value) -> (bool, bool) {
    use Instruction::*;
    match *instruction {
        AllocStack { .. } | DeallocStack { .. } => (false, false),
        Load { qualifier: LoadQualifier::Take, .. } | DestroyAddr { .. } => (true, false),
        Store { qualifier, .. } => (qualifier == StoreQualifier::Assign, true),
        CopyAddr { source, take, .. } if source == slot => (true, !take),
        CopyAddr { init, .. } => (!init, true),
        _ => (true, true),
    }
}

fn has_one_state_per_block(func: &Editor<'_>, allocation: Inst, accesses: &Accesses) -> bool {
    let slot = func.result(allocation);
    if !func.has_ownership() || func[slot].ty.pointee().is_some_and(|ty| func.is_trivial(ty)) {
        return true;
    }
    let mut full_on_entry = FxHashMap::default();
    let mut pending = vec![(func.parent(allocation), false)];
    'paths: while let Some((block, mut is_full)) = pending.pop() {
        match full_on_entry.insert(block, is_full) {
            Some(earlier) if earlier != is_full => return false,
            Some(_) => continue,
            None => {}
        }
        for &access in accesses.get(&block).into_iter().flatten() {
            let (needs_full, leaves_full) = transition(&func[access].instruction, slot);
            if needs_full != std::mem::replace(&mut is_full, leaves_full) {
                return false;
            }
            if matches!(func[access].instruction, Instruction::DeallocStack { .. }) {
                continue 'paths;
            }
        }
        pending.extend(func.successors(block).into_iter().map(|next| (next, is_full)));
    }
    true
}

/// Leaves only loads and initialising stores.
fn expand_accesses(func: &mut Editor<'_>, slot: Value) {
    for user in InstList::from_slice(func.users(slot)) {
        match func[user].instruction {
            Instruction::Store { value, qualifier: StoreQualifier::Assign, .. } => {
                func.before(user, |builder| assign(builder, value, slot));
                func.remove(user);
            }
            Instruction::IsUnique { .. } => test_unique_by_value(func, user, slot),
            _ => expand_to_values(func, user),
        }
    }
}

fn test_unique_by_value(func: &mut Editor<'_>, test: Inst, address: Value) {
    let answer = func.before(test, |builder| {
        let value = builder.load(address, LoadQualifier::Take);
        let test = builder.push(Instruction::BeginCowMutation { value });
        builder.store(builder.func[test].results[1], address, StoreQualifier::Init);
        builder.func.result(test)
    });
    func.replace_inst(test, answer);
}

fn promote(func: &mut Editor<'_>, cx: &Context<'_>, allocation: Inst, accesses: &Accesses) {
    let ty = func[func.result(allocation)].ty.pointee().expect("a slot is an address");
    if !cx.is_silo() && func[allocation].attributes.contains(Attributes::LEXICAL) {
        accesses.values().flatten().for_each(|&access| pin_stored_value(func, access));
    }
    let undefined = func.undef(ty);
    let written = |func: &Editor<'_>, access: Inst| match func[access].instruction {
        Instruction::Store { value, .. } => Some(value),
        Instruction::AllocStack { .. } => Some(undefined),
        _ => None,
    };
    let is_read = |func: &Editor<'_>, access: Inst| !func[access].results.is_empty() && access != allocation;

    let mut variable = Variable::new(ty, Ownership::Owned);
    for (&block, accesses) in accesses {
        if let Some(value) = accesses.iter().rev().find_map(|&access| written(func, access)) {
            variable.define(block, value);
        }
    }
    let readers: Vec<Block> =
        accesses.iter().filter(|(_, list)| is_read(func, list[0])).map(|entry| *entry.0).collect();
    variable.resolve(func, readers);

    // What one block leaves in the slot may be the result of a load that has gone by the time another reads it.
    let mut replaced = FxHashMap::<Value, Value>::default();
    for (&block, accesses) in accesses {
        let mut current = if is_read(func, accesses[0]) { variable.on_entry(block) } else { undefined };
        for &access in accesses {
            current = written(func, access).unwrap_or(current);
            while let Some(&newer) = replaced.get(&current) {
                current = newer;
            }
            if is_read(func, access) {
                let value = read(func, access, current);
                replaced.insert(func.result(access), value);
                func.replace_uses(func.result(access), value);
            }
            func.remove(access);
        }
    }
}

/// What a load gives when the slot holds `value`.
fn read(func: &mut Editor<'_>, load: Inst, value: Value) -> Value {
    match func[load].instruction {
        Instruction::Load { qualifier: LoadQualifier::Copy, .. } => func.before(load, |builder| builder.copy(value)),
        Instruction::LoadBorrow { .. } => {
            func.before(load, |builder| builder.value(Instruction::BeginBorrow { value }))
        }
        _ => value,
    }
}

/// In Swift's dialect, the value of a `[lexical]` slot must stay marked as one.
fn pin_stored_value(func: &mut Editor<'_>, access: Inst) {
    if let Instruction::Store { value, .. } = func[access].instruction
        && func[value].ownership == Ownership::Owned
    {
        let pinned =
            func.before(access, |builder| builder.value_with(Attributes::LEXICAL, Instruction::MoveValue { value }));
        func.replace_operand(access, value, pinned);
    }
}
