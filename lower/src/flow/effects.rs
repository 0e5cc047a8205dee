//! A call that may throw is marked with `try`, and every error has somewhere to go.

use cranelift_entity::EntitySet;
use silo_ir::{Diagnostic, Span};

use super::Flow;
use super::exhaustiveness::always_matches;
use crate::typed::{Arm, Body, BodyId, CodeId, Expr, ExprKind, Node, Param, StmtKind, TryKind};

pub(super) fn check(flow: &Flow<'_>, errors: &mut Vec<Diagnostic>) {
    let mut effects = Effects { flow, errors, autoclosures: EntitySet::new() };
    // An autoclosure is checked with the call that it stands in, whose code has a lower number.
    for code in flow.body.code.keys() {
        if !effects.autoclosures.contains(code) {
            effects.code(code, false, "the enclosing function is not declared 'throws'");
        }
    }
}

struct Effects<'a> {
    flow: &'a Flow<'a>,
    errors: &'a mut Vec<Diagnostic>,
    autoclosures: EntitySet<CodeId>,
}

#[derive(Clone, Copy)]
struct Context {
    under_try: bool,
    /// Why an error thrown here would have nowhere to go.
    obstacle: Option<&'static str>,
}

impl Effects<'_> {
    fn code(&mut self, id: CodeId, under_try: bool, obstacle: &'static str) {
        let body = self.flow.body;
        let throws = body.code[id].throws || body.id == BodyId::Main && id == Body::ROOT;
        self.visit(Node::Block(&body.code[id].block), Context { under_try, obstacle: (!throws).then_some(obstacle) });
    }

    fn visit(&mut self, node: Node<'_>, mut context: Context) {
        match node {
            Node::Stmt(statement) => match &statement.kind {
                StmtKind::Throw(_) => self.escapes(statement.span, "the error thrown here", context),
                StmtKind::Defer(_) => context.obstacle = Some("errors cannot leave a 'defer' block"),
                StmtKind::Do { body, catches, .. } if !catches.is_empty() => {
                    let obstacle = context.obstacle.filter(|_| !catches.iter().any(catches_all));
                    let obstacle = obstacle.map(|_| "the enclosing 'catch' clauses are not exhaustive");
                    self.visit(Node::Block(body), Context { obstacle, ..context });
                    return node.for_each_child(|child| {
                        if !matches!(child, Node::Block(block) if std::ptr::eq(block, body)) {
                            self.visit(child, context);
                        }
                    });
                }
                _ => {}
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Try(TryKind::Propagate, _) => context.under_try = true,
                ExprKind::Try(TryKind::Optional | TryKind::Force, _) => {
                    context = Context { under_try: true, obstacle: None }
                }
                _ => self.call(expr, context),
            },
            Node::Block(_) | Node::Pattern(_) => {}
        }
        node.for_each_child(|child| self.visit(child, context));
    }

    fn call(&mut self, expr: &Expr, context: Context) {
        let program = self.flow.program;
        let errors_before = self.errors.len();
        match &expr.kind {
            ExprKind::Call { callee, .. } | ExprKind::Delegate { callee, .. } => {
                self.autoclosures(&program.func(callee.id).header.params, &callee.args, context);
            }
            ExprKind::Storage(access) => {
                self.autoclosures(&program.storage(access.id).header.params, &access.args, context)
            }
            _ => {}
        }
        // An autoclosure that lacks `try` makes the call around it throw too, which is no second mistake.
        if !self.flow.may_throw(expr) || self.errors.len() > errors_before {
            return;
        }
        let callee = self.callee_name(expr);
        if context.under_try {
            self.escapes(expr.span, &format!("an error from {callee}"), context);
        } else {
            self.errors.push(Diagnostic::error(expr.span, format!("{callee} can throw, but is not marked with 'try'")));
        }
    }

    fn autoclosures(&mut self, params: &[Param], args: &[Expr], context: Context) {
        for (param, arg) in params.iter().zip(args) {
            if let (true, ExprKind::Closure { code, .. }) = (param.is_autoclosure, &arg.unconverted().kind) {
                self.autoclosures.insert(*code);
                self.code(*code, context.under_try, "it is in an autoclosure that does not throw");
            }
        }
    }

    fn callee_name(&self, call: &Expr) -> String {
        let Flow { program, body, .. } = self.flow;
        let name = match &call.kind {
            ExprKind::Call { callee, .. } | ExprKind::Delegate { callee, .. } => {
                Some(program.func(callee.id).header.name)
            }
            ExprKind::CallNested { code, .. } => body.code[*code].name,
            ExprKind::Local(local) => Some(body.locals[*local].name),
            ExprKind::Storage(access) => Some(program.storage(access.id).header.name),
            ExprKind::Apply { function, .. } => return self.callee_name(function),
            _ => None,
        };
        name.map_or_else(|| "this function".to_owned(), |name| format!("'{name}'"))
    }

    fn escapes(&mut self, span: Span, error: &str, context: Context) {
        if let Some(obstacle) = context.obstacle {
            self.errors.push(Diagnostic::error(span, format!("{error} is not handled: {obstacle}")));
        }
    }
}

pub(super) fn catches_all(arm: &Arm) -> bool {
    arm.alternatives.iter().any(|alternative| alternative.guard.is_none() && always_matches(&alternative.pattern))
}
