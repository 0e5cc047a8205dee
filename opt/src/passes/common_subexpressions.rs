//! Reuses the result of an earlier instruction that computes the same thing.
//!
//! ```text
//! %a = builtin "sadd_checked"(%i, %one)          %a = builtin "sadd_checked"(%i, %one)
//! %b = builtin "sadd_checked"(%i, %one)    =>    apply %use(%a, %a)
//! apply %use(%a, %b)
//! ```
//!
//! The earlier one must dominate the later, and neither may touch memory. They may trap, since the first would have.
//! In ownership SSA, equal operands mean the same borrow scope, so a projection can be shared, but what is owned
//! cannot. One walk of the dominator tree, with a hash table.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use silo_ir::{Effects, Inst, Instruction, Ownership};

use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let dominators = (func.block_order.len() > 1).then(|| func.dominators());
    let blocks = dominators.as_ref().map_or_else(|| func.block_order.clone(), |tree| tree.preorder().to_vec());
    let shares_literals = cx.is_silo() && !func.has_ownership();
    // In preorder, an entry that does not dominate the current block dominates no later one, and can be overwritten.
    let mut latest = HashTable::<(u64, Inst)>::with_capacity(func.inst_capacity() / 4);
    for block in blocks {
        let mut next = func.first_inst(block);
        while let Some(inst) = next {
            next = func.next_inst(inst);
            if !is_repeatable(func, inst) {
                continue;
            }
            let hash = FxBuildHasher.hash_one(&func[inst].instruction);
            let is_same = |&(_, other): &(u64, Inst)| {
                func[other].instruction == func[inst].instruction && func[other].attributes == func[inst].attributes
            };
            let (_, earlier) = latest.entry(hash, is_same, |entry| entry.0).or_insert((hash, inst)).into_mut();
            if *earlier != inst
                && dominators.as_ref().is_none_or(|tree| tree.dominates(func.parent(*earlier), block))
                && cx.allow(func[inst].location, "reused an earlier result")
            {
                func.remove(inst);
                for (old, new) in func[inst].results.clone().into_iter().zip(func[*earlier].results.clone()) {
                    func.replace_uses(old, new);
                }
            } else {
                *earlier = inst;
                // The back end makes a literal anew at each use, so it may as well stand where all can share it.
                if shares_literals
                    && block != func.entry()
                    && matches!(func[inst].instruction, Instruction::IntegerLiteral { .. })
                {
                    func.move_to(inst, func.start_of(func.entry()));
                }
            }
        }
    }
}

fn is_repeatable(func: &Editor<'_>, inst: Inst) -> bool {
    let data = &func[inst];
    (data.instruction.effects() - Effects::TRAPS).is_empty()
        && data.results.iter().all(|&result| matches!(func[result].ownership, Ownership::None | Ownership::Guaranteed))
        && (!func.has_ownership() || data.instruction.forwarded_ownership(func) != Ownership::Owned)
        && !matches!(data.instruction, Instruction::MoveValue { .. } | Instruction::MarkDependence { .. })
}
