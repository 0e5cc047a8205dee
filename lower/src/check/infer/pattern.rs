//! Patterns, each checked against the type of the value that it matches.

use silo_ir::{Span, Type, sym};

use super::build::{nil_pattern, some_pattern};
use super::literal::integer_bits;
use super::scope::Binding;
use super::{Draft, Inference, error};
use crate::check::index::ValueName;
use crate::check::lookup::Fixity;
use crate::check::solve::{Conversion, Lookup};
use crate::check::{Checked, Fault, special};
use crate::syntax::ast;
use crate::typed::*;

/// Where the names of a pattern go.
pub struct Binder<'b, 'a> {
    pub visible: &'b [Span],
    /// The locals so far. A later alternative of a `case` binds the first one's again.
    pub locals: Vec<LocalId>,
    pub rebinds: bool,
    /// The declaration that the pattern is of, which at the top level declares globals.
    pub decl: Option<&'a ast::Decl<'a>>,
}

impl<'b> Binder<'b, '_> {
    pub fn new(visible: &'b [Span]) -> Self {
        Self { visible, locals: Vec::new(), rebinds: false, decl: None }
    }
}

impl<'a> Inference<'a> {
    /// After a fault the pattern's names are still declared, so that their uses are not faults too.
    pub(super) fn pattern(&mut self, syntax: &'a ast::Pattern<'a>, ty: Type, binder: &mut Binder<'_, 'a>) -> Pattern {
        let outcome =
            if ty == special::invalid() { Err(Fault::REPORTED) } else { self.try_pattern(syntax, ty, binder) };
        self.recover(outcome).unwrap_or_else(|| {
            self.declare_invalid(syntax, binder);
            Pattern { kind: PatternKind::Wildcard, ty, span: syntax.span }
        })
    }

    fn declare_invalid(&mut self, syntax: &ast::Pattern, binder: &mut Binder<'_, 'a>) {
        match syntax.kind {
            ast::PatternKind::Binding { name, mutable } => {
                drop(self.bind(ast::Ident { name, span: syntax.span }, mutable, special::invalid(), binder))
            }
            ast::PatternKind::Tuple(elements)
            | ast::PatternKind::Case(&ast::CasePattern { payload: Some(elements), .. }) => {
                elements.iter().for_each(|element| self.declare_invalid(element.pattern, binder));
            }
            ast::PatternKind::Some(inner) | ast::PatternKind::Cast(inner, _) => self.declare_invalid(inner, binder),
            _ => {}
        }
    }

    fn try_pattern(&mut self, syntax: &'a ast::Pattern<'a>, ty: Type, binder: &mut Binder<'_, 'a>) -> Checked<Pattern> {
        let span = syntax.span;
        let kind = match (syntax.kind, ty.wrapped()) {
            (ast::PatternKind::Wildcard, _) => PatternKind::Wildcard,
            (ast::PatternKind::Binding { name, mutable }, _) => {
                self.bind(ast::Ident { name, span }, mutable, ty, binder)?
            }
            (ast::PatternKind::Tuple(_), Some(wrapped)) => {
                return Ok(some_pattern(self.try_pattern(syntax, wrapped, binder)?));
            }
            (ast::PatternKind::Tuple(elements), _) => return self.tuple_pattern(elements, ty, span, binder),
            (ast::PatternKind::Some(inner), Some(wrapped)) => {
                return Ok(some_pattern(self.try_pattern(inner, wrapped, binder)?));
            }
            (ast::PatternKind::Some(_), None) => {
                return error(span, format!("'?' cannot match the non-optional type '{}'", self.show(ty)));
            }
            (ast::PatternKind::Cast(inner, target), wrapped) => {
                let target = self
                    .checker
                    .resolver(self.context, &self.generics, crate::check::declare::Mode::Declaration)
                    .resolve(target)?;
                // So `nil` matches no type that is less optional, not even `Any`.
                if let Some(wrapped) = wrapped.filter(|_| ty.optional_depth() > target.optional_depth()) {
                    return Ok(some_pattern(self.try_pattern(syntax, wrapped, binder)?));
                }
                let inner = self.try_pattern(inner, target, binder)?;
                match () {
                    () if target == ty => inner.kind,
                    () if self.checker.is_subtype(&self.generics, ty, target, span) => {
                        PatternKind::Convert(Box::new(inner))
                    }
                    () => PatternKind::Cast(Box::new(inner)),
                }
            }
            (ast::PatternKind::Case(case), _) => return self.case_pattern(case, ty, span, binder),
            (ast::PatternKind::Expr(expr), _) => return self.expression_pattern(expr, ty),
        };
        Ok(Pattern { kind, ty, span })
    }

