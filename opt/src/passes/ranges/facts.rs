//! What is known at one point of a walk down the dominator tree.

use cranelift_entity::SecondaryMap;
use silo_ir::{BuiltinOp, Instruction, Value};
use smallvec::SmallVec;

use super::interval::Interval;
use crate::Editor;
use crate::analysis::{mirrored, opposite};

/// How many orderings a proof may chain, and how many of a value's latest it tries at each step.
const PROOF_DEPTH: u32 = 3;
const PROOF_BREADTH: usize = 5;

/// A true bit reads as -1. The interval of an enum is one of case numbers.
#[derive(Default)]
pub struct Facts {
    intervals: SecondaryMap<Value, Option<Interval>>,
    /// `(bound, slack)` for a value that is at most `bound + slack`.
    bounds: SecondaryMap<Value, SmallVec<[(Value, i64); 2]>>,
    trail: Vec<Learnt>,
}

enum Learnt {
    Interval(Value, Option<Interval>),
    Bound(Value),
}

/// The one name under which facts about a number are kept.
pub fn canonical(func: &Editor<'_>, mut value: Value) -> Value {
    loop {
        value = match func.defining_instruction(value) {
            Some(Instruction::Builtin { op: BuiltinOp::AssumeNonNegative, args, .. }) => args[0],
            Some(Instruction::Builtin { args, .. }) if func.retyped_scalar(value).is_some() => args[0],
            Some(&Instruction::TupleExtract { value: whole, field }) => match func.defining_instruction(whole) {
                Some(Instruction::Tuple { elements, .. }) => elements[field as usize],
                _ => return value,
            },
            _ => return value,
        };
    }
}

impl Facts {
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Forgets all that was learnt since `mark`.
    pub fn rewind(&mut self, mark: usize) {
        for learnt in self.trail.drain(mark..).rev() {
            match learnt {
                Learnt::Interval(value, earlier) => self.intervals[value] = earlier,
                Learnt::Bound(value) => _ = self.bounds[value].pop(),
            }
        }
    }

    /// There is none for a value that is neither an integer nor an enum.
    pub fn interval(&self, func: &Editor<'_>, value: Value) -> Option<Interval> {
        let value = canonical(func, value);
        self.intervals[value].or_else(|| match (func.integer(value), func.declarations.cases(func[value].ty)) {
            (Some(constant), _) => Some(Interval::point(constant.signed().into())),
            (_, Some(cases)) => Some(Interval::new(0, cases.len().max(1) as i128 - 1)),
            _ => func.integer_width(func[value].ty).map(Interval::full),
        })
    }

    pub fn narrow(&mut self, func: &Editor<'_>, value: Value, to: Interval) {
        let value = canonical(func, value);
        // Each use of `undef` may differ.
        if let Some(known) = self.interval(func, value).filter(|&known| !to.includes(known))
            && func.defining_block(value).is_some()
        {
            self.trail.push(Learnt::Interval(value, self.intervals[value].replace(known.intersection(to))));
        }
    }

    /// Learns that `value <= bound + slack`.
    pub fn order(&mut self, func: &Editor<'_>, value: Value, bound: Value, slack: i128) {
        let (value, bound) = (canonical(func, value), canonical(func, bound));
        let (Some(below), Some(above)) = (self.interval(func, value), self.interval(func, bound)) else { return };
        self.narrow(func, value, Interval::new(below.low, above.high + slack));
        self.narrow(func, bound, Interval::new(below.low - slack, above.high));
        if let Ok(slack) = i64::try_from(slack)
            && below.only_value().or(above.only_value()).is_none()
        {
            self.bounds[value].push((bound, slack));
            self.trail.push(Learnt::Bound(value));
        }
    }

    /// Whether `value <= bound + slack` is certain.
    pub fn is_at_most(&self, func: &Editor<'_>, value: Value, bound: Value, slack: i128) -> bool {
        let bound = canonical(func, bound);
        self.interval(func, bound)
            .is_some_and(|above| self.chain(func, canonical(func, value), (bound, above.low), slack, PROOF_DEPTH))
    }

    fn chain(&self, func: &Editor<'_>, value: Value, goal: (Value, i128), slack: i128, depth: u32) -> bool {
        let mut bounds = self.bounds[value].iter().rev().take(PROOF_BREADTH);
        value == goal.0 && slack >= 0
            || self.interval(func, value).is_some_and(|below| below.high <= goal.1 + slack)
            || depth > 0
                && bounds.any(|&(next, step)| self.chain(func, next, goal, slack - i128::from(step), depth - 1))
    }

