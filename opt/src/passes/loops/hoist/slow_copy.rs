//! A copy of a loop's body that takes whichever turns the loop itself is no longer fit for.
//!
//! ```text
//!            ┌──────────────────────────────┐
//! entry ─► guards ──► fast loop ─► exit     │
//!            │            │ cold path       │
//!            └─────► one slow turn ─────────┘
//! ```
//!
//! The slow turn has every check and every cold path of the original, so a program traps and prints exactly as it did.
//! After it the guards are tried again: an array that was shared is unique by then.

use silo_ir::{Block, Edge, Inst, Instruction, Position, Type, Value};

use crate::Editor;
use crate::passes::loops::copy::LoopCopy;
use crate::passes::loops::funnel;

pub struct SlowCopy {
    /// Starts a slow turn, and has no parameters.
    entry: Block,
}

impl SlowCopy {
    /// Copies a loop whose only way in is `entry`, and moves its cold blocks to the copy. Gives the branch that now
    /// enters the fast loop. `blocks` are in reverse postorder, and their addresses have been localised.
    pub fn new(func: &mut Editor<'_>, entry: Inst, blocks: &[Block], cold: &[Block]) -> (Self, Inst) {
        let header = blocks[0];
        let retry = funnel(func, &[entry], header);
        let copy = LoopCopy::new(func, blocks);
        let slow_header = copy.block(header);
        for latch in func.distinct_incoming(slow_header) {
            func.redirect(latch, slow_header, retry);
        }

        let this = Self { entry: func.add_block() };
        let params = func.params(retry).to_vec();
        func.build(Position::End(this.entry), |builder| builder.jump(slow_header, params));
        // A guard that never fails keeps the whole copy in the graph, for the guards that are yet to come.
        let fast_entry = func.end_of(retry);
        let never = func.before(fast_entry, |builder| builder.integer(Type::bit(), 0));
        this.guard(func, fast_entry, never, true);

        for &block in cold {
            for branch in func.distinct_incoming(block) {
                func.redirect(branch, block, copy.block(block));
            }
        }
        cold.iter().for_each(|&block| func.clear_block(block));
        copy.merge(func);
        (this, fast_entry)
    }

    /// Takes a slow turn, in the place of going on at `entry`, if the condition has the value `fails_if`.
    pub fn guard(&self, func: &mut Editor<'_>, entry: Inst, condition: Value, fails_if: bool) {
        let (block, passed, failed) = (func.parent(entry), func.add_block(), func.add_block());
        func.move_to(entry, Position::End(passed));
        func.build(Position::End(failed), |builder| builder.jump(self.entry, []));
        let (on_true, on_false) = if fails_if { (failed, passed) } else { (passed, failed) };
        let test =
            Instruction::CondBr { condition, on_true: Edge::new(on_true, []), on_false: Edge::new(on_false, []) };
        func.build(Position::End(block), |builder| builder.push(test));
    }
}
