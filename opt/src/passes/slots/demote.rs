//! Replaces a box or an object that never leaves its function by a stack slot for each field.
//!
//! ```text
//! %box = alloc_box ${ var C }            %slot = alloc_stack $C
//! %content = project_box %box            store %new to [init] %slot
//! store %new to [init] %content    =>    destroy_addr %slot
//! destroy_value %box                     dealloc_stack %slot
//! ```
//!
//! The reference may only be copied, borrowed, upcast, projected and released. Its count at each point is then known,
//! and the release that takes it to zero destroys the fields, as the object would have. A class with a `deinit` is
//! left alone. Tail elements get a slot each, if they are few and trivial and only constants index them, as happens to
//! an array literal once the loop over it is unrolled. Linear in the blocks in which the object lives.

use rustc_hash::FxHashMap;
use silo_ir::{Attributes, Block, Inst, Instruction, Type, Value, ValueList};

use crate::edit::{InstList, addressed_field};
use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    // Swift's dialect frees slots in order, which lifetimes need not follow.
    if !cx.is_silo() {
        return;
    }
    let is_allocation = |&inst: &Inst| match func[inst].instruction {
        Instruction::AllocBox { .. } => true,
        Instruction::AllocRef { tail_count, .. } => {
            tail_count.is_some() || !func[inst].attributes.contains(Attributes::STACK)
        }
        _ => false,
    };
    for allocation in func.all_insts().filter(is_allocation).collect::<Vec<_>>() {
        if let Some(users) = local_users(func, func.result(allocation))
            && let Some(mut fields) = fields_of(func, cx, func[func.result(allocation)].ty)
            && let Some(()) = add_elements(func, allocation, &users, &mut fields)
            && let Some(deaths) = deaths(func, allocation, &users)
            && cx.allow(func[allocation].location, "replaced an allocation by stack slots")
        {
            replace(func, allocation, &fields, &users, &deaths);
        }
    }
}

const MOST_ELEMENTS: u32 = 16;

struct Field {
    /// `None` for a tail element.
    owner: Option<Type>,
    index: u32,
    ty: Type,
}

/// In the order in which they are destroyed.
fn fields_of(func: &Editor<'_>, cx: &Context<'_>, ty: Type) -> Option<Vec<Field>> {
    if let Some(content) = ty.box_content() {
        return Some(vec![Field { owner: Some(ty), index: 0, ty: content }]);
    }
    let classes: Vec<Type> = func.declarations.ancestry(ty).collect();
    let has_deinit = |&class: &Type| cx.module.vtable(class).is_some_and(|table| table.deinit.is_some());
    let own_fields = |&owner: &Type| {
        (0..).zip(func.declarations.field_types(owner)).map(move |(index, ty)| Field { owner: Some(owner), index, ty })
    };
    (!classes.iter().any(has_deinit)).then(|| classes.iter().rev().flat_map(own_fields).collect())
}

/// Fails unless each access to the tail is to one certain element.
fn add_elements(func: &Editor<'_>, allocation: Inst, users: &[Inst], fields: &mut Vec<Field>) -> Option<()> {
    let (count, element) = match func[allocation].instruction {
        Instruction::AllocRef { ty, tail_count: Some(count) } => {
            (small_number(func, count)?, func.declarations.tail_type(ty).filter(|&ty| func.is_trivial(ty)))
        }
        _ => (0, None),
    };
    for &user in users {
        if let Instruction::RefTailAddr { element: viewed, .. } = func[user].instruction {
            let is_certain = |&access: &Inst| {
                element_index(func, access).is_some_and(|index| index < count) && stays_within(func, access)
            };
            (element == Some(viewed) && func.users(func.result(user)).iter().all(is_certain)).then_some(())?;
        }
    }
    (0..count).try_for_each(|index| element.map(|ty| fields.push(Field { owner: None, index, ty })))
}

fn small_number(func: &Editor<'_>, value: Value) -> Option<u32> {
    func.integer(value)?.signed().try_into().ok().filter(|&number| number <= MOST_ELEMENTS)
}

fn element_index(func: &Editor<'_>, access: Inst) -> Option<u32> {
    let Instruction::IndexAddr { index, .. } = func[access].instruction else { return None };
    small_number(func, index)
}

