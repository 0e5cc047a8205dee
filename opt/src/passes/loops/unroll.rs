//! Replaces a small loop of a few turns by a copy of its body for each.
//!
//! ```text
//! for dx in -1...1 { visit(x + dx) }    =>    visit(x - 1); visit(x); visit(x + 1)
//! ```
//!
//! What the copies have in common is computed once. The pass peels turns off the front, which is right for any loop. If
//! the bounds are constants, it leaves it to `simplify` to find that no turn remains.
//!
//! The bounds may also be a constant apart, as in `x - 1...x + 1`, if the counter moves by one. Their arithmetic may
//! have wrapped, so the first turn keeps its test. Once that has passed they are in order, and so exactly that far
//! apart, which decides the other tests.

use silo_ir::{Block, BuiltinOp, Inst, Value};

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
        let Some(Trip { turns, is_relative }) = trip(func, blocks, entry, latch) else { continue };
        // Only in a loop that is itself repeated is there anything to gain.
        let repeats = nest.loops.depth(blocks[0]) > 1 || cx.may_repeat(func);
        if repeats
            && turns * size_of(func, blocks) <= SIZE_LIMIT
            && makes_no_calls(func, &nest, blocks)
            && func.can_merge_copies(blocks)
            && cx.allow(func[latch].location, format_args!("unrolled a loop of {turns} turns"))
        {
            func.localise_addresses(blocks);
            for turn in 1..=turns {
                entry = peel(func, blocks, entry, latch);
                if is_relative && turn > 1 {
                    decide(func, func.parent(entry), turn < turns);
                }
            }
        }
    }
    func.prune_blocks();
}

struct Trip {
    turns: u32,
    /// Whether only the distance between the bounds is known.
    is_relative: bool,
}

fn trip(func: &Editor<'_>, blocks: &[Block], entry: Inst, latch: Inst) -> Option<Trip> {
    let is_invariant =
        |value| func.integer(value).is_some() || func.defining_block(value).is_some_and(|home| !blocks.contains(&home));
    let counter = Counter::of(func, blocks[0], func.parent(latch), is_invariant)?;
    let (_, index) = func.param_position(counter.variable)?;
    let ((start, first), (end, limit)) =
        (offset(func, func[entry].instruction.operands()[index]), offset(func, counter.limit));
    let subtracts = func.builtin(counter.next)?.0 == BuiltinOp::SSubChecked;
    let step = i128::from(func.integer(counter.step)?.signed()) * if subtracts { -1 } else { 1 };
    let is_relative = start.is_some();
    (start == end && (!is_relative || counter.is_monotonic && step.abs() == 1)).then_some(())?;
    let span = limit + i128::from(counter.slack) - first;
    let later_turns = span.checked_div(step).filter(|_| (step > 0) == counter.rises)?;
    let turns = u32::try_from(later_turns + 1).ok();
    Some(Trip { turns: turns.filter(|turns| (1 + u32::from(is_relative)..=MOST_TURNS).contains(turns))?, is_relative })
}

/// A number as some other, or none, plus a constant.
fn offset(func: &Editor<'_>, value: Value) -> (Option<Value>, i128) {
    let number = |value| func.integer(value).map(|integer| i128::from(integer.signed()));
    match (number(value), func.builtin(value)) {
        (Some(constant), _) => (None, constant),
        (_, Some((op, &[left, right]))) => match (op, number(right)) {
            (BuiltinOp::Add | BuiltinOp::SAddChecked, Some(step)) => (Some(left), step),
            (BuiltinOp::Sub | BuiltinOp::SSubChecked, Some(step)) => (Some(left), -step),
            _ => (Some(value), 0),
        },
        _ => (Some(value), 0),
    }
}

/// Makes the test before a latch always lead there, or never.
fn decide(func: &mut Editor<'_>, latch: Block, goes_on: bool) {
    let test = func.incoming(latch)[0];
    let arms = func[test].instruction.successors();
    let (condition, outcome) = (func[test].instruction.operands()[0], (arms[0] == latch) == goes_on);
    let certain = func.before(test, |builder| builder.integer(builder.type_of(condition), -i64::from(outcome)));
    func.replace_operand(test, condition, certain);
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
