//! Types, generic parameters and requirements.

use silo_ir::{Span, sym};

use super::{List, Parsed, Parser};
use crate::syntax::ast::{
    Attribute, Convention, FunctionType, Generics, Ident, Requirement, RequirementKind, Throws, TupleTypeElement, Type,
    TypeKind,
};
use crate::syntax::token::{Keyword, Kind};

impl<'a> Parser<'a, '_> {
    pub(super) fn type_node(&self, kind: TypeKind<'a>, start: Span) -> &'a Type<'a> {
        self.alloc(Type { kind, span: self.since(start) })
    }

    pub(super) fn named_type(
        &self,
        base: Option<&'a Type<'a>>,
        name: Ident,
        arguments: &'a [Type<'a>],
    ) -> &'a Type<'a> {
        self.type_node(TypeKind::Named { base, name, arguments }, base.map_or(name.span, |base| base.span))
    }

    /// The type after `introducer`, if that is next.
    pub(super) fn type_after(&mut self, introducer: Kind) -> Parsed<Option<&'a Type<'a>>> {
        self.eat(introducer).then(|| self.ty()).transpose()
    }

    pub(super) fn ty(&mut self) -> Parsed<&'a Type<'a>> {
        let attributes = self.attributes()?;
        let misplaced = |attribute: &&Attribute<'_>| matches!(attribute.name.as_str(), "escaping" | "autoclosure");
        if let Some(Attribute { name, span, .. }) = attributes.iter().find(misplaced) {
            return self.fail(*span, format_args!("'@{name}' may only be used on the type of a parameter"));
        }
        self.attributed_type(attributes)
    }

    pub(super) fn attributed_type(&mut self, attributes: &[Attribute<'a>]) -> Parsed<&'a Type<'a>> {
        self.nested(|parser| {
            let start = parser.span();
            if parser.at_function_type() {
                return parser.function_type(attributes);
            }
            let marks_type = matches!(parser.peek(1).kind, Kind::Identifier | Kind::LeftParen);
            let wrap = match parser.text() {
                "some" if marks_type => TypeKind::Opaque,
                "any" if marks_type => TypeKind::Existential,
                "each" | "repeat" if marks_type => return parser.unsupported("parameter packs"),
                "~" => return parser.unsupported("noncopyable types"),
                _ => return parser.composition(),
            };
            parser.advance();
            let constraint = parser.composition()?;
            if matches!(constraint.kind, TypeKind::Optional(_) | TypeKind::ImplicitlyUnwrapped(_)) {
                return parser
                    .fail(parser.since(start), "an optional 'any' or 'some' type needs parentheses: '(any P)?'");
            }
            Ok(parser.type_node(wrap(constraint), start))
        })
    }

    pub(super) fn at_function_type(&self) -> bool {
        self.at(Kind::LeftParen) && matches!(self.peek_text(self.past(0)), "->" | "throws" | "async")
    }

    fn function_type(&mut self, attributes: &[Attribute<'a>]) -> Parsed<&'a Type<'a>> {
        let start = self.span();
        let convention = match attributes.iter().find(|attribute| attribute.name == sym!("convention")) {
            None => Convention::Swift,
            Some(attribute) => match attribute.arguments.first().map(|name| name.as_str()) {
                Some("swift") => Convention::Swift,
                Some("c") => Convention::C,
                Some("block") => Convention::Block,
                _ => return self.fail(attribute.span, "expected the convention 'swift', 'c' or 'block'"),
            },
        };
        let parameters = self.bracketed(Self::unnamed_parameter)?;
        let throws = self.effects()? != Throws::No;
        self.expect(Kind::Arrow, "'->'")?;
        let function = FunctionType { parameters, throws, result: self.ty()?, convention };
        Ok(self.type_node(TypeKind::Function(self.alloc(function)), start))
    }

    fn composition(&mut self) -> Parsed<&'a Type<'a>> {
        let first = self.suffixed_type()?;
        if !self.at_operator("&") {
            return Ok(first);
        }
        let mut members = self.list();
        members.push(*first);
        while self.advance_if(self.at_operator("&")) {
            members.push(*self.suffixed_type()?);
        }
        Ok(self.type_node(TypeKind::Composition(members.into_bump_slice()), first.span))
    }

    fn suffixed_type(&mut self) -> Parsed<&'a Type<'a>> {
        let start = self.span();
        let mut ty = self.primary_type()?;
        loop {
            ty = if self.eat_suffix('?') {
                self.type_node(TypeKind::Optional(ty), start)
            } else if self.eat_suffix('!') {
                self.type_node(TypeKind::ImplicitlyUnwrapped(ty), start)
            } else if self.at_on_line(Kind::Dot) && self.peek(1).kind == Kind::Identifier && self.peek_text(1) != "self"
            {
                self.advance();
                self.member_type(ty)?
            } else {
                return Ok(ty);
            };
            self.grow()?;
        }
    }

    /// What follows `base.`.
    pub(super) fn member_type(&mut self, base: &'a Type<'a>) -> Parsed<&'a Type<'a>> {
        if self.eat_word("Type") {
            Ok(self.type_node(TypeKind::Metatype(base), base.span))
        } else if self.eat_word("Protocol") {
            Ok(self.type_node(TypeKind::Metatype(self.type_node(TypeKind::Existential(base), base.span)), base.span))
        } else {
            self.type_name(Some(base))
        }
    }

    fn type_name(&mut self, base: Option<&'a Type<'a>>) -> Parsed<&'a Type<'a>> {
        let name = self.identifier("a type")?;
        let arguments = if self.at_generic_arguments() { self.generic_arguments()? } else { &[] };
        Ok(self.named_type(base, name, arguments))
    }

    pub(super) fn at_generic_arguments(&self) -> bool {
        self.token().left_bound && self.at_operator("<")
    }

    pub(super) fn generic_arguments(&mut self) -> Parsed<&'a [Type<'a>]> {
        self.advance();
        let arguments = self.separated(|parser| parser.ty().copied())?;
        if self.eat_mark('>') { Ok(arguments) } else { self.expected("'>'") }
    }

    pub(super) fn primary_type(&mut self) -> Parsed<&'a Type<'a>> {
        let start = self.span();
        let kind = match self.kind() {
            Kind::Underscore => {
                self.advance();
                TypeKind::Placeholder
            }
            Kind::LeftBracket => {
                self.advance();
                let first = self.ty()?;
                let value = self.type_after(Kind::Colon)?;
                self.expect(Kind::RightBracket, "']'")?;
                value.map_or(TypeKind::Array(first), |value| TypeKind::Dictionary(first, value))
            }
            Kind::LeftParen => {
                match self.bracketed(|parser| Ok(TupleTypeElement { label: parser.label(), ty: parser.ty()? }))? {
                    [TupleTypeElement { label: None, ty }] => return Ok(ty),
                    [_] => return self.fail(self.since(start), "a tuple of one element cannot have a label"),
                    elements => TypeKind::Tuple(elements),
                }
            }
            _ => return self.type_name(None),
        };
        Ok(self.type_node(kind, start))
    }

    /// `: A, B` after the name of a type, or nothing.
    pub(super) fn inherited_types(&mut self) -> Parsed<&'a [Type<'a>]> {
        if !self.eat(Kind::Colon) {
            return Ok(&[]);
        }
        self.separated(|parser| {
            if parser.at(Keyword::Class) {
                let name = Ident { name: sym!("AnyObject"), span: parser.advance() };
                return Ok(*parser.named_type(None, name, &[]));
            }
            parser.ty().copied()
        })
    }

    /// `<T: P, U>`, or nothing.
    pub(super) fn generic_parameters(&mut self) -> Parsed<Generics<'a>> {
        if !self.eat_mark('<') {
            return Ok(Generics::default());
        }
        let mut requirements = self.list();
        let parameters = self.separated(|parser| {
            if parser.at_word_before_name("each") {
                return parser.unsupported("parameter packs");
            }
            let name = parser.identifier("the name of a generic parameter")?;
            let subject = parser.named_type(None, name, &[]);
            if let Some(constraint) = parser.type_after(Kind::Colon)? {
                requirements.push(Requirement { kind: RequirementKind::Conforms, subject, constraint });
            }
            Ok(name)
        })?;
        if !self.eat_mark('>') {
            return self.expected("'>'");
        }
        Ok(Generics { parameters, requirements: requirements.into_bump_slice() })
    }

    /// Adds the `where` clause, if there is one.
    pub(super) fn constrained(&mut self, generics: Generics<'a>) -> Parsed<Generics<'a>> {
        if !self.at(Keyword::Where) {
            return Ok(generics);
        }
        let all = generics.requirements.iter().chain(self.where_clause()?).copied();
        Ok(Generics { requirements: List::from_iter_in(all, self.arena).into_bump_slice(), ..generics })
    }

    pub(super) fn where_clause(&mut self) -> Parsed<&'a [Requirement<'a>]> {
        if !self.eat(Keyword::Where) {
            return Ok(&[]);
        }
        self.separated(|parser| {
            let subject = parser.ty()?;
            let kind = match parser.text() {
                ":" => RequirementKind::Conforms,
                "==" => RequirementKind::SameType,
                _ => return parser.expected("':' or '=='"),
            };
            parser.advance();
            Ok(Requirement { kind, subject, constraint: parser.ty()? })
        })
    }
}
