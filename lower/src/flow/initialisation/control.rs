//! Carries the state along the paths of statements and expressions.

use std::mem;

use silo_ir::Span;

use super::Walk;
use super::state::{Assigned, Slot, State};
use crate::flow::effects::catches_all;
use crate::typed::{Arm, Block, Condition, Expr, ExprKind, Label, Node, Pattern, Stmt, StmtKind, TryKind};

pub(super) enum Frame {
    /// Where jumps lead, with the paths that have arrived so far.
    Landing(Target, State),
    /// The slots that a `defer` block reads when its scope is left.
    Deferred(Vec<Slot>, Span),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Break(Label),
    Continue(Label),
    NextCase,
    Handler,
    EndOfChain,
    EndOfBranches,
    Caller,
}

impl Walk<'_> {
    /// Adds the current path to those that reach `target`, and also goes on.
    fn branch(&mut self, target: Target) {
        for index in (0..self.frames.len()).rev() {
            match &mut self.frames[index] {
                Frame::Landing(found, arrived) if *found == target => return arrived.join(&self.state),
                Frame::Landing(..) => {}
                Frame::Deferred(..) => self.run_deferred(index),
            }
        }
    }

    pub(super) fn jump(&mut self, target: Target) {
        self.branch(target);
        self.state = State::default();
    }

    /// Walks some code, and gives the paths that jumped from it to `target`.
    fn landing(&mut self, target: Target, walk: impl FnOnce(&mut Self)) -> State {
        self.frames.push(Frame::Landing(target, State::default()));
        walk(self);
        match self.frames.pop() {
            Some(Frame::Landing(_, arrived)) => arrived,
            _ => unreachable!("every scope pops the frames that it pushes"),
        }
    }

    /// Walks some code whose jumps to `target` meet the path that runs off its end.
    fn joining(&mut self, target: Target, walk: impl FnOnce(&mut Self)) {
        let arrived = self.landing(target, walk);
        self.state.join(&arrived);
    }

    /// Goes on from `other` for a while, and then joins the two paths.
    fn alternative(&mut self, other: State, walk: impl FnOnce(&mut Self)) {
        let first = mem::replace(&mut self.state, other);
        walk(self);
        self.state.join(&first);
    }

    fn run_deferred(&mut self, frame: usize) {
        if let Frame::Deferred(slots, span) = &self.frames[frame] {
            let span = *span;
            slots.clone().into_iter().for_each(|slot| self.require(slot, span));
        }
    }

    pub(super) fn block(&mut self, block: &Block) {
        let depth = self.frames.len();
        block.statements.iter().for_each(|statement| self.statement(statement));
        (depth..self.frames.len()).for_each(|frame| self.run_deferred(frame));
        self.frames.truncate(depth);
    }

    fn statement(&mut self, statement: &Stmt) {
        let span = statement.span;
        match &statement.kind {
            StmtKind::Expr(value) | StmtKind::Yield(value) => self.expression(value),
            StmtKind::Let { pattern, value } => {
                value.iter().for_each(|value| self.expression(value));
                self.declare(pattern, value.is_some());
            }
            StmtKind::Function(_) => {}
            StmtKind::If { label, conditions, then, otherwise } => self.joining(Target::Break(*label), |walk| {
                let failed = walk.conditions(conditions);
                walk.block(then);
                walk.alternative(failed, |walk| otherwise.iter().for_each(|block| walk.block(block)));
            }),
            StmtKind::Guard { conditions, otherwise } => {
                let failed = self.conditions(conditions);
                self.alternative(failed, |walk| {
                    walk.block(otherwise);
                    walk.forbid_reaching(otherwise.span.last_byte(), "the 'else' block of a 'guard' must not fall through; leave it with 'return', 'break', 'continue' or 'throw'");
                });
            }
            StmtKind::While { label, conditions, body } => self.repeatedly(*label, |walk| {
                let failed = walk.conditions(conditions);
                walk.joining(Target::Continue(*label), |walk| walk.block(body));
                failed
            }),
            StmtKind::Repeat { label, body, condition } => self.repeatedly(*label, |walk| {
                walk.joining(Target::Continue(*label), |walk| walk.block(body));
                walk.test(condition)
            }),
            StmtKind::Switch { label, subject, arms } => self.joining(Target::Break(*label), |walk| {
                walk.expression(subject);
                let unmatched = mem::take(&mut walk.state);
                walk.cases(arms, &unmatched);
            }),
            StmtKind::Do { label, body, catches } => self.joining(Target::Break(*label), |walk| {
                let thrown = walk.landing(Target::Handler, |walk| walk.block(body));
                for arm in catches {
                    walk.alternative(thrown.clone(), |walk| {
                        walk.enter(arm);
                        walk.block(&arm.body);
                    });
                }
                if !catches.iter().any(catches_all) {
                    walk.alternative(thrown, |walk| walk.jump(Target::Handler));
                }
            }),
            StmtKind::Defer(block) => self.defer(block),
            StmtKind::Break(label) => self.jump(Target::Break(*label)),
            StmtKind::Continue(label) => self.jump(Target::Continue(*label)),
            StmtKind::Fallthrough => self.jump(Target::NextCase),
            StmtKind::Return(value) => {
                value.iter().for_each(|value| self.expression(value));
                self.leave(span);
            }
            StmtKind::Fail => self.jump(Target::Caller),
            StmtKind::Produce(value) => {
                self.expression(value);
                self.jump(Target::EndOfBranches);
            }
            StmtKind::Throw(error) => {
                self.expression(error);
                self.jump(Target::Handler);
            }
        }
    }

    fn forbid_reaching(&mut self, span: Span, message: &str) {
        if mem::take(&mut self.state).is_reachable() {
            self.report(span, message.to_owned());
        }
    }

    /// Goes on where all the conditions hold, and gives the paths where one does not.
    fn conditions(&mut self, conditions: &[Condition]) -> State {
        let mut failed = State::default();
        for condition in conditions {
            match condition {
                Condition::Test(test) => failed.join(&self.test(test)),
                Condition::Match(pattern, value) => {
                    self.expression(value);
                    self.pattern(pattern);
                    failed.join(&self.state);
                }
            }
        }
        failed
    }

    fn test(&mut self, test: &Expr) -> State {
        self.expression(test);
        match test.kind {
            ExprKind::Integer(0) => mem::take(&mut self.state),
            ExprKind::Integer(_) => State::default(),
            _ => self.state.clone(),
        }
    }

    fn pattern(&mut self, pattern: &Pattern) {
        self.declare(pattern, true);
        self.children(Node::Pattern(pattern));
    }

    /// `round` walks the loop once, and gives the paths that leave by its condition.
    fn repeatedly(&mut self, label: Label, round: impl FnOnce(&mut Self) -> State) {
        self.joining(Target::Break(label), |walk| {
            let before = walk.state.clone();
            walk.loop_depth += 1;
            let finished = round(walk);
            walk.loop_depth -= 1;
            walk.check_back_edge(&before);
            walk.state = finished;
        });
    }

    fn enter(&mut self, arm: &Arm) {
        for alternative in &arm.alternatives {
            self.pattern(&alternative.pattern);
            alternative.guard.iter().for_each(|guard| self.expression(guard));
        }
    }

    /// Each case is entered from `unmatched` or from the case above. Their ends join the current path.
    fn cases(&mut self, cases: &[Arm], unmatched: &State) {
        let mut entry = State::default();
        for case in cases {
            entry.join(unmatched);
            self.alternative(mem::take(&mut entry), |walk| {
                walk.enter(case);
                entry = walk.landing(Target::NextCase, |walk| walk.block(&case.body));
            });
        }
    }

    fn defer(&mut self, block: &Block) {
        let used = self.slots_used_in(block);
        let (before, frames) = (self.state.clone(), mem::take(&mut self.frames));
        used.iter().for_each(|&slot| self.state.set(slot, Assigned::Yes));
        self.block(block);
        (self.state, self.frames) = (before, frames);
        self.frames.push(Frame::Deferred(used, block.span));
    }

    fn children(&mut self, node: Node<'_>) {
        node.for_each_child(|child| match child {
            Node::Block(block) => self.block(block),
            Node::Stmt(statement) => self.statement(statement),
            Node::Pattern(_) => self.children(child),
            Node::Expr(expr) => self.expression(expr),
        });
    }

    pub(super) fn operands(&mut self, expr: &Expr) {
        self.children(Node::Expr(expr));
    }

    pub(super) fn expression(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Conditional { condition, then, otherwise } => {
                let failed = self.test(condition);
                self.expression(then);
                self.alternative(failed, |walk| walk.expression(otherwise));
            }
            ExprKind::Branches(block) => {
                self.state = self.landing(Target::EndOfBranches, |walk| {
                    walk.block(block);
                    walk.forbid_reaching(expr.span, "every branch of an 'if' or 'switch' expression must give a value");
                });
            }
            ExprKind::Chain(operand) => self.joining(Target::EndOfChain, |walk| walk.expression(operand)),
            ExprKind::Bind(operand) => {
                self.expression(operand);
                self.branch(Target::EndOfChain);
            }
            ExprKind::Try(TryKind::Optional, operand) => self.joining(Target::Handler, |walk| walk.expression(operand)),
            ExprKind::Try(TryKind::Force, operand) => {
                _ = self.landing(Target::Handler, |walk| walk.expression(operand))
            }
            _ => self.access(expr),
        }
        if self.flow.may_throw(expr) {
            self.branch(Target::Handler);
        }
        let is_call = matches!(
            expr.kind,
            ExprKind::Call { .. } | ExprKind::CallNested { .. } | ExprKind::Apply { .. } | ExprKind::Storage(_)
        );
        if is_call && self.flow.is_uninhabited(expr.ty) {
            self.state = State::default();
        }
    }
}
