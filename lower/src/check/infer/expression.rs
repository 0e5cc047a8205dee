//! Drafts each kind of expression.

use silo_ir::{Span, TupleElement, Type, TypeKind, sym};

use super::build::{integer, wrap};
use super::call::Operand;
use super::delegation::is_delegation;
use super::place::Change;
use super::results::Statements;
use super::{Draft, Inference, error};
use crate::check::lookup::Fixity;
use crate::check::solve::{Constraint, Conversion, Lookup, Origin};
use crate::check::{Checked, special};
use crate::syntax::ast::{self, CastKind};
use crate::typed::{Expr, ExprKind, TryKind};

/// Whether a chain of members starts with `.name`.
fn has_implicit_root(syntax: &ast::Expr) -> bool {
    use ast::ExprKind::*;
    match syntax.kind {
        ImplicitMember(_) => true,
        Member { base, .. }
        | Call { callee: base, .. }
        | Subscript { base, .. }
        | ForceUnwrap(base)
        | BindOptional(base)
        | OptionalChain(base) => has_implicit_root(base),
        _ => false,
    }
}

impl<'a> Inference<'a> {
    pub(super) fn expression(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Draft<'a>> {
        match self.value_or_type(syntax)? {
            Draft { names_type: Some(_), span, .. } => {
                error(span, format!("a type is not a value; write '{}.self'", self.checker.sources.text(span)))
            }
            value => Ok(value),
        }
    }

    /// Drafts a part of `(...)` or `[...]`, which may turn out to spell a type.
    pub(super) fn value_or_type(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Draft<'a>> {
        if !has_implicit_root(syntax) {
            return self.link(syntax);
        }
        let base = self.fresh(Origin::Implicit, syntax.span);
        self.system.implicit_base = Some(base);
        let chain = self.link(syntax)?;
        self.converted(chain, base, Conversion::Plain)
    }

    /// Drafts an expression that may be only the start of a chain of members.
    pub(super) fn link(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Draft<'a>> {
        use ast::ExprKind::*;
        let span = syntax.span;
        match syntax.kind {
            Integer { .. } | Float { .. } | Bool(_) | Nil | String(_) | Interpolation(_) | Magic(_) => {
                self.scalar_literal(syntax.kind, span)
            }
            Array(elements) => self.array_literal(elements, span),
            Dictionary(pairs) => self.dictionary_literal(pairs, span),
            Tuple(elements) => self.tuple(elements, span),
            Paren(inner) => self.value_or_type(inner),
            Name(_) | Member { .. } | ImplicitMember(_) => self.reference(syntax, None, span),
            Call { callee, arguments } => self.reference(callee, Some(arguments), span),
            // `a[...]` has only one meaning, so what follows need not wait for it.
            Subscript { base, arguments: [ast::Argument { label: None, value, .. }] } if matches!(value.kind, Name(name) if name.ident.name == sym!("...")) =>
            {
                let name = ast::Ident { name: sym!("subscript"), span };
                let whole = self.resolver().lookup(ast::Ident { name: sym!("UnboundedRange"), span })?;
                let (base, whole) = (self.link(base)?, self.expression_as(value, whole.unwrap_or(special::invalid()))?);
                self.site(Lookup::Member(base.ty), name, Some(base), Some(vec![whole.into()]), span)
            }
            Subscript { base, arguments } => {
                let name = ast::Name { ident: ast::Ident { name: sym!("subscript"), span }, labels: None };
                self.member(base, name, Some(arguments), span)
            }
            TupleIndex { base, index } => self.member(
                base,
                ast::Name { ident: ast::Ident { name: index.to_string().into(), span }, labels: None },
                None,
                span,
            ),
            Type(ty) => self.written_type(ty).map(|ty| self.type_draft(ty, span)),
            DotSelf(base) => Ok(Draft { names_type: None, ..self.link(base)? }),
            Prefix { operator, operand } => self.operation(operator, Fixity::Prefix, &[operand], span),
            Postfix { operator, operand } => self.operation(operator, Fixity::Postfix, &[operand], span),
            Binary { operator, left, right } => self.operation(operator, Fixity::Infix, &[left, right], span),
            Assign { target, value } => self.assignment(target, value, span),
            Ternary { condition, then, otherwise } => {
                let ty = self.fresh(Origin::Branches, span);
                let parts = [(condition, special::bool()), (then, ty), (otherwise, ty)];
                let [condition, then, otherwise] = parts.map(|(part, ty)| self.expression_as(part, ty));
                Ok(conditional(condition?, then?, otherwise?, span))
            }
            Cast { kind, operand, ty } => self.cast(kind, operand, ty, span),
            ForceUnwrap(operand) if is_delegation(operand) && self.initialiser().is_some() => {
                self.forced_delegation(operand, span)
            }
            Try { kind: ast::TryKind::Optional, operand } if is_delegation(operand) && self.initialiser().is_some() => {
                self.attempted_delegation(operand, span)
            }
            Try { kind, operand } => self.attempt(kind, operand, span),
            ForceUnwrap(operand) => self.unwrapping(ExprKind::Force, operand, span),
            BindOptional(operand) => self.unwrapping(ExprKind::Bind, operand, span),
            OptionalChain(chain) => {
                let chain = self.link(chain)?;
                Ok(around(ExprKind::Chain, self.flattened(chain)?, span))
            }
            Closure(closure) => self.closure(closure, None, span),
            KeyPath { root, closure } => self.closure(closure, root, span),
            If(branches) => self.branches(Statements::If(branches), span),
            Switch(branches) => self.branches(Statements::Switch(branches), span),
            Discard => error(span, "'_' can only be assigned to"),
            Super => error(span, "'super' must be followed by a member"),
            Inout(_) => error(span, "'&' is only for the argument of an inout parameter"),
        }
    }

