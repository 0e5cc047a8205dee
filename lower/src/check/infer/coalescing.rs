//! The library's `??`.

use silo_ir::{Span, sym};

use super::Inference;
use super::build::{self, wrap};
use super::call::Operand;
use crate::check::solve::{Choice, Solver, Target, argument_type};
use crate::check::{Checked, special};
use crate::syntax::ast;
use crate::typed::{Alternative, Arm, Block, Expr, ExprKind, Member, Pattern, PatternKind, Program, Stmt, StmtKind};

/// Whether swiftc learns this operand's type too late to hold the other operand to it. It goes by syntax there too:
/// `print(length.map(abs) ?? 0)` prints "0", and `print(length ?? 0)` prints "0.0".
pub fn is_loose(syntax: &ast::Expr) -> bool {
    match syntax.kind {
        ast::ExprKind::Paren(inner) => is_loose(inner),
        ast::ExprKind::Binary { .. } => is_literal_arithmetic(syntax),
        ast::ExprKind::Call { callee: ast::Expr { kind: ast::ExprKind::Member { name, .. }, .. }, .. } => {
            matches!(name.ident.name.as_str(), "map" | "flatMap")
        }
        _ => false,
    }
}

fn is_literal_arithmetic(syntax: &ast::Expr) -> bool {
    match syntax.kind {
        ast::ExprKind::Binary { left, right, .. } => is_literal_arithmetic(left) && is_literal_arithmetic(right),
        ast::ExprKind::Paren(inner) => is_literal_arithmetic(inner),
        kind => matches!(kind, ast::ExprKind::Integer { .. } | ast::ExprKind::Float { .. }),
    }
}

impl<'a> Inference<'a> {
    pub(super) fn is_coalescing(&self, choice: &Choice) -> bool {
        let Target::Member(Member::Func(id)) = choice.target else { return false };
        let header = &self.checker.func(id).header;
        header.name == sym!("??") && self.checker.index.is_library(header.span)
    }

    /// `a ?? b` as a `switch`, which spares every later stage a closure.
    pub(super) fn coalesce(
        &mut self,
        choice: &Choice,
        operands: Vec<Operand<'a>>,
        solution: &Solver<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let ty = solution.ty(choice.result);
        let built = operands
            .into_iter()
            .zip(&choice.params)
            .map(|(operand, param)| self.build_as(operand.draft, argument_type(param), solution));
        let Ok([subject, fallback]) = <[Expr; 2]>::try_from(built.collect::<Checked<Vec<_>>>()?) else {
            unreachable!("an infix operator has two operands")
        };
        let content = self.temporary(subject.ty.wrapped().unwrap_or(special::invalid()), false, span);
        let bound =
            build::some_pattern(Pattern { kind: PatternKind::Local(content), ty: self.local(content).ty, span });
        let value = self.read(content, span);
        let value = if value.ty == ty { value } else { wrap(ExprKind::Convert, value, ty) };
        let arm = |pattern, value: Expr| Arm {
            alternatives: vec![Alternative { pattern, guard: None }],
            body: Block { statements: vec![Stmt { span: value.span, kind: StmtKind::Produce(value) }], span },
        };
        let arms = vec![arm(bound, value), arm(build::nil_pattern(subject.ty, span), fallback)];
        let switch = Stmt { kind: StmtKind::Switch { label: self.new_label(), subject, arms }, span };
        Ok(Expr { kind: ExprKind::Branches(Block { statements: vec![switch], span }), ty, span })
    }
}
