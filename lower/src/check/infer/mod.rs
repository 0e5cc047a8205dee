//! Checks one body, a statement at a time.
//!
//! An expression is first turned into a [`Draft`], which adds its constraints to the solver. Once the statement is
//! solved, each draft builds its part of the typed tree.

mod build;
mod call;
mod closure;
mod coalescing;
mod delegation;
mod entry;
mod expression;
mod interpolation;
mod literal;
mod name;
mod pattern;
mod place;
mod pointer;
mod results;
mod scope;
mod statement;
mod variable;

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, Span, Type};

use self::results::{Exit, PendingProbe};
use self::scope::{Names, Target};
use super::declare::{Mode, TypeResolver};
use super::generics::Generics;
use super::index::ContextId;
use super::solve::{Constraint, Conversion, Origin, Solved, Solver};
use super::{Checked, Checker, Fault};
use crate::syntax::ast;
use crate::typed::{BodyId, Code, CodeId, Expr, Local, LocalId};

type Build<'a> = Box<dyn FnOnce(&mut Inference<'a>, &Solver<'a>) -> Checked<Expr> + 'a>;

/// An expression whose type may still have variables.
struct Draft<'a> {
    ty: Type,
    span: Span,
    /// The type that it spells, if it is the name of one.
    names_type: Option<Type>,
    build: Build<'a>,
}

impl<'a> Draft<'a> {
    fn new(ty: Type, span: Span, build: impl FnOnce(&mut Inference<'a>, &Solver<'a>) -> Checked<Expr> + 'a) -> Self {
        Self { ty, span, names_type: None, build: Box::new(build) }
    }

    fn finished(expr: Expr) -> Self {
        Self::new(expr.ty, expr.span, |_, _| Ok(expr))
    }
}

/// The constraints of the statement that is being drafted.
struct System<'a> {
    solver: Solver<'a>,
    /// In step with the solver's probes.
    probes: Vec<PendingProbe<'a>>,
    /// The parameters and captures of the closures that are being drafted, whose types are not known yet.
    open_locals: Vec<(LocalId, Type)>,
    /// The type that the `.name` at the root of the current chain of members belongs to.
    implicit_base: Option<Type>,
}

/// What belongs to one function or closure.
struct Frame {
    code: CodeId,
    returns: Exit,
    /// Of the innermost `if` or `switch` that is an expression.
    produces: Exit,
    targets: Vec<Target>,
    /// Whether a call has been built whose error leaves the expression.
    may_throw: bool,
}

struct Inference<'a> {
    checker: &'a Checker<'a>,
    id: BodyId,
    context: Option<ContextId>,
    generics: Arc<Generics>,
    system: System<'a>,
    frame: Frame,
    names: Names,
    code: Vec<Code>,
    locals: Vec<Local>,
    self_local: Option<LocalId>,
    /// Whether each closure really throws. It takes its context's type, which may allow more.
    closure_throws: FxHashMap<CodeId, bool>,
    nested_syntax: FxHashMap<CodeId, &'a ast::Function<'a>>,
    label_count: usize,
    /// Whether an initialiser calls `self.init` or `super.init`.
    delegates: bool,
    /// Whether `!` follows the delegation that is being checked.
    forces_delegation: bool,
    /// The result type with this body's `some` types replaced by what it returns.
    underlying: Option<Type>,
    faults: Vec<Fault>,
}

impl<'a> System<'a> {
    fn new(checker: &'a Checker<'a>, generics: &Arc<Generics>, context: Option<ContextId>) -> Self {
        let solver = Solver::new(checker, generics.clone(), context);
        Self { solver, probes: Vec::new(), open_locals: Vec::new(), implicit_base: None }
    }
}

impl Frame {
    fn new(code: CodeId, returns: Exit) -> Self {
        Self { code, returns, produces: Exit::Typed(Type::unit()), targets: Vec::new(), may_throw: false }
    }
}

