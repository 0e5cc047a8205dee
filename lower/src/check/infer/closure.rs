//! Closures.
//!
//! A closure of one expression is part of the system of the statement around it, so types flow both ways. A longer
//! one has only its signature there, and its statements are checked once that is known.

use std::sync::Arc;

use silo_ir::{FunctionType, Parameter, ParameterConvention, Span, Type};

use super::build::{define, element, evaluate, sequence};
use super::results::{Statements, returned};
use super::{Draft, Inference};
use crate::check::declare::strength;
use crate::check::solve::{ClosureShape, Constraint, Conversion, Lookup, Origin};
use crate::check::{Checked, special};
use crate::syntax::ast;
use crate::typed::*;

fn only_expression<'a>(body: ast::Block<'a>) -> Option<&'a ast::Expr<'a>> {
    match body.statements {
        [ast::Stmt { kind: ast::StmtKind::Expr(only) | ast::StmtKind::Return(Some(only)), .. }] => Some(only),
        _ => None,
    }
}

impl<'a> Inference<'a> {
    /// `root` is the type of a key path's parameter.
    pub(super) fn closure(
        &mut self,
        syntax: &'a ast::Closure<'a>,
        root: Option<&ast::Type>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let list_end = syntax.captures.last().map_or(0, |last| last.value.span.end);
        let visible = Span { start: syntax.body.span.start.max(list_end), ..syntax.body.span };
        let outer_locals = self.system.open_locals.len();
        let captures =
            syntax.captures.iter().map(|capture| self.capture(capture, visible)).collect::<Checked<Vec<_>>>()?;
        let (locals, params): (Vec<_>, Vec<_>) = self.closure_params(syntax, root, span)?.into_iter().unzip();
        let result = match syntax.result {
            Some(written) => self.written_type(written)?,
            None => self.fresh(Origin::Output, span),
        };
        let only = only_expression(syntax.body).map(|only| {
            let draft = self.expression(only)?;
            self.converted(draft, result, Conversion::Result)
        });
        let only = only.transpose()?;
        if only.is_none() {
            self.add_probe(Statements::Closure(syntax.body), result, span);
        }
        let open = self.system.open_locals.split_off(outer_locals);

        let ty = self.fresh(Origin::Closure, span);
        let shape = ClosureShape { params, result, declares_result: syntax.result.is_some(), throws: syntax.throws };
        self.constrain(Constraint::Closure(ty, Arc::new(shape)), span)?;
        Ok(Draft::new(ty, span, move |this, solution| {
            for (local, ty) in open {
                this.local_mut(local).ty = solution.ty(ty);
            }
            let mut prologue = Vec::new();
            for (local, value) in captures {
                this.local_mut(local).owner = this.frame.code;
                prologue.push(define(local, this.build_as(value, this.local(local).ty, solution)?));
            }
            let result = solution.ty(result);
            let closure = this.closure_value(solution.ty(ty), &locals, result, syntax.body.span, |this| {
                let statements = match only {
                    Some(only) if result.is_unit() => vec![evaluate(this.build(only, solution)?)],
                    Some(only) => vec![returned(this.build(only, solution)?)],
                    None => this.function_block(syntax.body).statements,
                };
                this.frame.may_throw = syntax.throws;
                Ok(statements)
            })?;
            Ok(sequence(prologue, Expr { span, ..closure }, span))
        }))
    }

