//! Moves a loop's test from its top to its bottom.
//!
//! ```text
//!   br test(%zero)                        cond_br (%zero < %n), body(%zero), done
//! test(%i):                             body(%i):
//!   cond_br (%i < %n), body, done   =>    …
//! body:                                   cond_br (%next < %n), body(%next), done
//!   … br test(%next)
//! ```
//!
//! The header is copied to the way in, so each turn takes one branch and not two, and the start of the body is certain
//! to run once the loop is entered. Only a small header is copied, and only if the loop has no test at its bottom,
//! or has there only a way out early, as a search does. Other passes look for the test of a counter at the bottom.

use silo_ir::analysis::Loop;
use silo_ir::{Block, Inst, Position};

use super::{Nest, funnel, size_of};
use crate::analysis::Counter;
use crate::edit::Cloner;
use crate::passes::simplify::tested_value;
use crate::{Context, Editor};

const COST_LIMIT: u32 = 12;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let nest = Nest::of(func, cx);
    let is_entry = |func: &Editor<'_>, id, branch: Inst| !nest.loops.contains(id, func.parent(branch));
    let plan = |id: Loop| {
        let header = nest.loops.header(id);
        (header, func.incoming(header).iter().copied().filter(|&branch| is_entry(func, id, branch)).collect::<Vec<_>>())
    };
    let plans: Vec<_> =
        nest.loops.inner_to_outer().filter(|&id| is_worth_rotating(func, &nest, id)).map(plan).collect();
    for (header, entries) in &plans {
        if func.can_merge_copies(&[*header]) && cx.allow(func[func.end_of(*header)].location, "rotated a loop") {
            rotate(func, *header, entries);
        }
    }
    func.prune_blocks();
}

fn is_worth_rotating(func: &Editor<'_>, nest: &Nest, id: Loop) -> bool {
    let Nest { cfg, loops, coldness } = nest;
    let header = loops.header(id);
    let exits =
        |block: Block| cfg.successors(block).iter().any(|&next| !loops.contains(id, next) && !coldness.is_cold(next));
    let is_light = |block: Block| size_of(func, &[block]) == 0;
    let counts = |latch: Block| Counter::of(func, header, latch, |_| true).is_some();
    let tests_at_bottom = |latch: Block| {
        is_light(latch)
            && cfg.single_predecessor(latch).is_some_and(exits)
            && (counts(latch) || cfg.single_predecessor(latch) == Some(header) || !compares_variable(func, header))
    };
    !coldness.is_cold(header)
        && exits(header)
        && tested_value(&func[func.end_of(header)].instruction).is_some()
        && cfg.successors(header).iter().filter(|&&next| loops.contains(id, next)).count() == 1
        && !loops.latches(cfg, id).all(tests_at_bottom)
        && size_of(func, &[header]) <= COST_LIMIT
}

/// Whether a header branches on a comparison of one of its parameters.
fn compares_variable(func: &Editor<'_>, header: Block) -> bool {
    let comparison = tested_value(&func[func.end_of(header)].instruction).and_then(|tested| func.builtin(tested));
    comparison.is_some_and(|(_, args)| args.iter().any(|arg| func.params(header).contains(arg)))
}

fn rotate(func: &mut Editor<'_>, header: Block, entries: &[Inst]) {
    func.localise_addresses(&[header]);
    let (insts, defined): (Vec<_>, Vec<_>) = (func.insts(header).collect(), func.defined_in(header).collect());
    let copy = funnel(func, entries, header);
    func.remove(func.end_of(copy));
    let mut cloner = Cloner::default();
    cloner.values.extend(func.params(header).iter().copied().zip(func.params(copy).iter().copied()));
    for inst in insts {
        func.duplicate(&mut cloner, inst, Position::End(copy));
    }
    func.split_critical_edges_from(header);
    func.split_critical_edges_from(copy);
    func.merge_copies(header, &defined, &[(copy, cloner)]);
}
