//! What the hot blocks of a loop leave as it is.

use silo_ir::{Block, Inst, Type};

use crate::analysis::{Access, Memory, Place};
use crate::passes::memory::may_write;
use crate::passes::memory::uniqueness::may_share_buffer;
use crate::{Context, Editor};

pub struct Invariance<'a> {
    memory: Memory<'a>,
    writers: Vec<Inst>,
    insts: Vec<Inst>,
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

    pub fn writers(&self, func: &Editor<'_>, place: &Place) -> Vec<Inst> {
        let writes = |&writer: &Inst| self.memory.may_access(func, writer, Access::WRITE, place);
        self.writers.iter().copied().filter(writes).collect()
    }

    /// Whether a buffer of this class that is unique when the loop begins must stay so.
    pub fn keeps_unique(&self, func: &Editor<'_>, cx: &Context<'_>, class: Type) -> bool {
        !self.insts.iter().any(|&inst| may_share_buffer(func, cx, inst, class))
    }
}
