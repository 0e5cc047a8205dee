//! Passes over loops, once ownership has been lowered.

pub mod hoist;
mod invariance;
pub mod rotate;
mod slow_copy;

use std::rc::Rc;

use silo_ir::analysis::{Cfg, Coldness, Loops};
use silo_ir::{Block, Inst, Position};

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
