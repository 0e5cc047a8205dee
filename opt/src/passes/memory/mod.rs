//! Passes over loads and stores, once ownership has been lowered.

pub mod dead_stores;
pub mod forward_loads;
pub mod scalarise;
pub mod uniqueness;

use silo_ir::{Effects, Function, Inst, Instruction, Type, Value};

use crate::analysis::{Base, Place};

/// Names memory: two addresses with equal cells are equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Cell {
    Exact(Place, Type),
    Address(Value),
}

impl Cell {
    pub fn of(func: &Function, address: Value, place: &Place) -> Self {
        match place.base {
            Base::Raw(_) | Base::Yielded(_) => Self::Address(address),
            _ if place.is_exact() => Self::Exact(place.clone(), func[address].ty),
            _ => Self::Address(address),
        }
    }
}

/// A quick test that most instructions fail.
pub fn may_write(func: &Function, inst: Inst) -> bool {
    let instruction = &func[inst].instruction;
    let writes = instruction.effects().intersects(Effects::WRITES | Effects::RELEASES | Effects::CALLS);
    writes && !matches!(instruction, Instruction::BeginCowMutation { .. })
        || matches!(instruction, Instruction::DeallocStack { .. })
}
