//! Replaces a branch that only picks between numbers by a `select`, which cannot be mispredicted.
//!
//! ```text
//!   cond_br %less, first, second
//! first:  br join(%a)                 =>    %least = builtin "select"(%less, %a, %b)
//! second: br join(%b)                       br join(%least)
//! ```
//!
//! Both arms then always run, so they must be short and safe to run at any time. Linear in the blocks.

use silo_ir::{Block, BuiltinOp, Instruction, Position, Scalar, Value};

use super::inline::cost;
use crate::edit::Arithmetic;
use crate::{Context, Editor};

/// For both arms and the selects together.
const COST_LIMIT: u32 = 4;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    if !cx.is_silo() {
        return;
    }
    let version = func.version();
    for index in (0..func.block_order.len()).rev() {
        let Some(branch) = func.last_inst(func.block_order[index]) else { continue };
        let Instruction::CondBr { condition, ref on_true, ref on_false } = func[branch].instruction else { continue };
        let arms = [on_true.block, on_false.block];
        let Some((join, choices)) = plan(func, arms) else { continue };
        if !cx.allow(func[branch].location, "replaced a branch by selects") {
            continue;
        }
        for arm in arms {
            func.remove(func.end_of(arm));
            while let Some(inst) = func.first_inst(arm) {
                func.move_to(inst, Position::Before(branch));
            }
        }
        let args: Vec<_> = func.before(branch, |builder| {
            let select = |(a, b)| {
                if a == b { a } else { builder.operate(BuiltinOp::Select, &[condition, a, b], builder.type_of(a)) }
            };
            choices.into_iter().map(select).collect()
        });
        func.set_jump(branch, join, args);
    }
    if func.version() != version {
        func.prune_blocks();
    }
}

/// The block at which both arms meet, and what each passes to it.
fn plan(func: &Editor<'_>, arms: [Block; 2]) -> Option<(Block, Vec<(Value, Value)>)> {
    let (first, second) = (func.jump_of(arms[0])?, func.jump_of(arms[1])?);
    let is_private = |&arm: &Block| func.incoming(arm).len() == 1 && func.params(arm).is_empty();
    if first.block != second.block || !arms.iter().all(is_private) {
        return None;
    }
    let choices: Vec<_> = first.args.iter().copied().zip(second.args.iter().copied()).collect();
    let mut total = 0;
    for &(a, b) in choices.iter().filter(|(a, b)| a != b) {
        let is_integer = matches!(func.declarations.scalar(func[a].ty)?, Scalar::Int(_));
        total += (is_integer && !func.is_traced(a) && !func.is_traced(b)).then_some(1)?;
    }
    for inst in arms.iter().flat_map(|&arm| func.insts_reversed(arm).skip(1)) {
        total += func.can_speculate(inst).then(|| cost::of(&func[inst].instruction))?;
    }
    (total <= COST_LIMIT).then_some((first.block, choices))
}
