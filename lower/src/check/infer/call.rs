//! Drafts a site, and builds the call, access or closure that the solver chose for it.

use silo_ir::{Span, Type};

use super::build::{define, inout, metatype, sequence, statement, tried, wrap};
use super::place::Change;
use super::{Draft, Inference};
use crate::check::index::ValueName;
use crate::check::solve::{
    Argument, Candidate, Choice, Form, Lookup, Origin, Site, SiteId, Solver, Target, argument_type,
};
use crate::check::{Checked, Checker, special};
use crate::syntax::ast::{self, DeclKind};
use crate::typed::*;

pub struct Operand<'a> {
    pub(super) draft: Draft<'a>,
    argument: Argument,
    /// A bare name, which a builtin may take as a generic function.
    name: Option<ast::Ident>,
}

impl<'a> Operand<'a> {
    pub(super) fn labelled(label: silo_ir::Symbol, draft: Draft<'a>) -> Self {
        let plain = Self::from(draft);
        Self { argument: Argument { label: Some(label), ..plain.argument }, ..plain }
    }

    pub(super) fn of_operator(draft: Draft<'a>, syntax: &ast::Expr) -> Self {
        let plain = Self::from(draft);
        Self { argument: Argument { is_loose: super::coalescing::is_loose(syntax), ..plain.argument }, ..plain }
    }
}

