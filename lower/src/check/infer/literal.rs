//! Literals: drafted by kind, and built for the type that they turn out to have.

use silo_ir::{Span, Symbol, Type, TypeList, sym};
use unicode_segmentation::UnicodeSegmentation;

use super::build::{self, define, evaluate, inout, integer, metatype, sequence};
use super::{Draft, Inference, error};
use crate::check::generics::is_abstract;

use crate::check::solve::{Literal, Origin, spell_labels};
use crate::check::{Checked, special};
use crate::syntax::ast::{self, Magic};
use crate::typed::*;

/// The longest text that a `String` holds without a buffer.
const SMALL_STRING: usize = 15;

pub fn string_kind(text: &str) -> Literal {
    match (text.chars().take(2).count(), text.graphemes(true).take(2).count()) {
        (1, _) => Literal::Scalar,
        (_, 1) => Literal::Character,
        _ => Literal::String,
    }
}

/// An integer literal's bits, if it is within the range of one of the library's integer types.
pub fn integer_bits(magnitude: u128, negative: bool, (bits, is_signed): (u32, bool)) -> Option<i64> {
    let limit = match (is_signed, negative) {
        (true, true) => 1 << (bits - 1),
        (true, false) => (1 << (bits - 1)) - 1,
        (false, true) => 0,
        (false, false) => (1u128 << bits) - 1,
    };
    (magnitude <= limit).then(|| if negative { (magnitude as i64).wrapping_neg() } else { magnitude as i64 })
}

impl<'a> Inference<'a> {
    pub(super) fn scalar_literal(&mut self, value: ast::ExprKind<'a>, span: Span) -> Checked<Draft<'a>> {
        let value = if let ast::ExprKind::Magic(magic) = value { self.magic(magic, span) } else { value };
        let literal = match value {
            ast::ExprKind::Integer { .. } => Literal::Integer,
            ast::ExprKind::Float { .. } => Literal::Float,
            ast::ExprKind::Bool(_) => Literal::Bool,
            ast::ExprKind::String(text) => string_kind(text),
            ast::ExprKind::Interpolation(_) => Literal::Interpolation,
            _ => Literal::Nil,
        };
        let ty = self.with_solver(|solver| solver.literal(literal, Type::unit(), span))?;
        Ok(Draft::new(ty, span, move |this, solution| this.scalar(value, solution.ty(ty), span)))
    }

    fn magic(&self, magic: Magic, span: Span) -> ast::ExprKind<'a> {
        let location = self.checker.sources.location(span);
        let number = |value: u32| ast::ExprKind::Integer { magnitude: value.into(), negative: false };
        let text = |text: String| ast::ExprKind::String(Symbol::from(text).as_str());
        match (magic, self.id) {
            (Magic::Line, _) => number(location.line),
            (Magic::Column, _) => number(location.column),
            (Magic::File, _) => ast::ExprKind::String(location.file.as_str()),
            (Magic::FileId, _) => {
                text(format!("main/{}", location.file.as_str().rsplit('/').next().unwrap_or_default()))
            }
            (Magic::Function, BodyId::Func(id)) => {
                let header = &self.checker.func(id).header;
                let labels = spell_labels(header.params.iter().map(|param| param.label));
                text(if header.name == sym!("deinit") {
                    header.name.to_string()
                } else {
                    format!("{}({labels})", header.name)
                })
            }
            (Magic::Function, BodyId::Accessor(id, _)) if self.checker.index.storages[id].variable().is_none() => {
                text(format!(
                    "subscript({})",
                    spell_labels(self.checker.storage(id).header.params.iter().map(|param| param.label))
                ))
            }
            (Magic::Function, BodyId::Accessor(id, _)) => {
                ast::ExprKind::String(self.checker.index.storages[id].name.name.as_str())
            }
            (Magic::Function, _) => ast::ExprKind::String("main"),
        }
    }

