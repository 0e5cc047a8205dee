//! Sequences of infix operators, folded by precedence with an explicit stack, and prefix operators.

use silo_ir::{Span, sym};

use super::{Parsed, Parser, Place};
use crate::syntax::ast::{CastKind, Expr, ExprKind, Ident, TryKind};
use crate::syntax::operators::{Associativity, GroupId};
use crate::syntax::token::{Keyword, Kind};

/// An operator and its left operand, waiting for the right one.
#[derive(Clone, Copy)]
struct Pending<'a> {
    left: &'a Expr<'a>,
    operator: Ident,
    group: GroupId,
    /// What stands between `?` and `:`.
    middle: Option<&'a Expr<'a>>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn node(&self, kind: ExprKind<'a>, start: Span) -> &'a Expr<'a> {
        self.alloc(Expr { kind, span: self.since(start) })
    }

    /// The expression after `introducer`, if that is next.
    pub(super) fn expression_after(&mut self, introducer: Kind) -> Parsed<Option<&'a Expr<'a>>> {
        self.eat(introducer).then(|| self.expression()).transpose()
    }

    pub(super) fn expression(&mut self) -> Parsed<&'a Expr<'a>> {
        self.nested(|parser| {
            let first = parser.prefixed()?;
            if parser.infix_operator().is_some() { parser.operator_sequence(first) } else { Ok(first) }
        })
    }

    /// The infix operator at the cursor, under the name that the table of operators has for it.
    fn infix_operator(&self) -> Option<&str> {
        let token = self.token();
        match token.kind {
            Kind::Operator if token.left_bound == token.right_bound || self.text() == "?" => {
                (!token.left_bound || self.text() != "?").then(|| self.text())
            }
            Kind::Equal if self.place != Place::Pattern => Some("="),
            Kind::Keyword(Keyword::As | Keyword::Is) if self.place != Place::Pattern => Some("as"),
            _ => None,
        }
    }

    fn operator_sequence(&mut self, mut operand: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        let mut pending = self.list::<Pending<'a>>();
        while let Some(text) = self.infix_operator() {
            let operator = Ident { name: text.into(), span: self.span() };
            let Some(group) = self.operators.infix(operator.name) else {
                return self.fail(operator.span, format_args!("cannot find the infix operator '{}'", operator.name));
            };
            while let Some(&earlier) = pending.last()
                && self.binds_first(earlier, operator, group)?
            {
                pending.pop();
                operand = self.apply(earlier, operand);
            }
            self.grow()?;
            if operator.name == sym!("as") {
                operand = self.cast(operand)?;
                continue;
            }
            self.advance();
            let middle = (operator.name == sym!("?")).then(|| self.ternary_middle()).transpose()?;
            if self.at(Keyword::Try) && middle.is_none() && !self.operators.group(group).assignment {
                self.report(self.span(), format_args!("'try' cannot appear to the right of '{}'", operator.name));
            }
            pending.push(Pending { left: operand, operator, group, middle });
            operand = self.prefixed()?;
        }
        Ok(pending.iter().rev().fold(operand, |right, &earlier| self.apply(earlier, right)))
    }

    fn binds_first(&mut self, earlier: Pending<'a>, later: Ident, group: GroupId) -> Parsed<bool> {
        match self.operators.associativity(earlier.group, group) {
            Associativity::Left => Ok(true),
            Associativity::Right => Ok(false),
            Associativity::None => {
                let reason = if earlier.group == group { "are not associative" } else { "have no order of precedence" };
                let (first, second) = (earlier.operator.name, later.name);
                self.fail(later.span, format_args!("'{first}' and '{second}' {reason}; add parentheses"))
            }
        }
    }

    fn ternary_middle(&mut self) -> Parsed<&'a Expr<'a>> {
        let middle = self.placed(Place::Free, Self::expression)?;
        self.expect(Kind::Colon, "':' and the other result of '?'")?;
        Ok(middle)
    }

    fn apply(&self, pending: Pending<'a>, right: &'a Expr<'a>) -> &'a Expr<'a> {
        let Pending { left, operator, group, middle } = pending;
        let span = left.span.to(right.span);
        let kind = match (left.kind, middle) {
            (_, Some(then)) => ExprKind::Ternary { condition: left, then, otherwise: right },
            (ExprKind::OptionalChain(target), _) if self.operators.group(group).assignment => {
                ExprKind::OptionalChain(self.apply(Pending { left: target, ..pending }, right))
            }
            _ if operator.name == sym!("=") => ExprKind::Assign { target: left, value: right },
            _ => ExprKind::Binary { operator, left, right },
        };
        self.alloc(Expr { kind, span })
    }

    fn cast(&mut self, operand: &'a Expr<'a>) -> Parsed<&'a Expr<'a>> {
        let tests = self.at(Keyword::Is);
        self.advance();
        let kind = if tests {
            CastKind::Is
        } else if self.eat_suffix('?') {
            CastKind::Conditional
        } else if self.eat_suffix('!') {
            CastKind::Forced
        } else {
            CastKind::Coerce
        };
        let ty = self.ty()?;
        Ok(self.node(ExprKind::Cast { kind, operand, ty }, operand.span))
    }

    fn prefixed(&mut self) -> Parsed<&'a Expr<'a>> {
        match self.kind() {
            Kind::Keyword(Keyword::Try) => self.try_expression(),
            Kind::Operator => self.nested(Self::prefix_operation),
            _ => self.postfix_expression(),
        }
    }

    fn try_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.advance();
        let kind = if self.eat_suffix('?') {
            TryKind::Optional
        } else if self.eat_suffix('!') {
            TryKind::Forced
        } else {
            TryKind::Plain
        };
        let threw_before = self.body.throws;
        let operand = self.expression()?;
        self.body.throws = threw_before || kind == TryKind::Plain;
        Ok(self.node(ExprKind::Try { kind, operand }, start))
    }

    fn prefix_operation(&mut self) -> Parsed<&'a Expr<'a>> {
        if matches!(self.peek(1).kind, Kind::Comma | Kind::RightParen | Kind::RightBracket) {
            let operator = self.take_name();
            return Ok(self.name_node(operator));
        }
        if !self.token().right_bound {
            return self.expected("an expression");
        }
        let operator = self.take_name();
        let operand = self.prefixed()?;
        let kind = match (operator.name.as_str(), operand.kind) {
            ("&", _) => ExprKind::Inout(operand),
            ("-", ExprKind::Integer { magnitude, negative: false }) => ExprKind::Integer { magnitude, negative: true },
            ("-", ExprKind::Float { double, single }) => ExprKind::Float { double: -double, single: -single },
            _ => ExprKind::Prefix { operator, operand },
        };
        Ok(self.node(kind, operator.span))
    }
}
