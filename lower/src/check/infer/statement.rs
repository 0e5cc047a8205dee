//! Statements.

use silo_ir::{Span, Symbol, Type, sym};

use super::build::{define, integer, some_pattern};
use super::pattern::Binder;
use super::place::Change;
use super::results::{Exit, Tail};
use super::scope::{Target, after};
use super::{Draft, Inference, error};
use crate::check::solve::{Constraint, Conversion, Lookup, Origin};
use crate::check::{Checked, Fault, special};
use crate::syntax::ast::{self, DeclKind};
use crate::typed::*;

impl<'a> Inference<'a> {
    pub(super) fn block(&mut self, syntax: ast::Block<'a>) -> Block {
        self.block_with_tail(syntax, Tail::Dropped)
    }

    pub(super) fn block_with_tail(&mut self, syntax: ast::Block<'a>, tail: Tail) -> Block {
        let functions = self.declare_functions(syntax);
        let mut statements = Vec::with_capacity(syntax.statements.len());
        let mut passed = Vec::new();
        for (position, statement) in syntax.statements.iter().enumerate() {
            let tail = if position + 1 == syntax.statements.len() { tail } else { Tail::Dropped };
            let outcome = match statement.kind {
                ast::StmtKind::Expr(_) if tail == Tail::Produced && position > 0 => error(
                    statement.span,
                    "a branch of an 'if' or 'switch' expression must be one expression, or end in 'throw'",
                ),
                ast::StmtKind::Decl(decl) => match decl.kind {
                    DeclKind::Variable(variable) => self.declare_variable(decl, variable, syntax.span, &passed),
                    DeclKind::Function(function) if !self.is_global_function(decl, function) => {
                        passed.push(statement.span);
                        Ok(vec![StmtKind::Function(functions[passed.len() - 1].0)])
                    }
                    _ => Ok(Vec::new()),
                },
                _ => self.statement(statement, None, syntax.span, tail).map(|kind| vec![kind]),
            };
            statements
                .extend(self.recover(outcome).into_iter().flatten().map(|kind| Stmt { kind, span: statement.span }));
        }
        // A nested function may use the variables that its block declares after it.
        for (code, nested) in functions {
            let outcome = self.nested_function(code, &nested);
            self.recover(outcome);
        }
        Block { statements, span: syntax.span }
    }

    fn statement(
        &mut self,
        syntax: &'a ast::Stmt<'a>,
        name: Option<Symbol>,
        scope: Span,
        tail: Tail,
    ) -> Checked<StmtKind> {
        let span = syntax.span;
        Ok(match syntax.kind {
            ast::StmtKind::Expr(expr) if tail == Tail::Dropped => StmtKind::Expr(self.infer(expr)?),
            ast::StmtKind::Expr(expr) => self.leave_with(expr, tail, Conversion::Result)?,
            ast::StmtKind::Labeled(name, inner) => self.statement(inner, Some(name.name), scope, tail)?,
            ast::StmtKind::If(branches) => self.if_statement(branches, name, tail),
            ast::StmtKind::Switch(switch) => self.switch_statement(switch, name, tail)?,
            ast::StmtKind::Guard { conditions, otherwise } => {
                let conditions =
                    self.conditions(conditions, Span { end: otherwise.span.start, ..span }, Some(after(span, scope)));
                StmtKind::Guard { conditions, otherwise: self.block(otherwise) }
            }
            ast::StmtKind::While { conditions, body } => self.targeted(name, true, false, |this, label| {
                StmtKind::While { label, conditions: this.conditions(conditions, span, None), body: this.block(body) }
            }),
            ast::StmtKind::Repeat { body, condition } => {
                let (label, body) = self.targeted(name, true, false, |this, label| (label, this.block(body)));
                StmtKind::Repeat { label, body, condition: self.test(condition)? }
            }
            ast::StmtKind::For(for_in) => self.for_statement(for_in, name, span)?,
            ast::StmtKind::Do { body, catches } => self.targeted(name, false, false, |this, label| StmtKind::Do {
                label,
                body: this.block(body),
                catches: catches.iter().map(|clause| this.arm(clause, Type::error(), Tail::Dropped)).collect(),
            }),
            ast::StmtKind::Defer(body) => StmtKind::Defer(self.block(body)),
            ast::StmtKind::Return(value) => self.return_statement(value, span)?,
            ast::StmtKind::Throw(thrown) => StmtKind::Throw(self.check(thrown, Type::error())?),
            ast::StmtKind::Yield(place) => {
                let BodyId::Accessor(id, Accessor::Modify) = self.id else {
                    return error(span, "only '_modify' can yield");
                };
                let place = self.check(place, self.checker.storage(id).header.result)?;
                self.require_mutable(&place, Change::Lend)?;
                StmtKind::Yield(place)
            }
            ast::StmtKind::Break(name) => {
                StmtKind::Break(self.target(name, |target| target.is_loop || target.is_switch, span)?)
            }
            ast::StmtKind::Continue(name) => StmtKind::Continue(self.target(name, |target| target.is_loop, span)?),
            ast::StmtKind::Fallthrough => StmtKind::Fallthrough,
            ast::StmtKind::Decl(_) => return error(span, "a declaration cannot have a label"),
        })
    }

