//! Interpolated literals. Each `\(...)` is solved by itself, as a call that appends to a hidden variable.

use silo_ir::{Span, Symbol, Type, sym};

use super::build::{define, evaluate, integer, sequence};
use super::call::Operand;
use super::{Draft, Inference};
use crate::check::index::ValueName;
use crate::check::solve::Lookup;
use crate::check::{Checked, special};
use crate::syntax::ast::{self, Segment};
use crate::typed::{Expr, LocalId, Member, Stmt};

impl<'a> Inference<'a> {
    /// A `String`, which is built in place.
    pub(super) fn interpolate(&mut self, segments: &'a [Segment<'a>], span: Span) -> Checked<Expr> {
        let text = self.temporary(special::string(), true, span);
        let (first, rest) =
            if let [Segment::Text(first), rest @ ..] = segments { (*first, rest) } else { ("", segments) };
        let mut statements = vec![define(text, self.string(first, span))];
        let is_extended = self.own_members(special::string(), sym!("appendInterpolation")).next().is_some();
        for segment in rest {
            let value = match *segment {
                Segment::Text(piece) => self.string(piece, span),
                Segment::Value([ast::Argument { label: None, value, .. }]) if !is_extended => self.infer(value)?,
                Segment::Value(_) => {
                    statements.push(self.append(text, segment, span)?);
                    continue;
                }
            };
            let receiver = Draft::finished(self.read(text, value.span));
            let args = vec![Draft::finished(value).into()];
            statements.push(evaluate(self.solve(|this| this.library_method(receiver, sym!("_interpolate"), args))?));
        }
        Ok(sequence(statements, self.moved(text, span), span))
    }

    /// What a type's own `init(stringInterpolation:)` takes, if it has one.
    pub(super) fn own_interpolation(&self, ty: Type) -> Option<Type> {
        let args = ty.args();
        self.own_members(ty, sym!("init")).find_map(|member| match &self.checker.header(member)?.0.params[..] {
            [only] if only.label == Some(sym!("stringInterpolation")) => {
                Some(self.checker.substitute_in(&self.generics, only.ty, args))
            }
            _ => None,
        })
    }

    pub(super) fn interpolate_into(
        &mut self,
        builder: Type,
        ty: Type,
        segments: &'a [Segment<'a>],
        span: Span,
    ) -> Checked<Expr> {
        let texts = || {
            segments
                .iter()
                .filter_map(|segment| if let Segment::Text(text) = segment { Some(text.len()) } else { None })
        };
        let count = |count: usize| integer(count as i64, special::int(), span);
        let sizes = [
            (sym!("literalCapacity"), count(texts().sum())),
            (sym!("interpolationCount"), count(segments.len() - texts().count())),
        ];
        let parts = self.temporary(builder, true, span);
        let mut statements = vec![define(parts, self.construct(builder, sizes, span)?)];
        // Swift puts text, be it empty, before, between and after the values.
        let mut has_text = false;
        for segment in segments {
            let is_text = matches!(segment, Segment::Text(_));
            if !is_text && !has_text {
                statements.push(self.append(parts, &Segment::Text(""), span)?);
            }
            statements.push(self.append(parts, segment, span)?);
            has_text = is_text;
        }
        if !has_text {
            statements.push(self.append(parts, &Segment::Text(""), span)?);
        }
        let whole = self.construct(ty, [(sym!("stringInterpolation"), self.read(parts, span))], span)?;
        Ok(sequence(statements, whole, span))
    }

    /// The members of a type that the program itself declares.
    fn own_members(&self, ty: Type, name: Symbol) -> impl Iterator<Item = Member> {
        let index = &self.checker.index;
        self.checker.members_named(&self.generics, ty, name).into_iter().filter_map(|value| match value {
            ValueName::Member(member) if index.is_user(index.declaration_of(member).0.span) => Some(member),
            _ => None,
        })
    }

    fn construct(&mut self, ty: Type, args: impl IntoIterator<Item = (Symbol, Expr)>, span: Span) -> Checked<Expr> {
        let args = args.into_iter().map(|(label, value)| Operand::labelled(label, Draft::finished(value))).collect();
        self.solve(|this| {
            let name = ast::Ident { name: sym!("init"), span };
            this.site(Lookup::Member(ty.metatype()), name, Some(this.type_draft(ty, span)), Some(args), span)
        })
    }

    fn append(&mut self, builder: LocalId, segment: &Segment<'a>, span: Span) -> Checked<Stmt> {
        let call = self.solve(|this| {
            let (name, operands) = match *segment {
                Segment::Text(text) => {
                    (sym!("appendLiteral"), vec![this.scalar_literal(ast::ExprKind::String(text), span)?.into()])
                }
                Segment::Value(args) => (sym!("appendInterpolation"), this.operands(args)?),
            };
            let receiver = Draft::finished(this.read(builder, span));
            this.site(Lookup::Member(receiver.ty), ast::Ident { name, span }, Some(receiver), Some(operands), span)
        });
        call.map(evaluate)
    }
}
