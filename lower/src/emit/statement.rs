//! Statements.

use rustc_hash::FxHashMap;
use silo_ir::Type;

use super::cleanup::{Cleanup, Exit, Managed};
use super::emitter::Emitter;
use super::place::Intent;
use crate::typed::{Arm, Block, Condition, Expr, Label, LocalId, Stmt, StmtKind};

/// Where each kind of jump goes from the current statement.
#[derive(Default)]
pub(super) struct Targets {
    pub returning: Option<Exit>,
    pub catch: Option<Exit>,
    /// Of a coroutine that its caller aborts.
    pub unwind: Option<Exit>,
    /// For the `nil` of an optional chain.
    pub chain: Option<Exit>,
    pub produce: Option<Exit>,
    /// The next arm of a `switch`, with the locals that it is passed.
    pub fallthrough: Option<(Exit, Vec<LocalId>)>,
    breaks: FxHashMap<Label, Exit>,
    continues: FxHashMap<Label, Exit>,
}

impl Targets {
    pub fn chain(&self) -> Exit {
        self.chain.expect("a `?` stands in an optional chain")
    }
}

impl<'a> Emitter<'a> {
    pub fn block(&mut self, block: &'a Block) {
        self.at(block.span.last_byte(), |emitter| {
            emitter.scoped(|emitter| block.statements.iter().for_each(|statement| emitter.statement(statement)));
        });
    }

    pub fn statement(&mut self, statement: &'a Stmt) {
        if !self.has_left() {
            self.at(statement.span, |emitter| emitter.statement_kind(&statement.kind));
        }
    }

    fn statement_kind(&mut self, kind: &'a StmtKind) {
        match kind {
            StmtKind::Expr(value) => {
                self.scoped(|emitter| _ = emitter.whole(value, |emitter| emitter.expression(value)))
            }
            StmtKind::Let { pattern, value: Some(value) } => {
                // A variable must not borrow from a parameter that is handed on before it dies.
                let value = match self.variables.moves.is_empty() {
                    true => self.evaluate(value),
                    false => {
                        let owned = self.owned(|emitter| emitter.evaluate(value));
                        self.manage(owned)
                    }
                };
                self.match_pattern(pattern, value, None);
            }
            StmtKind::Let { pattern, value: None } => self.declare_without_value(pattern),
            StmtKind::Function(_) => {}
            StmtKind::If { label, conditions, then, otherwise } => {
                self.breakable(*label, |emitter, done| {
                    emitter.if_statement(conditions, then, otherwise.as_ref(), done)
                });
            }
            StmtKind::Guard { conditions, otherwise } => {
                let on_false = self.exit();
                self.aside(on_false.block, |emitter| emitter.block(otherwise));
                self.conditions(conditions, on_false);
            }
            StmtKind::While { label, conditions, body } => self.breakable(*label, |emitter, done| {
                let next = emitter.continue_target(*label);
                emitter.fall_into(next.block);
                emitter.scoped(|emitter| {
                    emitter.conditions(conditions, done);
                    emitter.block(body);
                });
                emitter.jump(next.block, &[]);
            }),
            StmtKind::Repeat { label, body, condition } => self.breakable(*label, |emitter, done| {
                let (start, next) = (emitter.add_block(), emitter.continue_target(*label));
                emitter.fall_into(start);
                emitter.block(body);
                emitter.fall_into(next.block);
                emitter.whole_test(condition, done);
                emitter.jump(start, &[]);
            }),
            StmtKind::Switch { label, subject, arms } => self.breakable(*label, |emitter, done| {
                emitter.switch(|emitter| emitter.evaluate(subject), arms, done, |emitter, _| emitter.unreachable());
            }),
            StmtKind::Do { label, body, catches } => {
                self.breakable(*label, |emitter, done| emitter.do_statement(body, catches, done))
            }
            StmtKind::Defer(block) => _ = self.defer(Cleanup::Defer(block)),
            StmtKind::Break(label) => self.leave(self.targets.breaks[label], &[]),
            StmtKind::Continue(label) => self.leave(self.targets.continues[label], &[]),
            StmtKind::Fallthrough => self.fall_through(),
            StmtKind::Return(value) => self.return_statement(value.as_ref()),
            StmtKind::Fail => self.fail(),
            StmtKind::Produce(value) => self.give(value, self.targets.produce),
            StmtKind::Throw(error) => self.give(error, self.targets.catch),
            StmtKind::Yield(place) => self.scoped(|emitter| {
                let place = emitter.whole(place, |emitter| emitter.place(place, Intent::Change));
                let address = emitter.modify(&place);
                emitter.yield_address(address);
            }),
        }
    }

    /// `emit` is given the exit that `break` takes, where it goes on afterwards.
    fn breakable(&mut self, label: Label, emit: impl FnOnce(&mut Self, Exit)) {
        let done = self.exit();
        self.targets.breaks.insert(label, done);
        emit(self, done);
        self.jump(done.block, &[]);
        self.enter_if_target(done.block);
    }

    fn continue_target(&mut self, label: Label) -> Exit {
        let next = self.exit();
        self.targets.continues.insert(label, next);
        next
    }

    pub fn fall_into(&mut self, block: silo_ir::Block) {
        self.jump(block, &[]);
        self.enter(block);
    }

    fn if_statement(&mut self, conditions: &'a [Condition], then: &'a Block, otherwise: Option<&'a Block>, done: Exit) {
        let parameters = self.fork_parameters(then);
        let branch = |emitter: &mut Self, block: Option<&'a Block>| {
            emitter.own_parameters(&parameters);
            block.into_iter().for_each(|block| emitter.block(block));
        };
        let has_else = otherwise.is_some() || !parameters.is_empty();
        let on_false = if has_else { self.exit() } else { done };
        self.scoped(|emitter| {
            emitter.conditions(conditions, on_false);
            branch(emitter, Some(then));
        });
        if has_else {
            self.jump(done.block, &[]);
            self.enter(on_false.block);
            self.scoped(|emitter| branch(emitter, otherwise));
        }
    }

    fn do_statement(&mut self, body: &'a Block, catches: &'a [Arm], done: Exit) {
        if catches.is_empty() {
            return self.block(body);
        }
        let catch = self.exit_with(Type::error()).unwinding();
        let outer = self.targets.catch.replace(catch);
        self.block(body);
        self.targets.catch = outer;
        self.jump(done.block, &[]);
        if self.is_target(catch.block) {
            self.switch(|emitter| emitter.arrive(catch), catches, done, |emitter, error| emitter.pass(error, outer));
        }
    }

    /// Leaves with the value of an expression.
    fn give(&mut self, value: &'a Expr, exit: Option<Exit>) {
        self.scoped(|emitter| {
            let value = emitter.evaluate(value);
            emitter.pass(value, exit);
        });
    }

    /// There is no exit only where checking has shown that control cannot come.
    fn pass(&mut self, value: Managed, exit: Option<Exit>) {
        match exit {
            Some(exit) => self.leave_with(exit, value),
            None => self.unreachable(),
        }
    }

    fn return_statement(&mut self, value: Option<&'a Expr>) {
        let exit = self.construction.as_ref().map(|construction| construction.finished).or(self.targets.returning);
        match value {
            Some(value) => self.give(value, exit),
            None => self.scoped(|emitter| {
                let unit = emitter.unit();
                emitter.pass(unit, exit);
            }),
        }
    }

    pub fn return_value(&mut self, value: Managed) {
        self.pass(value, self.targets.returning);
    }
}