/// Whether the address that an instruction gives is only projected, loaded from and stored to.
fn stays_within(func: &Editor<'_>, maker: Inst) -> bool {
    func.users(func.result(maker)).iter().all(|&user| match func[user].instruction {
        Instruction::Load { .. } | Instruction::Store { .. } => true,
        ref other => addressed_field(other).is_some() && stays_within(func, user),
    })
}

/// The users of a reference and of its aliases, each after the one that made its operand, unless it may escape.
fn local_users(func: &Editor<'_>, reference: Value) -> Option<InstList> {
    use Instruction::*;
    let mut users = InstList::from_slice(func.users(reference));
    let mut next = 0;
    while let Some(&user) = users.get(next) {
        next += 1;
        match func[user].instruction {
            CopyValue { .. } | MoveValue { .. } | BeginBorrow { .. } | Upcast { .. } => {
                users.extend_from_slice(func.users(func.result(user)));
            }
            ProjectBox { .. } | RefElementAddr { .. } | RefTailAddr { .. } | EndBorrow { .. } | FixLifetime { .. } => {}
            ref other if count_change(other) != 0 => {}
            _ => return None,
        }
    }
    Some(users)
}

fn count_change(instruction: &Instruction) -> i32 {
    use Instruction::*;
    match instruction {
        CopyValue { .. } | StrongRetain { .. } | RetainValue { .. } => 1,
        DestroyValue { .. } | StrongRelease { .. } | ReleaseValue { .. } | DeallocBox { .. } | DeallocRef { .. } => -1,
        _ => 0,
    }
}

/// The releases that take the count to zero, unless the count at some point depends on the path there, or code without
/// ownership leaks the object.
fn deaths(func: &Editor<'_>, allocation: Inst, users: &[Inst]) -> Option<InstList> {
    let change = |inst: Inst| count_change(&func[inst].instruction);
    if func.has_ownership() && users.iter().all(|&user| change(user) <= 0) {
        return Some(users.iter().copied().filter(|&user| change(user) < 0).collect());
    }
    let mut counting = FxHashMap::<Block, InstList>::default();
    users
        .iter()
        .filter(|&&user| change(user) != 0)
        .for_each(|&user| counting.entry(func.parent(user)).or_default().push(user));
    let mut deaths = InstList::new();
    let mut count_on_entry = FxHashMap::default();
    let mut pending = vec![(func.parent(allocation), 1)];
    while let Some((block, mut count)) = pending.pop() {
        match count_on_entry.insert(block, count) {
            Some(earlier) if earlier != count || block == func.parent(allocation) => return None,
            Some(_) => continue,
            None => {}
        }
        if let Some(here) = counting.get(&block) {
            let is_last = |&inst: &Inst| {
                count += change(inst);
                count == 0
            };
            deaths.extend(func.insts(block).filter(|inst| here.contains(inst)).find(is_last));
        }
        if count > 0 {
            let successors = func.successors(block);
            if successors.is_empty() && !matches!(func[func.last_inst(block)?].instruction, Instruction::Unreachable {})
            {
                return None;
            }
            pending.extend(successors.into_iter().map(|next| (next, count)));
        }
    }
    Some(deaths)
}

fn replace(func: &mut Editor<'_>, allocation: Inst, fields: &[Field], users: &[Inst], deaths: &[Inst]) {
    use Instruction::*;
    let slots: ValueList = func
        .before(allocation, |builder| fields.iter().map(|field| builder.value(AllocStack { ty: field.ty })).collect());
    for &death in deaths {
        let destroys = !matches!(func[death].instruction, DeallocBox { .. } | DeallocRef { .. });
        func.before(death, |builder| {
            for (&address, field) in slots.iter().zip(fields) {
                if destroys && !builder.declarations.is_trivial(field.ty) {
                    builder.push(DestroyAddr { address });
                }
            }
            slots.iter().rev().for_each(|&address| _ = builder.push(DeallocStack { address }));
        });
    }
    let slot = |owner, index| {
        slots[fields.iter().position(|field| (field.owner, field.index) == (owner, index)).expect("it has the field")]
    };
    for &user in users {
        match func[user].instruction {
            ProjectBox { .. } => func.replace_inst(user, slots[0]),
            RefElementAddr { object, field } => func.replace_inst(user, slot(Some(func[object].ty), field)),
            RefTailAddr { .. } => {
                for access in func.users(func.result(user)).to_vec() {
                    func.replace_inst(access, slot(None, element_index(func, access).expect("the index is certain")));
                }
                func.remove(user);
            }
            _ => func.remove(user),
        }
    }
    func.remove(allocation);
}
