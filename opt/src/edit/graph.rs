//! What is known of the control-flow graph, kept from one pass to the next until a terminator changes.

use std::cell::OnceCell;
use std::rc::Rc;

use cranelift_entity::EntitySet;
use silo_ir::analysis::{Cfg, Dominators};
use silo_ir::{Block, Function};

use super::Editor;

#[derive(Default)]
pub(super) struct Graph {
    cfg: OnceCell<Rc<Cfg>>,
    dominators: OnceCell<Rc<Dominators>>,
    pub(super) is_pruned: bool,
    pub(super) is_split: bool,
}

impl Editor<'_> {
    /// The graph as it is now. The answer does not follow later edits.
    pub fn cfg(&self) -> Rc<Cfg> {
        Rc::clone(self.graph.cfg.get_or_init(|| Rc::new(Cfg::new(self))))
    }

    pub fn dominators(&self) -> Rc<Dominators> {
        Rc::clone(self.graph.dominators.get_or_init(|| Rc::new(Dominators::new(&self.cfg()))))
    }
}

/// The order of [`Cfg::reverse_postorder`], for much less than the cost of a [`Cfg`], and the set of those blocks.
pub(super) fn reachable_blocks(func: &Function) -> (Vec<Block>, EntitySet<Block>) {
    let mut order = Vec::with_capacity(func.block_order.len());
    let mut reached = EntitySet::with_capacity(func.block_capacity());
    reached.insert(func.entry());
    let mut path = vec![(func.entry(), func.successors(func.entry()))];
    while let Some((block, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if reached.insert(next) => path.push((next, func.successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    (order, reached)
}
