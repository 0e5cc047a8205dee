//! Replaces a small loop of a few turns by a copy of its body for each.
//!
//! ```text
//! for dx in -1...1 { visit(x + dx) }    =>    visit(x - 1); visit(x); visit(x + 1)
//! ```
//!
//! The counter is a constant in each copy, and what the copies have in common is computed once. The pass only peels
//! turns off the front, which is right for any loop, and leaves it to `simplify` to find that none remains.

use silo_ir::{Block, BuiltinOp, Inst};

use super::copy::LoopCopy;
use super::{Nest, makes_no_calls, size_of};
use crate::analysis::Counter;
use crate::{Context, Editor};

const MOST_TURNS: u32 = 8;
/// For all the copies together.
const SIZE_LIMIT: u32 = 250;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let nest = Nest::of(func, cx);
    for blocks in nest.innermost() {
        let &[first, second] = func.incoming(blocks[0]) else { continue };
        let (mut entry, latch) = if blocks.contains(&func.parent(first)) { (second, first) } else { (first, second) };
        let Some(turns) = turns(func, blocks[0], entry, latch) else { continue };
        // Only in a loop that is itself repeated is there anything to gain.
        let repeats = nest.loops.depth(blocks[0]) > 1 || cx.may_repeat(func);
        if repeats
            && turns * size_of(func, blocks) <= SIZE_LIMIT
            && makes_no_calls(func, &nest, blocks)
            && func.can_merge_copies(blocks)
            && cx.allow(func[latch].location, format_args!("unrolled a loop of {turns} turns"))
        {
            func.localise_addresses(blocks);
            (0..turns).for_each(|_| entry = peel(func, blocks, entry, latch));
        }
    }
    func.prune_blocks();
}

fn turns(func: &Editor<'_>, header: Block, entry: Inst, latch: Inst) -> Option<u32> {
    let counter = Counter::of(func, header, func.parent(latch), |value| func.integer(value).is_some())?;
    let number = |value| func.integer(value).map(|integer| i128::from(integer.signed()));
    let (_, index) = func.param_position(counter.variable)?;
    let first = number(func[entry].instruction.operands()[index])?;
    let last = number(counter.limit)? + i128::from(counter.slack);
    let subtracts = func.builtin(counter.next)?.0 == BuiltinOp::SSubChecked;
    let step = if subtracts { -number(counter.step)? } else { number(counter.step)? };
    let later_turns = (last - first).checked_div(step).filter(|_| (step > 0) == counter.rises)?;
    u32::try_from(later_turns + 1).ok().filter(|turns| (1..=MOST_TURNS).contains(turns))
}

/// Puts a copy of the body on the way into the loop, and gives the branch that enters it now.
fn peel(func: &mut Editor<'_>, blocks: &[Block], entry: Inst, latch: Inst) -> Inst {
    let (header, copy) = (blocks[0], LoopCopy::new(func, blocks));
    let onward = func.end_of(copy.block(func.parent(latch)));
    func.redirect(entry, header, copy.block(header));
    func.redirect(onward, copy.block(header), header);
    copy.merge(func);
    onward
}