impl<'a> Inference<'a> {
    /// Drafts an expression in a system of its own, solves that, and builds the expression.
    fn solve(&mut self, draft: impl FnOnce(&mut Self) -> Checked<Draft<'a>>) -> Checked<Expr> {
        let outer = std::mem::replace(&mut self.system, System::new(self.checker, &self.generics, self.context));
        let draft = draft(self);
        let System { mut solver, probes, .. } = std::mem::replace(&mut self.system, outer);
        let draft = draft?;
        let outcome = solver.solve(&mut |position, needs, result| self.probe(&probes[position], needs, result));
        outcome.map_err(|failure| solver.explain(*failure))?;
        self.build(draft, &solver)
    }

    fn infer(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Expr> {
        self.solve(|this| this.expression(syntax))
    }

    /// Checks an expression against a type, whose holes it fills.
    fn check(&mut self, syntax: &'a ast::Expr<'a>, expected: Type) -> Checked<Expr> {
        self.solve(|this| {
            let expected = this.fill_holes(expected, syntax.span)?;
            let draft = this.expression(syntax)?;
            this.converted(draft, expected, Conversion::Plain)
        })
    }

    fn build(&mut self, draft: Draft<'a>, solution: &Solver<'a>) -> Checked<Expr> {
        (draft.build)(self, solution)
    }

    fn build_as(&mut self, draft: Draft<'a>, ty: Type, solution: &Solver<'a>) -> Checked<Expr> {
        let expr = self.build(draft, solution)?;
        self.coerce(expr, solution.resolve(ty))
    }

    fn converted(&mut self, draft: Draft<'a>, to: Type, conversion: Conversion) -> Checked<Draft<'a>> {
        self.constrain(Constraint::Convert(draft.ty, to, conversion), draft.span)?;
        Ok(Draft::new(to, draft.span, move |this, solution| {
            let (expr, to) = (this.build(draft, solution)?, solution.ty(to));
            let is_dropped = conversion == Conversion::Result && (to.is_unit() || expr.ty == super::special::never());
            if is_dropped { Ok(expr) } else { this.coerce(expr, to) }
        }))
    }

    /// Does something to the solver, and puts its failure into words.
    fn with_solver<T>(&mut self, action: impl FnOnce(&mut Solver<'a>) -> Solved<T>) -> Checked<T> {
        action(&mut self.system.solver).map_err(|failure| self.system.solver.explain(*failure))
    }

    fn constrain(&mut self, constraint: Constraint, span: Span) -> Checked<()> {
        self.with_solver(|solver| solver.add(constraint, span))
    }

    fn fresh(&mut self, origin: Origin, span: Span) -> Type {
        self.system.solver.fresh(origin, span)
    }

    fn fill_holes(&mut self, ty: Type, span: Span) -> Checked<Type> {
        if super::special::mentions(ty, super::special::invalid()) {
            return Err(Fault::REPORTED);
        }
        self.with_solver(|solver| solver.fill_holes(ty, span))
    }

    fn resolver(&self) -> TypeResolver<'_, 'a> {
        self.checker.resolver(self.context, &self.generics, Mode::Inferring)
    }

    /// A written type, with a variable for each argument that it leaves out.
    fn written_type(&mut self, syntax: &ast::Type) -> Checked<Type> {
        let ty = self.resolver().resolve(syntax)?;
        self.fill_holes(ty, syntax.span)
    }

    /// Notes a fault and carries on, so that one run reports many.
    fn recover<T>(&mut self, outcome: Checked<T>) -> Option<T> {
        outcome.map_err(|fault| self.faults.push(fault)).ok()
    }

    fn show(&self, ty: Type) -> String {
        self.checker.show(&self.generics, ty)
    }

    fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.index()]
    }

    fn local_mut(&mut self, id: LocalId) -> &mut Local {
        &mut self.locals[id.index()]
    }
}

fn error<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::error(span, message).into())
}

fn unsupported<T>(span: Span, feature: &str) -> Checked<T> {
    Err(Diagnostic::unsupported(span, feature).into())
}
