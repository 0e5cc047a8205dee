//! Finds how many of a run's retains it needed at all.
//!
//! A release undoes the latest retain of its object. A retain is *needed* if, before that happens, a reference to the
//! object is stored in the heap or in a global, or a uniqueness test fails that would have passed without it. Each such
//! event accounts for one retain. A compiler that could foresee the run could drop all the others with their releases.

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::memory::{Address, BlockKind};
use super::objects::IMMORTAL;
use super::values::Held;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Floor {
    pub needed: u64,
    pub retains: u64,
}

#[derive(Default)]
pub struct FloorFinder {
    pub needed: u64,
    /// For each object, the retains that have been neither undone nor needed.
    idle: FxHashMap<Address, u32>,
}

impl FloorFinder {
    /// `count` is the object's before the retain.
    pub fn retained(&mut self, object: Address, count: u32) {
        if count != IMMORTAL {
            *self.idle.entry(object).or_default() += 1;
        }
    }

    /// Gives whether the object had an idle retain.
    pub fn settle(&mut self, object: Address) -> bool {
        match self.idle.get_mut(&object) {
            None => return false,
            Some(1) => _ = self.idle.remove(&object),
            Some(idle) => *idle -= 1,
        }
        true
    }

    pub fn stored(&mut self, object: Address) {
        self.needed += u64::from(self.settle(object));
    }

    pub fn tested(&mut self, object: Address, count: u32) {
        if self.idle.get(&object).is_some_and(|&idle| idle + 1 == count) {
            self.stored(object);
        }
    }
}

impl Machine<'_> {
    /// Notes that a reference now lies at `address`.
    pub fn note_store(&mut self, Held { object, is_weak }: Held, address: Address) {
        let Some(floor) = self.floor.as_mut().filter(|_| !is_weak) else { return };
        let kind = self.memory.block_near(address).map(|block| self.memory.blocks[block].kind);
        if matches!(kind, Some(BlockKind::Object | BlockKind::Global | BlockKind::Raw)) {
            floor.stored(object);
        }
    }
}
