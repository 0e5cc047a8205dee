//! Whether a loop's variable only ever moves one way, or keeps its sign.

use silo_ir::analysis::Dominators;
use silo_ir::{Block, BuiltinOp, Value, ValueList};

use super::facts::{Facts, canonical};
use crate::Editor;
use crate::analysis::{comparison_on_entry, mirrored};

/// How many values may lie between a variable and its next value.
const SEARCH_LIMIT: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
}

pub struct Induction<'a, 'f> {
    pub func: &'a Editor<'f>,
    pub dominators: &'a Dominators,
    /// As they are on entry to the loop.
    pub facts: &'a Facts,
    pub header: Block,
}

impl Induction<'_, '_> {
    /// Whether each of `next` is `variable` moved that way by steps that cannot wrap.
    pub fn moves(&self, variable: Value, next: &[Value], direction: Direction) -> bool {
        self.follows_from(variable, next, |value| self.sources(value, direction))
    }

    /// Whether each of `next` is at least zero if `variable` is.
    pub fn stays_natural(&self, variable: Value, next: &[Value]) -> bool {
        use BuiltinOp::*;
        self.follows_from(variable, next, |value| match self.func.builtin(value) {
            _ if self.facts.interval(self.func, value)?.is_natural() => Some(ValueList::new()),
            _ if !self.is_within(value) => None,
            Some((SAddChecked | SMulChecked | SDiv | UDiv | Or | Xor, args)) => Some(ValueList::from_slice(args)),
            Some((SRem | AShr | LShr | And, args)) => Some(ValueList::from_slice(&args[..1])),
            Some((Select, args)) => Some(ValueList::from_slice(&args[1..])),
            Some(_) => None,
            None => self.inputs(value),
        })
    }

    /// Whether something is true of `next` by induction, if it is true of each value whose `premises` it is true of.
    fn follows_from(&self, variable: Value, next: &[Value], premises: impl Fn(Value) -> Option<ValueList>) -> bool {
        let mut reached: ValueList = next.iter().map(|&value| canonical(self.func, value)).collect();
        let mut index = 0;
        while let Some(&value) = reached.get(index) {
            index += 1;
            if value == variable {
                continue;
            }
            let Some(premises) = premises(value).filter(|_| index < SEARCH_LIMIT) else { return false };
            for premise in premises.into_iter().map(|premise| canonical(self.func, premise)) {
                if !reached.contains(&premise) {
                    reached.push(premise);
                }
            }
        }
        true
    }

    fn is_within(&self, value: Value) -> bool {
        self.func.defining_block(value).is_some_and(|home| self.dominators.dominates(self.header, home))
    }

    fn inputs(&self, param: Value) -> Option<ValueList> {
        Some(self.func.phi_inputs(param)?.iter().map(|input| input.1).collect())
    }

    /// The values from one of which `value` has moved.
    fn sources(&self, value: Value, direction: Direction) -> Option<ValueList> {
        let home = self.func.defining_block(value).filter(|_| self.is_within(value))?;
        let Some((op, &[operand, step])) = self.func.builtin(value) else {
            return self.inputs(value).filter(|_| home != self.header);
        };
        let step = self.facts.interval(self.func, step)?;
        let is_rising = (direction == Direction::Up) == (op != BuiltinOp::SSubChecked);
        let goes_that_way = if is_rising { step.low >= 0 } else { step.high <= 0 };
        let cannot_wrap = match op {
            BuiltinOp::SAddChecked | BuiltinOp::SSubChecked => true,
            BuiltinOp::Add => step.low >= -1 && step.high <= 1 && self.has_room(operand, home, direction),
            _ => false,
        };
        (goes_that_way && cannot_wrap).then(|| [operand].into_iter().collect())
    }

    /// Whether a test in the loop, on the way to `block`, has found some number beyond `value`.
    fn has_room(&self, value: Value, block: Block, direction: Direction) -> bool {
        let wanted = if direction == Direction::Up { BuiltinOp::SLt } else { BuiltinOp::SGt };
        let mut tested = self.dominators.ancestors(block).take_while(|&block| block != self.header).take(SEARCH_LIMIT);
        tested.any(|block| {
            comparison_on_entry(self.func, block).is_some_and(|(op, left, right)| {
                op == wanted && left == value || mirrored(op) == Some(wanted) && right == value
            })
        })
    }
}
