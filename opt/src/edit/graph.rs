//! What is known of the control-flow graph, kept from one pass to the next until a terminator changes.

use std::cell::OnceCell;
use std::rc::Rc;

use silo_ir::analysis::{Cfg, Dominators};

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