    fn scalar(&mut self, value: ast::ExprKind<'a>, ty: Type, span: Span) -> Checked<Expr> {
        let is_float = ty == special::double() || ty == special::float();
        let float = |value: f64| Ok(Expr { kind: ExprKind::Float(value), ty, span });
        let is_literal_type =
            matches!(ty.kind(), silo_ir::TypeKind::Member { name, .. } if name.as_str().ends_with("LiteralType"));
        let (literal, associated) = match value {
            ast::ExprKind::Integer { magnitude, negative } => {
                let is_generic_scalar = is_literal_type || is_abstract(ty) && self.conforms(ty, sym!("BinaryInteger"));
                let format = special::integer_format(ty).or(is_generic_scalar.then_some((64, negative)));
                if let Some(format) = format {
                    let sign = if negative { "-" } else { "" };
                    let overflow =
                        || error(span, format!("the literal {sign}{magnitude} does not fit in '{}'", self.show(ty)));
                    return integer_bits(magnitude, negative, format)
                        .map_or_else(overflow, |bits| Ok(integer(bits, ty, span)));
                }
                if is_float {
                    let rounded = if ty == special::float() { f64::from(magnitude as f32) } else { magnitude as f64 };
                    return float(if negative && magnitude != 0 { -rounded } else { rounded });
                }
                (Literal::Integer, sym!("IntegerLiteralType"))
            }
            ast::ExprKind::Float { single, .. } if ty == special::float() => return float(single.into()),
            ast::ExprKind::Float { double, .. } if is_float || is_literal_type => return float(double),
            ast::ExprKind::Float { .. } => (Literal::Float, sym!("FloatLiteralType")),
            ast::ExprKind::Bool(value) if ty == special::bool() || is_literal_type => {
                return Ok(integer(value.into(), ty, span));
            }
            ast::ExprKind::Bool(_) => (Literal::Bool, sym!("BooleanLiteralType")),
            ast::ExprKind::String(_) | ast::ExprKind::Interpolation(_) if is_literal_type => {
                return Ok(build::wrap(ExprKind::ForceCast, self.scalar(value, special::string(), span)?, ty));
            }
            ast::ExprKind::String(text) if let Some(made) = self.text_of_type(text, ty, span) => return Ok(made),
            ast::ExprKind::Interpolation(segments) if ty == special::string() => {
                return self.interpolate(segments, span);
            }
            ast::ExprKind::Interpolation(segments) if let Some(builder) = self.own_interpolation(ty) => {
                return self.interpolate_into(builder, ty, segments, span);
            }
            ast::ExprKind::String(_) | ast::ExprKind::Interpolation(_) => match () {
                () if self.conforms(ty, Literal::String.protocol()) => (Literal::String, sym!("StringLiteralType")),
                () if self.conforms(ty, Literal::Character.protocol()) => {
                    (Literal::Character, sym!("ExtendedGraphemeClusterLiteralType"))
                }
                () => (Literal::Scalar, sym!("UnicodeScalarLiteralType")),
            },
            _ if ty.wrapped().is_some() => return Ok(build::nil(ty, span)),
            _ => {
                return self.initialise(
                    ty,
                    Literal::Nil,
                    Expr { kind: ExprKind::Tuple(Vec::new()), ty: Type::unit(), span },
                );
            }
        };
        let inner = self.checker.normalise(&self.generics, ty.member(associated));
        if inner == ty
            || !is_abstract(inner)
                && !inner
                    .as_nominal()
                    .is_some_and(|(name, _)| self.checker.index.is_library(self.checker.index.types[&name].decl.span))
        {
            return error(
                span,
                format!("a literal cannot be passed to '{}' as a '{}'", self.show(ty), self.show(inner)),
            );
        }
        let argument = self.scalar(value, inner, span)?;
        self.initialise(ty, literal, argument)
    }

    fn conforms(&self, ty: Type, protocol: Symbol) -> bool {
        self.checker.conformance_conditions(&self.generics, ty, protocol).is_some()
    }

    /// Calls the initialiser that a literal's protocol requires.
    fn initialise(&mut self, ty: Type, literal: Literal, argument: Expr) -> Checked<Expr> {
        let requirement =
            self.checker.index.initialisers(literal.protocol()).next().expect("a literal protocol has an initialiser");
        if !self.conforms(ty, literal.protocol()) {
            return error(argument.span, format!("'{}' does not conform to '{}'", self.show(ty), literal.protocol()));
        }
        let is_value = self.checker.kind_of(ty).is_some_and(|kind| kind != ast::NominalKind::Class);
        let (mut id, mut substitutions) = (requirement, TypeList::from_slice(&[ty]));
        if let Some((nominal, args)) = ty.as_nominal().filter(|_| is_value)
            && let Witness { member: Member::Func(witness), substitutions: own } =
                self.checker.witness(nominal, Member::Func(requirement))?
        {
            let args: TypeList = args.iter().copied().chain([ty]).collect();
            (id, substitutions) =
                (witness, own.iter().map(|&each| self.checker.substitute_in(&self.generics, each, &args)).collect());
        }
        Ok(build::call(id, substitutions, metatype(ty, argument.span), vec![argument], ty))
    }

    /// A literal of one of the library's own text types.
    fn text_of_type(&self, text: &str, ty: Type, span: Span) -> Option<Expr> {
        let make = |label, args| self.library_call(metatype(ty, span), sym!("init"), Some(label), args, ty);
        match ty.as_nominal()?.0.as_str() {
            "Character" => Some(make(sym!("_literal"), vec![self.string(text, span)])),
            "Unicode.Scalar" => Some(make(
                sym!("_literal"),
                vec![integer(u32::from(text.chars().next()?).into(), Type::nominal(sym!("UInt32"), []), span)],
            )),
            "String" => Some(self.string(text, span)),
            _ => None,
        }
    }

