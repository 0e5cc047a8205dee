//! Operations on integer constants whose outcome is certain: arithmetic that traps, and comparisons.

use crate::check::{Checker, special};
use crate::typed::{Expr, ExprKind, Node, Program};

impl Checker<'_> {
    /// Reports the faults within `node`, and gives its value if it is a constant.
    pub(super) fn validate_arithmetic(&self, node: Node<'_>) -> Option<i128> {
        let mut operands = [None; 2];
        node.for_each_child(|child| operands = [operands[1], self.validate_arithmetic(child)]);
        let Node::Expr(expr) = node else { return None };
        let (bits, is_signed) = special::integer_format(expr.ty)?;
        let range = if is_signed { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1_i128 << bits) - 1 };
        let header = match &expr.kind {
            &ExprKind::Integer(bits) => return Some(if is_signed { bits.into() } else { (bits as u64).into() }),
            ExprKind::Storage(access) => &self.storage(access.id).header,
            ExprKind::Call { callee, .. } if callee.args.len() == 2 => &self.func(callee.id).header,
            _ => return None,
        };
        let is_static = header.owner.is_some_and(|owner| {
            owner.is_static && owner.self_type.as_nominal().is_none_or(|_| owner.self_type == expr.ty)
        });
        let value = match (header.name.as_str(), operands) {
            _ if !is_static || !self.index.is_library(header.span) => return None,
            ("max", _) => *range.end(),
            ("min", _) => *range.start(),
            ("/" | "%", [_, Some(0)]) => return self.refuse_arithmetic(expr, "divides by zero"),
            ("+", [Some(left), Some(right)]) => left + right,
            ("-", [Some(left), Some(right)]) => left - right,
            ("*", [Some(left), Some(right)]) => left.saturating_mul(right),
            ("/", [Some(left), Some(right)]) => left / right,
            _ => return None,
        };
        if range.contains(&value) {
            Some(value)
        } else {
            self.refuse_arithmetic(expr, format_args!("overflows '{}'", expr.ty))
        }
    }

    /// The value of a library operator that compares two literals, or negates one.
    pub(in crate::check) fn certain_outcome(&self, test: &Expr) -> Option<bool> {
        let ExprKind::Call { callee, .. } = &test.kind else { return None };
        let literal = |operand: &Expr| match operand.kind {
            // The top bit may be a sign or not.
            ExprKind::Integer(bits @ 0..) => Some(bits),
            _ => None,
        };
        let operands: Vec<_> = callee.args.iter().map(literal).collect::<Option<_>>()?;
        let header = &self.func(callee.id).header;
        Some(match (header.name.as_str(), &operands[..]) {
            _ if !self.index.is_library(header.span) => return None,
            ("!", [operand]) => *operand == 0,
            ("==", [left, right]) => left == right,
            ("!=", [left, right]) => left != right,
            ("<", [left, right]) | (">", [right, left]) => left < right,
            ("<=", [left, right]) | (">=", [right, left]) => left <= right,
            _ => return None,
        })
    }

    fn refuse_arithmetic(&self, expr: &Expr, fault: impl std::fmt::Display) -> Option<i128> {
        self.refuse(expr.span, format!("this arithmetic always traps: it {fault}"));
        None
    }
}