    fn targeted<T>(
        &mut self,
        name: Option<Symbol>,
        is_loop: bool,
        is_switch: bool,
        check: impl FnOnce(&mut Self, Label) -> T,
    ) -> T {
        let label = self.new_label();
        self.frame.targets.push(Target { name, label, is_loop, is_switch });
        let outcome = check(self, label);
        self.frame.targets.pop();
        outcome
    }

    fn target(&self, name: Option<ast::Ident>, is_nearest: fn(&Target) -> bool, span: Span) -> Checked<Label> {
        let found = self
            .frame
            .targets
            .iter()
            .rfind(|target| name.map_or(is_nearest(target), |name| target.name == Some(name.name)));
        found.map_or_else(|| error(span, "there is no such statement to leave from here"), |target| Ok(target.label))
    }

    fn return_statement(&mut self, value: Option<&'a ast::Expr<'a>>, span: Span) -> Checked<StmtKind> {
        let initialiser = self.initialiser().filter(|_| self.frame.code == Body::ROOT);
        match (value, initialiser, &self.frame.returns) {
            (
                Some(ast::Expr { kind: ast::ExprKind::Nil, .. }),
                Some(FuncKind::Initialiser { is_failable: true, .. }),
                _,
            ) => Ok(StmtKind::Fail),
            (Some(_), Some(_), _) => error(span, "an initializer can return only 'nil', and only if it is failable"),
            (Some(value), ..) => self.leave_with(value, Tail::Returned, Conversion::Plain),
            (None, _, &Exit::Typed(ty)) if !ty.is_unit() => {
                error(span, format!("'return' needs a value of type '{}'", self.show(ty)))
            }
            (None, ..) => Ok(StmtKind::Return(None)),
        }
    }

    pub(super) fn if_statement(&mut self, syntax: &'a ast::If<'a>, name: Option<Symbol>, tail: Tail) -> StmtKind {
        self.targeted(name, false, false, |this, label| StmtKind::If {
            label,
            conditions: this.conditions(syntax.conditions, syntax.then.span, None),
            then: this.block_with_tail(syntax.then, tail),
            otherwise: syntax.otherwise.map(|otherwise| this.block_with_tail(otherwise, tail)),
        })
    }

