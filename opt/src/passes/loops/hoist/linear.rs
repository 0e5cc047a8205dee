//! Checks on linear functions of a loop's counter.
//!
//! Such a function moves one way as the counter does, provided that it overflows at neither end. So a comparison with
//! a fixed bound holds in every turn if it holds for the counter's first and last values.

use rustc_hash::FxHashSet;
use silo_ir::{Block, BuiltinOp, Inst, Instruction, Type, Value};

use super::{Hoister, reporting_form};
use crate::analysis::{Counter, mirrored, opposite, wrapping_form};

/// Fails if a linear value compares so with a fixed one. It passes between any two values for which it passes.
struct Test {
    fails_if: BuiltinOp,
    varying: Value,
    fixed: Value,
}

impl Hoister<'_, '_, '_> {
    pub(super) fn counter(&self) -> Option<Counter> {
        let header = self.blocks[0];
        let latches: Vec<Block> = self.func.predecessors(header).filter(|block| self.blocks.contains(block)).collect();
        let &[latch] = &latches[..] else { return None };
        Counter::of(self.func, header, latch, |value| self.is_invariant(value))
    }

    pub(super) fn hoist_linear_checks(&mut self) {
        let Some(counter) = self.counter() else { return };
        let mut linear = FxHashSet::from_iter([counter.variable]);
        let mut checks = Vec::new();
        let mut is_steered = false;
        for inst in self.insts() {
            let test = self.linear_test(inst, &linear);
            match self.func[inst].instruction {
                Instruction::Builtin { op, ref args, .. } if self.is_linear(op, args, &linear) => {
                    linear.insert(self.func.result(inst));
                    checks.extend((!op.effects().is_empty() && !is_steered).then_some((inst, None)));
                }
                _ if test.is_some() => checks.extend((!is_steered).then_some((inst, test))),
                // A check behind a test of the counter may well fail for the values that the test keeps from it.
                Instruction::CondBr { condition, .. } => {
                    let operands = self.func.builtin(condition).map_or(&[][..], |(_, args)| args);
                    is_steered |= operands.iter().any(|operand| linear.contains(operand));
                }
                _ => {}
            }
        }
        if checks.is_empty() || !self.can_guard() {
            return;
        }
        self.bound_counter(counter);
        for (check, test) in checks {
            match test {
                Some(test) => self.remove_test(check, test),
                None => self.remove_overflow_check(check),
            }
        }
    }

    fn is_linear(&self, op: BuiltinOp, args: &[Value], linear: &FxHashSet<Value>) -> bool {
        use BuiltinOp::*;
        let varying = args.iter().filter(|&arg| linear.contains(arg)).count();
        let is_known = args.iter().all(|&arg| linear.contains(&arg) || self.is_invariant(arg));
        match op {
            Add | Sub | SAddChecked | SSubChecked => is_known && varying > 0,
            Mul | SMulChecked => is_known && varying == 1,
            _ => false,
        }
    }

    /// Of a `cond_fail`, or of a branch to a cold path such as a `precondition` with a message makes.
    fn linear_test(&self, inst: Inst, linear: &FxHashSet<Value>) -> Option<Test> {
        use BuiltinOp::*;
        let (condition, fails_if_true) = match self.func[inst].instruction {
            Instruction::CondFail { condition, .. } => (condition, true),
            Instruction::CondBr { condition, .. } => (condition, self.rare_outcome(inst)?),
            _ => return None,
        };
        let (op, &[left, right]) = self.func.builtin(condition)? else { return None };
        let op = opposite(op).map(|contrary| if fails_if_true { op } else { contrary })?;
        let (fails_if, varying, fixed) =
            if linear.contains(&left) { (op, left, right) } else { (mirrored(op)?, right, left) };
        (matches!(fails_if, SLt | SLe | SGt | SGe | UGt | UGe) && linear.contains(&varying) && self.is_invariant(fixed))
            .then_some(Test { fails_if, varying, fixed })
    }

    /// What a branch passes to a parameter of its target.
    pub(super) fn passed(&self, branch: Inst, param: Value) -> Value {
        let (_, index) = self.func.param_position(param).expect("the counter is a parameter");
        self.func[branch].instruction.operands()[index]
    }

    /// Where it first started is more often a constant than where it has got to after some slow turns.
    pub(super) fn start_of(&self, counter: Counter) -> Value {
        let resumed = self.passed(self.entry, counter.variable);
        if counter.is_monotonic && self.slow.is_some() { self.passed(self.first_entry, resumed) } else { resumed }
    }

    /// The counter stays between its extremes if it steps towards its limit and no step overflows.
    fn bound_counter(&mut self, counter: Counter) {
        let Counter { variable, next, step, step_is_natural, limit, slack, .. } = counter;
        if self.extremes.contains_key(&variable) {
            return;
        }
        let ty = self.func[variable].ty;
        let slack = self.func.before(self.entry, |builder| builder.integer(ty, slack));
        let last = self.func.before(self.entry, |builder| builder.operate(BuiltinOp::Add, &[limit, slack], ty));
        self.extremes.insert(variable, [self.start_of(counter), last]);
        self.guard_against_sign(if step_is_natural { BuiltinOp::SLt } else { BuiltinOp::SGt }, step);
        self.extremes_of(next);
    }

    /// Guards against the counter's ever having this value.
    pub(super) fn guard_against_reaching(&mut self, counter: Counter, value: Value) {
        use BuiltinOp::{And, Or, SGe, SLe};
        self.bound_counter(counter);
        let extremes = self.extremes[&counter.variable];
        let is_between = self.func.before(self.entry, |builder| {
            let sides = [SGe, SLe].map(|op| {
                let ends = extremes.map(|extreme| builder.operate(op, &[value, extreme], Type::bit()));
                builder.operate(Or, &ends, Type::bit())
            });
            builder.operate(And, &sides, Type::bit())
        });
        self.guard(is_between, true);
    }

    fn extremes_of(&mut self, value: Value) -> [Value; 2] {
        if self.is_invariant(value) {
            return [value; 2];
        }
        if let Some(&known) = self.extremes.get(&value) {
            return known;
        }
        let Some((op, &[left, right])) = self.func.builtin(value) else { unreachable!("a linear value is arithmetic") };
        let (left, right, ty) = (self.extremes_of(left), self.extremes_of(right), self.func[value].ty);
        let reporting = reporting_form(op).expect("a linear operation can overflow");
        let extremes = [0, 1].map(|end| self.guarded(reporting, [left[end], right[end]], ty));
        self.extremes.insert(value, extremes);
        extremes
    }

    fn remove_test(&mut self, check: Inst, Test { fails_if, varying, fixed }: Test) {
        if matches!(fails_if, BuiltinOp::UGt | BuiltinOp::UGe) {
            self.guard_against_sign(BuiltinOp::SLt, fixed);
        }
        self.extremes_of(varying).into_iter().for_each(|extreme| self.guard_against(fails_if, extreme, fixed));
        match self.func[check].instruction {
            Instruction::CondBr { condition, .. } => {
                self.decide(check, condition, self.rare_outcome(check) == Some(false))
            }
            _ => self.func.remove(check),
        }
    }

    fn remove_overflow_check(&mut self, checked: Inst) {
        let value = self.func.result(checked);
        self.extremes_of(value);
        if let Some((op, args)) = self.func.builtin(value)
            && let Some((plain, _)) = wrapping_form(op)
        {
            self.func.set(checked, Instruction::operation(plain, args, self.func[value].ty));
        }
    }
}
