//! Replaces a branch that only picks between values by a `select`, which cannot be mispredicted.
//!
//! ```text
//!   cond_br %is_odd, count, skip
//! count: br join(sadd_checked(%n, 1))    =>    br join(sadd_checked(%n, select(%is_odd, 1, 0)))
//! skip:  br join(%n)
//! ```
//!
//! Both arms then always run, so they must be short and safe to run at any time. A checked operation is made safe by
//! giving it an operand that changes nothing whenever its arm would not have run. Linear in the blocks.

use silo_ir::layout::Layouts;
use silo_ir::{Block, BuiltinOp, Effects, Inst, Instruction, Position, Scalar, Value};

use super::inline::cost;
use crate::analysis::{Base, Place, Region, wrapping_form};
use crate::{Context, Editor};

/// For both arms and the selects together. A test for equality mostly goes one way, and so is mostly predicted.
const COST_LIMIT: u32 = 6;
const EQUALITY_COST_LIMIT: u32 = 3;
/// Of a checked multiplication, for which both arms would have to wait.
const PRODUCT_COST: u32 = 5;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    if !cx.is_silo() {
        return;
    }
    let layouts = Layouts::new(func.declarations);
    for index in (0..func.block_order.len()).rev() {
        let Some(branch) = func.last_inst(func.block_order[index]) else { continue };
        let Instruction::CondBr { condition, ref on_true, ref on_false } = func[branch].instruction else { continue };
        let arms = [on_true.block, on_false.block];
        let limit = if tests_equality(func, condition) { EQUALITY_COST_LIMIT } else { COST_LIMIT };
        if cost_without_branch(func, &layouts, arms).is_some_and(|cost| cost <= limit)
            && cx.allow(func[branch].location, "replaced a branch by selects")
        {
            convert(func, branch, condition, arms);
        }
    }
    func.prune_blocks();
}

/// A test of some bits does not count: those are as good as random.
fn tests_equality(func: &Editor<'_>, condition: Value) -> bool {
    matches!(func.builtin(condition), Some((BuiltinOp::Eq | BuiltinOp::Ne, &[left, _]))
        if !matches!(func.builtin(left), Some((BuiltinOp::And, _))))
}

fn body_of(func: &Editor<'_>, arm: Block) -> Vec<Inst> {
    func.insts(arm).filter(|&inst| inst != func.end_of(arm)).collect()
}

/// The left operand of a checked operation whose only use is to be passed on by its arm.
fn value_if_skipped(func: &Editor<'_>, arm: Block, value: Value) -> Option<Value> {
    let (op, args) = func.builtin(value).filter(|_| func.defining_block(value) == Some(arm))?;
    (op.effects() == Effects::TRAPS && args.len() == 2).then(|| args[0])
}

/// The one of a pair of arguments that is right for both arms, once both have run.
fn common_value(func: &Editor<'_>, arms: [Block; 2], first: Value, second: Value) -> Option<Value> {
    if first == second || value_if_skipped(func, arms[0], first) == Some(second) {
        return Some(first);
    }
    (value_if_skipped(func, arms[1], second) == Some(first)).then_some(second)
}

fn cost_without_branch(func: &Editor<'_>, layouts: &Layouts<'_>, arms: [Block; 2]) -> Option<u32> {
    let (first, second) = (func.jump_of(arms[0])?, func.jump_of(arms[1])?);
    let is_private = |&arm: &Block| func.incoming(arm).len() == 1 && func.params(arm).is_empty();
    if first.block != second.block || !arms.iter().all(is_private) {
        return None;
    }
    let mut total = 0;
    for (&a, &b) in first.args.iter().zip(&second.args).filter(|&(&a, &b)| common_value(func, arms, a, b).is_none()) {
        let cost = match func.declarations.scalar(func[a].ty) {
            Some(Scalar::Int(_)) => 1,
            // It gains only as a minimum, as a maximum or in vectors, so nothing is risked for it.
            Some(Scalar::Float(_)) => COST_LIMIT,
            None => layouts.of(func[a].ty).is_ok_and(|layout| layout.is_one_word()).then_some(1)?,
        };
        total += (!func.is_traced(a) && !func.is_traced(b)).then_some(cost)?;
    }
    for inst in arms.iter().flat_map(|&arm| func.insts_reversed(arm).skip(1)) {
        total += match func[inst].instruction {
            Instruction::Builtin { op: BuiltinOp::SMulChecked | BuiltinOp::UMulChecked, .. } => PRODUCT_COST,
            Instruction::Builtin { op, .. } if op.effects() == Effects::TRAPS => wrapping_form(op).map(|_| 2)?,
            Instruction::Load { address, .. } => is_field_of_live_object(func, arms, address).then_some(1)?,
            ref other => func.can_speculate(inst).then(|| cost::of(other))?,
        };
    }
    Some(total)
}

/// An object from before the branch has its fields whichever way that goes.
fn is_field_of_live_object(func: &Editor<'_>, arms: [Block; 2], address: Value) -> bool {
    let place = Place::of(func, address);
    let Base::Object(object, Region::Field(..) | Region::Box(_)) = place.base else { return false };
    let is_new = |made: &Instruction| made.effects().contains(Effects::ALLOCATES);
    place.is_exact()
        && func.defining_block(object).is_some_and(|home| !arms.contains(&home))
        && !func.defining_instruction(object).is_some_and(is_new)
}

fn convert(func: &mut Editor<'_>, branch: Inst, condition: Value, arms: [Block; 2]) {
    let [first, second] = arms.map(|arm| func.jump_of(arm).expect("each arm ends in a jump").clone());
    let pairs = first.args.iter().zip(&second.args);
    let choices: Vec<_> = pairs.map(|(&a, &b)| (common_value(func, arms, a, b), a, b)).collect();
    for (arm, runs_if) in arms.into_iter().zip([true, false]) {
        for inst in body_of(func, arm) {
            func.move_to(inst, Position::Before(branch));
            disarm(func, inst, condition, runs_if);
        }
        func.clear_block(arm);
    }
    let args: Vec<_> = func.before(branch, |builder| {
        let select = |(common, a, b): (Option<Value>, _, _)| {
            common.unwrap_or_else(|| builder.operate(BuiltinOp::Select, &[condition, a, b], builder.type_of(a)))
        };
        choices.into_iter().map(select).collect()
    });
    func.set_jump(branch, first.block, args);
}

/// Makes a checked operation give its left operand unless the condition has the value `runs_if`.
fn disarm(func: &mut Editor<'_>, inst: Inst, condition: Value, runs_if: bool) {
    let Instruction::Builtin { op, ref args, ty, .. } = func[inst].instruction else { return };
    let Some((plain, _)) = wrapping_form(op).filter(|_| op.effects() == Effects::TRAPS) else { return };
    let (left, right) = (args[0], args[1]);
    let right = func.before(inst, |builder| {
        let identity = builder.integer(builder.type_of(right), (plain == BuiltinOp::Mul).into());
        let choices = if runs_if { [condition, right, identity] } else { [condition, identity, right] };
        builder.operate(BuiltinOp::Select, &choices, builder.type_of(right))
    });
    func.set(inst, Instruction::operation(op, &[left, right], ty));
}