    /// `Type.method`: a function that takes an instance and gives its method.
    pub(super) fn unbound_method(&mut self, owner: Type, name: ast::Name<'a>, span: Span) -> Checked<Draft<'a>> {
        let instance = self.temporary(owner, false, span);
        let receiver = Draft::new(owner, span, move |this, _| Ok(this.read(instance, span)));
        let method =
            self.site_in_role(super::call::Role::Plain, Lookup::Member(owner), name, Some(receiver), None, span)?;
        let ty = Type::function(FunctionType::closure(
            vec![Parameter::new(owner, ParameterConvention::Guaranteed)],
            method.ty,
            false,
        ));
        Ok(Draft::new(ty, span, move |this, solution| {
            this.local_mut(instance).ty = solution.ty(owner);
            this.closure_value(solution.ty(ty), &[instance], solution.ty(method.ty), span, |this| {
                Ok(vec![returned(this.build(method, solution)?)])
            })
        }))
    }

    fn open_local(&mut self, name: ast::Ident, ty: Type, visible: Span) -> LocalId {
        let local = self.declare_local(name, special::invalid(), false, visible);
        self.system.open_locals.push((local, ty));
        local
    }

    fn capture(&mut self, capture: &'a ast::Capture<'a>, visible: Span) -> Checked<(LocalId, Draft<'a>)> {
        let mut value = self.expression(capture.value)?;
        if capture.modifiers.contains(ast::Modifiers::WEAK) {
            value = self.flattened(value)?;
        }
        let local = self.open_local(capture.name, value.ty, visible);
        self.local_mut(local).strength = strength(capture.modifiers);
        Ok((local, value))
    }

    fn closure_params(
        &mut self,
        syntax: &ast::Closure,
        root: Option<&ast::Type>,
        span: Span,
    ) -> Checked<Vec<(LocalId, (Parameter, bool))>> {
        let mut params = Vec::new();
        for written in syntax.parameters.unwrap_or_default() {
            let param = self.resolver().parameter(written)?;
            let ty = self.fill_holes(param.ty, written.span)?;
            let local = self.open_local(written.name, special::variadic_array(ty).unwrap_or(ty), syntax.body.span);
            self.note_implicit_unwrapping(local, written.ty);
            self.local_mut(local).is_mutable = param.convention == ParameterConvention::Inout;
            params.push((local, (Parameter { ty, ..param }, written.ty.is_some())));
        }
        for position in 0..syntax.anonymous_parameters {
            let ty = match root {
                Some(root) => self.written_type(root)?,
                None => self.fresh(Origin::Plain, span),
            };
            let local = self.open_local(ast::Ident { name: format!("${position}").into(), span }, ty, syntax.body.span);
            params.push((local, (Parameter::new(ty, ParameterConvention::Guaranteed), root.is_some())));
        }
        Ok(params)
    }

    /// A closure of type `ty` whose body sees these locals as its parameters, or as the elements of its only one.
    pub(super) fn closure_value(
        &mut self,
        ty: Type,
        locals: &[LocalId],
        result: Type,
        span: Span,
        body: impl FnOnce(&mut Self) -> Checked<Vec<Stmt>>,
    ) -> Checked<Expr> {
        let function = ty.as_function().expect("the solver gives a closure a function type");
        let throws = function.error.is_some();
        let code = self.new_code(result, throws, span);
        let params = self.within(code, |this| -> Checked<_> {
            locals.iter().for_each(|&local| this.local_mut(local).owner = code);
            let (mut statements, mut params) = (Vec::new(), Vec::new());
            let mut taken = locals.to_vec();
            if locals.len() != function.params.len() {
                taken = vec![this.temporary(function.params[0].ty, false, span)];
                for (position, &local) in (0..).zip(locals) {
                    statements.push(define(
                        local,
                        this.coerce(element(this.read(taken[0], span), position), this.local(local).ty)?,
                    ));
                }
            }
            for (mut local, param) in taken.into_iter().zip(&function.params) {
                if special::variadic_array(param.ty).is_some() && this.local(local).ty != param.ty {
                    let array = std::mem::replace(&mut local, this.temporary(param.ty, false, span));
                    statements.push(define(array, element(this.read(local, span), 0)));
                }
                let is_inout = param.convention == ParameterConvention::Inout;
                this.local_mut(local).is_mutable = is_inout;
                this.current_code().params.push((local, if is_inout { Passing::Inout } else { Passing::Default }));
                params.push(Parameter { ty: this.local(local).ty, ..*param });
            }
            statements.extend(body(this)?);
            this.current_code().block.statements = statements;
            this.closure_throws.insert(code, this.frame.may_throw);
            Ok(params)
        })?;
        let own = Type::function(FunctionType {
            representation: function.representation,
            ..FunctionType::closure(params, result, throws)
        });
        self.coerce(Expr { kind: ExprKind::Closure { code, is_escaping: true }, ty: own, span }, ty)
    }
}
