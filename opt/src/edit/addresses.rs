//! Keeps addresses out of block parameters, where alias analysis would lose sight of what they point into.

use rustc_hash::FxHashMap;
use silo_ir::{Block, Inst, Instruction, Position, Value};

use super::{Cloner, Editor, InstList};

impl Editor<'_> {
    /// Whether a value is an address, or a pointer that was made from one.
    pub fn is_traced(&self, value: Value) -> bool {
        use Instruction::{AddressToPointer, IndexRawPointer, MarkDependence};
        match self.defining_instruction(value) {
            Some(AddressToPointer { .. } | IndexRawPointer { .. }) => true,
            Some(&MarkDependence { value, .. }) => self.is_traced(value),
            _ => self[value].ty.is_address(),
        }
    }

    /// Whether no value of these blocks would be harmed by merging it with a copy, after
    /// [`Self::localise_addresses`].
    pub fn can_merge_copies(&self, blocks: &[Block]) -> bool {
        let is_local = |value: Value, home: Block| {
            self.users(value).iter().all(|&user| self.parent(user) == home && !self.is_recomputable(user, home))
        };
        let is_pinned = |value: Value| {
            let is_freed = |&user: &Inst| {
                matches!(self[user].instruction, Instruction::DeallocStack { .. } | Instruction::DeallocStackRef { .. })
            };
            self.users(value).iter().any(is_freed)
                || self.is_traced(value)
                    && self.defining_instruction(value).is_none_or(|made| !made.effects().is_empty())
        };
        blocks.iter().all(|&block| self.defined_in(block).all(|value| !is_pinned(value) || is_local(value, block)))
    }

    /// Whether an instruction makes an address that another block needs, and will make anew.
    fn is_recomputable(&self, inst: Inst, home: Block) -> bool {
        let leaves = |&user: &Inst| self.parent(user) != home || self.is_recomputable(user, home);
        self[inst].results.iter().any(|&result| self.is_traced(result) && self.users(result).iter().any(leaves))
    }

    pub fn defined_in(&self, block: Block) -> impl Iterator<Item = Value> {
        self.params(block).iter().chain(self.insts(block).flat_map(|inst| &self[inst].results)).copied()
    }

    /// Gives each other block that uses an address made in `blocks` its own copy of the computation. The blocks are
    /// in reverse postorder.
    pub fn localise_addresses(&mut self, blocks: &[Block]) {
        let insts: Vec<Inst> = blocks.iter().flat_map(|&block| self.insts(block)).collect();
        // Last to first, so that each copy goes in front of the copies that use it.
        for inst in insts.into_iter().rev() {
            let &[address] = &self[inst].results[..] else { continue };
            if !self.is_traced(address) {
                continue;
            }
            let mut copies = FxHashMap::default();
            for user in InstList::from_slice(self.users(address)) {
                let block = self.parent(user);
                if block != self.parent(inst) {
                    let start: Position = self.start_of(block);
                    let copy =
                        *copies.entry(block).or_insert_with(|| self.duplicate(&mut Cloner::default(), inst, start));
                    self.replace_operand(user, address, self.result(copy));
                }
            }
        }
    }
}
