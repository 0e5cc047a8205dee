//! Loops that count: a variable moves by a fixed step, until a test at the bottom finds it past a fixed limit.

use silo_ir::{Block, BuiltinOp, Instruction, Value};

use super::{mirrored, opposite};
use crate::Editor;

#[derive(Clone, Copy, PartialEq)]
pub struct Counter {
    /// The header's parameter.
    pub variable: Value,
    /// What the latch passes to it: the variable plus or minus `step`.
    pub next: Value,
    pub step: Value,
    /// Whether the step must be at least zero, and not at most, for the variable to move towards the limit.
    pub step_is_natural: bool,
    pub rises: bool,
    pub limit: Value,
    /// Every turn after the first finds the variable at or before `limit + slack`.
    pub slack: i64,
    /// Whether it never moves away from the limit, given that it starts at or before it.
    pub is_monotonic: bool,
}

impl Counter {
    pub fn of(func: &Editor<'_>, header: Block, latch: Block, is_invariant: impl Fn(Value) -> bool) -> Option<Self> {
        use BuiltinOp::*;
        let (op, left, right) = comparison_on_entry(func, latch)?;
        let (op, tested, limit) = if is_invariant(right) { (op, left, right) } else { (mirrored(op)?, right, left) };
        let mut pairs = func.params(header).iter().copied().zip(func.jump_of(latch)?.args.iter().copied());
        let (variable, next) = pairs.find(|&(variable, next)| tested == variable || tested == next)?;
        let (stepping @ (Add | SAddChecked | SSubChecked), &[operand, step]) = func.builtin(next)? else { return None };
        let (rises, mut slack) = match op {
            SLt => (true, -1),
            SLe => (true, 0),
            SGt => (false, 1),
            SGe => (false, 0),
            _ => return None,
        };
        let step_is_natural = rises == (stepping != SSubChecked);
        let fixed_step = func.integer(step).map(|step| step.signed());
        let creeps = slack != 0 && fixed_step == Some(if step_is_natural { 1 } else { -1 });
        if tested == variable {
            // The test comes before the step, which must take the variable no further than the limit itself.
            slack = creeps.then_some(0)?;
        }
        let is_towards_limit = fixed_step.is_some_and(|step| (step >= 0) == step_is_natural);
        let is_monotonic = creeps || is_towards_limit && stepping != Add;
        let is_counter = operand == variable && is_invariant(step) && is_invariant(limit);
        is_counter.then_some(Self { variable, next, step, step_is_natural, rises, limit, slack, is_monotonic })
    }
}

/// The integer comparison that holds whenever a block is entered, by the branch that leads there.
pub fn comparison_on_entry(func: &Editor<'_>, block: Block) -> Option<(BuiltinOp, Value, Value)> {
    let &[branch] = func.incoming(block) else { return None };
    let Instruction::CondBr { condition, ref on_true, .. } = func[branch].instruction else { return None };
    let (op, &[left, right]) = func.builtin(condition)? else { return None };
    let contrary = opposite(op)?;
    Some((if on_true.block == block { op } else { contrary }, left, right))
}
