//! Passes over loops, once ownership has been lowered.

mod copy;
pub mod counters;
pub mod hoist;
pub mod rotate;
pub mod unroll;

use std::rc::Rc;

use rustc_hash::FxHashSet;
use silo_ir::analysis::{Cfg, Coldness, Loops};
use silo_ir::{Block, Effects, Inst, Position};

use super::inline::cost;
use crate::{Context, Editor};

/// The loops of a function, as they were when a pass began.
struct Nest {
    cfg: Rc<Cfg>,
    loops: Loops,
    coldness: Coldness,
}

impl Nest {
    fn of(func: &mut Editor<'_>, cx: &Context<'_>) -> Self {
        func.prune_blocks();
        func.split_critical_edges();
        let cfg = func.cfg();
        Self { loops: Loops::new(&cfg, &func.dominators()), coldness: Coldness::new(func, &cfg, cx.module), cfg }
    }

    /// The blocks of each loop that is not cold and holds no other, header first.
    fn innermost(&self) -> impl Iterator<Item = &[Block]> {
        let outer: FxHashSet<_> = self.loops.inner_to_outer().filter_map(|id| self.loops.parent(id)).collect();
        let innermost = self.loops.inner_to_outer().filter(move |id| !outer.contains(id));
        innermost.map(|id| self.loops.blocks(id)).filter(|blocks| !self.coldness.is_cold(blocks[0]))
    }
}

/// In the inliner's measure.
fn size_of(func: &Editor<'_>, blocks: &[Block]) -> u32 {
    blocks.iter().flat_map(|&block| func.insts(block)).map(|inst| cost::of(&func[inst].instruction)).sum()
}

/// A loop that makes calls, other than on its cold paths, gains too little from being copied.
fn makes_no_calls(func: &Editor<'_>, nest: &Nest, blocks: &[Block]) -> bool {
    let mut hot = blocks.iter().filter(|&&block| !nest.coldness.is_cold(block)).flat_map(|&block| func.insts(block));
    !hot.any(|inst| func[inst].instruction.effects().contains(Effects::CALLS))
}

/// Puts a new block with the same parameters between some plain branches and their target.
fn funnel(func: &mut Editor<'_>, branches: &[Inst], target: Block) -> Block {
    let block = func.add_block();
    let types: Vec<_> = func.params(target).iter().map(|&param| func[param]).collect();
    let params: Vec<_> = types.into_iter().map(|param| func.add_param(block, param.ty, param.ownership)).collect();
    func.build(Position::End(block), |builder| builder.jump(target, params));
    branches.iter().for_each(|&branch| func.redirect(branch, target, block));
    block
}
