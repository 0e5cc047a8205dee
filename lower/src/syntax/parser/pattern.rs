//! Patterns.

use silo_ir::Span;

use super::{Parsed, Parser, Place};
use crate::syntax::ast::{
    Argument, CasePattern, Expr, ExprKind, Ident, Name, Pattern, PatternElement, PatternKind, Type,
};
use crate::syntax::token::{Keyword, Kind};

/// What a bare name in a pattern means.
#[derive(Clone, Copy)]
enum Names {
    Compare,
    Bind { mutable: bool },
}

/// `.name` or `Type.name`, both as the parts of a case and as an expression.
struct CasePath<'a> {
    qualifier: Option<&'a Type<'a>>,
    name: Ident,
    expression: &'a Expr<'a>,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn pattern_node(&self, kind: PatternKind<'a>, start: Span) -> &'a Pattern<'a> {
        self.alloc(Pattern { kind, span: self.since(start) })
    }

    /// A pattern that always matches: names, wildcards and tuples of them.
    pub(super) fn binding_pattern(&mut self, mutable: bool) -> Parsed<&'a Pattern<'a>> {
        self.nested(|parser| {
            let start = parser.span();
            if parser.eat(Keyword::Var) {
                parser.binding_pattern(true)
            } else if parser.at(Kind::LeftParen) {
                parser.tuple_pattern(|parser| parser.binding_pattern(mutable))
            } else if parser.eat(Kind::Underscore) {
                Ok(parser.pattern_node(PatternKind::Wildcard, start))
            } else {
                let name = parser.identifier("a name")?.name;
                Ok(parser.pattern_node(PatternKind::Binding { name, mutable }, start))
            }
        })
    }

    fn pattern_elements(
        &mut self,
        element: impl Fn(&mut Self) -> Parsed<&'a Pattern<'a>>,
    ) -> Parsed<&'a [PatternElement<'a>]> {
        self.bracketed(|parser| Ok(PatternElement { label: parser.label(), pattern: element(parser)? }))
    }

    fn tuple_pattern(&mut self, element: impl Fn(&mut Self) -> Parsed<&'a Pattern<'a>>) -> Parsed<&'a Pattern<'a>> {
        let start = self.span();
        Ok(match self.pattern_elements(element)? {
            [only] => only.pattern,
            elements => self.pattern_node(PatternKind::Tuple(elements), start),
        })
    }

    /// A pattern that may fail to match.
    pub(super) fn pattern(&mut self) -> Parsed<&'a Pattern<'a>> {
        self.matching_pattern(Names::Compare)
    }

    fn matching_pattern(&mut self, names: Names) -> Parsed<&'a Pattern<'a>> {
        self.nested(|parser| {
            let start = parser.span();
            let mutable = parser.at(Keyword::Var);
            if parser.advance_if(mutable || parser.at(Keyword::Let)) {
                return parser.matching_pattern(Names::Bind { mutable });
            }
            let mut pattern = parser.primary_pattern(names)?;
            loop {
                let kind = if parser.eat_suffix('?') {
                    PatternKind::Some(pattern)
                } else if parser.eat(Keyword::As) {
                    PatternKind::Cast(pattern, parser.ty()?)
                } else {
                    return Ok(pattern);
                };
                parser.grow()?;
                pattern = parser.pattern_node(kind, start);
            }
        })
    }

    /// Whether a pattern is over at `distance`, apart from its suffixes. If not, what came before starts an expression.
    pub(super) fn pattern_ends(&self, mut distance: usize) -> bool {
        while self.peek(distance).left_bound && self.peek_text(distance) == "?" {
            distance += 1;
        }
        matches!(
            self.peek(distance).kind,
            Kind::Comma
                | Kind::Colon
                | Kind::RightParen
                | Kind::Equal
                | Kind::LeftBrace
                | Kind::Keyword(Keyword::Where | Keyword::As | Keyword::In)
        )
    }

    fn primary_pattern(&mut self, names: Names) -> Parsed<&'a Pattern<'a>> {
        let start = self.span();
        let kind = if self.eat(Kind::Underscore) {
            PatternKind::Wildcard
        } else if self.eat(Keyword::Is) {
            PatternKind::Cast(self.pattern_node(PatternKind::Wildcard, start), self.ty()?)
        } else if self.at(Kind::LeftParen) && self.pattern_ends(self.past(0)) {
            return self.tuple_pattern(|parser| parser.matching_pattern(names));
        } else if let Names::Bind { mutable } = names
            && self.at(Kind::Identifier)
            && self.pattern_ends(1)
        {
            PatternKind::Binding { name: self.take_name().name, mutable }
        } else if let Some(path) = self.attempt(Self::case_path) {
            self.case_pattern(path, names)?
        } else {
            PatternKind::Expr(self.placed(Place::Pattern, Self::expression)?)
        };
        Ok(self.pattern_node(kind, start))
    }

    /// Takes the name of a case, if nothing but a payload follows it.
    fn case_path(&mut self) -> Option<CasePath<'a>> {
        let start = self.span();
        let mut expression = match self.kind() {
            Kind::Dot => None,
            Kind::Identifier => Some(self.name_expression()),
            _ => return None,
        };
        loop {
            if !self.eat(Kind::Dot) || !self.kind().is_label() || self.at_word("self") {
                return None;
            }
            self.grow().ok()?;
            let base = expression;
            let name = Name { ident: self.take_name(), labels: None };
            let member = base.map_or(ExprKind::ImplicitMember(name), |base| ExprKind::Member { base, name });
            let member = self.node(member, start);
            if self.pattern_ends(if self.at(Kind::LeftParen) { self.past(0) } else { 0 }) {
                let qualifier = if let Some(base) = base { Some(self.as_type(base)?) } else { None };
                return Some(CasePath { qualifier, name: name.ident, expression: member });
            }
            expression = Some(self.specialized(member));
        }
    }

    fn case_pattern(&mut self, path: CasePath<'a>, names: Names) -> Parsed<PatternKind<'a>> {
        let CasePath { qualifier, name, expression: callee } = path;
        let elements = |parser: &mut Self| parser.pattern_elements(|parser| parser.matching_pattern(names));
        let payload = self.at(Kind::LeftParen).then(|| elements(self)).transpose()?;
        let as_expr = match payload {
            Some(payload) => {
                self.as_arguments(payload).map(|arguments| self.node(ExprKind::Call { callee, arguments }, callee.span))
            }
            None => Some(callee),
        };
        Ok(PatternKind::Case(self.alloc(CasePattern { qualifier, name, payload, as_expr })))
    }

    fn as_arguments(&self, elements: &[PatternElement<'a>]) -> Option<&'a [Argument<'a>]> {
        let mut arguments = self.list();
        for &PatternElement { label, pattern } in elements {
            let value = match pattern.kind {
                PatternKind::Expr(value) => value,
                PatternKind::Case(case) => case.as_expr?,
                PatternKind::Tuple(elements) => {
                    self.alloc(Expr { kind: ExprKind::Tuple(self.as_arguments(elements)?), span: pattern.span })
                }
                _ => return None,
            };
            arguments.push(Argument { label, value, trailing: false });
        }
        Some(arguments.into_bump_slice())
    }
}
