//! Functions, initialisers, subscripts, their parameters, and accessors.

use silo_ir::{Span, Symbol, sym};

use super::jump::{Body, BodyKind};
use super::{Parsed, Parser};
use crate::syntax::ast::{
    Accessor, AccessorKind, Block, Function, FunctionKind, Generics, Ident, Modifiers, Parameter, Passing, Subscript,
    Throws,
};
use crate::syntax::token::{Keyword, Kind};

/// Which label a parameter with just one name has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Labels {
    SameAsName,
    None,
}

fn accessor_kind(word: &str) -> Option<AccessorKind> {
    Some(match word {
        "get" => AccessorKind::Get,
        "set" => AccessorKind::Set,
        "_modify" => AccessorKind::Modify,
        "willSet" => AccessorKind::WillSet,
        "didSet" => AccessorKind::DidSet,
        _ => return None,
    })
}

/// A parameter with no label, type or marks.
pub(super) fn bare_parameter<'a>(name: Ident) -> Parameter<'a> {
    Parameter {
        label: None,
        name,
        ty: None,
        passing: Passing::Default,
        escaping: false,
        autoclosure: false,
        variadic: false,
        default: None,
        span: name.span,
    }
}

impl<'a> Parser<'a, '_> {
    pub(super) fn function(&mut self) -> Parsed<Function<'a>> {
        self.advance();
        if !self.at(Kind::Operator) {
            let name = self.identifier("the name of a function")?;
            return self.signature_and_body(FunctionKind::Func, name, Labels::SameAsName);
        }
        // In `func ==<T>` the last angle opens the generic parameters.
        let (text, start) = (self.text(), self.span());
        let generic = text.len() > 1 && text.ends_with('<') && self.peek(1).kind == Kind::Identifier;
        let operator = &text[..text.len() - usize::from(generic)];
        self.split(operator.len());
        let name = Ident { name: Symbol::new(operator), span: self.since(start) };
        let function = self.signature_and_body(FunctionKind::Func, name, Labels::None)?;
        if function.parameters.len() == 2 && self.operators.infix(name.name).is_none() {
            return self.fail(name.span, format_args!("'{operator}' needs an 'infix operator' declaration"));
        }
        Ok(function)
    }

    pub(super) fn initializer(&mut self) -> Parsed<Function<'a>> {
        let name = self.take_name();
        if self.at_operator("!") {
            return self.unsupported("'init!'");
        }
        let failable = self.eat_suffix('?');
        let function = self.signature_and_body(FunctionKind::Init { failable }, name, Labels::SameAsName)?;
        match function.result {
            Some(result) => self.fail(result.span, "an initializer cannot have a result type"),
            None => Ok(function),
        }
    }

    pub(super) fn deinitializer(&mut self) -> Parsed<Function<'a>> {
        Ok(Function {
            kind: FunctionKind::Deinit,
            name: self.take_name(),
            generics: Generics::default(),
            parameters: &[],
            throws: Throws::No,
            result: None,
            body: Some(self.body_block(BodyKind::Function)?),
        })
    }

    fn signature_and_body(&mut self, kind: FunctionKind, name: Ident, labels: Labels) -> Parsed<Function<'a>> {
        let generics = self.generic_parameters()?;
        let parameters = self.parenthesized(|parser| parser.parameter(labels))?;
        let throws = self.effects()?;
        let result = self.type_after(Kind::Arrow)?;
        let generics = self.constrained(generics)?;
        let body = self.at(Kind::LeftBrace).then(|| self.body_block(BodyKind::Function)).transpose()?;
        Ok(Function { kind, name, generics, parameters, throws, result, body })
    }

    fn body_block(&mut self, kind: BodyKind) -> Parsed<Block<'a>> {
        self.in_body(Body::new(kind), Self::block).0
    }

    pub(super) fn subscript(&mut self) -> Parsed<Subscript<'a>> {
        self.advance();
        let generics = self.generic_parameters()?;
        let parameters = self.parenthesized(|parser| parser.parameter(Labels::None))?;
        self.expect(Kind::Arrow, "'->'")?;
        let result = self.ty()?;
        let generics = self.constrained(generics)?;
        Ok(Subscript { generics, parameters, result, accessors: self.accessors()? })
    }

    pub(super) fn effects(&mut self) -> Parsed<Throws> {
        if self.at_word("async") {
            return self.unsupported("concurrency ('async')");
        }
        if self.eat(Keyword::Rethrows) {
            return Ok(Throws::Rethrows);
        }
        if !self.eat(Keyword::Throws) {
            return Ok(Throws::No);
        }
        if self.at_on_line(Kind::LeftParen) { self.unsupported("typed throws") } else { Ok(Throws::Throws) }
    }

    fn parameter(&mut self, labels: Labels) -> Parsed<Parameter<'a>> {
        self.attributes()?;
        let start = self.span();
        if !self.kind().is_label() {
            return self.expected("the name of a parameter");
        }
        let first = self.take_name();
        let second = self.kind().is_label().then(|| self.take_name());
        let labelled = first.name != sym!("_") && (second.is_some() || labels == Labels::SameAsName);
        self.expect(Kind::Colon, "':' and the type of the parameter")?;
        let parameter = self.typed_parameter(second.unwrap_or(first), start)?;
        self.with_default(Parameter { label: labelled.then_some(first.name), ..parameter })
    }

    /// A parameter of a function type, whose name only documents it.
    pub(super) fn unnamed_parameter(&mut self) -> Parsed<Parameter<'a>> {
        match self.optionally_named_parameter()? {
            Parameter { label: Some(label), span, .. } => {
                self.fail(span, format_args!("function types cannot have argument labels; write '_ {label}:'"))
            }
            parameter => Ok(parameter),
        }
    }

    pub(super) fn payload_parameter(&mut self) -> Parsed<Parameter<'a>> {
        let parameter = self.optionally_named_parameter()?;
        self.with_default(parameter)
    }

    fn optionally_named_parameter(&mut self) -> Parsed<Parameter<'a>> {
        let start = self.span();
        let two_names = self.kind().is_label() && self.peek(1).kind.is_label() && self.peek(2).kind == Kind::Colon;
        let first = two_names.then(|| self.take_name().name);
        let second = self.label();
        let label = first.or(second).filter(|&label| label != sym!("_"));
        let name = Ident { name: second.unwrap_or(sym!("_")), span: start };
        Ok(Parameter { label, ..self.typed_parameter(name, start)? })
    }

    fn with_default(&mut self, parameter: Parameter<'a>) -> Parsed<Parameter<'a>> {
        let default = self.in_body(Body::default(), |parser| parser.expression_after(Kind::Equal)).0?;
        Ok(Parameter { default, ..parameter })
    }

    /// The type of a parameter, with all the marks around it.
    pub(super) fn typed_parameter(&mut self, name: Ident, start: Span) -> Parsed<Parameter<'a>> {
        let passing = match self.text() {
            "inout" => Passing::Inout,
            "borrowing" | "__shared" => Passing::Borrowing,
            "consuming" | "__owned" => Passing::Consuming,
            "isolated" | "sending" => return self.unsupported("concurrency"),
            _ => Passing::Default,
        };
        self.advance_if(passing != Passing::Default);
        let attributes = self.attributes()?;
        let has = |name| attributes.iter().any(|attribute| attribute.name == name);
        Ok(Parameter {
            ty: Some(self.attributed_type(attributes)?),
            passing,
            escaping: has(sym!("escaping")),
            autoclosure: has(sym!("autoclosure")),
            variadic: self.advance_if(self.at_operator("...")),
            span: self.since(start),
            ..bare_parameter(name)
        })
    }

    /// The kind of the accessor with which the braces at the cursor begin.
    pub(super) fn first_accessor(&self) -> Option<AccessorKind> {
        let distance = self.past_modifiers(1);
        let kind = accessor_kind(self.peek_text(distance))?;
        // A getter in the short form may begin with a name such as `set`.
        let named = self.peek(distance + 1).kind == Kind::LeftParen && kind != AccessorKind::Get;
        let next = self.peek(if named { self.past(distance + 1) } else { distance + 1 }).kind;
        let ends =
            matches!(next, Kind::RightBrace | Kind::Semicolon | Kind::Identifier | Kind::Keyword(Keyword::Throws));
        (next == Kind::LeftBrace || ends && !named).then_some(kind)
    }

    pub(super) fn accessors(&mut self) -> Parsed<&'a [Accessor<'a>]> {
        if self.peek_text(self.past_modifiers(1)) == "_read" {
            return self.unsupported("'_read' accessors");
        }
        if !self.at(Kind::LeftBrace) || self.first_accessor().is_none() {
            let body = self.body_block(BodyKind::Function)?;
            return Ok(self.alloc([Accessor {
                kind: AccessorKind::Get,
                attributes: &[],
                modifiers: Modifiers::empty(),
                parameter: None,
                throws: false,
                body: Some(body),
                span: body.span,
            }]));
        }
        self.advance();
        let mut accessors = self.list::<Accessor<'a>>();
        while !self.eat(Kind::RightBrace) {
            let accessor = self.accessor()?;
            if accessors.iter().any(|earlier| earlier.kind == accessor.kind) {
                return self.fail(accessor.span, "this accessor is already declared");
            }
            accessors.push(accessor);
            self.eat(Kind::Semicolon);
        }
        Ok(accessors.into_bump_slice())
    }

    fn accessor(&mut self) -> Parsed<Accessor<'a>> {
        let attributes = self.attributes()?;
        let modifiers = self.modifiers();
        let Some(kind) = accessor_kind(self.text()) else {
            return self.expected("'get', 'set', 'willSet' or 'didSet'");
        };
        let start = self.advance();
        let mut parameter = None;
        if kind != AccessorKind::Get && self.eat(Kind::LeftParen) {
            parameter = Some(self.identifier("the name of a parameter")?);
            self.expect(Kind::RightParen, "')'")?;
        }
        let throws = kind == AccessorKind::Get && self.effects()? != Throws::No;
        let body_kind = if kind == AccessorKind::Modify { BodyKind::Modify } else { BodyKind::Function };
        let body = self.at(Kind::LeftBrace).then(|| self.body_block(body_kind)).transpose()?;
        Ok(Accessor { kind, attributes, modifiers, parameter, throws, body, span: self.since(start) })
    }
}
