//! Moves a value out of memory instead of copying it, when the memory is about to be overwritten or destroyed.
//!
//! ```text
//! %old = load [copy] %list             %old = load [take] %list
//! %new = apply %sorted(%old)     =>    %new = apply %sorted(%old)
//! store %new to [assign] %list         store %new to [init] %list
//! ```
//!
//! Sound if every path from the load reaches such an *end* before anything else touches the memory. The pass then only
//! changes who holds the memory's reference: it takes the value at the load and destroys it at each end, and
//! `forward-copies` joins that lifetime with the copy's. So no release moves.
//!
//! A path may go through block parameters, as when a loop reads `node.next`, makes `node` its tail, and overwrites
//! `tail.next` on the next turn. Other paths then reach the ends too, and destroy the value where they join. That moves
//! releases, so it is done only where no death can be seen.
//!
//! Each load costs a step for each instruction on those paths, up to a limit.

use rustc_hash::FxHashSet;
use silo_ir::{
    Block, Definition, Inst, Instruction, LoadQualifier, OrderedMap, Ownership, StoreQualifier, Type, Value,
};
use smallvec::SmallVec;

use super::lifetimes::{Lifetimes, has_any, is_copy, made_from};
use crate::analysis::{Access, Base, Memory, Place, Region, Step, underlying};
use crate::edit::{Aggregates, InstList};
use crate::{Context, Editor};

const LONGEST_SEARCH: usize = 512;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let emptied: FxHashSet<Type> =
        func.all_insts().filter_map(|inst| Some(func[emptied_address(func, inst)?].ty)).collect();
    if emptied.is_empty() || !has_any(func, is_copy) {
        return;
    }
    let (lifetimes, memory) = (Lifetimes::new(func, cx), Memory::new(cx.summaries));
    let lent = lent_uses(func, &lifetimes, &memory);
    for load in func.all_insts().collect::<Vec<_>>().into_iter().rev() {
        let Some(address) = copied_address(func, &lifetimes, load, &emptied) else { continue };
        match (Search { func, lifetimes: &lifetimes, memory: &memory, lent: &lent, load }).run(address) {
            Ok(plan) if cx.allow(func[load].location, "took a value that was about to be overwritten") => {
                plan.apply(func, &lifetimes, load, address);
            }
            Ok(_) => {}
            Err(obstacle) => cx.missed(func[load].location, format_args!("kept a copying load: {obstacle}")),
        }
    }
}

/// Whether the memory that a `load_borrow` reads is overwritten before it is used again.
pub fn could_take(func: &Editor<'_>, lifetimes: &Lifetimes<'_>, memory: &Memory<'_>, load: Inst) -> bool {
    let Instruction::LoadBorrow { address } = func[load].instruction else { return false };
    Search { func, lifetimes, memory, lent: &[], load }.run(address).is_ok()
}

/// The address of a load whose value, or a part of it, is copied.
fn copied_address(
    func: &Editor<'_>,
    lifetimes: &Lifetimes<'_>,
    load: Inst,
    emptied: &FxHashSet<Type>,
) -> Option<Value> {
    let is_candidate =
        |address: Value| emptied.contains(&func[address].ty) && func[func.result(load)].ownership != Ownership::None;
    match func[load].instruction {
        Instruction::Load { address, qualifier: LoadQualifier::Copy } if is_candidate(address) => {
            (lifetimes.is_silo || !is_in_access(func, address)).then_some(address)
        }
        Instruction::LoadBorrow { address } if lifetimes.is_silo && is_candidate(address) => {
            let needs = lifetimes.needs(func, func.result(load)).ok()?;
            let copies = |inst: Inst| matches!(func[inst].instruction, Instruction::CopyValue { .. });
            needs.uses.iter().any(|need| copies(need.inst)).then_some(address)
        }
        _ => None,
    }
}

/// The address whose value an instruction destroys.
fn emptied_address(func: &Editor<'_>, inst: Inst) -> Option<Value> {
    match func[inst].instruction {
        Instruction::Store { address, qualifier: StoreQualifier::Assign, .. }
        | Instruction::DestroyAddr { address } => Some(address),
        _ => None,
    }
}

/// The place of an address, with its object named in the same way however it was borrowed or copied.
fn identity(func: &Editor<'_>, address: Value) -> Place {
    let mut place = Place::of(func, address);
    if let Base::Object(object, _) = &mut place.base {
        *object = underlying(func, *object);
    }
    place
}

