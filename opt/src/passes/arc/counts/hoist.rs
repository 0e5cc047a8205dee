//! Moves a release from the start of a join into its predecessors, when one of them has just retained the object.
//!
//! ```text
//! left:                                left:
//!   strong_retain %a                     strong_retain %a
//!   br join(%a)                          strong_release %a
//! right:                        =>       br join(%a)
//!   br join(%b)                        right:
//! join(%x):                              strong_release %b
//!   strong_release %x                    br join(%b)
//! ```
//!
//! The release passes nothing that has an effect or looks into an object, so every path does what it did.
//! `pair-counts` then removes the pair. Linear in the function.

use silo_ir::{Block, Effects, Inst, Instruction, Value};
use smallvec::SmallVec;

use super::{Change, count_change, identity_root, may_need_object, root_change};
use crate::edit::Counting;
use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for block in func.block_order.clone() {
        let Some(release) = func.insts(block).find(|&inst| may_need_object(&func[inst].instruction)) else {
            continue;
        };
        let Some(inputs) = released_inputs(func, block, release) else { continue };
        let cancelling = inputs.iter().filter(|&&(branch, value)| follows_retain(func, branch, value)).count();
        // Each pair that goes pays for two more releases.
        if cancelling > 0 && inputs.len() > 2 * cancelling + usize::from(cx.is_silo()) {
            cx.missed(func[release].location, "left a release below a join: too many paths would need their own");
        } else if cancelling > 0 && cx.allow(func[release].location, "moved a release up to its retain") {
            inputs.into_iter().for_each(|(branch, value)| func.before(branch, |builder| builder.discard(value)));
            func.remove(release);
        }
    }
}

/// What a release at the start of a join comes to on each way into it.
fn released_inputs(func: &Editor<'_>, join: Block, release: Inst) -> Option<SmallVec<[(Inst, Value); 4]>> {
    let (Change::Release, value) = count_change(func, release)? else { return None };
    let is_jump = |&branch: &Inst| matches!(func[branch].instruction, Instruction::Br { .. });
    if func.incoming(join).len() < 2 || !func.incoming(join).iter().all(is_jump) {
        None
    } else if func.defining_block(value) == Some(join) {
        func.phi_inputs(value)
    } else {
        Some(func.distinct_incoming(join).into_iter().map(|branch| (branch, value)).collect())
    }
}

fn follows_retain(func: &Editor<'_>, branch: Inst, value: Value) -> bool {
    let previous = |&inst: &Inst| match func.incoming(func.parent(inst)) {
        &[only] => func.previous_inst(inst).or(Some(only)),
        _ => func.previous_inst(inst),
    };
    let has_effect = |&inst: &Inst| !(func[inst].instruction.effects() - Effects::TERMINATES).is_empty();
    let last = std::iter::successors(Some(branch), previous).take(func.inst_capacity()).find(has_effect);
    last.is_some_and(|last| root_change(func, last) == Some((Change::Retain, identity_root(func, value))))
}