impl<'a> From<Draft<'a>> for Operand<'a> {
    fn from(draft: Draft<'a>) -> Self {
        Self { argument: Argument::plain(draft.ty, draft.span), draft, name: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    Super,
    Delegate { is_super: bool },
}

/// Forces an implicitly unwrapped optional if the solution says so.
pub fn unwrapped(value: Expr, site: Option<SiteId>, solution: &Solver) -> Expr {
    match (site.map(|site| &solution.choice(site).target), value.ty.wrapped()) {
        (Some(Target::Optional { is_forced: true, .. }), Some(wrapped)) => wrap(ExprKind::Force, value, wrapped),
        _ => value,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn written_default(&self, member: Member, position: usize) -> Option<&'a ast::Expr<'a>> {
        let params = match (member, self.index.declaration_of(member).0.kind) {
            (Member::Func(id), _) => self.index.written(id)?.parameters,
            (_, DeclKind::Subscript(subscript)) => subscript.parameters,
            _ => return None,
        };
        params.get(position)?.default
    }
}

impl<'a> Inference<'a> {
    pub(super) fn operands(&mut self, args: &'a [ast::Argument<'a>]) -> Checked<Vec<Operand<'a>>> {
        let operand = |arg: &'a ast::Argument<'a>| {
            let (value, is_inout) =
                if let ast::ExprKind::Inout(place) = arg.value.kind { (place, true) } else { (arg.value, false) };
            let name = if let ast::ExprKind::Name(name) = value.kind { Some(name.ident) } else { None };
            let draft = self.expression(value)?;
            let argument = Argument {
                label: arg.label,
                is_inout,
                is_trailing: arg.trailing,
                is_cast: matches!(value.kind, ast::ExprKind::Cast { .. }),
                ..Argument::plain(draft.ty, arg.value.span)
            };
            Ok(Operand { draft, argument, name })
        };
        args.iter().map(operand).collect()
    }

    /// The items of `print` and its like tell nothing about each other. Each is solved by itself, so that a dead end in
    /// one does not make the solver try every reading of the others.
    pub(super) fn operands_for(&mut self, callee: &Lookup, args: &'a [ast::Argument<'a>]) -> Checked<Vec<Operand<'a>>> {
        let takes_items = |candidate: &Candidate| {
            let first = candidate.target.member().and_then(|member| self.checker.header(member)?.0.params.first());
            first.is_some_and(|first| {
                first.is_variadic && first.label.is_none() && argument_type(first) == special::any()
            })
        };
        let is_item = |arg: &&ast::Argument| {
            arg.label.is_none() && !arg.trailing && !matches!(arg.value.kind, ast::ExprKind::Inout(_))
        };
        let (items, others) = args.split_at(args.iter().take_while(is_item).count());
        // The items may be what gives a closure's parameters their types.
        let are_independent = items.len() > 1
            && self.system.open_locals.is_empty()
            && matches!(callee, Lookup::Given(candidates) if candidates.iter().all(takes_items));
        if !are_independent {
            return self.operands(args);
        }
        let alone = |item: &'a ast::Argument<'a>| {
            Draft::new(special::any(), item.value.span, |this, _| this.check(item.value, special::any())).into()
        };
        Ok(items.iter().map(alone).chain(self.operands(others)?).collect())
    }

    pub(super) fn site(
        &mut self,
        lookup: Lookup,
        name: ast::Ident,
        base: Option<Draft<'a>>,
        args: Option<Vec<Operand<'a>>>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        self.site_in_role(Role::Plain, lookup, ast::Name { ident: name, labels: None }, base, args, span)
    }

    pub(super) fn site_in_role(
        &mut self,
        role: Role,
        lookup: Lookup,
        name: ast::Name<'a>,
        base: Option<Draft<'a>>,
        args: Option<Vec<Operand<'a>>>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let result = self.fresh(Origin::Output, span);
        let arguments = args.as_ref().map(|args| args.iter().map(|operand| operand.argument).collect());
        let site = Site { labels: name.labels.map(<[_]>::to_vec), ..Site::new(lookup, name.ident, arguments, result) };
        let site = self.with_solver(|solver| solver.add_site(site))?;
        let ty = if matches!(role, Role::Delegate { .. }) { Type::unit() } else { result };
        Ok(Draft::new(ty, span, move |this, solution| {
            let base = base.map(|base| this.build(base, solution)).transpose()?;
            let choice = solution.choice(site);
            match choice.form {
                Form::Reference => this.function_value(choice, role, base, solution.ty(result), solution, span),
                Form::Value | Form::Call => {
                    this.build_choice(choice, role, base, args.unwrap_or_default(), solution, span)
                }
            }
        }))
    }

    fn build_choice(
        &mut self,
        choice: &Choice,
        role: Role,
        base: Option<Expr>,
        operands: Vec<Operand<'a>>,
        solution: &Solver<'a>,
        span: Span,
    ) -> Checked<Expr> {
        if self.is_coalescing(choice) {
            return self.coalesce(choice, operands, solution, span);
        }
        let shortcut = solution.shortcut(choice, operands.iter().map(|operand| operand.argument));
        let choice = shortcut.as_ref().unwrap_or(choice);
        let (own, passed_on) = if choice.call.is_some() { (Vec::new(), operands) } else { (operands, Vec::new()) };
        let args = self.arguments(choice, own, solution, span)?;
        let value = unwrapped(self.apply(choice, role, base, args, solution, span)?, choice.unwrap, solution);
        match choice.call {
            Some(call) => self.build_choice(solution.choice(call), Role::Plain, Some(value), passed_on, solution, span),
            None => Ok(value),
        }
    }

    fn arguments(
        &mut self,
        choice: &Choice,
        operands: Vec<Operand<'a>>,
        solution: &Solver<'a>,
        span: Span,
    ) -> Checked<Vec<Expr>> {
        let mut operands = operands.into_iter();
        let mut args = Vec::with_capacity(choice.slots.len());
        for (position, (param, slot)) in choice.params.iter().zip(&choice.slots).enumerate() {
            let param = &Param { ty: solution.resolve(param.ty), ..param.clone() };
            let mut given = operands.by_ref().take(slot.len());
            let mut arg = if param.is_variadic && (!slot.is_empty() || !param.has_default) {
                let elements = given.map(|operand| self.build_as(operand.draft, argument_type(param), solution));
                let elements = elements.collect::<Checked<_>>()?;
                self.array_of(elements, param.ty, span)
            } else if let Some(operand) = given.next() {
                let pointer = special::Pointer::of(param.ty.wrapped().unwrap_or(param.ty));
                match (self.generic_function(choice, &operand), pointer) {
                    (Some(id), _) => Expr { kind: ExprKind::GenericFunction(id), ty: param.ty, span },
                    (_, Some(pointer)) if param.passing != Passing::Inout => {
                        let value = self.build(operand.draft, solution)?;
                        self.pointer_argument(value, operand.argument.is_inout, pointer, param.ty)?
                    }
                    _ => self.argument(param, span, |this| this.build(operand.draft, solution))?,
                }
            } else {
                self.omitted(&choice.target, position, param, span)?
            };
            if !param.is_escaping {
                stop_escaping(&mut arg);
            }
            args.push(arg);
        }
        Ok(args)
    }

    fn generic_function(&self, choice: &Choice, operand: &Operand) -> Option<FuncId> {
        let Target::Member(member) = choice.target else { return None };
        let name = operand.name.filter(|&name| self.names.visible(name).next().is_none())?;
        match self.checker.index.library.values_named(name.name) {
            &[ValueName::Member(Member::Func(id))] if self.checker.header(member)?.0.is_builtin => Some(id),
            _ => None,
        }
    }

    fn argument(&mut self, param: &Param, span: Span, value: impl FnOnce(&mut Self) -> Checked<Expr>) -> Checked<Expr> {
        if param.is_autoclosure {
            let result = argument_type(param);
            return self.closure_value(param.ty, &[], result, span, |this| {
                let value = value(this)?;
                Ok(vec![statement(StmtKind::Return, this.coerce(value, result)?)])
            });
        }
        let mut value = value(self)?;
        if param.passing == Passing::Inout {
            self.require_mutable(&value, Change::Lend)?;
            value = inout(value);
        }
        self.coerce(value, param.ty)
    }

    pub(super) fn default_value(&mut self, syntax: &'a ast::Expr<'a>, param: &Param) -> Checked<Expr> {
        self.argument(param, syntax.span, |this| this.check(syntax, argument_type(param)))
    }

    /// A default is evaluated by code of its own, unless it is a literal, or has no declaration to hold that code.
    fn omitted(&mut self, target: &Target, position: usize, param: &Param, span: Span) -> Checked<Expr> {
        let (syntax, has_code) = match *target {
            Target::Member(member) => (
                self.checker.written_default(member, position),
                self.checker.own_type_of_default(member, position as u32).is_none(),
            ),
            Target::Case { nominal, index } => {
                (self.checker.index.types[&nominal].cases[index as usize].1.payload[position].default, false)
            }
            Target::Nested(code, _) => (self.nested_syntax[&code].parameters[position].default, false),
            _ => (None, true),
        };
        use ast::ExprKind::{Bool, Integer, Magic, Nil};
        match syntax {
            Some(&ast::Expr { kind: kind @ (Magic(_) | Nil | Bool(_) | Integer { .. }), .. }) => {
                self.argument(param, span, |this| {
                    this.solve(|this| {
                        let literal = this.scalar_literal(kind, span)?;
                        this.converted(literal, argument_type(param), crate::check::solve::Conversion::Plain)
                    })
                })
            }
            Some(syntax) if !has_code && matches!(target, Target::Nested(..)) => {
                Ok(wrap(ExprKind::Postponed, self.default_value(syntax, param)?, param.ty))
            }
            Some(syntax) if !has_code => self.default_value(syntax, param),
            _ => Ok(Expr { kind: ExprKind::Default, ty: param.ty, span }),
        }
    }

    /// Uses a site's target on a receiver and on arguments that are already converted.
    fn apply(
        &mut self,
        choice: &Choice,
        role: Role,
        base: Option<Expr>,
        mut args: Vec<Expr>,
        solution: &Solver<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let (mut ty, substitutions) = (solution.ty(choice.result), solution.substitutions(choice));
        let is_super = matches!(role, Role::Super | Role::Delegate { is_super: true });
        let kind = match (&choice.target, base) {
            (&Target::Member(Member::Storage(id)), base) => {
                let receiver = self.receiver(choice, base, false, solution, span)?;
                if let Some(receiver) = receiver.as_ref().filter(|_| self.checker.storage(id).getter_mutates) {
                    self.require_mutable(receiver, Change::Lend)?;
                }
                self.frame.may_throw |= self.checker.storage(id).throws;
                ExprKind::Storage(Box::new(Use { id, substitutions, receiver, args, is_super }))
            }
            (&Target::Member(Member::Func(id)), base) => {
                let func = self.checker.func(id);
                let throws = self.call_throws(func.throws, func.rethrows, &args);
                if let Role::Delegate { .. } = role {
                    ty = Type::unit();
                    self.require_handled_failure(func, span)?;
                    ExprKind::Delegate {
                        callee: Box::new(Use { id, substitutions, receiver: base, args, is_super }),
                        throws,
                    }
                } else {
                    let receiver = self.receiver(choice, base, func.self_passing == Passing::Inout, solution, span)?;
                    ExprKind::Call { callee: Box::new(Use { id, substitutions, receiver, args, is_super }), throws }
                }
            }
            (&Target::Case { nominal, index }, _) => {
                let declared = self.checker.nominal(nominal).cases[index as usize].payload;
                let payload = declared.map(|declared| {
                    match self.checker.substitute_in(&self.generics, declared, &substitutions) {
                        ty if args.len() == 1 && args[0].ty == ty => args.swap_remove(0),
                        ty => Expr { kind: ExprKind::Tuple(args), ty, span },
                    }
                });
                ExprKind::Case { case: index, payload: payload.map(Box::new) }
            }
            (Target::Nested(code, nested), _) => {
                let throws =
                    self.call_throws(nested.throws != ast::Throws::No, nested.throws == ast::Throws::Rethrows, &args);
                ExprKind::CallNested { code: *code, substitutions, args, throws }
            }
            (Target::Function(_), Some(mut function)) => {
                stop_escaping(&mut function);
                self.frame.may_throw |= can_throw(function.ty);
                let packed = |(arg, param): (Expr, &Param)| match param.is_variadic {
                    true => Expr { ty: special::variadic(arg.ty), kind: ExprKind::Tuple(vec![arg]), span },
                    false => arg,
                };
                let args = args.into_iter().zip(&choice.params).map(packed).collect();
                ExprKind::Apply { function: Box::new(function), args }
            }
            (&Target::Element(position, _), Some(tuple)) => ExprKind::Element(Box::new(tuple), position),
            _ => unreachable!("a value is called, or taken apart, only where there is one"),
        };
        Ok(Expr { kind, ty, span })
    }

    fn receiver(
        &mut self,
        choice: &Choice,
        base: Option<Expr>,
        is_mutated: bool,
        solution: &Solver<'a>,
        span: Span,
    ) -> Checked<Option<Expr>> {
        let Some(ty) = choice.receiver.map(|ty| solution.resolve(ty)) else { return Ok(None) };
        let receiver = match (base, ty.instance()) {
            (Some(base), Some(_)) if base.ty.instance().is_some() => base,
            (_, Some(owner)) => {
                // An inherited initialiser makes the class that it is called on.
                let made = solution.resolve(choice.result);
                let is_initialiser =
                    matches!(choice.target, Target::Member(member) if self.checker.is_initialiser(member));
                metatype(
                    if is_initialiser && owner.wrapped().is_none() { made.wrapped().unwrap_or(made) } else { owner },
                    span,
                )
            }
            (Some(base), None) if is_mutated => {
                self.require_mutable(&base, Change::Mutate)?;
                inout(base)
            }
            (Some(base), None) => base,
            (None, None) => return super::error(span, "an instance member needs an instance here"),
        };
        self.coerce(receiver, ty).map(Some)
    }

    fn call_throws(&mut self, throws: bool, rethrows: bool, args: &[Expr]) -> bool {
        let throws = throws && (!rethrows || args.iter().any(|arg| self.is_throwing_function(arg)));
        self.frame.may_throw |= throws;
        throws
    }

    fn is_throwing_function(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Closure { code, .. } => self.closure_throws[code],
            ExprKind::Convert(inner) | ExprKind::Postponed(inner) | ExprKind::Sequence { value: inner, .. } => {
                self.is_throwing_function(inner)
            }
            ExprKind::Conditional { then, otherwise, .. } => {
                self.is_throwing_function(then) || self.is_throwing_function(otherwise)
            }
            ExprKind::Default | ExprKind::Case { payload: None, .. } => false,
            _ => can_throw(value.ty),
        }
    }

    /// A named function, method, initialiser or case as a closure that calls it.
    fn function_value(
        &mut self,
        choice: &Choice,
        role: Role,
        base: Option<Expr>,
        ty: Type,
        solution: &Solver<'a>,
        span: Span,
    ) -> Checked<Expr> {
        let mut prologue = Vec::new();
        let base = base.map(|base| match base.kind {
            ExprKind::Metatype => base,
            _ => {
                let receiver = self.temporary(base.ty, false, span);
                prologue.push(define(receiver, base));
                self.read(receiver, span)
            }
        });
        let params: Vec<_> =
            choice.params.iter().map(|param| Param { ty: solution.resolve(param.ty), ..param.clone() }).collect();
        let taken = |param: &Param| if param.is_autoclosure { argument_type(param) } else { param.ty };
        let locals: Vec<_> =
            params.iter().map(|param| self.temporary(taken(param), param.passing == Passing::Inout, span)).collect();
        let closure = self.closure_value(ty, &locals, solution.ty(choice.result), span, |this| {
            let args = params
                .iter()
                .zip(&locals)
                .map(|(param, &local)| this.argument(param, span, |this| Ok(this.read(local, span))));
            let args = args.collect::<Checked<_>>()?;
            Ok(vec![statement(StmtKind::Return, tried(this.apply(choice, role, base, args, solution, span)?))])
        })?;
        Ok(sequence(prologue, closure, span))
    }
}

fn can_throw(ty: Type) -> bool {
    ty.wrapped().unwrap_or(ty).as_function().is_some_and(|function| function.error.is_some())
}

fn stop_escaping(value: &mut Expr) {
    match &mut value.kind {
        ExprKind::Closure { is_escaping, .. } => *is_escaping = false,
        ExprKind::Convert(inner) | ExprKind::Sequence { value: inner, .. } => stop_escaping(inner),
        _ => {}
    }
}