/// Swift forbids a take within an access that only reads.
fn is_in_access(func: &Editor<'_>, address: Value) -> bool {
    let outer = |&address: &Value| {
        func.defining_inst(address)
            .and(made_from(func, address).first().copied())
            .filter(|&outer| func[outer].ty.is_address())
    };
    let mut chain = std::iter::successors(Some(address), outer);
    chain.any(|address| matches!(func.defining_instruction(address), Some(Instruction::BeginAccess { .. })))
}

/// The uses of values that mutable memory lends without a scope, which need it to keep them. `None` stands for all.
fn lent_uses(
    func: &Editor<'_>,
    lifetimes: &Lifetimes<'_>,
    memory: &Memory<'_>,
) -> Vec<(Place, Option<FxHashSet<Inst>>)> {
    let lent = |inst: Inst| {
        let Instruction::LoadLent { address } = func[inst].instruction else { return None };
        let place = Some(Place::of(func, address)).filter(|place| !memory.is_immutable(func, place, true))?;
        let needs = lifetimes.needs_through(func, func.result(inst), |_| false);
        Some((place, needs.ok().map(|needs| needs.uses.iter().map(|need| need.inst).collect())))
    };
    func.all_insts().filter_map(lent).collect()
}

struct Search<'a> {
    func: &'a Editor<'a>,
    lifetimes: &'a Lifetimes<'a>,
    memory: &'a Memory<'a>,
    lent: &'a [(Place, Option<FxHashSet<Inst>>)],
    load: Inst,
}

struct Plan {
    /// The instructions that destroy the loaded value in memory, one on each path.
    ends: InstList,
    /// The branches by which other paths join, each with the memory to empty there.
    side_entries: SmallVec<[(Inst, Place); 2]>,
    /// Whether the load dominates the ends.
    is_closed: bool,
}

impl Search<'_> {
    fn run(&self, address: Value) -> Result<Plan, &'static str> {
        let Self { func, load, .. } = *self;
        let cfg = &self.lifetimes.cfg;
        let (mut entered, mut crossed) = (OrderedMap::<Block, Place>::default(), FxHashSet::<Block>::default());
        let (mut ends, mut budget) = (InstList::new(), LONGEST_SEARCH);
        let start = Some(identity(func, address)).filter(Place::is_exact).ok_or("it is read through a cast")?;
        let mut pending = vec![(func.parent(load), func.next_inst(load), start)];
        'paths: while let Some((block, first, place)) = pending.pop() {
            for inst in std::iter::successors(first, |&inst| func.next_inst(inst)) {
                budget = budget.checked_sub(1).ok_or("the memory lives on for too long")?;
                if emptied_address(func, inst).is_some_and(|address| identity(func, address) == place) {
                    ends.push(inst);
                    continue 'paths;
                } else if self.disturbs(inst, &place) {
                    return Err("the memory may be used again");
                }
            }
            if cfg.successors(block).is_empty() && !cfg.is_dead_end(block) {
                return Err("the memory keeps its value on some path");
            }
            crossed.insert(block);
            for &next in cfg.successors(block) {
                let place = self.renamed(&place, block, next).ok_or("the memory has no name in a later block")?;
                match entered.insert(next, place.clone()) {
                    None => pending.push((next, func.first_inst(next), place)),
                    Some(known) if known == place => {}
                    Some(_) => return Err("two paths leave different memory empty"),
                }
            }
        }

        let mut side_entries = SmallVec::new();
        for (&block, place) in &entered {
            for &before in cfg.predecessors(block).iter().filter(|before| !crossed.contains(before)) {
                let branch = func.last_inst(before).expect("a predecessor has a terminator");
                side_entries
                    .push((branch, self.named_at(place, branch, block).ok_or("another path overwrites it too")?));
            }
        }
        let is_closed = side_entries.is_empty() && !entered.contains_key(&func.parent(load));
        let is_unseen = self.lifetimes.is_silo && !self.lifetimes.is_observable(func, func.result(load));
        if ends.is_empty() || !(is_closed || is_unseen) {
            return Err("not every path that overwrites it loads it");
        }
        Ok(Plan { ends, side_entries, is_closed })
    }

    fn disturbs(&self, inst: Inst, place: &Place) -> bool {
        let Self { func, memory, lifetimes, .. } = *self;
        if func[inst].instruction == (Instruction::EndBorrow { value: func.result(self.load) }) {
            return false;
        }
        let is_needed = |(lender, users): &(Place, Option<FxHashSet<Inst>>)| {
            users.as_ref().is_none_or(|users| users.contains(&inst)) && memory.may_alias(func, lender, place)
        };
        // With no end to come, the object might die with its field empty.
        let may_abandon = || matches!(place.base, Base::Object(..)) && lifetimes.cfg.is_dead_end(func.parent(inst));
        let renames = |value: Value| func.defining_inst(value) == Some(inst);
        [Access::READ, Access::WRITE].into_iter().any(|access| memory.may_access(func, inst, access, place))
            || self.lent.iter().any(is_needed)
            || may_abandon() && lifetimes.summaries.may_release(func, inst)
            || named_values(place).any(renames)
    }

    /// The place under the name that it has at the start of `next`.
    fn renamed(&self, place: &Place, block: Block, next: Block) -> Option<Place> {
        let func = self.func;
        let mut place = place.clone();
        if let (Base::Object(object, _), Instruction::Br { target }) =
            (&mut place.base, &func[func.last_inst(block)?].instruction)
            && let Some(index) = target.args.iter().position(|&arg| underlying(func, arg) == *object)
        {
            *object = func.params(next)[index];
            return place.path.iter().all(|step| matches!(step, Step::Field(_))).then_some(place);
        }
        let keeps_name = named_values(&place).all(|value| func[value].definition != Definition::Param(next));
        keeps_name.then_some(place)
    }

    /// The place that `branch` passes on as this one, if its address can be worked out there.
    fn named_at(&self, place: &Place, branch: Inst, target: Block) -> Option<Place> {
        let func = self.func;
        let Base::Object(object, region @ Region::Field(..)) = place.base else { return None };
        let (_, passed) = func
            .phi_inputs(object)
            .filter(|_| func.defining_block(object) == Some(target))?
            .into_iter()
            .find(|input| input.0 == branch)?;
        Some(Place { base: Base::Object(passed, region), path: place.path.clone() })
    }
}