    fn bind(
        &mut self,
        name: ast::Ident,
        is_mutable: bool,
        ty: Type,
        binder: &mut Binder<'_, 'a>,
    ) -> Checked<PatternKind> {
        if let Some(Member::Storage(id)) = binder.decl.and_then(|decl| self.global_named(name.name, decl)) {
            if self.names.visible(name).next().is_some() {
                binder.visible.iter().for_each(|&visible| self.names.declare(name.name, Binding::Global, visible));
            }
            return Ok(PatternKind::Global(id));
        }
        let earlier = binder.locals.iter().copied().find(|&local| self.local(local).name == name.name);
        match earlier {
            Some(local) if binder.rebinds && self.local(local).ty == ty => return Ok(PatternKind::Local(local)),
            _ if binder.rebinds => {
                return error(name.span, format!("every pattern of a case must bind '{}', with one type", name.name));
            }
            Some(_) if ty != special::invalid() => {
                return error(name.span, format!("'{}' is declared twice", name.name));
            }
            _ => {}
        }
        let local = self.new_local(name, ty, is_mutable);
        binder.locals.push(local);
        binder.visible.iter().for_each(|&visible| self.names.declare(name.name, Binding::Variable(local), visible));
        Ok(PatternKind::Local(local))
    }

    fn tuple_pattern(
        &mut self,
        written: &'a [ast::PatternElement<'a>],
        ty: Type,
        span: Span,
        binder: &mut Binder<'_, 'a>,
    ) -> Checked<Pattern> {
        let Some(elements) = ty.as_tuple().filter(|elements| elements.len() == written.len()) else {
            return error(span, format!("a pattern of {} values cannot match '{}'", written.len(), self.show(ty)));
        };
        if let Some((part, _)) = written
            .iter()
            .zip(elements)
            .find(|(part, element)| part.label.is_some() && element.label.is_some() && part.label != element.label)
        {
            return error(part.pattern.span, format!("this label does not match '{}'", self.show(ty)));
        }
        let parts =
            written.iter().zip(elements).map(|(part, element)| self.try_pattern(part.pattern, element.ty, binder));
        Ok(Pattern { kind: PatternKind::Tuple(parts.collect::<Checked<_>>()?), ty, span })
    }

    /// The position of an enum's case, preferring one that has a payload of the written size.
    fn find_case(&self, ty: Type, case: &ast::CasePattern) -> Option<u32> {
        let entry = self.checker.index.types.get(&ty.as_nominal()?.0)?;
        let named = entry.names.values_named(case.name.name).iter().filter_map(|value| match *value {
            ValueName::Case { index, .. } => Some(index),
            ValueName::Member(_) => None,
        });
        named.min_by_key(|&index| entry.cases[index as usize].1.payload.len() != case.payload.map_or(0, <[_]>::len))
    }

    fn case_pattern(
        &mut self,
        case: &'a ast::CasePattern<'a>,
        ty: Type,
        span: Span,
        binder: &mut Binder<'_, 'a>,
    ) -> Checked<Pattern> {
        let qualifier = case.qualifier.map(|qualifier| self.resolver().resolve(qualifier));
        let name_of = |ty: Type| ty.as_nominal().map(|(name, _)| name);
        let is_named =
            qualifier.as_ref().is_none_or(|named| named.as_ref().is_ok_and(|&named| name_of(named) == name_of(ty)));
        if let Some((position, (nominal, args))) = self.find_case(ty, case).zip(ty.as_nominal()).filter(|_| is_named) {
            let declared = self.checker.nominal(nominal).cases[position as usize].payload;
            let declared = declared.map(|payload| self.checker.substitute_in(&self.generics, payload, args));
            let payload = match (case.payload, declared) {
                (None, _) => None,
                (Some(_), None) => return error(span, format!("the case '{}' has no payload", case.name.name)),
                (Some([only]), Some(payload)) if payload.as_tuple().is_none_or(|elements| elements.len() != 1) => {
                    Some(self.try_pattern(only.pattern, payload, binder)?)
                }
                (Some(elements), Some(payload)) => Some(self.tuple_pattern(elements, payload, span, binder)?),
            };
            return Ok(Pattern {
                kind: PatternKind::Case { case: position, payload: payload.map(Box::new) },
                ty,
                span,
            });
        }
        match (ty.wrapped(), qualifier, case.as_expr) {
            (Some(wrapped), _, expr)
                if expr.is_none() || self.find_case(wrapped, case).is_some() || wrapped.wrapped().is_some() =>
            {
                Ok(some_pattern(self.case_pattern(case, wrapped, span, binder)?))
            }
            (_, Some(Ok(named)), _)
                if self.find_case(named, case).is_some()
                    && name_of(ty).is_none()
                    && !named.contains(silo_ir::Contains::VARIABLE) =>
            {
                Ok(Pattern {
                    kind: PatternKind::Cast(Box::new(self.case_pattern(case, named, span, binder)?)),
                    ty,
                    span,
                })
            }
            (_, qualifier, Some(expr)) if qualifier.is_some() || self.may_be_static_member(ty, case.name.name) => {
                self.expression_pattern(expr, ty)
            }
            (_, Some(Err(fault)), None) => Err(fault),
            _ => error(case.name.span, format!("'{}' has no case '{}'", self.show(ty), case.name.name)),
        }
    }

    /// Whether `.name` can mean anything but a case of `ty`. A program's own `~=` can take it from any type.
    fn may_be_static_member(&self, ty: Type, name: silo_ir::Symbol) -> bool {
        self.checker.kind_of(ty) != Some(ast::NominalKind::Enum)
            || ty.wrapped().is_some()
            || !self.checker.index.user.values_named(sym!("~=")).is_empty()
            || [name, sym!("~=")]
                .into_iter()
                .any(|name| !self.checker.members_named(&self.generics, ty, name).is_empty())
    }

    fn expression_pattern(&mut self, syntax: &'a ast::Expr<'a>, ty: Type) -> Checked<Pattern> {
        let span = syntax.span;
        let is_plain = self.checker.index.user.values_named(sym!("~=")).is_empty();
        let kind = match (syntax.kind, ty.wrapped()) {
            (ast::ExprKind::Nil, Some(_)) => return Ok(nil_pattern(ty, span)),
            (ast::ExprKind::Bool(_), Some(wrapped)) if wrapped == special::bool() => {
                return Ok(some_pattern(self.expression_pattern(syntax, wrapped)?));
            }
            (ast::ExprKind::Bool(value), _) if ty == special::bool() => PatternKind::Bool(value),
            (ast::ExprKind::Integer { magnitude, negative }, _)
                if is_plain
                    && let Some(bits) =
                        special::integer_format(ty).and_then(|format| integer_bits(magnitude, negative, format)) =>
            {
                PatternKind::Integer(bits)
            }
            _ => {
                let subject = self.temporary(ty, false, span);
                let test = self.solve(|this| {
                    let operands =
                        vec![this.expression(syntax)?.into(), Draft::finished(this.read(subject, span)).into()];
                    let test = this.site(
                        Lookup::Operator(Fixity::Infix),
                        ast::Ident { name: sym!("~="), span },
                        None,
                        Some(operands),
                        span,
                    )?;
                    this.converted(test, special::bool(), Conversion::Plain)
                });
                PatternKind::Test { subject, test: Box::new(test?) }
            }
        };
        Ok(Pattern { kind, ty, span })
    }
}
