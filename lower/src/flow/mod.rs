//! The rules that depend on how control and values flow through a checked body.
//!
//! Each rule errs towards accepting: it reports only what Swift also refuses.

mod effects;
mod escape;
mod exclusivity;
mod exhaustiveness;
mod initialisation;
mod rethrowing;

use silo_ir::{Case, Diagnostic, Type};

use crate::typed::{Body, BodyId, Captures, Expr, ExprKind, Func, Node, Program};

/// The errors in a body, in source order.
pub fn check(program: &dyn Program, body: &Body) -> Vec<Diagnostic> {
    let flow = Flow { program, body, captures: Captures::new(body) };
    let mut errors = Vec::new();
    initialisation::check(&flow, &mut errors);
    effects::check(&flow, &mut errors);
    errors.extend(rethrowing::check(&flow));
    escape::check(&flow, &mut errors);
    for code in body.code.values() {
        Node::Block(&code.block).for_each(&mut |node| match node {
            Node::Stmt(statement) => errors.extend(exhaustiveness::check(&flow, statement)),
            Node::Expr(expr) => errors.extend(exclusivity::check(&flow, expr)),
            Node::Block(_) | Node::Pattern(_) => {}
        });
    }
    errors.sort();
    errors.dedup();
    errors
}

/// What all the rules read.
struct Flow<'a> {
    program: &'a dyn Program,
    body: &'a Body,
    captures: Captures,
}

impl<'a> Flow<'a> {
    /// The function or initialiser whose body this is.
    fn func(&self) -> Option<&'a Func> {
        if let BodyId::Func(id) = self.body.id { Some(self.program.func(id)) } else { None }
    }

    /// Whether the type has no values, like `Never`.
    fn is_uninhabited(&self, ty: Type) -> bool {
        if let Some(elements) = ty.as_tuple() {
            return elements.iter().any(|element| self.is_uninhabited(element.ty));
        }
        self.program.cases(ty).is_some_and(<[Case]>::is_empty)
    }

    /// Whether this is a call or a read that may throw.
    fn may_throw(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Call { throws, .. } | ExprKind::Delegate { throws, .. } | ExprKind::CallNested { throws, .. } => {
                *throws
            }
            ExprKind::Apply { function, .. } => {
                function.ty.as_function().is_some_and(|function| function.error.is_some())
            }
            ExprKind::Storage(access) => self.program.storage(access.id).throws,
            ExprKind::Local(local) => {
                self.body.locals[*local].accessors.iter().any(|&(_, code)| self.body.code[code].throws)
            }
            _ => false,
        }
    }
}