    /// What a condition binds is visible from there to the end of `scope`, and also in `beyond`.
    fn conditions(
        &mut self,
        conditions: &'a [ast::Condition<'a>],
        scope: Span,
        beyond: Option<Span>,
    ) -> Vec<Condition> {
        let condition = |condition: &ast::Condition<'a>| {
            let (pattern, value, outcome) = match *condition {
                ast::Condition::Boolean(test) => {
                    let test = self.test(test);
                    return self.recover(test).map(Condition::Test);
                }
                ast::Condition::Unwrap { pattern, ty, value } => (pattern, value, self.optional_value(value, ty)),
                ast::Condition::Case { pattern, value } => (pattern, value, self.infer(value)),
            };
            let visible: Vec<_> = std::iter::once(after(value.span, scope)).chain(beyond).collect();
            let value = self.recover(outcome);
            let is_unwrapped = matches!(condition, ast::Condition::Unwrap { .. });
            let matched =
                value.as_ref().and_then(|value| if is_unwrapped { value.ty.wrapped() } else { Some(value.ty) });
            let pattern = self.pattern(pattern, matched.unwrap_or(special::invalid()), &mut Binder::new(&visible));
            Some(Condition::Match(if is_unwrapped { some_pattern(pattern) } else { pattern }, value?))
        };
        conditions.iter().filter_map(condition).collect()
    }

    /// A condition that compares literals is a literal itself, so that `while 1 > 0` is known never to end.
    fn test(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Expr> {
        let test = self.check(syntax, special::bool())?;
        Ok(self
            .checker
            .certain_outcome(&test)
            .map_or(test, |holds| integer(holds.into(), special::bool(), syntax.span)))
    }

    fn optional_value(&mut self, value: &'a ast::Expr<'a>, written: Option<&ast::Type>) -> Checked<Expr> {
        if let Some(written) = written {
            let ty = self.resolver().resolve(written)?;
            return self.check(value, Type::optional(ty));
        }
        let as_optional = self.solve(|this| {
            let (draft, wrapped) = (this.expression(value)?, this.fresh(Origin::Output, value.span));
            this.constrain(Constraint::Equal(draft.ty, Type::optional(wrapped)), value.span)?;
            Ok(draft)
        });
        as_optional.or_else(|fault| match self.infer(value) {
            Ok(plain) => error(
                value.span,
                format!("only an optional can be unwrapped, not a value of type '{}'", self.show(plain.ty)),
            ),
            Err(_) => Err(fault),
        })
    }

    pub(super) fn switch_statement(
        &mut self,
        syntax: &'a ast::Switch<'a>,
        name: Option<Symbol>,
        tail: Tail,
    ) -> Checked<StmtKind> {
        let subject = self.infer(syntax.subject);
        let ty = subject.as_ref().map_or(special::invalid(), |subject| subject.ty);
        self.targeted(name, false, true, |this, label| {
            let arms = syntax.cases.iter().map(|clause| this.arm(clause, ty, tail)).collect();
            Ok(StmtKind::Switch { label, subject: subject?, arms })
        })
    }

    fn arm(&mut self, clause: &'a ast::Clause<'a>, ty: Type, tail: Tail) -> Arm {
        let visible = [Span {
            start: clause.items[0].pattern.span.end.min(clause.body.span.start),
            end: clause.span.end.max(clause.body.span.end),
            ..clause.span
        }];
        let mut binder = Binder::new(&visible);
        let mut alternatives = Vec::new();
        for item in clause.items {
            let pattern = self.pattern(item.pattern, ty, &mut binder);
            binder.rebinds = true;
            let guard =
                item.guard.map(|guard| self.check(guard, special::bool())).and_then(|guard| self.recover(guard));
            alternatives.push(Alternative { pattern, guard });
        }
        Arm { alternatives, body: self.block_with_tail(clause.body, tail) }
    }

    fn call_method(&mut self, receiver: Draft<'a>, name: Symbol) -> Checked<Draft<'a>> {
        let span = receiver.span;
        self.site(Lookup::Member(receiver.ty), ast::Ident { name, span }, Some(receiver), Some(Vec::new()), span)
    }

    /// The declaration of a sequence's iterator, and the call of its `next`.
    fn iteration(&mut self, syntax: &'a ast::For<'a>) -> Checked<(Stmt, Expr)> {
        let span = syntax.sequence.span;
        let mut sequence = self.solve(|this| {
            let draft = this.expression(syntax.sequence)?;
            if let Some(written) = syntax.ty {
                let result = this.written_type(written)?;
                this.constrain(Constraint::Associated { base: draft.ty, name: sym!("Element"), result }, span)?;
            }
            Ok(draft)
        })?;
        if let (Some(wrapped), true) = (sequence.ty.wrapped(), self.is_implicitly_unwrapped(&sequence)) {
            sequence = super::build::wrap(ExprKind::Force, sequence, wrapped);
        }
        if sequence.ty.as_existential().is_none()
            && self.checker.conformance_conditions(&self.generics, sequence.ty, sym!("Sequence")).is_none()
        {
            return error(span, format!("'for' needs a 'Sequence', and '{}' is not one", self.show(sequence.ty)));
        }
        let start = self.solve(|this| this.call_method(Draft::finished(sequence), sym!("makeIterator")))?;
        let iterator = self.temporary(start.ty, true, span);
        let next = self.solve(|this| this.call_method(Draft::finished(this.read(iterator, span)), sym!("next")))?;
        Ok((define(iterator, start), next))
    }

    fn is_implicitly_unwrapped(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Local(local) => self.names.implicitly_unwrapped.contains(local),
            ExprKind::Storage(access) => self.checker.is_implicitly_unwrapped(Member::Storage(access.id)),
            _ => false,
        }
    }

    /// What a loop ignores of an element still lives to the end of the round.
    fn name_wildcards(&mut self, pattern: &mut Pattern) {
        match (&mut pattern.kind, pattern.ty.as_tuple()) {
            (PatternKind::Tuple(elements), _) => elements.iter_mut().for_each(|element| self.name_wildcards(element)),
            (PatternKind::Wildcard, Some(elements)) => {
                let part = |element: &silo_ir::TupleElement| Pattern {
                    kind: PatternKind::Wildcard,
                    ty: element.ty,
                    span: pattern.span,
                };
                pattern.kind = PatternKind::Tuple(elements.iter().map(part).collect());
                self.name_wildcards(pattern);
            }
            (PatternKind::Wildcard, None) => {
                pattern.kind = PatternKind::Local(self.temporary(pattern.ty, false, pattern.span))
            }
            _ => {}
        }
    }

    /// `for` becomes `while let` over an iterator, with an `if` inside for the elements that it skips.
    fn for_statement(&mut self, syntax: &'a ast::For<'a>, name: Option<Symbol>, span: Span) -> Checked<StmtKind> {
        let iteration = self.iteration(syntax);
        let iteration = self.recover(iteration);
        let ty = iteration.as_ref().and_then(|(_, next)| next.ty.wrapped()).unwrap_or(special::invalid());
        let mut pattern = self.pattern(syntax.pattern, ty, &mut Binder::new(&[after(syntax.sequence.span, span)]));
        let mut filters = Vec::new();
        if always_matches(&pattern) {
            self.name_wildcards(&mut pattern);
        } else {
            let element = self.temporary(ty, false, pattern.span);
            let whole = Pattern { kind: PatternKind::Local(element), ..pattern };
            filters.push(Condition::Match(std::mem::replace(&mut pattern, whole), self.moved(element, span)));
        }
        let guard = syntax.guard.map(|guard| self.check(guard, special::bool()));
        filters.extend(guard.and_then(|guard| self.recover(guard)).map(Condition::Test));
        let (label, mut body) = self.targeted(name, true, false, |this, label| (label, this.block(syntax.body)));
        if !filters.is_empty() {
            let kind = StmtKind::If { label: self.new_label(), conditions: filters, then: body, otherwise: None };
            body = Block { statements: vec![Stmt { kind, span }], span: syntax.body.span };
        }
        let (start, next) = iteration.ok_or(Fault::REPORTED)?;
        let kind = StmtKind::While { label, conditions: vec![Condition::Match(some_pattern(pattern), next)], body };
        Ok(StmtKind::Do {
            label: self.new_label(),
            body: Block { statements: vec![start, Stmt { kind, span }], span },
            catches: Vec::new(),
        })
    }
}

fn always_matches(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Wildcard | PatternKind::Local(_) => true,
        PatternKind::Tuple(elements) => elements.iter().all(always_matches),
        _ => false,
    }
}
