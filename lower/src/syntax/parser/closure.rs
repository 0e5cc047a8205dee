//! Closures and their signatures.

use super::function::bare_parameter;
use super::jump::{Body, BodyKind};
use super::{Parsed, Parser};
use crate::syntax::ast::{Block, Capture, Closure, Expr, ExprKind, Ident, Modifiers, Parameter, Throws};
use crate::syntax::token::{Keyword, Kind};

impl<'a> Parser<'a, '_> {
    pub(super) fn closure(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.advance();
        let mut closure = Closure {
            captures: &[],
            parameters: None,
            anonymous_parameters: 0,
            throws: false,
            result: None,
            body: Block { statements: &[], span: start },
        };
        if self.at_closure_signature() {
            self.closure_signature(&mut closure)?;
        }
        let body = Body::new(BodyKind::Closure { named_parameters: closure.parameters.is_some() });
        let (block, body) = self.in_body(body, |parser| parser.rest_of_block(start));
        closure.body = block?;
        closure.throws |= body.throws;
        closure.anonymous_parameters = body.anonymous_parameters;
        Ok(self.node(ExprKind::Closure(self.alloc(closure)), start))
    }

    /// Whether `in` comes before anything that only a statement can hold.
    fn at_closure_signature(&self) -> bool {
        let mut distance = 0;
        loop {
            match self.peek(distance).kind {
                Kind::Keyword(Keyword::In) => return true,
                Kind::Identifier
                | Kind::Underscore
                | Kind::Comma
                | Kind::Colon
                | Kind::Dot
                | Kind::At
                | Kind::Arrow
                | Kind::Operator
                | Kind::LeftParen
                | Kind::LeftBracket
                | Kind::Keyword(Keyword::Throws | Keyword::Inout) => distance = self.past(distance),
                _ => return false,
            }
        }
    }

    fn closure_signature(&mut self, closure: &mut Closure<'a>) -> Parsed {
        self.attributes()?;
        if self.at(Kind::LeftBracket) {
            closure.captures = self.bracketed(Self::capture)?;
        }
        if self.at(Kind::LeftParen) {
            closure.parameters = Some(self.bracketed(Self::closure_parameter)?);
        } else if matches!(self.kind(), Kind::Identifier | Kind::Underscore) {
            closure.parameters = Some(self.separated(|parser| parser.parameter_name().map(bare_parameter))?);
        }
        closure.throws = self.effects()? != Throws::No;
        closure.result = self.type_after(Kind::Arrow)?;
        self.expect(Keyword::In, "'in'")
    }

    fn capture(&mut self) -> Parsed<Capture<'a>> {
        let marked = matches!(self.text(), "weak" | "unowned")
            && matches!(self.peek(1).kind, Kind::Identifier | Kind::LeftParen);
        let modifiers = marked.then(|| self.modifier()).flatten().unwrap_or(Modifiers::empty());
        let name = self.identifier("the name of a captured value")?;
        let value = self.expression_after(Kind::Equal)?.unwrap_or_else(|| self.name_node(name));
        Ok(Capture { modifiers, name, value })
    }

    fn parameter_name(&mut self) -> Parsed<Ident> {
        if self.at(Kind::Underscore) { Ok(self.take_name()) } else { self.identifier("the name of a parameter") }
    }

    fn closure_parameter(&mut self) -> Parsed<Parameter<'a>> {
        let start = self.span();
        self.advance_if(self.at(Kind::Underscore) && self.peek(1).kind == Kind::Identifier);
        let name = self.parameter_name()?;
        if self.eat(Kind::Colon) { self.typed_parameter(name, start) } else { Ok(bare_parameter(name)) }
    }
}
