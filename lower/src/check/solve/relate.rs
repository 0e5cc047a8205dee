//! Equality, conversion and conformance between types.

use std::sync::Arc;

use silo_ir::{Contains, Existential, FunctionType, Parameter, ParameterConvention, Span, Symbol, Type, TypeKind, sym};

use super::{ClosureShape, Constraint, Conversion, Literal, Origin, Reason, Solved, Solver, VarId, as_var};
use crate::check::generics::is_abstract;
use crate::check::{limits, special};
use crate::syntax::ast::{Modifiers, NominalKind};

impl Solver<'_> {
    pub(super) fn unify(&mut self, left: Type, right: Type, span: Span) -> Solved {
        let (left, right) = (self.shallow(left), self.shallow(right));
        if left == right {
            return Ok(());
        }
        // Of two variables, the one that knows more about itself stays.
        let knowledge = |var: VarId| match self.var(var).origin {
            Origin::Plain => 0,
            Origin::Output => 1,
            Origin::Generic(_) | Origin::Operand | Origin::Element => 2,
            _ => 3,
        };
        let (var, other) = match (as_var(left), as_var(right)) {
            (Some(first), Some(second)) if knowledge(first) > knowledge(second) => (second, left),
            (Some(var), _) => (var, right),
            (_, Some(var)) => (var, left),
            _ if same_form(left, right) => {
                return parts(left)
                    .into_iter()
                    .zip(parts(right))
                    .try_for_each(|(left, right)| self.unify(left, right, span));
            }
            _ => return Err(self.mismatch(left, right, span)),
        };
        let mut budget = limits::MAX_TYPE_SIZE;
        match (self.occurs(var, other, &mut budget), budget) {
            (_, 0) => return Err(self.fail(Reason::Other(limits::type_too_large(span).into()), span)),
            (true, _) => return Err(self.mismatch(left, right, span)),
            (false, _) => self.bind(var, other),
        }
        Ok(())
    }

    /// Whether `ty` contains `var`. Its parts are taken from `budget`, and the search ends when that is used up.
    fn occurs(&self, var: VarId, ty: Type, budget: &mut u32) -> bool {
        let ty = self.shallow(ty);
        let is_open = ty.contains(Contains::VARIABLE);
        *budget = budget.saturating_sub(if is_open { 1 } else { ty.size() });
        let mut occurs = as_var(ty) == Some(var);
        if is_open && *budget > 0 {
            ty.kind().for_each_child(|child| occurs |= self.occurs(var, child, budget));
        }
        occurs
    }

    pub(super) fn convert(&mut self, from: Type, to: Type, conversion: Conversion, span: Span) -> Solved {
        let (from, to) = (self.shallow(from), self.shallow(to));
        if from == to || conversion == Conversion::Result && from == special::never() {
            return Ok(());
        }
        if conversion == Conversion::Result && to.is_unit() {
            return self.discard(from, span);
        }
        let inner = if conversion == Conversion::Elements { conversion } else { Conversion::Plain };
        if as_var(to).is_some() {
            return self.sleep(
                Constraint::Convert(from, to, conversion),
                span,
                [to].into_iter().chain(as_var(from).map(|_| from)),
            );
        }
        if let Some(origin) = self.origin(from) {
            let adopts = match origin {
                Origin::Implicit => true,
                Origin::Branches => to != special::any() || !self.has_typeless_branch(from),
                Origin::Literal(Literal::Nil) => to.as_existential().is_none(),
                Origin::Literal(_) | Origin::Closure if let Some(wrapped) = to.wrapped() => {
                    self.score.optionals += 1;
                    return self.convert(from, wrapped, inner, span);
                }
                // Otherwise `print(a.prefix(1).count)` would rather print the method `count(where:)`.
                Origin::Closure if to.as_existential().is_some() => {
                    self.score.erasures += 3;
                    false
                }
                // Counted now, as a ranking does not wait for the literals within a collection.
                Origin::Literal(_) if to == special::any() => {
                    self.score.erasures += 1;
                    false
                }
                Origin::Literal(_) | Origin::Closure => to.as_existential().is_none() && to != special::any_hashable(),
                _ => !self.has_subtypes(to),
            };
            return if adopts {
                self.unify(from, to, span)
            } else {
                self.sleep(Constraint::Convert(from, to, conversion), span, [from])
            };
        }
        if let Some(wrapped) = to.wrapped() {
            return match from.wrapped() {
                Some(content)
                    if self.optional_depth(from) >= self.optional_depth(to)
                        || as_var(self.unwrapped(from)).is_some() =>
                {
                    self.convert(content, wrapped, inner, span)
                }
                _ => {
                    self.score.optionals += 1;
                    self.convert(from, wrapped, inner, span)
                }
            };
        }
        match (from.kind(), to.kind()) {
            (_, TypeKind::Existential(existential)) => {
                *(if to == special::any() { &mut self.score.erasures } else { &mut self.score.boxes }) += 1;
                self.erase(from, existential, span)
            }
            _ if to == special::any_hashable() => {
                self.score.erasures += 1;
                self.conform(from, sym!("Hashable"), span)
            }
            (TypeKind::Existential(_), TypeKind::Opened { existential, .. }) => self.unify(from, *existential, span),
            (TypeKind::Tuple(sources), TypeKind::Tuple(targets)) if sources.len() == targets.len() => {
                match labels_agree(sources, targets) {
                    false if is_reordering(sources, targets) => {
                        let refusal = silo_ir::Diagnostic::unsupported(span, "reordering the labels of a tuple");
                        Err(self.fail(Reason::Other(refusal.into()), span))
                    }
                    // Swift lets `pairs.map { $0 }` give the pairs other labels.
                    false if conversion != Conversion::Result => Err(self.mismatch(from, to, span)),
                    _ => std::iter::zip(sources, targets)
                        .try_for_each(|(source, target)| self.convert(source.ty, target.ty, inner, span)),
                }
            }
            (TypeKind::Function(source), TypeKind::Function(target)) => self.convert_function(source, target, span),
            (TypeKind::Metatype { instance: source, .. }, TypeKind::Metatype { instance: target, .. }) => {
                let target = self.shallow(*target);
                match target.as_existential() {
                    Some(existential) => self.erase(*source, existential, span),
                    None if as_var(target).is_some() => self.convert(*source, target, inner, span),
                    None if matches!(target.kind(), TypeKind::Opened { .. }) => {
                        self.convert(*source, target, inner, span)
                    }
                    None if self.checker.kind_of(target) == Some(NominalKind::Class) => {
                        self.inherit(*source, target, span)
                    }
                    None => self.unify(*source, target, span),
                }
            }
            (TypeKind::Nominal { name, args: sources }, TypeKind::Nominal { name: other, args: targets })
                if name == other && is_covariant(*name) =>
            {
                let before = self.score.total();
                for (position, (&source, &target)) in sources.iter().zip(targets).enumerate() {
                    let is_key = position == 0 && *name != sym!("Array");
                    match is_key && (self.origin(source).is_some() || self.origin(target).is_some()) {
                        true => self.unify(source, target, span)?,
                        false => self.convert(source, target, Conversion::Elements, span)?,
                    }
                }
                self.score.collections += u32::from(self.score.total() > before);
                Ok(())
            }
            _ if self.checker.kind_of(to) == Some(NominalKind::Class) => self.inherit(from, to, span),
            _ => self.unify(from, to, span),
        }
    }

    pub(super) fn discard(&mut self, ty: Type, span: Span) -> Solved {
        match self.shallow(ty) {
            ty if self.origin(ty).is_some_and(|origin| !matches!(origin, Origin::Literal(_))) => {
                return self.sleep(Constraint::Discard(ty), span, [ty]);
            }
            ty => self.score.discards += u32::from(!ty.is_unit() && ty != special::never()),
        }
        Ok(())
    }

    /// Whether a branch is `.name` or `nil`, whose type only the other branches can give.
    fn has_typeless_branch(&self, branches: Type) -> bool {
        let is_typeless = |ty| matches!(self.origin(ty), Some(Origin::Implicit | Origin::Literal(Literal::Nil)));
        as_var(branches).is_some_and(|var| {
            self.constraints_on(var).any(|each| matches!(*each, Constraint::Convert(from, ..) if is_typeless(from)))
        })
    }

    fn optional_depth(&self, ty: Type) -> usize {
        std::iter::successors(self.shallow(ty).wrapped(), |&inner| self.shallow(inner).wrapped()).count()
    }

    /// Whether a value of any other type converts to this one.
    fn has_subtypes(&self, ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Nominal { name, args } if is_covariant(*name) => {
                // A key that is still unknown is taken to be the same on both sides.
                let is_known_key = |key: Type| self.origin(key).is_none();
                let (keys, values) = args.split_at(usize::from(*name != sym!("Array")));
                keys.iter()
                    .filter(|&&key| is_known_key(key))
                    .chain(values)
                    .any(|&arg| self.has_subtypes(self.shallow(arg)))
            }
            TypeKind::Nominal { name, .. } => {
                let entry = self.checker.index.types.get(name);
                *name == sym!("Optional")
                    || ty == special::any_hashable()
                    || entry.is_some_and(|entry| {
                        entry.kind() == NominalKind::Class && !entry.decl.modifiers.contains(Modifiers::FINAL)
                    })
            }
            TypeKind::Tuple(elements) => !elements.is_empty(),
            TypeKind::Builtin(_) | TypeKind::Param(_) | TypeKind::Member { .. } => false,
            _ => true,
        }
    }

    fn erase(&mut self, from: Type, existential: &Existential, span: Span) -> Solved {
        let from = self.shallow(from);
        let from = if from.as_existential().is_some() { opened(from, sym!("converted")) } else { from };
        for requirement in crate::check::declare::requirements_of(Type::param(0), existential) {
            let constraint = match requirement {
                silo_ir::Requirement::Conforms(_, protocol) => Constraint::Conforms(from, protocol),
                silo_ir::Requirement::Inherits(_, class) => Constraint::Inherits(from, class),
                silo_ir::Requirement::Same(path, fixed) => Constraint::Equal(self.open(path, &[from], span)?, fixed),
            };
            self.require(constraint, span)?;
        }
        Ok(())
    }

    fn convert_function(&mut self, source: &FunctionType, target: &FunctionType, span: Span) -> Solved {
        let takes_apart = target.params.len() == 1
            && source.params.len() > 1
            && target.is_thick()
            && source.params.iter().all(|param| param.convention != ParameterConvention::Inout);
        if source.params.len() != target.params.len() && !takes_apart
            || source.error.is_some() && target.error.is_none()
            || source.is_thick() && !target.is_thick()
        {
            return Err(self.mismatch(Type::function(source.clone()), Type::function(target.clone()), span));
        }
        let whole = takes_apart.then(|| {
            [Parameter::new(Type::tuple(source.params.iter().map(|param| param.ty)), ParameterConvention::Guaranteed)]
        });
        for (own, given) in whole.as_ref().map_or(&source.params[..], |whole| whole).iter().zip(&target.params) {
            self.pass(*given, *own, span)?;
        }
        self.convert(source.result(), target.result(), Conversion::Plain, span)
    }

    fn pass(&mut self, given: Parameter, own: Parameter, span: Span) -> Solved {
        match own.convention {
            _ if own.convention != given.convention => Err(self.mismatch(given.ty, own.ty, span)),
            ParameterConvention::Inout => self.unify(given.ty, own.ty, span),
            _ => self.convert(given.ty, own.ty, Conversion::Plain, span),
        }
    }

    pub(super) fn inherit(&mut self, ty: Type, class: Type, span: Span) -> Solved {
        let ty = self.shallow(ty);
        if as_var(ty).is_some() {
            return self.sleep(Constraint::Inherits(ty, class), span, [ty]);
        }
        let found = self.ancestor(ty, class.as_nominal().map(|(name, _)| name), span)?;
        self.unify(found.unwrap_or(ty), class, span)
    }

    /// The type itself or the class above it that has this name.
    pub(super) fn ancestor(&mut self, ty: Type, name: Option<Symbol>, span: Span) -> Solved<Option<Type>> {
        let (checker, is_named) = (self.checker, |ty: &Type| ty.as_nominal().map(|(name, _)| name) == name);
        match ty.as_nominal() {
            // The superclass may use associated types of arguments that are still unknown.
            Some((class, args)) if !is_named(&ty) && ty.contains(Contains::VARIABLE) && !is_abstract(ty) => {
                let declared = checker.ancestry(&checker.no_generics, checker.self_type(class)).find(is_named);
                declared.map(|declared| self.open(declared, args, span)).transpose()
            }
            _ => Ok(checker.ancestry(&self.generics, ty).find(is_named)),
        }
    }

    pub(super) fn conform(&mut self, ty: Type, protocol: Symbol, span: Span) -> Solved {
        let ty = self.shallow(ty);
        if as_var(ty).is_some() {
            return self.sleep(Constraint::Conforms(ty, protocol), span, [ty]);
        }
        let checker = self.checker;
        let conditions = checker.conformance_conditions(&self.generics, ty, protocol);
        self.open_conformances += 1;
        let conditions = conditions.filter(|_| self.open_conformances <= limits::MAX_DEPTH);
        let outcome = conditions.map(|(conditions, args)| self.require_all(conditions, args, span));
        self.open_conformances -= 1;
        match outcome {
            Some(Ok(())) => Ok(()),
            _ => Err(self.fail(Reason::DoesNotConform(self.resolve(ty), protocol), span)),
        }
    }

    pub(super) fn member_type(&mut self, base: Type, name: Symbol, span: Span) -> Solved<Type> {
        let base = self.shallow(base);
        if as_var(base).is_some() {
            let result = self.fresh(Origin::Output, span);
            self.sleep(Constraint::Associated { base, name, result }, span, [base])?;
            return Ok(result);
        }
        if is_abstract(base) {
            return Ok(self.checker.normalise(&self.generics, self.resolve(base).member(name)));
        }
        match self.checker.associated_witness(&self.generics, base, name) {
            Some((witness, args)) => self.open(witness, args, span),
            None => Err(self.fail(Reason::NoMember(self.resolve(base), name), span)),
        }
    }

    pub(super) fn associate(&mut self, base: Type, name: Symbol, result: Type, span: Span) -> Solved {
        if self.origin(base).is_some() {
            return self.sleep(Constraint::Associated { base, name, result }, span, [base]);
        }
        let found = self.member_type(base, name, span)?;
        self.require(Constraint::Equal(found, result), span)
    }

    pub(super) fn flatten(&mut self, inner: Type, result: Type, span: Span) -> Solved {
        match self.shallow(inner) {
            inner if as_var(inner).is_some() => self.sleep(Constraint::Flatten { inner, result }, span, [inner]),
            inner if inner.wrapped().is_some() => self.require(Constraint::Equal(inner, result), span),
            inner => {
                result.wrapped().and_then(as_var).into_iter().for_each(|var| self.set_origin(var, Origin::Wrapped));
                self.require(Constraint::Equal(Type::optional(inner), result), span)
            }
        }
    }

    /// Fits a closure to the function type that it has been given. Several parameters may take one tuple apart.
    pub(super) fn shape_closure(&mut self, ty: Type, shape: Arc<ClosureShape>, span: Span) -> Solved {
        let ty = self.shallow(ty);
        if as_var(ty).is_some() {
            return self.sleep(Constraint::Closure(ty, shape), span, [ty]);
        }
        let Some(function) = ty.as_function().filter(|function| function.error.is_some() || !shape.throws) else {
            return Err(self.mismatch(shape.ty(), ty, span));
        };
        let given = match function.params[..] {
            [only] if shape.params.len() != 1 && self.origin(only.ty).is_some() => {
                return self.sleep(Constraint::Closure(ty, shape), span, [only.ty]);
            }
            [only]
                if shape.params.len() != 1
                    && let Some(elements) = self.shallow(only.ty).as_tuple() =>
            {
                elements.iter().map(|element| Parameter::new(element.ty, ParameterConvention::Guaranteed)).collect()
            }
            _ => function.params.clone(),
        };
        if given.len() != shape.params.len() {
            return Err(
                self.fail(Reason::ClosureArity { has: shape.params.len(), wanted: function.params.len() }, span)
            );
        }
        for (given, &(own, is_declared)) in given.into_iter().zip(&shape.params) {
            if is_declared { self.pass(given, own, span)? } else { self.unify(own.ty, given.ty, span)? }
        }
        match shape.declares_result {
            true => self.require(Constraint::Convert(shape.result, function.result(), Conversion::Plain), span),
            false => {
                self.release(shape.result, Origin::Plain);
                self.require(Constraint::Equal(shape.result, function.result()), span)
            }
        }
    }
}

