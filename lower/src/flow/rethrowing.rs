//! A `rethrows` function throws only when a function that it was given does. Its callers rely on that.

use cranelift_entity::EntitySet;
use silo_ir::{Diagnostic, Span};

use super::Flow;
use super::effects::catches_all;
use crate::typed::{Body, CodeId, Expr, ExprKind, Node, StmtKind, TryKind};

pub(super) fn check(flow: &Flow<'_>) -> Option<Diagnostic> {
    let name = flow.func().filter(|func| func.rethrows)?.header.name;
    let span = Search { flow, entered: EntitySet::new() }.in_code(Body::ROOT)?;
    Some(Diagnostic::error(
        span,
        format!("'{name}' is 'rethrows', so it may only throw when one of its parameters does"),
    ))
}

/// Looks for a place that can throw even if no parameter does.
struct Search<'a> {
    flow: &'a Flow<'a>,
    entered: EntitySet<CodeId>,
}

impl Search<'_> {
    fn in_code(&mut self, code: CodeId) -> Option<Span> {
        self.entered.insert(code).then(|| self.in_node(Node::Block(&self.flow.body.code[code].block)))?
    }

    fn in_node(&mut self, node: Node<'_>) -> Option<Span> {
        match node {
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Throw(_) => return Some(statement.span),
                // The handlers of an error that came from a parameter may throw whatever they like.
                StmtKind::Do { body, catches, .. } => {
                    let thrown = self.in_node(Node::Block(body))?;
                    let uncaught = (!catches.iter().any(catches_all)).then_some(thrown);
                    return uncaught.or_else(|| catches.iter().find_map(|arm| self.in_node(Node::Block(&arm.body))));
                }
                _ => {}
            },
            Node::Expr(Expr { kind: ExprKind::Try(TryKind::Optional | TryKind::Force, _), .. }) => return None,
            Node::Expr(call) if self.flow.may_throw(call) && self.call_throws(call) => return Some(call.span),
            _ => {}
        }
        let mut found = None;
        node.for_each_child(|child| found = found.or_else(|| self.in_node(child)));
        found
    }

    fn call_throws(&mut self, call: &Expr) -> bool {
        match &call.kind {
            ExprKind::Call { callee, .. } | ExprKind::Delegate { callee, .. } => {
                !self.flow.program.func(callee.id).rethrows || callee.args.iter().any(|arg| self.function_throws(arg))
            }
            ExprKind::CallNested { code, .. } => self.in_code(*code).is_some(),
            ExprKind::Apply { function, .. } => self.function_throws(function),
            _ => true,
        }
    }

    fn function_throws(&mut self, value: &Expr) -> bool {
        let value = value.unconverted();
        match &value.kind {
            ExprKind::Closure { code, .. } => self.in_code(*code).is_some(),
            ExprKind::Sequence { value, .. } | ExprKind::Force(value) | ExprKind::Bind(value) => {
                self.function_throws(value)
            }
            // A local may be another name for a parameter.
            ExprKind::Local(_) | ExprKind::Default => false,
            _ => value.ty.as_function().is_some_and(|function| function.error.is_some()),
        }
    }
}
