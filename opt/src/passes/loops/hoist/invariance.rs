//! What the hot blocks of a loop leave as it is.

use silo_ir::{Block, Inst, Instruction, Type, Value};

use crate::analysis::{Access, Memory, Place};
use crate::passes::memory::may_write;
use crate::passes::memory::uniqueness::may_share_buffer;
use crate::{Context, Editor};

pub struct Invariance<'a> {
    memory: Memory<'a>,
    writers: Vec<Inst>,
    insts: Vec<Inst>,
}

/// What a loop does to the memory at one address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    /// It stores to that very place, and in no other way.
    Stores,
    Unknown,
}

impl<'a> Invariance<'a> {
    pub fn new(func: &Editor<'_>, cx: &Context<'a>, blocks: &[Block]) -> Self {
        let insts = || blocks.iter().flat_map(|&block| func.insts(block));
        Self {
            memory: Memory::new(cx.summaries),
            writers: insts().filter(|&inst| may_write(func, inst)).collect(),
            insts: insts().collect(),
        }
    }

    pub fn change(&self, func: &Editor<'_>, address: Value, place: &Place) -> Change {
        let mut change = Change::None;
        for &writer in &self.writers {
            match func[writer].instruction {
                Instruction::Store { address: target, .. }
                    if func[target].ty == func[address].ty && Place::of(func, target) == *place =>
                {
                    change = Change::Stores
                }
                _ if self.memory.may_access(func, writer, Access::WRITE, place) => return Change::Unknown,
                _ => {}
            }
        }
        change
    }

    /// Whether a buffer of this class that is unique when the loop begins must stay so.
    pub fn keeps_unique(&self, func: &Editor<'_>, cx: &Context<'_>, class: Type) -> bool {
        !self.insts.iter().any(|&inst| may_share_buffer(func, cx, inst, class))
    }
}