    pub(super) fn expression_as(&mut self, syntax: &'a ast::Expr<'a>, ty: Type) -> Checked<Draft<'a>> {
        let draft = self.expression(syntax)?;
        self.converted(draft, ty, Conversion::Plain)
    }

    pub(super) fn tuple(&mut self, elements: &'a [ast::Argument<'a>], span: Span) -> Checked<Draft<'a>> {
        let mut labels = rustc_hash::FxHashSet::default();
        if let Some(label) = elements.iter().filter_map(|element| element.label).find(|&label| !labels.insert(label)) {
            return error(span, format!("this tuple has the label '{label}' twice"));
        }
        let drafts = elements.iter().map(|element| self.value_or_type(element.value)).collect::<Checked<Vec<_>>>()?;
        match drafts.iter().map(|draft| draft.names_type).collect::<Option<Vec<_>>>() {
            Some(types) if !types.is_empty() => Ok(self.type_draft(labelled(elements, types), span)),
            _ => Ok(tuple_of(elements, drafts, span)),
        }
    }

    fn operation(
        &mut self,
        operator: ast::Ident,
        fixity: Fixity,
        operands: &[&'a ast::Expr<'a>],
        span: Span,
    ) -> Checked<Draft<'a>> {
        let is_and = operator.name == sym!("&&");
        if let (&[left, right], true) =
            (operands, (is_and || operator.name == sym!("||")) && !self.checker.user_operators.contains(&operator.name))
        {
            let (left, right) =
                (self.expression_as(left, special::bool())?, self.expression_as(right, special::bool())?);
            let settled = Draft::finished(integer(i64::from(!is_and), special::bool(), span));
            return Ok(if is_and {
                conditional(left, right, settled, span)
            } else {
                conditional(left, settled, right, span)
            });
        }
        let operands = operands
            .iter()
            .map(|operand| self.expression(operand).map(|draft| Operand::of_operator(draft, operand)))
            .collect::<Checked<_>>()?;
        self.site(Lookup::Operator(fixity), operator, None, Some(operands), span)
    }

    fn assignment(&mut self, target: &'a ast::Expr<'a>, value: &'a ast::Expr<'a>, span: Span) -> Checked<Draft<'a>> {
        let target = self.assigned(target)?;
        let value = self.expression_as(value, target.ty)?;
        Ok(Draft::new(Type::unit(), span, move |this, solution| {
            let (target, value) = (Box::new(this.build(target, solution)?), Box::new(this.build(value, solution)?));
            this.require_mutable(&target, Change::Assign)?;
            Ok(Expr { kind: ExprKind::Assign { target, value }, ty: Type::unit(), span })
        }))
    }

    fn assigned(&mut self, target: &'a ast::Expr<'a>) -> Checked<Draft<'a>> {
        let span = target.span;
        match target.kind {
            ast::ExprKind::Discard => {
                let ty = self.fresh(Origin::Plain, span);
                Ok(Draft::new(ty, span, move |_, solution| {
                    Ok(Expr { kind: ExprKind::Discard, ty: solution.ty(ty), span })
                }))
            }
            ast::ExprKind::Tuple(elements) => {
                let drafts = elements.iter().map(|element| self.assigned(element.value)).collect::<Checked<_>>()?;
                Ok(tuple_of(elements, drafts, span))
            }
            _ => self.expression(target),
        }
    }

    fn cast(
        &mut self,
        kind: CastKind,
        operand: &'a ast::Expr<'a>,
        written: &ast::Type,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let target = self.written_type(written)?;
        // Any value can be made an object, by the same means as a cast.
        if kind == CastKind::Coerce && target != Type::existential([sym!("AnyObject")]) {
            return self.expression_as(operand, target);
        }
        let operand = self.expression(operand)?;
        let attempt = |operand| retyped(ExprKind::TryCast, operand, Type::optional(target), span);
        Ok(match kind {
            CastKind::Is => retyped(ExprKind::IsSome, attempt(operand), special::bool(), span),
            CastKind::Conditional => attempt(operand),
            _ => retyped(ExprKind::ForceCast, operand, target, span),
        })
    }

    fn attempt(&mut self, kind: ast::TryKind, operand: &'a ast::Expr<'a>, span: Span) -> Checked<Draft<'a>> {
        let operand = self.expression(operand)?;
        let (kind, operand) = match kind {
            ast::TryKind::Plain => (TryKind::Propagate, operand),
            ast::TryKind::Forced => (TryKind::Force, operand),
            ast::TryKind::Optional => (TryKind::Optional, self.flattened(operand)?),
        };
        Ok(Draft::new(operand.ty, span, move |this, solution| {
            let threw_before = this.frame.may_throw;
            let operand = this.build(operand, solution)?;
            this.frame.may_throw &= threw_before || kind == TryKind::Propagate;
            Ok(Expr { ty: operand.ty, kind: ExprKind::Try(kind, Box::new(operand)), span })
        }))
    }

    fn unwrapping(
        &mut self,
        kind: fn(Box<Expr>) -> ExprKind,
        operand: &'a ast::Expr<'a>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let operand = self.link(operand)?;
        let wrapped = self.fresh(Origin::Output, span);
        if self.constrain(Constraint::Equal(operand.ty, Type::optional(wrapped)), span).is_err() {
            return error(
                span,
                format!(
                    "cannot unwrap a value of the non-optional type '{}'",
                    self.show(self.system.solver.ty(operand.ty))
                ),
            );
        }
        Ok(retyped(kind, operand, wrapped, span))
    }

    /// Makes a value optional, unless it is already.
    pub(super) fn flattened(&mut self, inner: Draft<'a>) -> Checked<Draft<'a>> {
        let result = Type::optional(self.fresh(Origin::Output, inner.span));
        self.constrain(Constraint::Flatten { inner: inner.ty, result }, inner.span)?;
        Ok(Draft::new(result, inner.span, move |this, solution| this.build_as(inner, solution.ty(result), solution)))
    }
}

