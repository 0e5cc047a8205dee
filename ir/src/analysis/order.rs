//! The order of instructions within a block.

use cranelift_entity::SecondaryMap;

use crate::{Function, Inst};

/// Holds while instructions are added and removed, as long as none is moved and the terminators stay.
#[derive(Clone, Debug)]
pub struct Order {
    /// Rises through the function, from 1. An instruction that was added since has 0.
    positions: SecondaryMap<Inst, u32>,
}

impl Order {
    pub fn new(func: &Function) -> Self {
        let mut positions = SecondaryMap::new();
        positions.resize(func.inst_capacity());
        (1..).zip(func.all_insts()).for_each(|(position, inst)| positions[inst] = position);
        Self { positions }
    }

    /// Whether `first` stands before `second` in their block: constant time, and a step for each new instruction
    /// that directly follows either.
    pub fn precedes(&self, func: &Function, first: Inst, second: Inst) -> bool {
        self.key(func, first) < self.key(func, second)
    }

    /// Sorts the instructions of one block.
    pub fn key(&self, func: &Function, mut inst: Inst) -> (u32, i32) {
        let mut offset = 0;
        while self.positions[inst] == 0 {
            inst = func.next_inst(inst).expect("the terminator has a position");
            offset -= 1;
        }
        (self.positions[inst], offset)
    }
}
