//! Members, calls, subscripts, optional chains and key paths, and the types that are spelled like expressions.

use silo_ir::sym;

use super::{List, Parsed, Parser, Place};
use crate::syntax::ast::{
    AccessorKind, Argument, Block, Closure, Expr, ExprKind, Ident, Name, Stmt, StmtKind, TupleTypeElement, Type,
    TypeKind,
};
use crate::syntax::token::{Keyword, Kind};

/// What the suffixes hang on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Root {
    Value,
    /// A key path has no calls and no operators.
    KeyPath,
}

impl<'a> Parser<'a, '_> {
    pub(super) fn postfix_expression(&mut self) -> Parsed<&'a Expr<'a>> {
        // Operands stand side by side, so the suffixes of one add nothing to the height of the next.
        let sibling_height = std::mem::take(&mut self.height);
        let expression = self.primary().and_then(|primary| self.suffixes(primary, Root::Value));
        self.height = self.height.max(sibling_height);
        expression
    }

    fn suffixes(&mut self, mut operand: &'a Expr<'a>, root: Root) -> Parsed<&'a Expr<'a>> {
        let mut chained = false;
        while let Some(next) = self.suffix(operand, root)? {
            self.grow()?;
            chained |= matches!(next.kind, ExprKind::BindOptional(_));
            operand = next;
        }
        Ok(if chained { self.node(ExprKind::OptionalChain(operand), operand.span) } else { operand })
    }

    fn suffix(&mut self, operand: &'a Expr<'a>, root: Root) -> Parsed<Option<&'a Expr<'a>>> {
        let token = self.token();
        let kind = match token.kind {
            Kind::Dot => return self.member(operand, root).map(Some),
            Kind::LeftBracket if !token.starts_line => {
                ExprKind::Subscript { base: operand, arguments: self.arguments()? }
            }
            Kind::Operator if token.left_bound => match self.postfix_operator(operand, root) {
                Some(kind) => kind,
                None => return Ok(None),
            },
            _ if root == Root::KeyPath => return Ok(None),
            Kind::LeftParen if !token.starts_line => {
                let arguments = self.arguments()?;
                ExprKind::Call { callee: operand, arguments: self.with_trailing_closures(arguments)? }
            }
            Kind::LeftBrace if takes_trailing_closure(operand) && self.at_trailing_closure() => {
                ExprKind::Call { callee: operand, arguments: self.with_trailing_closures(&[])? }
            }
            _ => return Ok(None),
        };
        Ok(Some(self.node(kind, operand.span)))
    }

    fn postfix_operator(&mut self, operand: &'a Expr<'a>, root: Root) -> Option<ExprKind<'a>> {
        if self.place == Place::Pattern && self.pattern_ends(0) {
            None
        } else if self.eat_mark('!') {
            Some(ExprKind::ForceUnwrap(operand))
        } else if self.eat_mark('?') {
            let wrapped = self.ends_optional_type(operand).then(|| self.as_type(operand)).flatten();
            let optional = wrapped.map(|wrapped| self.type_node(TypeKind::Optional(wrapped), operand.span));
            Some(optional.map_or(ExprKind::BindOptional(operand), ExprKind::Type))
        } else if !self.token().right_bound && root == Root::Value {
            Some(ExprKind::Postfix { operator: self.take_name(), operand })
        } else {
            None
        }
    }

    /// Whether the `?` just taken makes an optional type, rather than a link of a chain.
    fn ends_optional_type(&self, operand: &Expr<'a>) -> bool {
        let looks_like_type = match operand.kind {
            ExprKind::Name(name) | ExprKind::Member { name, .. } => is_capitalized(name.ident.name.as_str()),
            ExprKind::Paren(inner) => matches!(inner.kind, ExprKind::Type(_)),
            ExprKind::Type(_) | ExprKind::Array(_) | ExprKind::Dictionary(_) | ExprKind::Tuple(_) => return true,
            _ => false,
        };
        match self.kind() {
            Kind::Dot => looks_like_type && matches!(self.peek_text(1), "self" | "none" | "some" | "init" | "Type"),
            Kind::LeftParen => looks_like_type,
            Kind::Operator => looks_like_type && self.token().left_bound,
            Kind::LeftBracket | Kind::Equal => false,
            _ => true,
        }
    }

    fn member(&mut self, base: &'a Expr<'a>, root: Root) -> Parsed<&'a Expr<'a>> {
        self.advance();
        let kind = if self.at(Kind::Integer) {
            let Ok(index) = self.text().parse() else { return self.expected("the index of a tuple element") };
            self.advance();
            ExprKind::TupleIndex { base, index }
        } else if self.eat_word("self") {
            ExprKind::DotSelf(base)
        } else if root == Root::KeyPath && self.at(Kind::LeftBracket) {
            return Ok(base);
        } else if matches!(self.text(), "Type" | "Protocol")
            && let Some(instance) = self.as_type(base)
        {
            ExprKind::Type(self.member_type(instance)?)
        } else {
            ExprKind::Member { base, name: self.member_name()? }
        };
        Ok(self.specialized(self.node(kind, base.span)))
    }

    pub(super) fn member_name(&mut self) -> Parsed<Name<'a>> {
        // A keyword on the next line starts a statement after an unfinished one.
        let named = self.at(Kind::Identifier) || matches!(self.kind(), Kind::Keyword(_)) && !self.token().starts_line;
        if named { Ok(self.compound_name()) } else { self.expected("the name of a member") }
    }

    /// A name, with the labels of `name(a:_:)` if they follow.
    pub(super) fn compound_name(&mut self) -> Name<'a> {
        let ident = self.take_name();
        let extent = self.token().extent as usize;
        let is_label = |distance| self.peek(distance).kind.is_label() && self.peek(distance + 1).kind == Kind::Colon;
        if !(self.at_on_line(Kind::LeftParen) && extent > 1 && (1..extent).step_by(2).all(is_label)) {
            return Name { ident, labels: None };
        }
        self.advance();
        let mut labels = self.list();
        while !self.eat(Kind::RightParen) {
            labels.push(self.label());
        }
        Name { ident, labels: Some(labels.into_bump_slice()) }
    }

    /// Makes a type of a name that generic arguments follow. Any other `<` is a comparison.
    pub(super) fn specialized(&mut self, named: &'a Expr<'a>) -> &'a Expr<'a> {
        if !self.at_generic_arguments() {
            return named;
        }
        let specialized = self.attempt(|parser| {
            let TypeKind::Named { base, name, arguments: [] } = parser.as_type(named)?.kind else { return None };
            let arguments = parser.generic_arguments().ok()?;
            let ends = match parser.kind() {
                Kind::Identifier
                | Kind::Integer
                | Kind::Float
                | Kind::Dollar
                | Kind::StringStart
                | Kind::LeftBracket => parser.token().starts_line,
                Kind::Operator => parser.text().starts_with(['?', '!']) && parser.token().left_bound,
                Kind::Equal => false,
                _ => true,
            };
            ends.then(|| parser.named_type(base, name, arguments))
        });
        specialized.map_or(named, |ty| self.node(ExprKind::Type(ty), named.span))
    }

    /// The type that has the same spelling.
    pub(super) fn as_type(&self, expression: &Expr<'a>) -> Option<&'a Type<'a>> {
        let kind = match expression.kind {
            ExprKind::Type(ty) => return Some(ty),
            ExprKind::Paren(inner) => return self.as_type(inner),
            ExprKind::Discard => TypeKind::Placeholder,
            ExprKind::Name(Name { ident, labels: None }) => TypeKind::Named { base: None, name: ident, arguments: &[] },
            ExprKind::Member { base, name: Name { ident, labels: None } } => {
                TypeKind::Named { base: Some(self.as_type(base)?), name: ident, arguments: &[] }
            }
            ExprKind::Array([element]) => TypeKind::Array(self.as_type(element)?),
            ExprKind::Dictionary([(key, value)]) => TypeKind::Dictionary(self.as_type(key)?, self.as_type(value)?),
            ExprKind::Tuple(elements) => {
                let mut types = self.list();
                for element in elements {
                    types.push(TupleTypeElement { label: element.label, ty: self.as_type(element.value)? });
                }
                TypeKind::Tuple(types.into_bump_slice())
            }
            _ => return None,
        };
        Some(self.alloc(Type { kind, span: expression.span }))
    }

    pub(super) fn arguments(&mut self) -> Parsed<&'a [Argument<'a>]> {
        self.bracketed(|parser| Ok(Argument { label: parser.label(), value: parser.expression()?, trailing: false }))
    }

    fn at_trailing_closure(&self) -> bool {
        if !self.at(Kind::LeftBrace)
            || matches!(self.first_accessor(), Some(AccessorKind::WillSet | AccessorKind::DidSet))
        {
            return false;
        }
        // Before a block, braces on one line are a closure only if the condition plainly goes on after them.
        let after = self.peek(self.past(0));
        match self.place {
            Place::Free => true,
            Place::Pattern => false,
            Place::BeforeBlock if self.peek(1).starts_line => false,
            Place::BeforeBlock => match after.kind {
                Kind::LeftBrace | Kind::Comma | Kind::Keyword(Keyword::Where) => true,
                Kind::Dot | Kind::Operator | Kind::LeftBracket | Kind::Keyword(Keyword::As | Keyword::Is) => {
                    !after.starts_line
                }
                _ => false,
            },
        }
    }

    fn with_trailing_closures(&mut self, arguments: &'a [Argument<'a>]) -> Parsed<&'a [Argument<'a>]> {
        if !self.at_trailing_closure() {
            return Ok(arguments);
        }
        let mut all = List::from_iter_in(arguments.iter().copied(), self.arena);
        all.push(Argument { label: None, value: self.closure()?, trailing: true });
        while self.at_label() && !self.at(Keyword::Default) && self.peek(2).kind == Kind::LeftBrace {
            all.push(Argument { label: self.label(), value: self.closure()?, trailing: true });
        }
        Ok(all.into_bump_slice())
    }

    pub(super) fn key_path(&mut self) -> Parsed<ExprKind<'a>> {
        let start = self.advance();
        let mut root = (!self.text().starts_with('.')).then(|| self.primary_type()).transpose()?;
        while let Some(base) = root
            && self.at(Kind::Dot)
            && is_capitalized(self.peek_text(1))
        {
            self.advance();
            self.grow()?;
            root = Some(self.member_type(base)?);
        }
        // In `\.?.name` the lexer has taken the first dot for part of an operator.
        if self.at(Kind::Operator) {
            self.eat_mark('.');
        }
        let name = Ident { name: sym!("$0"), span: start };
        let path = self.suffixes(self.name_node(name), Root::KeyPath)?;
        let span = self.since(start);
        let closure = Closure {
            captures: &[],
            parameters: None,
            anonymous_parameters: 1,
            throws: false,
            result: None,
            body: Block { statements: self.alloc([Stmt { kind: StmtKind::Expr(path), span }]), span },
        };
        Ok(ExprKind::KeyPath { root, closure: self.alloc(closure) })
    }
}

fn is_capitalized(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

fn takes_trailing_closure(operand: &Expr<'_>) -> bool {
    use ExprKind::*;
    !matches!(
        operand.kind,
        Integer { .. } | Float { .. } | Bool(_) | Nil | String(_) | Interpolation(_) | If(_) | Switch(_)
    )
}