pub(super) fn retyped<'a>(kind: fn(Box<Expr>) -> ExprKind, operand: Draft<'a>, ty: Type, span: Span) -> Draft<'a> {
    Draft::new(ty, span, move |this, solution| {
        Ok(Expr { span, ..wrap(kind, this.build(operand, solution)?, solution.ty(ty)) })
    })
}

fn around<'a>(kind: fn(Box<Expr>) -> ExprKind, operand: Draft<'a>, span: Span) -> Draft<'a> {
    let ty = operand.ty;
    retyped(kind, operand, ty, span)
}

fn conditional<'a>(condition: Draft<'a>, then: Draft<'a>, otherwise: Draft<'a>, span: Span) -> Draft<'a> {
    Draft::new(then.ty, span, move |this, solution| {
        let [condition, then, otherwise] =
            [condition, then, otherwise].map(|part| this.build(part, solution).map(Box::new));
        let (condition, then, otherwise) = (condition?, then?, otherwise?);
        Ok(Expr { ty: then.ty, kind: ExprKind::Conditional { condition, then, otherwise }, span })
    })
}

fn labelled(elements: &[ast::Argument], types: impl IntoIterator<Item = Type>) -> Type {
    Type::new(TypeKind::Tuple(
        elements.iter().zip(types).map(|(element, ty)| TupleElement { label: element.label, ty }).collect(),
    ))
}

fn tuple_of<'a>(elements: &[ast::Argument], drafts: Vec<Draft<'a>>, span: Span) -> Draft<'a> {
    let ty = labelled(elements, drafts.iter().map(|draft| draft.ty));
    Draft::new(ty, span, move |this, solution| {
        let elements = drafts.into_iter().map(|draft| this.build(draft, solution)).collect::<Checked<_>>()?;
        Ok(Expr { kind: ExprKind::Tuple(elements), ty: solution.ty(ty), span })
    })
}
