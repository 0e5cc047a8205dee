//! Copying the blocks of a loop.

use silo_ir::{Block, Position, Value};

use crate::Editor;
use crate::edit::{Cloner, Variable};

/// A copy that nothing leads to yet. Its maker redirects edges, and then merges it.
#[must_use]
pub struct LoopCopy {
    cloner: Cloner,
    blocks: Vec<Block>,
    defined: Vec<(Block, Value)>,
}

impl LoopCopy {
    /// `blocks` are in reverse postorder, and their addresses have been localised.
    pub fn new(func: &mut Editor<'_>, blocks: &[Block]) -> Self {
        let defined =
            blocks.iter().flat_map(|&block| func.defined_in(block).map(move |value| (block, value))).collect();
        let mut cloner = Cloner::default();
        for &block in blocks {
            let copy = func.add_block();
            cloner.blocks.insert(block, copy);
            for param in func.params(block).to_vec() {
                cloner.values.insert(param, func.add_param(copy, func[param].ty, func[param].ownership));
            }
        }
        for block in blocks {
            let end = Position::End(cloner.blocks[block]);
            for inst in func.insts(*block).collect::<Vec<_>>() {
                func.duplicate(&mut cloner, inst, end);
            }
        }
        Self { cloner, blocks: blocks.to_vec(), defined }
    }

    pub fn block(&self, original: Block) -> Block {
        self.cloner.blocks[&original]
    }

    /// Gives each use outside a value's own block whichever version of it has run last.
    pub fn merge(self, func: &mut Editor<'_>) {
        for &block in &self.blocks {
            func.split_critical_edges_from(block);
            func.split_critical_edges_from(self.block(block));
        }
        let mut repairs = Vec::new();
        for &(home, value) in &self.defined {
            let versions = [(home, value), (self.block(home), self.cloner.value(value))];
            let mut uses = Vec::new();
            for (home, value) in versions {
                uses.extend(
                    func.users(value).iter().filter(|&&user| func.parent(user) != home).map(|&user| (user, value)),
                );
            }
            if !uses.is_empty() {
                let mut variable = Variable::new(func[value].ty, func[value].ownership);
                versions.into_iter().for_each(|(block, value)| variable.define(block, value));
                repairs.push(func.detach(&uses, variable));
            }
        }
        repairs.into_iter().for_each(|repair| repair.finish(func));
    }
}
