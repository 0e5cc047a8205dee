//! Moves the contents out of a cell that is about to die, and builds the next cell in its memory.
//!
//! ```text
//! %tail = load %field                    %tail = load %field
//! retain_value %tail                     (%unique, _) = begin_cow_mutation %cell
//! strong_release %cell                   cond_br %unique, reuse, shared
//! …                              =>    shared:
//! %new = alloc_box $Cell                 retain_value %tail
//!                                        strong_release [shared] %cell
//!                                        %fresh = alloc_box $Cell
//!                                        br go(%fresh)
//!                                      reuse:
//!                                        br go(%cell)
//!                                      go(%new):
//! ```
//!
//! These are the drop specialisation and reuse of Perceus (Reinking, Xie, de Moura and Leijen). If the cell is unique,
//! its release would release each field, so the fields that were just retained need neither, the others are released
//! directly, and the memory is free. A later allocation of the same type takes it; on a path without one it is freed.
//! Unlike there, the shared path allocates at once, so that no later code has to test for a cell.
//!
//! A cell is the box of an indirect case, or an instance of a final class. Sound for one whose death nothing can see, and whose fields still hold what was loaded from them. Each release
//! costs a step for each instruction just before it, and for each allocation of its type.

use silo_ir::analysis::{LiveRange, Order};
use silo_ir::{
    Attributes, Block, Builder, Effects, Inst, Instruction, LoadQualifier, Ownership, Position, Type, Value,
};
use smallvec::{SmallVec, smallvec};

use super::{Change, count_change, identity_root};
use crate::analysis::{Base, Place, Region, Step, is_payload_box};
use crate::edit::{Aggregates, Counting, InstList, extracted_field};
use crate::passes::arc::parts::is_plain_class;
use crate::{Context, Editor};

/// How far before a release its retains are looked for.
const LONGEST_WINDOW: usize = 48;
/// How many allocations are tried for one cell.
const MOST_CANDIDATES: usize = 32;

/// The way to a part of a cell: one of an object's fields, or 0 for a box's content, and then the fields within.
type FieldPath = SmallVec<[u32; 3]>;

struct Dying {
    release: Inst,
    cell: Value,
    /// The retains of its parts that come just before the release.
    retains: SmallVec<[(Inst, FieldPath); 4]>,
    /// The allocations that get its memory, and the points at which no allocation will.
    heirs: InstList,
    unclaimed: SmallVec<[Position; 4]>,
}

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    if !cx.is_silo() || cx.summaries.may_use_threads() {
        return;
    }
    delay_allocations(func);
    let mut dying: Vec<Dying> = func.all_insts().filter_map(|inst| Dying::at(func, cx, inst)).collect();
    if dying.is_empty() {
        return;
    }
    func.split_critical_edges();
    find_heirs(func, cx, &mut dying);
    dying.retain(|dying| {
        let location = func[dying.release].location;
        match (&dying.heirs[..], &dying.retains[..]) {
            ([], []) => {
                cx.missed(location, "released a cell: no part is moved out of it, and no allocation can take it");
                false
            }
            ([], _) => cx.allow(location, "moved the fields out of a unique cell"),
            _ => cx.allow(location, "reused a unique cell"),
        }
    });
    // The points where cells are freed lie in front of instructions that the rest of the rewrite removes.
    let cells: Vec<Option<Value>> = dying.iter().map(|dying| dying.bequeath(func)).collect();
    dying.iter().zip(&cells).for_each(|(dying, cell)| {
        dying.heirs.iter().zip(cell.iter().cycle()).for_each(|(&heir, &cell)| func.replace_inst(heir, cell))
    });
    dying.into_iter().zip(cells).for_each(|(dying, cell)| dying.split(func, cell));
    func.prune_blocks();
}

