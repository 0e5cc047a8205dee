//! Declarations, other than those of functions and operators.

use silo_ir::Span;

use super::jump::Body;
use super::{List, Parsed, Parser};
use crate::syntax::ast::{
    AssociatedType, Decl, DeclKind, EnumCase, Extension, Nominal, NominalKind, PatternKind, TypeAlias, Variable,
};
use crate::syntax::token::{Keyword, Kind};

/// What a declaration stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Container {
    File,
    Block,
    Nominal(NominalKind),
    Extension,
}

impl<'a> Parser<'a, '_> {
    /// An enum's `case` does not count, because a `switch` has the same word.
    pub(super) fn at_declaration(&self) -> bool {
        use Keyword::*;
        let distance = self.past_modifiers(0);
        let next = self.peek(distance + 1);
        match self.peek(distance).kind {
            Kind::Keyword(
                AssociatedType | Class | Deinit | Enum | Extension | Func | Import | Init | Let | Protocol | Struct
                | Subscript | TypeAlias | Var,
            ) => true,
            Kind::Identifier if !next.starts_line => match self.peek_text(distance) {
                "actor" | "macro" => next.kind == Kind::Identifier,
                "async" | "optional" => matches!(next.kind, Kind::Keyword(Let | Var | Func)),
                _ => false,
            },
            _ => false,
        }
    }

    /// Parses one declaration, which may declare several variables or cases.
    pub(super) fn declaration(&mut self, container: Container, out: &mut List<'a, Decl<'a>>) -> Parsed {
        let attributes = self.attributes()?;
        let modifiers = self.modifiers();
        self.check_placement(container)?;
        let start = self.span();
        let mut add = |kind, span| out.push(Decl { kind, attributes, modifiers, span });
        let Kind::Keyword(keyword) = self.kind() else {
            return match self.text() {
                "actor" | "async" => self.unsupported(format_args!("concurrency ('{}')", self.text())),
                "macro" => self.unsupported("macros"),
                "optional" => self.unsupported("Objective-C ('optional')"),
                _ => self.expected("a declaration"),
            };
        };
        let arena = self.arena;
        let kind = match keyword {
            Keyword::Let | Keyword::Var => return self.variables(container, add),
            Keyword::Case => return self.enum_cases(add),
            Keyword::Import => self.import()?,
            Keyword::Func => DeclKind::Function(arena.alloc(self.function()?)),
            Keyword::Init => DeclKind::Function(arena.alloc(self.initializer()?)),
            Keyword::Deinit => DeclKind::Function(arena.alloc(self.deinitializer()?)),
            Keyword::Subscript => DeclKind::Subscript(arena.alloc(self.subscript()?)),
            Keyword::Struct => self.nominal(NominalKind::Struct)?,
            Keyword::Enum => self.nominal(NominalKind::Enum)?,
            Keyword::Class => self.nominal(NominalKind::Class)?,
            Keyword::Protocol => self.nominal(NominalKind::Protocol)?,
            Keyword::Extension => self.extension()?,
            Keyword::TypeAlias => self.type_alias()?,
            Keyword::AssociatedType => self.associated_type()?,
            _ => return self.expected("a declaration"),
        };
        add(kind, self.since(start));
        Ok(())
    }

    fn check_placement(&mut self, container: Container) -> Parsed {
        let Kind::Keyword(keyword) = self.kind() else { return Ok(()) };
        let only_in = |kind| container == Container::Nominal(kind);
        let (allowed, place) = match keyword {
            Keyword::Import | Keyword::Extension => (container == Container::File, "at file scope"),
            Keyword::Init | Keyword::Subscript => {
                (matches!(container, Container::Nominal(_) | Container::Extension), "in a type")
            }
            Keyword::Deinit => (only_in(NominalKind::Class), "in a class"),
            Keyword::Case => (only_in(NominalKind::Enum), "in an enum or a switch"),
            Keyword::AssociatedType => (only_in(NominalKind::Protocol), "in a protocol"),
            Keyword::Struct | Keyword::Enum | Keyword::Class | Keyword::Protocol => {
                (!only_in(NominalKind::Protocol), "outside a protocol")
            }
            _ => return Ok(()),
        };
        if allowed { Ok(()) } else { self.fail(self.span(), format_args!("'{}' is only valid {place}", self.text())) }
    }

    fn import(&mut self) -> Parsed<DeclKind<'a>> {
        self.advance();
        self.advance_if(matches!(self.kind(), Kind::Keyword(_)) && !self.token().starts_line);
        let module = self.identifier("the name of a module")?;
        while self.eat(Kind::Dot) {
            self.identifier("a name")?;
        }
        Ok(DeclKind::Import(module))
    }

    fn variables(&mut self, container: Container, mut add: impl FnMut(DeclKind<'a>, Span)) -> Parsed {
        let mutable = self.at(Keyword::Var);
        let mut keyword = Some(self.advance());
        let variables = self.separated(|parser| {
            let start = keyword.take().unwrap_or(parser.span());
            Ok((parser.variable(mutable, container)?, parser.since(start)))
        })?;
        let variables = self.arena.alloc_slice_copy(variables);
        let mut shared_type = None;
        for (variable, _) in variables.iter_mut().rev() {
            if variable.value.is_some() || !matches!(variable.pattern.kind, PatternKind::Binding { .. }) {
                shared_type = None;
            } else {
                shared_type = variable.ty.or(shared_type);
                variable.ty = shared_type;
            }
        }
        for (variable, span) in &*variables {
            add(DeclKind::Variable(variable), *span);
        }
        Ok(())
    }

    fn variable(&mut self, mutable: bool, container: Container) -> Parsed<Variable<'a>> {
        let pattern = self.binding_pattern(mutable)?;
        let ty = self.type_after(Kind::Colon)?;
        let value = match container {
            Container::File | Container::Block => self.expression_after(Kind::Equal)?,
            _ => self.in_body(Body::default(), |parser| parser.expression_after(Kind::Equal)).0?,
        };
        let accessors = if self.at(Kind::LeftBrace) { self.accessors()? } else { &[] };
        Ok(Variable { mutable, pattern, ty, value, accessors })
    }

    fn enum_cases(&mut self, mut add: impl FnMut(DeclKind<'a>, Span)) -> Parsed {
        let mut keyword = Some(self.advance());
        self.separated(|parser| {
            let start = keyword.take().unwrap_or(parser.span());
            let name = parser.identifier("the name of a case")?;
            let payload = if parser.at(Kind::LeftParen) { parser.bracketed(Self::payload_parameter)? } else { &[] };
            let raw_value = parser.expression_after(Kind::Equal)?;
            add(DeclKind::Case(parser.alloc(EnumCase { name, payload, raw_value })), parser.since(start));
            Ok(())
        })?;
        Ok(())
    }

    fn nominal(&mut self, kind: NominalKind) -> Parsed<DeclKind<'a>> {
        self.advance();
        let name = self.identifier("the name of a type")?;
        let generics = self.generic_parameters()?;
        let inherited = self.inherited_types()?;
        let generics = self.constrained(generics)?;
        let members = self.members(Container::Nominal(kind))?;
        Ok(DeclKind::Nominal(self.alloc(Nominal { kind, name, generics, inherited, members })))
    }

    fn extension(&mut self) -> Parsed<DeclKind<'a>> {
        self.advance();
        let extension = Extension {
            extended: self.ty()?,
            inherited: self.inherited_types()?,
            requirements: self.where_clause()?,
            members: self.members(Container::Extension)?,
        };
        Ok(DeclKind::Extension(self.alloc(extension)))
    }

    fn members(&mut self, container: Container) -> Parsed<&'a [Decl<'a>]> {
        self.nested(|parser| {
            parser.expect(Kind::LeftBrace, "'{'")?;
            let mut members = parser.list();
            parser.sequence(|_| false, |parser| parser.declaration(container, &mut members));
            parser.advance();
            Ok(members.into_bump_slice())
        })
    }

    fn type_alias(&mut self) -> Parsed<DeclKind<'a>> {
        self.advance();
        let name = self.identifier("the name of a type")?;
        let generics = self.generic_parameters()?;
        self.expect(Kind::Equal, "'='")?;
        let ty = self.ty()?;
        let generics = self.constrained(generics)?;
        Ok(DeclKind::TypeAlias(self.alloc(TypeAlias { name, generics, ty })))
    }

    fn associated_type(&mut self) -> Parsed<DeclKind<'a>> {
        self.advance();
        let associated = AssociatedType {
            name: self.identifier("the name of a type")?,
            inherited: self.inherited_types()?,
            default: self.type_after(Kind::Equal)?,
            requirements: self.where_clause()?,
        };
        Ok(DeclKind::AssociatedType(self.alloc(associated)))
    }
}
