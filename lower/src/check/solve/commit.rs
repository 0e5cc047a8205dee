//! The constraints that follow from giving a site one meaning.

use std::rc::Rc;
use std::sync::Arc;

use silo_ir::{Parameter, ParameterConvention, Span, Type, TypeList, sym};

use super::arguments::{Scan, argument_type, match_backward, type_in_closure};
use super::candidates::Shape;
use super::relate::opened;
use super::site::State;
use super::{
    Argument, Candidate, Choice, ClosureShape, Constraint, Conversion, Form, Lookup, Origin, Reason, Site, SiteId,
    Solved, Solver, Target, as_var,
};
use crate::check::{Fault, special};
use crate::syntax::ast::NominalKind;
use crate::typed::{Member, Param, Passing, Program};

/// Whether an argument would have to have the dynamic type of the receiver, which nothing else is known to have.
fn takes_dynamic_type(param: &Param, receiver: Option<Type>) -> bool {
    !param.has_default
        && param.ty.as_function().is_none()
        && receiver.is_some_and(|receiver| special::mentions(param.ty, receiver.instance().unwrap_or(receiver)))
}

impl Solver<'_> {
    pub(super) fn commit(&mut self, id: SiteId, candidate: &Candidate) -> Solved {
        let site = self.sites[id.0].without_lookup();
        let is_guess = site.is_operator() && site.args.is_some() && !self.is_ready(id);
        let (name, span) = (site.name.name, site.name.span);
        let target = &candidate.target;
        let shape =
            self.shape(target).ok_or_else(|| self.refuse(format!("the type of '{name}' depends on itself"), span))?;
        if shape
            .params
            .iter()
            .map(|param| param.ty)
            .chain([shape.result])
            .any(|ty| special::mentions(ty, special::invalid()))
        {
            return Err(self.fail(Reason::Other(Fault::REPORTED), span));
        }
        let base = candidate.base.map(|base| self.open_existential(base, &shape, id));
        let substitutions = self.open_generics(target, &shape, base, span)?;
        if site.is_operator() && !(name == sym!("??") && site.args.iter().flatten().any(|arg| self.is_loose(arg))) {
            for var in substitutions.iter().filter_map(|&ty| super::as_var(self.shallow(ty))).collect::<Vec<_>>() {
                self.set_origin(var, Origin::Operand);
            }
        }
        let mut params = shape.params.to_vec();
        for param in &mut params {
            param.ty = self.open_in(&shape, param.ty, &substitutions, span)?;
        }
        if base != candidate.base && params.iter().any(|param| takes_dynamic_type(param, base)) {
            let message =
                format!("'{name}' takes a type that depends on 'Self', so it cannot be used on an 'any' value");
            return Err(self.refuse(message, span));
        }
        let mut result = self.open_in(&shape, shape.result, &substitutions, span)?;
        let mut receiver = base;
        if let Some(owner) = shape.owner {
            let own = owner.self_type.replace_params(&substitutions);
            receiver = Some(if owner.is_static { own.metatype() } else { own });
            if let (&Target::Member(member), Some(base), Some(NominalKind::Class)) =
                (target, base, self.checker.kind_of(own))
                && (self.checker.is_initialiser(member) || self.checker.returns_dynamic_self(member))
            {
                let dynamic = self.shallow(base).instance().unwrap_or(base);
                result = if result.wrapped().is_some() { Type::optional(dynamic) } else { dynamic };
            }
        }
        if base != candidate.base {
            result = self.checker.erase_opened(&self.generics, result);
            for param in params.iter_mut().filter(|param| param.ty.as_function().is_some()) {
                param.ty = self.checker.erase_opened(&self.generics, param.ty);
            }
        }
        let form = match (self.is_callable(target), &site.args) {
            (false, _) => Form::Value,
            (true, Some(_)) => Form::Call,
            (true, None) => Form::Reference,
        };
        let slots = match (form, &site.args) {
            (Form::Value, _) => None,
            (_, Some(args)) if candidate.scan == Scan::Backward => match_backward(&params, args),
            _ => self.slots(&site, &params),
        };
        let mut choice = Choice {
            target: target.clone(),
            form,
            receiver,
            substitutions,
            params,
            slots: slots.unwrap_or_default(),
            result,
            unwrap: None,
            call: None,
            is_guess,
        };
        self.score_candidate(candidate);
        match form {
            _ if site.requirement.is_some() => self.meet_requirement(&site, &choice)?,
            Form::Reference => self.refer(&site, &choice)?,
            Form::Value | Form::Call => {
                self.pass_arguments(&site, &choice)?;
                self.give_result(site, &mut choice)?;
            }
        }
        self.set_state(id, State::Chosen(Rc::new(choice)));
        Ok(())
    }

    /// Whether `??` may be more general than this operand: `print(a?.length ?? 0)` prints "0".
    fn is_loose(&self, operand: &Argument) -> bool {
        let content = operand.ty.wrapped().and_then(as_var);
        operand.is_loose || content.is_some_and(|var| self.var(var).origin == Origin::Wrapped)
    }

    /// A protocol's member on an existential is a member of the value's dynamic type.
    fn open_existential(&self, base: Type, shape: &Shape, id: SiteId) -> Type {
        let resolved = self.shallow(base);
        let instance = resolved.instance().map_or(resolved, |instance| self.shallow(instance));
        if instance.as_existential().is_none() || shape.owner.is_none_or(|owner| owner.self_type != Type::param(0)) {
            return base;
        }
        let dynamic = opened(self.resolve(instance), format!("receiver{}", id.0).into());
        if instance == resolved { dynamic } else { dynamic.metatype() }
    }

    /// The target's generic arguments: those that the receiver or the enclosing code fixes, and variables for the rest.
    pub(super) fn open_generics(
        &mut self,
        target: &Target,
        shape: &Shape,
        base: Option<Type>,
        span: Span,
    ) -> Solved<TypeList> {
        let Some(generics) = &shape.generics else { return Ok(TypeList::new()) };
        let mut args = TypeList::new();
        if let (Some(owner), Some(base)) = (shape.owner, base) {
            let base = self.shallow(base);
            let instance = base.instance().filter(|_| owner.is_static).map_or(base, |instance| self.shallow(instance));
            match self.ancestor(instance, Some(owner.nominal), span)?.and_then(Type::as_nominal) {
                Some((_, own)) => args.extend_from_slice(own),
                None if owner.self_type == Type::param(0) => args.push(instance),
                None => return Err(self.mismatch(instance, owner.self_type, span)),
            }
        }
        if let Target::Nested(_, nested) = target {
            args.extend((0..nested.outer_count).map(Type::param));
        }
        for &name in &generics.scope.names[args.len()..] {
            args.push(self.fresh(Origin::Generic(name), span));
        }
        self.require_all(&generics.scope.requirements, &args, span)?;
        Ok(args)
    }

    pub(super) fn open_in(&mut self, shape: &Shape, ty: Type, args: &[Type], span: Span) -> Solved<Type> {
        if shape.generics.is_some() { self.open(ty, args, span) } else { Ok(ty) }
    }

    fn pass_arguments(&mut self, site: &Site, choice: &Choice) -> Solved {
        let args = site.args.as_deref().unwrap_or_default();
        for (position, (param, slot)) in (0..).zip(choice.params.iter().zip(&choice.slots)) {
            if let (true, Target::Member(member)) = (slot.is_empty(), &choice.target)
                && let Some(own) = self.checker.own_type_of_default(*member, position)
            {
                self.require(Constraint::Convert(own, param.ty, Conversion::Plain), site.name.span)?;
            }
            for arg in &args[slot.clone()] {
                self.pass_argument(arg, param, site.is_operator())?;
            }
        }
        Ok(())
    }

    fn pass_argument(&mut self, arg: &Argument, param: &Param, is_operand: bool) -> Solved {
        let opened = || self.opened_for(as_var(self.shallow(param.ty))?, self.shallow(arg.ty));
        let constraint = match (param.passing == Passing::Inout, arg.is_inout) {
            (true, false) if !is_operand => {
                return Err(self.refuse("an inout argument needs '&' before it".into(), arg.span));
            }
            (false, is_inout) if !is_operand && self.pointer_parameter(param.ty).is_some() => {
                Constraint::Point { from: arg.ty, to: param.ty, is_inout }
            }
            (false, true) => {
                return Err(self.refuse("'&' is only for the argument of an inout parameter".into(), arg.span));
            }
            (true, _) => Constraint::Equal(opened().unwrap_or(arg.ty), param.ty),
            (false, _) if arg.is_cast && opened().is_some() => Constraint::Equal(arg.ty, param.ty),
            (false, _) => Constraint::Convert(arg.ty, argument_type(param), Conversion::Plain),
        };
        self.require(constraint, arg.span)
    }

    fn give_result(&mut self, site: Site, choice: &mut Choice) -> Solved {
        let mut value = choice.result;
        let is_implicitly_unwrapped = match &choice.target {
            Target::Member(member) => self.checker.is_implicitly_unwrapped(*member),
            Target::Nested(_, nested) => nested.is_implicitly_unwrapped,
            _ => false,
        };
        if is_implicitly_unwrapped {
            value = self.fresh(Origin::Output, site.name.span);
            choice.unwrap = Some(self.push_site(Site::unwrapping(choice.result, site.name, value))?);
        }
        if choice.form == Form::Value && site.args.is_some() {
            choice.call = Some(self.push_site(Site::new(Lookup::Callee(value), site.name, site.args, site.result))?);
            return Ok(());
        }
        self.require(Constraint::Equal(value, site.result), site.name.span)
    }

    fn refer(&mut self, site: &Site, choice: &Choice) -> Solved {
        let convention = |param: &Param| match param.passing {
            Passing::Inout => ParameterConvention::Inout,
            _ => ParameterConvention::Guaranteed,
        };
        let throws = match &choice.target {
            Target::Member(Member::Func(id)) => self.checker.func(*id).throws,
            Target::Nested(_, nested) => nested.throws != crate::syntax::ast::Throws::No,
            _ => false,
        };
        let params = choice
            .params
            .iter()
            .map(|param| (Parameter::new(type_in_closure(param), convention(param)), true))
            .collect();
        let throws = throws && !choice.params.iter().any(|param| param.is_autoclosure);
        self.release(site.result, Origin::Closure);
        let shape = ClosureShape { params, result: choice.result, throws, declares_result: true };
        self.shape_closure(site.result, Arc::new(shape), site.name.span)
    }

    /// A witness has the requirement's own types, except that a class stands for its subclasses, and that an
    /// initialiser need not fail.
    fn meet_requirement(&mut self, site: &Site, choice: &Choice) -> Solved {
        let span = site.name.span;
        let conformer = site.requirement.map(|(_, conformer)| conformer).filter(|ty| ty.as_nominal().is_none());
        let relation = |from: Type, to: Type, is_loose: bool| match conformer {
            _ if is_loose => Constraint::Convert(from, to, Conversion::Plain),
            Some(conformer) if from == conformer => Constraint::Convert(from, to, Conversion::Plain),
            _ => Constraint::Equal(from, to),
        };
        for (arg, param) in site.args.iter().flatten().zip(&choice.params) {
            if arg.is_inout != (param.passing == Passing::Inout) {
                return Err(self.mismatch(arg.ty, param.ty, span));
            }
            self.require(relation(arg.ty, param.ty, false), span)?;
        }
        self.require(relation(choice.result, site.result, site.name.name == sym!("init")), span)
    }
}

impl Site {
    /// A copy of all but the candidates, which may be many.
    fn without_lookup(&self) -> Self {
        let lookup = if let Lookup::Operator(fixity) = self.lookup {
            Lookup::Operator(fixity)
        } else {
            Lookup::Given(Vec::new())
        };
        Self {
            labels: self.labels.clone(),
            requirement: self.requirement,
            ..Self::new(lookup, self.name, self.args.clone(), self.result)
        }
    }
}
