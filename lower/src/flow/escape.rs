//! What lives only as long as a call must not outlive it: non-escaping closures, and `inout` parameters.

use cranelift_entity::{EntitySet, SecondaryMap};
use silo_ir::{Diagnostic, Span, sym};

use super::Flow;
use crate::typed::{
    Body, CodeId, Expr, ExprKind, FuncKind, LocalId, Node, NominalKind, Param, Passing, Pattern, PatternKind, StmtKind,
};

pub(super) fn check(flow: &Flow<'_>, errors: &mut Vec<Diagnostic>) {
    let mut escape =
        Escape { flow, errors, inout: inout_locals(flow), escaped: EntitySet::new(), named: SecondaryMap::new() };
    for code in flow.body.code.values() {
        escape.visit(Node::Block(&code.block));
    }
    let Escape { escaped, named, .. } = &escape;
    let escaping: Vec<_> =
        named.iter().filter(|(local, _)| escaped.contains(*local)).filter_map(|(_, closure)| *closure).collect();
    for (code, span) in escaping {
        escape.escaping_closure(code, span);
    }
}

struct Escape<'a> {
    flow: &'a Flow<'a>,
    errors: &'a mut Vec<Diagnostic>,
    inout: EntitySet<LocalId>,
    /// The locals that are used other than by calling them.
    escaped: EntitySet<LocalId>,
    /// The closure that a `let` names. It escapes only if the name does.
    named: SecondaryMap<LocalId, Option<(CodeId, Span)>>,
}

fn inout_locals(flow: &Flow<'_>) -> EntitySet<LocalId> {
    let body = flow.body;
    let params = body.code.values().flat_map(|code| &code.params);
    let inout_params = params.filter(|(_, passing)| *passing == Passing::Inout).map(|(local, _)| *local);
    let inout_self = body.self_local.filter(|&local| match flow.func() {
        Some(func) if matches!(func.kind, FuncKind::Initialiser { .. }) => func.header.owner.is_some_and(|owner| {
            matches!(flow.program.nominal(owner.nominal).kind, NominalKind::Struct | NominalKind::Enum)
        }),
        Some(func) => func.self_passing == Passing::Inout,
        None => body.locals[local].is_mutable,
    });
    let mut locals = EntitySet::new();
    inout_params.chain(inout_self).for_each(|local| _ = locals.insert(local));
    locals
}

/// The first member that a closure, or one within it, names without `self`.
fn implicit_self(body: &Body, closure: CodeId) -> Option<(silo_ir::Symbol, Span)> {
    let code = &body.code[closure];
    let mut found = code.implicit_self;
    Node::Block(&code.block).for_each(&mut |node| {
        if let (None, Node::Expr(&Expr { kind: ExprKind::Closure { code, is_escaping: false }, .. })) = (found, node) {
            found = implicit_self(body, code);
        }
    });
    found
}

impl Escape<'_> {
    fn visit(&mut self, node: Node<'_>) {
        let body: &Body = self.flow.body;
        match node {
            Node::Expr(expr) => return self.value(expr),
            Node::Stmt(statement) => {
                if let StmtKind::Let { pattern: Pattern { kind: PatternKind::Local(local), .. }, value: Some(value) } =
                    &statement.kind
                    && !body.locals[*local].is_mutable
                    && let ExprKind::Closure { code, .. } = value.kind
                {
                    self.named[*local] = Some((code, value.span));
                    self.require_explicit_self(code);
                    return;
                }
            }
            Node::Block(_) | Node::Pattern(_) => {}
        }
        node.for_each_child(|child| self.visit(child));
    }

    /// An expression whose value may be kept.
    fn value(&mut self, expr: &Expr) {
        let Flow { program, body, .. } = self.flow;
        match &expr.kind {
            ExprKind::Local(local) => {
                self.escaped.insert(*local);
                if body.locals[*local].is_non_escaping {
                    let message = format!(
                        "non-escaping parameter '{}' may only be called or passed on",
                        body.locals[*local].name
                    );
                    let error = Diagnostic::error(expr.span, message);
                    self.errors.push(
                        error.with_note(body.locals[*local].span, "mark it '@escaping' to let it outlive the call"),
                    );
                }
            }
            ExprKind::Closure { code, is_escaping: true } => {
                self.require_explicit_self(*code);
                self.escaping_closure(*code, expr.span);
            }
            ExprKind::Call { callee, .. } if program.func(callee.id).header.name == sym!("withoutActuallyEscaping") => {
                callee.operands().for_each(|operand| self.lent(operand));
            }
            ExprKind::Call { callee, .. } | ExprKind::Delegate { callee, .. } => {
                self.call(callee.receiver.as_ref(), &program.func(callee.id).header.params, &callee.args);
            }
            ExprKind::Storage(access) => {
                self.call(access.receiver.as_ref(), &program.storage(access.id).header.params, &access.args);
            }
            ExprKind::CallNested { code, args, .. } => {
                for (&(param, _), arg) in body.code[*code].params.iter().zip(args) {
                    if body.locals[param].is_non_escaping { self.lent(arg) } else { self.value(arg) }
                }
            }
            // A function type does not say which of its parameters escape.
            ExprKind::Apply { function, args } => {
                [&**function].into_iter().chain(args).for_each(|operand| self.lent(operand))
            }
            _ => Node::Expr(expr).for_each_child(|child| self.visit(child)),
        }
    }

    fn call(&mut self, receiver: Option<&Expr>, params: &[Param], args: &[Expr]) {
        receiver.into_iter().for_each(|receiver| self.value(receiver));
        for (param, arg) in params.iter().zip(args) {
            if param.is_escaping { self.value(arg) } else { self.lent(arg) }
        }
    }

    /// An expression whose value is used only during a call.
    fn lent(&mut self, expr: &Expr) {
        match &expr.unconverted().kind {
            ExprKind::Local(_) | ExprKind::Closure { .. } => {}
            ExprKind::Conditional { condition, then, otherwise } => {
                self.value(condition);
                self.lent(then);
                self.lent(otherwise);
            }
            _ => self.value(expr),
        }
    }

    fn require_explicit_self(&mut self, code: CodeId) {
        if let Some((name, span)) = implicit_self(self.flow.body, code) {
            let message =
                format!("a closure that may escape captures 'self' to use '{name}'; write 'self.{name}', or '[self]'");
            self.errors.push(Diagnostic::error(span, message));
        }
    }

    fn escaping_closure(&mut self, code: CodeId, span: Span) {
        let body = self.flow.body;
        for id in self.flow.captures.of(code) {
            self.escaped.insert(id);
            let local = &body.locals[id];
            let what = match self.inout.contains(id) {
                true if body.self_local == Some(id) => "mutating",
                true => "'inout' parameter",
                false if local.is_non_escaping => "non-escaping parameter",
                false => continue,
            };
            self.errors.push(Diagnostic::error(span, format!("escaping closure captures {what} '{}'", local.name)));
        }
    }
}
