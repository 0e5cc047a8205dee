//! The ways in which an initialiser deals with the failure of one that it delegates to.

use silo_ir::{Span, Type, sym};

use super::build::{evaluate, sequence, tried};
use super::{Draft, Inference, error, unsupported};
use crate::check::Checked;
use crate::syntax::ast;
use crate::typed::*;

/// Whether this is `self.init(...)` or `super.init(...)`.
pub fn is_delegation(syntax: &ast::Expr) -> bool {
    let ast::ExprKind::Call { callee: &ast::Expr { kind: ast::ExprKind::Member { base, name }, .. }, .. } = syntax.kind
    else {
        return false;
    };
    name.ident.name == sym!("init")
        && match base.kind {
            ast::ExprKind::Name(base) => base.ident.name == sym!("self"),
            other => matches!(other, ast::ExprKind::Super),
        }
}

impl<'a> Inference<'a> {
    fn is_failable(&self) -> bool {
        matches!(self.initialiser(), Some(FuncKind::Initialiser { is_failable: true, .. }))
    }

    /// `self.init(...)!`. An initialiser that cannot fail traps on a failure as it is.
    pub(super) fn forced_delegation(&mut self, call: &'a ast::Expr<'a>, span: Span) -> Checked<Draft<'a>> {
        if self.is_failable() {
            return unsupported(span, "forcing 'init' in a failable initializer");
        }
        self.forces_delegation = true;
        self.link(call)
    }

    pub(super) fn require_handled_failure(&mut self, callee: &Func, span: Span) -> Checked<()> {
        let is_handled = std::mem::take(&mut self.forces_delegation) || self.is_failable();
        match callee.kind {
            FuncKind::Initialiser { is_failable: true, .. } if !is_handled => error(
                span,
                "an 'init' that cannot fail delegates to one that can; write 'init?', or '!' after the call",
            ),
            _ => Ok(()),
        }
    }

    /// `try? self.init(...)` is `do { try self.init(...) } catch { return nil }`.
    pub(super) fn attempted_delegation(&mut self, call: &'a ast::Expr<'a>, span: Span) -> Checked<Draft<'a>> {
        if !self.is_failable() {
            return error(span, "only a failable initializer can delegate with 'try?'");
        }
        let call = self.link(call)?;
        Ok(Draft::new(Type::unit(), span, move |this, solution| {
            let block = |statement| Block { statements: vec![statement], span };
            let pattern = Pattern { kind: PatternKind::Wildcard, ty: Type::error(), span };
            let fail = Arm {
                alternatives: vec![Alternative { pattern, guard: None }],
                body: block(Stmt { kind: StmtKind::Fail, span }),
            };
            let body = block(evaluate(tried(this.build(call, solution)?)));
            let kind = StmtKind::Do { label: this.new_label(), body, catches: vec![fail] };
            let unit = Expr { kind: ExprKind::Tuple(Vec::new()), ty: Type::unit(), span };
            Ok(sequence(vec![Stmt { kind, span }], unit, span))
        }))
    }
}