/// The values on which the meaning of a place depends.
fn named_values(place: &Place) -> impl Iterator<Item = Value> {
    let base = match place.base {
        Base::Local(value) | Base::Object(value, _) | Base::Raw(value) | Base::Yielded(value) => Some(value),
        Base::Global(_) => None,
    };
    base.into_iter()
        .chain(place.path.iter().filter_map(|step| if let Step::Index(index) = step { Some(*index) } else { None }))
}

impl Plan {
    fn apply(self, func: &mut Editor<'_>, lifetimes: &Lifetimes<'_>, load: Inst, address: Value) {
        let taken = func.before(load, |builder| builder.load(address, LoadQualifier::Take));
        let is_borrow = matches!(func[load].instruction, Instruction::LoadBorrow { .. });
        func.set(
            load,
            if is_borrow { Instruction::BeginBorrow { value: taken } } else { Instruction::CopyValue { value: taken } },
        );
        for end in self.ends {
            if self.is_closed {
                func.build(func.after(end), |builder| builder.destroy(taken));
            }
            match func[end].instruction {
                Instruction::Store { value, address, .. } => {
                    func.set(end, Instruction::Store { value, address, qualifier: StoreQualifier::Init });
                }
                _ => func.remove(end),
            }
        }
        if !self.is_closed {
            lifetimes.close(func, [taken]);
        }
        self.side_entries.into_iter().for_each(|(branch, place)| empty_field(func, branch, &place));
    }
}

fn empty_field(func: &mut Editor<'_>, branch: Inst, place: &Place) {
    let Base::Object(value, Region::Field(_, field)) = place.base else { unreachable!("only a field is renamed") };
    func.before(branch, |builder| {
        let object = builder.value(Instruction::BeginBorrow { value });
        let whole = builder.value(Instruction::RefElementAddr { object, field });
        let fields =
            place.path.iter().filter_map(|step| if let Step::Field(field) = step { Some(*field) } else { None });
        let address = fields.fold(whole, |address, field| builder.field_address(address, field));
        builder.push(Instruction::DestroyAddr { address });
        builder.push(Instruction::EndBorrow { value: object });
    });
}
