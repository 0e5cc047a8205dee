//! The values that leave a function, a closure, or an `if` or `switch` that is an expression.

use silo_ir::{Span, Type};

use super::build::{evaluate, statement, wrap};
use super::{Draft, Inference, error};
use crate::check::solve::{Constraint, Conversion, Origin};
use crate::check::{Checked, special};
use crate::syntax::ast;
use crate::typed::*;

pub enum Exit {
    Typed(Type),
    /// The type is being looked for. What is known of it has holes for the rest.
    Probing {
        known: Type,
        found: Vec<Type>,
        of_literals: Vec<Type>,
        has_nil: bool,
    },
}

/// Where the value of a block's only expression goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tail {
    Dropped,
    Returned,
    Produced,
}

#[derive(Clone, Copy)]
pub enum Statements<'a> {
    Closure(ast::Block<'a>),
    If(&'a ast::If<'a>),
    Switch(&'a ast::Switch<'a>),
}

impl Statements<'_> {
    fn ends_by_throwing(self) -> bool {
        matches!(
            self,
            Self::Closure(ast::Block { statements: [.., ast::Stmt { kind: ast::StmtKind::Throw(_), .. }], .. })
        )
    }
}

pub struct PendingProbe<'a> {
    statements: Statements<'a>,
    locals: Vec<LocalId>,
    span: Span,
}

/// Returns a value, unless computing it never ends.
pub fn returned(value: Expr) -> Stmt {
    if value.ty == special::never() { evaluate(value) } else { statement(StmtKind::Return, value) }
}

/// Whether a block is one expression, ends in `throw`, or is an `if` or `switch` whose branches all are.
fn is_valued(block: ast::Block) -> bool {
    let [before @ .., last] = block.statements else { return false };
    match last.kind {
        ast::StmtKind::Throw(_) => true,
        _ if !before.is_empty() => false,
        ast::StmtKind::Expr(expr) => !matches!(expr.kind, ast::ExprKind::Assign { .. }),
        ast::StmtKind::If(branches) => is_valued(branches.then) && branches.otherwise.is_some_and(is_valued),
        ast::StmtKind::Switch(switch) => switch.cases.iter().all(|case| is_valued(case.body)),
        _ => false,
    }
}

impl<'a> Inference<'a> {
    /// The body of the current code, whose only expression is its result.
    pub(super) fn function_block(&mut self, body: ast::Block<'a>) -> Block {
        let has_result = !matches!(self.frame.returns, Exit::Typed(ty) if ty.is_unit());
        self.block_with_tail(body, if has_result && is_valued(body) { Tail::Returned } else { Tail::Dropped })
    }