/// Moves each new box down to where it is filled, so that it comes after the release of a cell that it could reuse.
fn delay_allocations(func: &mut Editor<'_>) {
    let is_setup = |&inst: &Inst| match func[inst].instruction {
        Instruction::ProjectBox { value } => {
            matches!(func.defining_instruction(value), Some(Instruction::AllocBox { .. }))
        }
        ref other => matches!(other, Instruction::AllocBox { .. }),
    };
    for inst in func.all_insts().filter(is_setup).collect::<Vec<_>>().into_iter().rev() {
        let later = std::iter::successors(func.next_inst(inst), |&inst| func.next_inst(inst)).take(LONGEST_WINDOW);
        let mut passes_release = false;
        let user = later
            .inspect(|&next| passes_release |= matches!(count_change(func, next), Some((Change::Release, _))))
            .find(|next| func.users(func.result(inst)).contains(next));
        if let Some(user) = user.filter(|_| passes_release) {
            func.move_to(inst, Position::Before(user));
        }
    }
}

impl Dying {
    fn at(func: &Editor<'_>, cx: &Context<'_>, release: Inst) -> Option<Self> {
        let (Change::Release, cell) = count_change(func, release)? else { return None };
        let ty = func[cell].ty;
        let is_cell = is_plain_class(ty, func.declarations) || ty.box_content().is_some() && is_payload_box(func, cell);
        if !is_cell || !func[release].attributes.is_empty() || cx.summaries.release_is_observable(ty) {
            return None;
        }
        let is_quiet = |inst: &Inst| (func[*inst].instruction.effects() - Effects::READS - Effects::RETAINS).is_empty();
        let earlier = std::iter::successors(func.previous_inst(release), |&inst| func.previous_inst(inst));
        let mut retains = SmallVec::<[(Inst, FieldPath); 4]>::new();
        for inst in earlier.take(LONGEST_WINDOW).take_while(is_quiet) {
            if let Some((Change::Retain, value)) = count_change(func, inst)
                && let Some(path) = path_within(func, cell, value)
                && retains.iter().all(|(_, other)| !other.starts_with(&path) && !path.starts_with(other))
            {
                retains.push((inst, path));
            }
        }
        Some(Self { release, cell, retains, heirs: InstList::new(), unclaimed: SmallVec::new() })
    }

    /// Stands an allocation in for the cell's memory, and frees that where no heir takes it.
    fn bequeath(&self, func: &mut Editor<'_>) -> Option<Value> {
        let allocation = func[*self.heirs.first()?].instruction.clone();
        let memory = func.before(self.release, |builder| builder.value(allocation));
        self.unclaimed.iter().for_each(|&position| func.build(position, |builder| free(builder, memory)));
        Some(memory)
    }

    fn split(mut self, func: &mut Editor<'_>, memory: Option<Value>) {
        // The cell may itself have become another's heir.
        self.cell = func[self.release].instruction.operands()[0];
        let (cell, home, location) = (self.cell, func.parent(self.release), func[self.release].location);
        let rest = func.split_after(self.release);
        let (unique, shared) = (func.add_block(), func.add_block());
        let stand_in = memory.and_then(|memory| func.defining_inst(memory));
        for inst in self.retains.iter().rev().map(|retain| retain.0).chain([self.release]).chain(stand_in) {
            func.move_to(inst, Position::End(shared));
        }
        func.set_attributes(self.release, Attributes::SHARED);
        if let Some(memory) = memory {
            let joined = func.add_param(rest, func[memory].ty, Ownership::None);
            func.replace_uses(memory, joined);
        }
        func.build(Position::End(home), |builder| {
            builder.location = location;
            let condition = builder.value(Instruction::BeginCowMutation { value: cell });
            builder.branch(condition, unique, shared);
            builder.switch_to(shared);
            builder.jump(rest, memory);
            builder.switch_to(unique);
            self.release_fields(builder);
            if memory.is_none() {
                free(builder, cell);
            }
            builder.jump(rest, memory.map(|_| cell));
        });
    }

    fn release_fields(&self, builder: &mut Builder<'_>) {
        let (cell, ty) = (self.cell, builder.type_of(self.cell));
        if ty.box_content().is_some() {
            let content = builder.value(Instruction::ProjectBox { value: cell });
            return self.release_part(builder, content, smallvec![0]);
        }
        for field in 0..builder.declarations.field_types(ty).count() as u32 {
            let address = builder.value(Instruction::RefElementAddr { object: cell, field });
            self.release_part(builder, address, smallvec![field]);
        }
    }

