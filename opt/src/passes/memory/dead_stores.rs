//! Removes a store whose memory is written again before anything can read it.
//!
//! ```text
//! store %nil to %field
//! store %n to %count       =>    store %n to %count
//! store %node to %field          store %node to %field
//! ```
//!
//! A trap in between does not matter, since no code runs after one. A release does, as it may free the object that
//! holds the memory, and so release what is there. It looks within each block, at a bounded number of stores.

use silo_ir::{Effects, Inst, Instruction};

use super::Cell;
use crate::analysis::{Access, Memory, Place};
use crate::{Context, Editor};

const TRACKED_STORES: usize = 16;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let memory = Memory::new(cx.summaries);
    let mut dead: Vec<Inst> = Vec::new();
    for &block in &func.block_order {
        let mut overwritten: Vec<(Cell, Place)> = Vec::new();
        for inst in func.insts_reversed(block) {
            let effects = func[inst].instruction.effects();
            if let Instruction::Store { address, .. } = func[inst].instruction {
                let place = Place::of(func, address);
                let cell = Cell::of(func, address, &place);
                if overwritten.iter().any(|later| later.0 == cell) {
                    dead.push(inst);
                } else if overwritten.len() < TRACKED_STORES {
                    overwritten.push((cell, place));
                }
            } else if effects.intersects(Effects::RELEASES | Effects::CALLS) {
                overwritten.clear();
            } else if effects.contains(Effects::READS) {
                overwritten.retain(|(_, place)| !memory.may_access(func, inst, Access::READ, place));
            }
        }
    }
    for store in dead {
        if cx.allow(func[store].location, "removed a store that is overwritten") {
            func.remove(store);
        }
    }
}