    pub(super) fn branches(&mut self, statements: Statements<'a>, span: Span) -> Checked<Draft<'a>> {
        let ty = self.fresh(Origin::Branches, span);
        self.add_probe(statements, ty, span);
        Ok(Draft::new(ty, span, move |this, solution| {
            let ty = solution.ty(ty);
            let outer = std::mem::replace(&mut this.frame.produces, Exit::Typed(ty));
            let statements = this.inner_statements(statements, span);
            this.frame.produces = outer;
            Ok(Expr { kind: ExprKind::Branches(Block { statements, span }), ty, span })
        }))
    }

    fn inner_statements(&mut self, statements: Statements<'a>, span: Span) -> Vec<Stmt> {
        let kind = match statements {
            Statements::Closure(body) => return self.function_block(body).statements,
            Statements::If(branches) if branches.otherwise.is_none() => {
                error(span, "an 'if' that is an expression needs an 'else'")
            }
            Statements::If(branches) => Ok(self.if_statement(branches, None, Tail::Produced)),
            Statements::Switch(switch) => self.switch_statement(switch, None, Tail::Produced),
        };
        self.recover(kind).map(|kind| Stmt { kind, span }).into_iter().collect()
    }

    pub(super) fn add_probe(&mut self, statements: Statements<'a>, result: Type, span: Span) {
        let (locals, needs) = self.system.open_locals.iter().copied().unzip();
        self.system.probes.push(PendingProbe { statements, locals, span });
        self.system.solver.add_probe(needs, result, span);
    }

    /// Checks statements only to learn the types of their results, and forgets them again.
    pub(super) fn probe(&mut self, probe: &PendingProbe<'a>, needs: &[Type], known: Type) -> Checked<Vec<Type>> {
        let checkpoint = self.checkpoint();
        let outer_faults = std::mem::take(&mut self.faults);
        let was_mutable: Vec<_> = probe.locals.iter().map(|&local| self.local(local).is_mutable).collect();
        for (&local, &ty) in probe.locals.iter().zip(needs) {
            // Whether a parameter is inout is not settled yet.
            (self.local_mut(local).ty, self.local_mut(local).is_mutable) = (ty, true);
        }
        let code = self.new_code(Type::unit(), true, probe.span);
        let exit = self.within(code, |this| {
            let is_closure = matches!(probe.statements, Statements::Closure(_));
            let tail = if is_closure { Tail::Returned } else { Tail::Produced };
            *this.exit(tail) = Exit::Probing { known, found: Vec::new(), of_literals: Vec::new(), has_nil: false };
            this.inner_statements(probe.statements, probe.span);
            std::mem::replace(this.exit(tail), Exit::Typed(known))
        });
        probe.locals.iter().zip(was_mutable).for_each(|(&local, was)| self.local_mut(local).is_mutable = was);
        self.forget_since(checkpoint);
        let faults = std::mem::replace(&mut self.faults, outer_faults);
        let Exit::Probing { mut found, mut of_literals, has_nil, .. } = exit else { return Ok(Vec::new()) };
        if !known.contains(silo_ir::Contains::VARIABLE) && !faults.is_empty() {
            found.clear();
        } else if found.is_empty() {
            of_literals.sort_by_key(|&ty| ty != special::double());
            found.extend(of_literals.first());
        }
        match (
            found.first(),
            faults.into_iter().max_by_key(|fault| fault.0.as_ref().map(|found| std::cmp::Reverse(found.span))),
        ) {
            (None, Some(fault)) => Err(fault),
            (None, None) if has_nil || probe.statements.ends_by_throwing() => Ok(Vec::new()),
            (None, None) => Ok(vec![Type::unit()]),
            (Some(&first), _) if has_nil && first.wrapped().is_none() => Ok(vec![Type::optional(first)]),
            _ => Ok(found),
        }
    }

    fn exit(&mut self, tail: Tail) -> &mut Exit {
        if tail == Tail::Produced { &mut self.frame.produces } else { &mut self.frame.returns }
    }

    /// The statement that gives a value to the function or to the enclosing `if` or `switch`.
    pub(super) fn leave_with(
        &mut self,
        syntax: &'a ast::Expr<'a>,
        tail: Tail,
        conversion: Conversion,
    ) -> Checked<StmtKind> {
        let ty = match *self.exit(tail) {
            Exit::Typed(ty) => ty,
            Exit::Probing { known, .. } => {
                return self.note_result(syntax, tail, known).map(|()| StmtKind::Return(None));
            }
        };
        let value = match tail == Tail::Returned && self.owns_opaque(ty) {
            true => self.opaque_result(syntax, ty, conversion)?,
            false => self.result_value(syntax, ty, conversion)?,
        };
        Ok(match tail {
            Tail::Produced if value.ty != special::never() => StmtKind::Produce(value),
            _ => returned(value).kind,
        })
    }

    fn result_value(&mut self, syntax: &'a ast::Expr<'a>, expected: Type, conversion: Conversion) -> Checked<Expr> {
        self.solve(|this| {
            let expected = this.fill_holes(expected, syntax.span)?;
            let draft = this.expression(syntax)?;
            this.converted(draft, expected, if expected.is_unit() { Conversion::Plain } else { conversion })
        })
    }

    fn note_result(&mut self, syntax: &'a ast::Expr<'a>, tail: Tail, known: Type) -> Checked<()> {
        use ast::ExprKind::{Array, Dictionary, Float, Integer, Nil, String};
        let first = if let Exit::Probing { found, .. } = self.exit(tail) { found.first().copied() } else { None };
        let ty = match syntax.kind {
            Nil | Array([]) | Dictionary([]) => None,
            // The first result is the context of the others.
            _ if first.is_some_and(|first| self.check(syntax, first).is_ok()) => None,
            _ if known == special::hole() || known == Type::optional(special::hole()) => Some(self.infer(syntax)?.ty),
            _ => Some(self.check(syntax, known)?.ty),
        };
        if let Exit::Probing { found, of_literals, has_nil, .. } = self.exit(tail) {
            *has_nil |= matches!(syntax.kind, Nil);
            let list =
                if matches!(syntax.kind, Integer { .. } | Float { .. } | String(_)) { of_literals } else { found };
            list.extend(ty.filter(|&ty| ty != special::never()));
        }
        Ok(())
    }

    fn is_own_opaque(&self, ty: Type) -> bool {
        let owner =
            special::opaque_constraint(ty).and_then(|_| self.checker.known.opaque_owners.find(&ty.as_nominal()?.0));
        owner.is_some_and(|(owner, _)| owner == self.id)
    }

    fn owns_opaque(&self, ty: Type) -> bool {
        self.frame.code == Body::ROOT && special::any_part(ty, &mut |part| self.is_own_opaque(part))
    }

    /// The first value that is returned decides what `some P` stands for.
    fn opaque_result(&mut self, syntax: &'a ast::Expr<'a>, declared: Type, conversion: Conversion) -> Checked<Expr> {
        let value = match self.underlying {
            Some(underlying) => self.result_value(syntax, underlying, conversion)?,
            None => self.solve(|this| {
                let mut bounded = Vec::new();
                let expected = special::replace_parts(declared, &mut |part| {
                    let constraint = special::opaque_constraint(part).filter(|_| this.is_own_opaque(part))?;
                    bounded.push((this.fresh(Origin::Plain, syntax.span), constraint));
                    bounded.last().map(|&(var, _)| var)
                });
                for (var, constraint) in bounded {
                    let existential = Type::new(silo_ir::TypeKind::Existential(constraint.clone()));
                    this.constrain(
                        Constraint::Convert(var.metatype(), existential.metatype(), Conversion::Plain),
                        syntax.span,
                    )?;
                }
                this.expression_as(syntax, expected)
            })?,
        };
        if value.ty == special::never() {
            return Ok(value);
        }
        self.underlying = Some(value.ty);
        Ok(wrap(ExprKind::Convert, value, declared))
    }
}
