//! Names, literals and bracketed expressions.

use super::jump::{BodyKind, Enclosing};
use super::{Parsed, Parser};
use crate::syntax::ast::{Argument, Expr, ExprKind, Ident, Magic, Name, Segment};
use crate::syntax::literal::{self, Fault, StringStyle};
use crate::syntax::token::{Keyword, Kind};

/// More parameters than any closure has, so that `$4000000000` asks for no memory.
const MAX_ANONYMOUS_PARAMETERS: u32 = 256;

impl<'a> Parser<'a, '_> {
    pub(super) fn name_node(&self, ident: Ident) -> &'a Expr<'a> {
        self.alloc(Expr { kind: ExprKind::Name(Name { ident, labels: None }), span: ident.span })
    }

    pub(super) fn primary(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.span();
        let kind = match self.kind() {
            Kind::Identifier => return self.word(),
            Kind::Dollar => return self.anonymous_parameter(),
            Kind::LeftBrace => return self.closure(),
            Kind::LeftParen if self.at_function_type() => self.ty().map(ExprKind::Type),
            Kind::At => self.ty().map(ExprKind::Type),
            Kind::LeftParen => self.tuple(),
            Kind::LeftBracket => self.collection(),
            Kind::StringStart => self.string(),
            Kind::Backslash => self.key_path(),
            Kind::Dot => {
                self.advance();
                self.member_name().map(ExprKind::ImplicitMember)
            }
            Kind::Keyword(Keyword::If | Keyword::Switch) => self.branching_expression(),
            _ => self.single_token(),
        }?;
        Ok(self.node(kind, start))
    }

    fn single_token(&mut self) -> Parsed<ExprKind<'a>> {
        let kind = match self.kind() {
            Kind::Integer => {
                ExprKind::Integer { magnitude: self.literal(literal::integer(self.text()))?, negative: false }
            }
            Kind::Float => {
                let (double, single) = self.literal(literal::float(self.text()))?;
                ExprKind::Float { double, single }
            }
            Kind::Underscore => ExprKind::Discard,
            Kind::Keyword(Keyword::True) => ExprKind::Bool(true),
            Kind::Keyword(Keyword::False) => ExprKind::Bool(false),
            Kind::Keyword(Keyword::Nil) => ExprKind::Nil,
            Kind::Keyword(Keyword::Super) if matches!(self.peek(1).kind, Kind::Dot | Kind::LeftBracket) => {
                ExprKind::Super
            }
            Kind::Keyword(Keyword::Repeat) if self.peek(1).kind != Kind::LeftBrace => {
                return self.unsupported("parameter packs");
            }
            Kind::Pound => ExprKind::Magic(match self.text() {
                "#file" | "#filePath" => Magic::File,
                "#fileID" => Magic::FileId,
                "#line" => Magic::Line,
                "#column" => Magic::Column,
                "#function" => Magic::Function,
                "#selector" | "#keyPath" => return self.unsupported("Objective-C"),
                other => return self.unsupported(format_args!("macros ('{other}')")),
            }),
            _ => return self.expected("an expression"),
        };
        self.advance();
        Ok(kind)
    }

    fn literal<T>(&mut self, value: Result<T, Fault>) -> Parsed<T> {
        value.or_else(|fault| self.fail(self.span(), fault))
    }

    /// A name, or a word that is a keyword before another name.
    fn word(&mut self) -> Parsed<&'a Expr<'a>> {
        let start = self.span();
        if self.at_word_before_name(self.text()) {
            match self.text() {
                "any" | "some" => return self.ty().map(|ty| self.node(ExprKind::Type(ty), start)),
                "await" => return self.unsupported("concurrency ('await')"),
                "each" => return self.unsupported("parameter packs"),
                "consume" | "discard" => return self.unsupported(format_args!("the '{}' operator", self.text())),
                // Every use of a value may copy it.
                "copy" => _ = self.advance(),
                _ => {}
            }
        }
        Ok(self.name_expression())
    }

    pub(super) fn name_expression(&mut self) -> &'a Expr<'a> {
        let name = self.compound_name();
        self.specialized(self.node(ExprKind::Name(name), name.ident.span))
    }

    fn anonymous_parameter(&mut self) -> Parsed<&'a Expr<'a>> {
        let text = self.text();
        if !text[1..].starts_with(|digit: char| digit.is_ascii_digit()) {
            return self.unsupported(format_args!("property wrappers ('{text}')"));
        }
        let problem = match (self.body.kind, text[1..].parse::<u32>()) {
            (BodyKind::Closure { named_parameters: false }, Ok(index @ ..MAX_ANONYMOUS_PARAMETERS)) => {
                self.body.anonymous_parameters = self.body.anonymous_parameters.max(index + 1);
                let name = self.take_name();
                return Ok(self.name_node(name));
            }
            (BodyKind::Closure { named_parameters: false }, _) => "is not a parameter that a closure can have",
            (BodyKind::Closure { .. }, _) => "cannot be used in a closure that names its parameters",
            _ => "can only be used in a closure",
        };
        self.fail(self.span(), format_args!("'{text}' {problem}"))
    }

    fn branching_expression(&mut self) -> Parsed<ExprKind<'a>> {
        self.inside(Enclosing::Barrier("an 'if' or 'switch' expression"), |parser| {
            if parser.at(Keyword::If) {
                parser.if_statement().map(ExprKind::If)
            } else {
                parser.switch().map(ExprKind::Switch)
            }
        })
    }

    fn tuple(&mut self) -> Parsed<ExprKind<'a>> {
        Ok(match self.arguments()? {
            [Argument { label: None, value, .. }] => ExprKind::Paren(value),
            elements => ExprKind::Tuple(elements),
        })
    }

    fn collection(&mut self) -> Parsed<ExprKind<'a>> {
        if self.peek(1).kind == Kind::Colon && self.token().extent == 2 {
            self.skip();
            return Ok(ExprKind::Dictionary(&[]));
        }
        let mut pairs = self.list();
        let mut is_dictionary = None;
        let elements = self.bracketed(|parser| {
            let element = *parser.expression()?;
            if *is_dictionary.get_or_insert(parser.at(Kind::Colon)) {
                parser.expect(Kind::Colon, "':' and a value")?;
                pairs.push((element, *parser.expression()?));
            }
            Ok(element)
        })?;
        Ok(if pairs.is_empty() { ExprKind::Array(elements) } else { ExprKind::Dictionary(pairs.into_bump_slice()) })
    }

    fn string(&mut self) -> Parsed<ExprKind<'a>> {
        let mut last = 1;
        while self.peek(last + 1).kind == Kind::LeftParen {
            last = self.past(last + 1);
        }
        let style = self.literal(StringStyle::new(self.text(), self.peek_text(last)))?;
        let (first, last) = (self.cursor.index + 1, self.cursor.index + last);
        self.advance();
        let mut segments = self.list();
        loop {
            let index = self.cursor.index;
            let text = self.literal(style.cook(self.text(), index == first, index == last))?;
            let text = &*self.arena.alloc_str(&text);
            self.advance();
            segments.extend((!text.is_empty()).then_some(Segment::Text(text)));
            if index == last {
                self.advance();
                return Ok(if first == last {
                    ExprKind::String(text)
                } else {
                    ExprKind::Interpolation(segments.into_bump_slice())
                });
            }
            segments.push(Segment::Value(self.arguments()?));
        }
    }
}