    pub(super) fn string(&self, text: &str, span: Span) -> Expr {
        let ty = special::string();
        let (label, mut args) = if text.len() <= SMALL_STRING {
            let mut bytes = [0; 16];
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            let both = u128::from_le_bytes(bytes);
            let word = |bits: u128| integer(bits as i64, Type::nominal(sym!("UInt64"), []), span);
            (sym!("_smallLiteral"), vec![word(both), word(both >> 64)])
        } else {
            let pointer = Type::raw_pointer();
            (sym!("_staticLiteral"), vec![Expr { kind: ExprKind::Text(text.into()), ty: pointer, span }])
        };
        // In plain text every byte is a character.
        let is_plain = text.is_ascii() && !text.contains('\r');
        args.extend([
            integer(text.len() as i64, special::int(), span),
            integer(is_plain.into(), special::bool(), span),
        ]);
        let make = Box::new(self.library_call(metatype(ty, span), sym!("init"), Some(label), args, ty));
        Expr { kind: ExprKind::String { text: text.into(), make }, ty, span }
    }

    pub(super) fn array_of(&mut self, elements: Vec<Expr>, ty: Type, span: Span) -> Expr {
        let count = vec![integer(elements.len() as i64, special::int(), span)];
        let empty = self.library_call(metatype(ty, span), sym!("init"), Some(sym!("_uninitializedCount")), count, ty);
        if elements.is_empty() {
            return empty;
        }
        let array = self.temporary(ty, true, span);
        let append = |element| {
            evaluate(self.library_call(
                inout(self.read(array, span)),
                sym!("_appendReserved"),
                None,
                vec![element],
                Type::unit(),
            ))
        };
        sequence(
            std::iter::once(define(array, empty)).chain(elements.into_iter().map(append)).collect(),
            self.moved(array, span),
            span,
        )
    }

    pub(super) fn array_literal(&mut self, elements: &'a [ast::Expr<'a>], span: Span) -> Checked<Draft<'a>> {
        let drafts = elements.iter().map(|element| self.value_or_type(element)).collect::<Checked<Vec<_>>>()?;
        if let [Draft { names_type: Some(element), .. }] = drafts[..] {
            return Ok(self.type_draft(special::array(element), span));
        }
        let element = self.fresh(Origin::Output, span);
        self.collection(Literal::Array, element, drafts, span)
    }

    pub(super) fn dictionary_literal(
        &mut self,
        pairs: &'a [(ast::Expr<'a>, ast::Expr<'a>)],
        span: Span,
    ) -> Checked<Draft<'a>> {
        let mut drafts = Vec::new();
        for (key, value) in pairs {
            let (key, value) = (self.value_or_type(key)?, self.value_or_type(value)?);
            if let (Some(key), Some(value), [_]) = (key.names_type, value.names_type, pairs) {
                return Ok(self.type_draft(special::dictionary(key, value), span));
            }
            let (ty, span) = (Type::tuple([key.ty, value.ty]), key.span.to(value.span));
            drafts.push(Draft::new(ty, span, move |this, solution| {
                let pair = vec![this.build(key, solution)?, this.build(value, solution)?];
                Ok(Expr { kind: ExprKind::Tuple(pair), ty: solution.ty(ty), span })
            }));
        }
        let pair = Type::tuple([self.fresh(Origin::Output, span), self.fresh(Origin::Output, span)]);
        self.collection(Literal::Dictionary, pair, drafts, span)
    }

    fn collection(
        &mut self,
        literal: Literal,
        element: Type,
        drafts: Vec<Draft<'a>>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let converted =
            drafts.into_iter().map(|draft| self.converted(draft, element, crate::check::solve::Conversion::Plain));
        let drafts = converted.collect::<Checked<Vec<_>>>()?;
        let ty = self.with_solver(|solver| solver.literal(literal, element, span))?;
        Ok(Draft::new(ty, span, move |this, solution| {
            let ty = solution.ty(ty);
            let is_hashed = ty.as_nominal().is_some_and(|(name, _)| name == sym!("Dictionary") || name == sym!("Set"));
            // An empty one is common, and then needs no code that inserts.
            if is_hashed && drafts.is_empty() {
                return Ok(this.library_call(metatype(ty, span), sym!("init"), None, Vec::new(), ty));
            }
            let elements = drafts.into_iter().map(|draft| this.build(draft, solution)).collect::<Checked<_>>()?;
            let array = this.array_of(elements, special::array(solution.ty(element)), span);
            if ty == array.ty { Ok(array) } else { this.initialise(ty, literal, array) }
        }))
    }
}