    /// Releases all that lies at an address and is not being moved out.
    fn release_part(&self, builder: &mut Builder<'_>, address: Value, path: FieldPath) {
        let ty: Type = builder.type_of(address).pointee().expect("a part has an address");
        match self.retains.iter().map(|retain| &retain.1).find(|moved| moved.starts_with(&path)) {
            Some(moved) if *moved == path => {}
            Some(_) => {
                for field in 0..builder.declarations.field_types(ty).count() as u32 {
                    let inner = builder.field_address(address, field);
                    self.release_part(builder, inner, path.iter().copied().chain([field]).collect());
                }
            }
            None if builder.declarations.is_trivial(ty) => {}
            None => {
                let value = builder.load(address, LoadQualifier::Take);
                builder.discard(value);
            }
        }
    }
}

fn free(builder: &mut Builder<'_>, value: Value) {
    let is_box = builder.type_of(value).box_content().is_some();
    builder.push(if is_box { Instruction::DeallocBox { value } } else { Instruction::DeallocRef { value } });
}

/// The part of a cell that a value was loaded from, if that part never changes.
fn path_within(func: &Editor<'_>, cell: Value, value: Value) -> Option<FieldPath> {
    let instruction = func.defining_instruction(value)?;
    if let Some((whole, field)) = extracted_field(instruction) {
        let mut path = path_within(func, cell, whole)?;
        path.push(field);
        return Some(path);
    }
    let &Instruction::Load { address, .. } = instruction else { return None };
    let place = Place::of(func, address);
    let first = match place.base {
        Base::Object(object, Region::Field(class, field)) if object == cell => {
            func.declarations.fields(class)?[field as usize].is_let.then_some(field)?
        }
        Base::Object(object, Region::Box(_)) if same_box(func, object, cell) && is_payload_box(func, object) => 0,
        _ => return None,
    };
    let fields = place.path.iter().map(|step| if let Step::Field(field) = step { Some(*field) } else { None });
    std::iter::once(Some(first)).chain(fields).collect()
}

/// A payload may have been taken from one enum both by a switch and directly.
fn same_box(func: &Editor<'_>, first: Value, second: Value) -> bool {
    identity_root(func, first) == identity_root(func, second)
}

/// Gives each cell the allocations of its type that come next, at most one on each path. Later cells choose first,
/// which keeps each one's wait short.
fn find_heirs(func: &Editor<'_>, cx: &Context<'_>, dying: &mut [Dying]) {
    let allocated = |inst: Inst| match func[inst].instruction {
        _ if !func[inst].attributes.is_empty() => None,
        Instruction::AllocBox { ty } => Some((inst, ty)),
        // The dying instance might lie in a frame, which its heir could outlive.
        Instruction::AllocRef { ty, tail_count: None } => (!cx.summaries.may_lie_in_frame(ty)).then_some((inst, ty)),
        _ => None,
    };
    let cfg = func.cfg();
    let mut allocations: Vec<_> =
        cfg.reverse_postorder().iter().flat_map(|&block| func.insts(block)).filter_map(allocated).collect();
    if allocations.is_empty() {
        return;
    }
    let (order, dominators) = (Order::new(func), func.dominators());
    dying.sort_by_key(|dying| (cfg.rank(func.parent(dying.release)), order.key(func, dying.release)));
    for dying in dying.iter_mut().rev() {
        let home: Block = func.parent(dying.release);
        let follows = |inst: Inst| match func.parent(inst) {
            block if block == home => order.precedes(func, dying.release, inst),
            block => dominators.dominates(home, block),
        };
        let mut range = LiveRange::after(func, &cfg, &order, dying.release);
        let candidates = allocations.iter().filter(|&&(inst, ty)| ty == func[dying.cell].ty && follows(inst));
        for &(allocation, _) in candidates.take(MOST_CANDIDATES) {
            let mut longer = range.clone();
            longer.add_user(allocation);
            if !dying.heirs.iter().chain([&allocation]).any(|&heir| longer.is_live_after(heir)) {
                dying.heirs.push(allocation);
                range = longer;
            }
        }
        allocations.retain(|(allocation, _)| !dying.heirs.contains(allocation));
        let mut boundary = range.boundary();
        boundary.last_users.clear();
        dying.unclaimed = boundary.positions(func);
    }
}
