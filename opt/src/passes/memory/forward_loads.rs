//! Replaces a load by the value that was last loaded from, or stored to, the same memory.
//!
//! ```text
//! store %n to %count                  store %n to %count
//! store %x to %element          =>    store %x to %element
//! %again = load %count                return %n
//! return %again
//! ```
//!
//! Every path to the load must pass such an access, with nothing after it that may write there. Values from several
//! paths meet in block parameters. A store of the value that is there already goes too. The search back from each load
//! is bounded, and what it learns of a block is kept for the other loads of the same memory.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Block, Inst, Instruction, OrderedMap, Ownership, Value};

use super::{Cell, may_write};
use crate::analysis::{Access, Base, Memory, Place};
use crate::edit::Variable;
use crate::{Context, Editor};

/// How many blocks and instructions the search from one load may look at.
const SEARCH_LIMIT: usize = 400;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    func.prune_blocks();
    func.split_critical_edges();
    let (events, cells) = gather(func);
    let memory = Memory::new(cx.summaries);
    for (cell, accesses) in cells.into_values().enumerate().filter(|(_, accesses)| accesses.list.len() > 1) {
        let search =
            Search { func, memory: &memory, events: &events, cell, place: &accesses.place, blocks: Default::default() };
        search.plan(&accesses.list).apply(func, cx);
    }
}

/// An instruction that loads, or that may write.
#[derive(Clone, Copy)]
struct Event {
    inst: Inst,
    /// The number of the cell that it loads or stores.
    cell: Option<usize>,
    writes: bool,
}

struct Accesses {
    place: Place,
    /// Each with its index among the events of its block.
    list: Vec<(Inst, usize)>,
}

fn gather(func: &Editor<'_>) -> (SecondaryMap<Block, Vec<Event>>, OrderedMap<Cell, Accesses>) {
    let mut events = SecondaryMap::<Block, Vec<Event>>::new();
    let mut cells = OrderedMap::default();
    for &block in &func.block_order {
        for inst in func.insts(block) {
            let mut event = Event { inst, cell: None, writes: may_write(func, inst) };
            if let Instruction::Load { address, .. } | Instruction::Store { address, .. } = func[inst].instruction {
                let place = Place::of(func, address);
                let entry = cells.entry(Cell::of(func, address, &place));
                event.cell = Some(entry.index());
                entry.or_insert(Accesses { place, list: Vec::new() }).list.push((inst, events[block].len()));
            }
            if event.writes || event.cell.is_some() {
                events[block].push(event);
            }
        }
    }
    (events, cells)
}

/// What a stretch of code does to one cell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    None,
    /// Leaves in it what this load or store has.
    Leaves(Inst),
    Unknown,
}

struct Search<'a, 'f> {
    func: &'a Editor<'f>,
    memory: &'a Memory<'a>,
    events: &'a SecondaryMap<Block, Vec<Event>>,
    cell: usize,
    place: &'a Place,
    blocks: FxHashMap<Block, Effect>,
}

struct Plan {
    /// Each access that finds a known value: that of an earlier access in its block, or else the one on entry.
    informed: Vec<(Inst, Option<Inst>)>,
    last_accesses: Vec<(Block, Inst)>,
}

impl Search<'_, '_> {
    fn plan(mut self, accesses: &[(Inst, usize)]) -> Plan {
        let mut informed = Vec::new();
        let mut known_on_entry = FxHashSet::default();
        for &(access, index) in accesses {
            let block = self.func.parent(access);
            let mut budget = SEARCH_LIMIT;
            match self.effect(&self.events[block][..index], &mut budget) {
                Effect::Leaves(earlier) => informed.push((access, Some(earlier))),
                Effect::None if self.may_gain(access) && self.is_known_on_entry(block, &mut known_on_entry, budget) => {
                    informed.push((access, None));
                }
                _ => {}
            }
        }
        let last_access =
            |(block, effect)| if let Effect::Leaves(access) = effect { Some((block, access)) } else { None };
        Plan { informed, last_accesses: self.blocks.into_iter().filter_map(last_access).collect() }
    }

    /// A store is idle only if its value came from memory.
    fn may_gain(&self, access: Inst) -> bool {
        let Instruction::Store { value, .. } = self.func[access].instruction else { return true };
        matches!(self.func.defining_instruction(value), Some(Instruction::Load { .. }))
    }

    fn effect(&self, events: &[Event], budget: &mut usize) -> Effect {
        for event in events.iter().rev() {
            if event.cell == Some(self.cell) {
                return Effect::Leaves(event.inst);
            }
            *budget = budget.saturating_sub(1);
            if *budget == 0 || event.writes && self.memory.may_access(self.func, event.inst, Access::WRITE, self.place)
            {
                return Effect::Unknown;
            }
        }
        Effect::None
    }

    fn is_known_on_entry(&mut self, block: Block, known: &mut FxHashSet<Block>, mut budget: usize) -> bool {
        let home = match self.place.base {
            Base::Global(_) => None,
            Base::Local(base) | Base::Object(base, _) | Base::Raw(base) | Base::Yielded(base) => {
                self.func.defining_block(base)
            }
        };
        let mut seen = FxHashSet::from_iter([block]);
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            budget = budget.saturating_sub(1);
            if budget == 0 || Some(block) == home || block == self.func.entry() {
                return false;
            }
            for predecessor in self.func.predecessors(block).filter(|_| !known.contains(&block)) {
                let effect = self.blocks.get(&predecessor).copied();
                let effect = effect.unwrap_or_else(|| self.effect(&self.events[predecessor], &mut budget));
                self.blocks.insert(predecessor, effect);
                match effect {
                    Effect::Unknown => return false,
                    Effect::None if seen.insert(predecessor) => pending.push(predecessor),
                    _ => {}
                }
            }
        }
        known.extend(seen);
        true
    }
}

impl Plan {
    fn apply(self, func: &mut Editor<'_>, cx: &mut Context<'_>) {
        let Some(&(first, _)) = self.informed.first() else { return };
        let held = |func: &Editor<'_>, access: Inst| match func[access].instruction {
            Instruction::Store { value, .. } => value,
            _ => func.result(access),
        };
        if !cx.allow(func[first].location, format_args!("reused a value in {} accesses", self.informed.len())) {
            return;
        }
        let mut variable = Variable::new(func[held(func, first)].ty, Ownership::None);
        self.last_accesses.iter().for_each(|&(block, access)| variable.define(block, held(func, access)));
        let readers = self.informed.iter().filter(|(_, earlier)| earlier.is_none());
        let readers: Vec<Block> = readers.map(|&(access, _)| func.parent(access)).collect();
        variable.resolve(func, readers);

        let mut replaced = FxHashMap::<Value, Value>::default();
        for (access, earlier) in self.informed {
            let mut value =
                earlier.map_or_else(|| variable.on_entry(func.parent(access)), |earlier| held(func, earlier));
            while let Some(&newer) = replaced.get(&value) {
                value = newer;
            }
            if !func[access].results.is_empty() {
                replaced.insert(func.result(access), value);
                func.replace_inst(access, value);
            } else if held(func, access) == value {
                func.remove(access);
            }
        }
    }
}
