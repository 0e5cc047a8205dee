//! Conditions as control flow, so that `&&` and `||` make no value.

use super::cleanup::Exit;
use super::emitter::Emitter;
use crate::typed::{Condition, Expr, ExprKind};

impl<'a> Emitter<'a> {
    /// Goes on with the conditions' variables declared if they all hold, and otherwise leaves.
    pub fn conditions(&mut self, conditions: &'a [Condition], otherwise: Exit) {
        for condition in conditions {
            match condition {
                Condition::Test(test) => self.whole_test(test, otherwise),
                Condition::Match(pattern, value) => {
                    let value = self.evaluate(value);
                    self.match_pattern(pattern, value, Some(otherwise));
                }
            }
        }
    }

    pub fn whole_test(&mut self, test: &'a Expr, otherwise: Exit) {
        self.whole(test, |emitter| emitter.test(test, otherwise));
    }

    /// Goes on if the expression is true, and otherwise leaves.
    pub fn test(&mut self, test: &'a Expr, on_false: Exit) {
        match &test.kind {
            ExprKind::Integer(0) => self.leave(on_false, &[]),
            ExprKind::Integer(_) => {}
            ExprKind::Conditional { condition, then, otherwise } if matches!(otherwise.kind, ExprKind::Integer(0)) => {
                self.test(condition, on_false);
                self.test(then, on_false);
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let (on_true, second) = (self.add_block(), self.exit());
                self.test(condition, second);
                self.test(then, on_false);
                self.jump(on_true, &[]);
                self.enter(second.block);
                self.test(otherwise, on_false);
                self.jump(on_true, &[]);
                self.enter(on_true);
            }
            _ => {
                let condition = self.owned(|emitter| emitter.expression(test));
                self.continue_if(condition, on_false);
            }
        }
    }
}
