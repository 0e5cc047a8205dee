//! Moves a value out of memory instead of copying it, when the memory is about to be overwritten or destroyed.
//!
//! ```text
//! %old = load [copy] %list             %old = load [take] %list
//! %new = apply %sorted(%old)     =>    %new = apply %sorted(%old)
//! store %new to [assign] %list         store %new to [init] %list
//! ```
//!
//! The pass itself only changes who holds the memory's reference: it takes the value at the load, and destroys it
//! where the memory would have. `forward-copies` then joins that lifetime with the copy's. So no release moves, and
//! this is sound if every path from the load reaches such an end before anything else touches the memory, and no path
//! reaches one of those ends without the load. Each load costs a step for each instruction on those paths, up to a
//! limit.

use rustc_hash::FxHashSet;
use silo_ir::{Block, Inst, Instruction, LoadQualifier, Ownership, StoreQualifier, Value};

use super::lifetimes::{Lifetimes, made_from};
use crate::analysis::{Access, Base, Memory, Place, underlying};
use crate::edit::InstList;
use crate::{Context, Editor};

const LONGEST_SEARCH: usize = 512;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let emptied: Vec<Place> =
        func.all_insts().filter_map(|inst| Some(identity(func, emptied_address(func, inst)?))).collect();
    if emptied.is_empty() {
        return;
    }
    let bases: FxHashSet<Base> = emptied.iter().map(|place| place.base).collect();
    let (lifetimes, memory) = (Lifetimes::new(func, cx), Memory::new(cx.summaries));
    for load in func.all_insts().collect::<Vec<_>>().into_iter().rev() {
        let Some(address) = copied_address(func, &lifetimes, load) else { continue };
        let place = identity(func, address);
        if !place.is_exact() || !bases.contains(&place.base) || !cx.is_silo() && is_in_access(func, address) {
            continue;
        }
        match (Search { func, lifetimes: &lifetimes, memory: &memory, place }).ends(load) {
            Ok(ends) if cx.allow(func[load].location, "took a value that was about to be overwritten") => {
                take(func, load, address, &ends);
            }
            Ok(_) => {}
            Err(obstacle) => cx.missed(func[load].location, format_args!("kept a copying load: {obstacle}")),
        }
    }
}

/// Whether the memory that a `load_borrow` reads is overwritten before it is used again.
pub fn could_take(func: &Editor<'_>, lifetimes: &Lifetimes<'_>, memory: &Memory<'_>, load: Inst) -> bool {
    let Instruction::LoadBorrow { address } = func[load].instruction else { return false };
    let place = identity(func, address);
    place.is_exact() && Search { func, lifetimes, memory, place }.ends(load).is_ok()
}

/// The address of a load whose value, or a part of it, is copied.
fn copied_address(func: &Editor<'_>, lifetimes: &Lifetimes<'_>, load: Inst) -> Option<Value> {
    let is_counted = || func[func.result(load)].ownership != Ownership::None;
    match func[load].instruction {
        Instruction::Load { address, qualifier: LoadQualifier::Copy } if is_counted() => Some(address),
        Instruction::LoadBorrow { address } if lifetimes.is_silo && is_counted() => {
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
    let outer =
        |&address: &Value| made_from(func, address).first().copied().filter(|&outer| func[outer].ty.is_address());
    let mut chain = std::iter::successors(Some(address), |address| func.defining_inst(*address).and(outer(address)));
    chain.any(|address| matches!(func.defining_instruction(address), Some(Instruction::BeginAccess { .. })))
}

struct Search<'a> {
    func: &'a Editor<'a>,
    lifetimes: &'a Lifetimes<'a>,
    memory: &'a Memory<'a>,
    place: Place,
}

impl Search<'_> {
    /// The instructions that destroy the loaded value in memory, one on each path.
    fn ends(&self, load: Inst) -> Result<InstList, &'static str> {
        let Self { func, memory, place, .. } = self;
        let cfg = &self.lifetimes.cfg;
        let (mut entered, mut crossed) = (FxHashSet::<Block>::default(), FxHashSet::<Block>::default());
        let (mut ends, mut budget) = (InstList::new(), LONGEST_SEARCH);
        let mut pending = vec![(func.parent(load), func.next_inst(load))];
        'paths: while let Some((block, first)) = pending.pop() {
            for inst in std::iter::successors(first, |&inst| func.next_inst(inst)) {
                budget = budget.checked_sub(1).ok_or("the memory lives on for too long")?;
                if emptied_address(func, inst).is_some_and(|address| identity(func, address) == *place) {
                    ends.push(inst);
                    continue 'paths;
                }
                if [Access::READ, Access::WRITE].into_iter().any(|access| memory.may_access(func, inst, access, place))
                {
                    return Err("the memory may be used again");
                }
            }
            if cfg.successors(block).is_empty() && !cfg.is_dead_end(block) {
                return Err("the memory keeps its value on some path");
            }
            crossed.insert(block);
            pending.extend(
                cfg.successors(block)
                    .iter()
                    .filter(|&&next| entered.insert(next))
                    .map(|&next| (next, func.first_inst(next))),
            );
        }
        let is_closed =
            entered.iter().all(|&block| cfg.predecessors(block).iter().all(|before| crossed.contains(before)));
        let is_single_entry = is_closed && !entered.contains(&func.parent(load));
        // An object that dies with its field taken would release what is no longer there.
        let abandons_object = matches!(place.base, Base::Object(..)) && self.may_free_on_dead_end(&crossed);
        if is_single_entry && !ends.is_empty() && !abandons_object {
            Ok(ends)
        } else {
            Err("not every path that overwrites it loads it")
        }
    }

    fn may_free_on_dead_end(&self, blocks: &FxHashSet<Block>) -> bool {
        let dead_ends = blocks.iter().filter(|&&block| self.lifetimes.cfg.is_dead_end(block));
        dead_ends
            .flat_map(|&block| self.func.insts(block))
            .any(|inst| self.lifetimes.summaries.may_release(self.func, inst))
    }
}

fn take(func: &mut Editor<'_>, load: Inst, address: Value, ends: &[Inst]) {
    let taken = func.before(load, |builder| builder.load(address, LoadQualifier::Take));
    let is_borrow = matches!(func[load].instruction, Instruction::LoadBorrow { .. });
    func.set(
        load,
        if is_borrow { Instruction::BeginBorrow { value: taken } } else { Instruction::CopyValue { value: taken } },
    );
    for &end in ends {
        func.build(func.after(end), |builder| builder.destroy(taken));
        match func[end].instruction {
            Instruction::Store { value, address, .. } => {
                func.set(end, Instruction::Store { value, address, qualifier: StoreQualifier::Init });
            }
            _ => func.remove(end),
        }
    }
}
