//! Sends a branch past a test whose outcome its own arguments decide.
//!
//! ```text
//!   %some = enum $Int?, #some, %i                 %some = enum $Int?, #some, %i
//!   br join(%some)                                br body(%i)
//! join(%next):                              =>
//!   switch_enum %next, case #some: body, …
//! ```
//!
//! The block with the test is copied into the predecessor, where the test folds. This is what turns an iterator that
//! returns an optional into a plain loop, and `&&` and `||` into plain branches.
//!
//! A loop's header is passed only on the way out of the loop, so every loop keeps a single entry. In ownership SSA a
//! block is left alone if a borrow would have to be merged afterwards. Each block that is copied is small, and the
//! repair of its values costs a step for each block in which they are live.

use silo_ir::analysis::Loops;
use silo_ir::{Block, Contains, Inst, Instruction, Ownership, Position, Value};
use smallvec::SmallVec;

use super::inline::cost;
use super::simplify::{self, Known};
use crate::analysis::underlying;
use crate::edit::Cloner;
use crate::{Context, Editor};

/// The most that may be copied for each edge, in the inliner's measure.
const COST_LIMIT: u32 = 12;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let candidates: Vec<Block> = func.block_order.iter().copied().filter(|&block| tests_param(func, block)).collect();
    if candidates.is_empty() {
        return;
    }
    func.split_critical_edges();
    let cfg = func.cfg();
    let loops = Loops::new(&cfg, &func.dominators());
    let version = func.version();
    for block in candidates {
        let headed = loops.innermost(block).filter(|&id| loops.header(id) == block);
        let keeps_loop = |from: Block, to: Block| {
            headed.is_none_or(|id| cfg.is_reachable(to) && !loops.contains(id, to) && loops.contains(id, from))
        };
        let decided = func.distinct_incoming(block).into_iter().filter_map(|branch| {
            let arm = decided_arm(func, block, branch)?;
            keeps_loop(func.parent(branch), func.successors(block)[arm]).then_some((branch, arm))
        });
        let decided: SmallVec<[_; 4]> = decided.collect();
        if !decided.is_empty()
            && can_copy(func, block)
            && cx.allow(func[func.end_of(block)].location, "threaded a jump past a decided test")
        {
            thread(func, block, &decided);
        }
    }
    if func.version() != version {
        func.prune_blocks();
    }
}

fn tests_param(func: &Editor<'_>, block: Block) -> bool {
    func.incoming(block).len() > 1 && func.incoming(block).iter().any(|&edge| decided_arm(func, block, edge).is_some())
}

/// The index of the successor to which `block` goes when `branch` enters it.
fn decided_arm(func: &Editor<'_>, block: Block, branch: Inst) -> Option<usize> {
    let Instruction::Br { target } = &func[branch].instruction else { return None };
    if target.args.is_empty() || func.parent(branch) == block {
        return None;
    }
    let argument = |value: Value| {
        let value = underlying(func, value);
        func.params(block).iter().position(|&param| param == value).map(|index| target.args[index])
    };
    let test = &func[func.last_inst(block)?].instruction;
    let tested = simplify::tested_value(test)?;
    let known = match argument(tested) {
        Some(argument) => Known::of(func, argument)?,
        None => {
            let inst = func.defining_inst(tested).filter(|&inst| func.block_of(inst) == Some(block))?;
            Known::result_of(func, inst, |operand| Known::of(func, argument(operand).unwrap_or(operand)))?
        }
    };
    known.arm_of(test)
}

fn can_copy(func: &Editor<'_>, block: Block) -> bool {
    let is_local = |value: Value| func.users(value).iter().all(|&user| func.parent(user) == block);
    let can_merge = |value: Value| {
        let is_merged_freely = matches!(func[value].ownership, Ownership::Owned | Ownership::None)
            && !(func.has_ownership() && func.is_traced(value))
            && !matches!(
                func.defining_instruction(value),
                Some(Instruction::BeginApply { .. } | Instruction::PartialApply { on_stack: true, .. })
            );
        !func[value].ty.contains(Contains::OPENED) && (is_merged_freely || is_local(value))
    };
    let test = &func[func.end_of(block)].instruction;
    let lends_payload = matches!(test.forwarded_ownership(func), Ownership::Guaranteed | Ownership::Unowned);
    let mut total = 0;
    !lends_payload
        && func.insts(block).all(|inst| {
            total += cost::of(&func[inst].instruction);
            total <= COST_LIMIT + cost::of(test)
        })
        && func.defined_in(block).all(can_merge)
        && func.can_merge_copies(&[block])
}

fn thread(func: &mut Editor<'_>, block: Block, decided: &[(Inst, usize)]) {
    func.localise_addresses(&[block]);
    let test = func.end_of(block);
    let (insts, defined): (Vec<_>, Vec<_>) = (func.insts(block).collect(), func.defined_in(block).collect());
    let targets = func.successors(block);
    let mut arms: SmallVec<[usize; 4]> = decided.iter().map(|&(_, arm)| arm).collect();
    arms.sort_unstable();
    arms.dedup();
    for arm in arms {
        func.split_edge(test, arm);
    }

    let mut copies = Vec::new();
    for &(branch, arm) in decided {
        // A block of its own keeps the copy apart from what the predecessor uses of an earlier turn of a loop.
        let copy = func.add_block();
        let mut cloner = Cloner::default();
        cloner.values.extend(func.params(block).iter().copied().zip(func[branch].instruction.operands()));
        func.set_jump(branch, copy, []);
        for &inst in &insts {
            func.duplicate(&mut cloner, inst, Position::End(copy));
        }
        func.take_arm(func.end_of(copy), arm, targets[arm]);
        copies.push((copy, cloner));
    }
    let is_dead = func.incoming(block).is_empty();
    if is_dead {
        let abandoned = func.successors(block);
        func.set(test, Instruction::Unreachable {});
        abandoned.into_iter().for_each(|arm| func.clear_unreached(arm));
    }
    func.merge_copies(block, &defined, &copies);
    if is_dead {
        func.clear_block(block);
    }
}