    fn is_natural(&self, func: &Editor<'_>, value: Value) -> bool {
        self.interval(func, value).is_some_and(Interval::is_natural)
    }

    pub fn truth(&self, func: &Editor<'_>, condition: Value) -> Option<bool> {
        self.interval(func, condition)?.only_value().map(|bit| bit != 0)
    }

    /// The answer of an integer comparison, if it is certain.
    pub fn compare(&self, func: &Editor<'_>, op: BuiltinOp, left: Value, right: Value) -> Option<bool> {
        let contrary = opposite(op)?;
        if self.holds(func, op, left, right) {
            Some(true)
        } else {
            self.holds(func, contrary, left, right).then_some(false)
        }
    }

    fn holds(&self, func: &Editor<'_>, op: BuiltinOp, left: Value, right: Value) -> bool {
        use BuiltinOp::*;
        match op {
            SLt | SLe => self.is_at_most(func, left, right, -i128::from(op == SLt)),
            ULt | ULe => self.is_natural(func, left) && self.is_at_most(func, left, right, -i128::from(op == ULt)),
            Eq => self.is_at_most(func, left, right, 0) && self.is_at_most(func, right, left, 0),
            Ne => self.is_at_most(func, left, right, -1) || self.is_at_most(func, right, left, -1),
            _ => mirrored(op).is_some_and(|op| self.holds(func, op, right, left)),
        }
    }

    /// Learns the value of a condition, and what follows for its operands.
    pub fn assume(&mut self, func: &Editor<'_>, condition: Value, is_true: bool) {
        use BuiltinOp::{And, Or};
        let mut pending: SmallVec<[_; 4]> = [(condition, is_true)].into_iter().collect();
        while let Some((condition, is_true)) = pending.pop() {
            if self.truth(func, condition).is_some() {
                continue;
            }
            self.narrow(func, condition, Interval::point(-i128::from(is_true)));
            pending.extend(func.negated(condition).map(|operand| (operand, !is_true)));
            match func.builtin(canonical(func, condition)) {
                Some((op, &[left, right])) if op == if is_true { And } else { Or } => {
                    pending.extend([(left, is_true), (right, is_true)])
                }
                Some((op, &[left, right])) => {
                    opposite(op)
                        .into_iter()
                        .for_each(|contrary| self.assume_holds(func, if is_true { op } else { contrary }, left, right));
                }
                _ => self.assume_selected(func, condition, is_true),
            }
        }
    }

    fn assume_holds(&mut self, func: &Editor<'_>, op: BuiltinOp, left: Value, right: Value) {
        use BuiltinOp::*;
        match op {
            SLt | SLe => self.order(func, left, right, -i128::from(op == SLt)),
            ULt | ULe if self.is_natural(func, right) => {
                self.narrow(func, left, Interval::new(0, i64::MAX.into()));
                self.order(func, left, right, -i128::from(op == ULt));
            }
            ULt | ULe => {}
            Eq | Ne => {
                for (first, second) in [(left, right), (right, left)] {
                    if op == Eq || self.is_at_most(func, first, second, 0) {
                        self.order(func, first, second, -i128::from(op == Ne));
                    }
                }
            }
            _ => mirrored(op).into_iter().for_each(|op| self.assume_holds(func, op, right, left)),
        }
    }

    /// A test for one case of an enum.
    fn assume_selected(&mut self, func: &Editor<'_>, condition: Value, is_true: bool) {
        if let Some(Instruction::SelectEnum { value, cases, default: Some(default), .. }) =
            func.defining_instruction(condition)
            && let [only] = cases[..]
            && let (Some(on_case), Some(otherwise)) = (self.truth(func, only.target), self.truth(func, *default))
            && on_case != otherwise
        {
            match on_case == is_true {
                true => self.narrow(func, *value, Interval::point(only.case.into())),
                false => self.exclude(func, *value, only.case.into()),
            }
        }
    }

    pub fn exclude(&mut self, func: &Editor<'_>, value: Value, excluded: i128) {
        if let Some(known) = self.interval(func, value) {
            self.narrow(func, value, known.without(excluded));
        }
    }
}