impl ClosureShape {
    pub fn ty(&self) -> Type {
        Type::function(FunctionType::closure(
            self.params.iter().map(|&(param, _)| param).collect(),
            self.result,
            self.throws,
        ))
    }
}

/// The dynamic type of an existential value.
pub(super) fn opened(existential: Type, id: Symbol) -> Type {
    Type::new(TypeKind::Opened { id, existential })
}

/// Whether a collection converts to one with more general arguments.
pub(super) fn is_covariant(name: Symbol) -> bool {
    name == sym!("Array") || name == sym!("Dictionary") || name == sym!("Set")
}

/// The children of a type. A function's result counts even if it is `()`.
fn parts(ty: Type) -> silo_ir::TypeList {
    match ty.as_function() {
        Some(function) => function.params.iter().map(|param| param.ty).chain([function.result()]).collect(),
        None => special::children(ty),
    }
}

/// Whether two types differ at most in their children.
fn same_form(left: Type, right: Type) -> bool {
    match (left.kind(), right.kind()) {
        (TypeKind::Nominal { name, .. }, TypeKind::Nominal { name: other, .. }) => name == other,
        (TypeKind::Tuple(left), TypeKind::Tuple(right)) => {
            left.iter().map(|element| element.label).eq(right.iter().map(|element| element.label))
        }
        (TypeKind::Function(left), TypeKind::Function(right)) => {
            let conventions = |function: &'static FunctionType| function.params.iter().map(|param| param.convention);
            (left.error, left.representation) == (right.error, right.representation)
                && conventions(left).eq(conventions(right))
        }
        (TypeKind::Existential(left), TypeKind::Existential(right)) => {
            left.protocols == right.protocols
                && left.superclass.is_some() == right.superclass.is_some()
                && left.associated.len() == right.associated.len()
        }
        (TypeKind::Metatype { .. }, TypeKind::Metatype { .. }) => true,
        _ => false,
    }
}

/// A conversion may add and drop a tuple's labels, but not change them.
fn labels_agree(left: &[silo_ir::TupleElement], right: &[silo_ir::TupleElement]) -> bool {
    left.iter().zip(right).all(|(a, b)| a.label.is_none() || b.label.is_none() || a.label == b.label)
}

fn is_reordering(left: &[silo_ir::TupleElement], right: &[silo_ir::TupleElement]) -> bool {
    left.iter().all(|a| a.label.is_some() && right.iter().any(|b| a.label == b.label))
}
