//! The types that a variable could have, going by what converts to it and what it converts to.

use silo_ir::{TupleElement, Type, TypeKind};

use super::relate::{is_covariant, opened};
use super::{Constraint, Conversion, Literal, Origin, Solved, Solver, VarId, as_var};
use crate::check::special;
use crate::typed::NominalKind;

#[derive(Default)]
pub(super) struct Bounds {
    pub lower: Vec<Type>,
    pub upper: Vec<Type>,
    /// An upper bound that any other choice would have to copy a collection to reach.
    preferred: Option<Type>,
    takes_nil: bool,
    /// The default type of a number or a string that converts to it.
    literal_default: Option<Type>,
    /// Some value that converts to it has no type yet.
    pub is_waiting: bool,
}

fn has_labels(elements: &[TupleElement]) -> bool {
    elements.iter().any(|element| element.label.is_some())
}

impl Solver<'_> {
    pub(super) fn bounds(&self, var: VarId) -> Bounds {
        let mut bounds = Bounds::default();
        for constraint in self.constraints_on(var) {
            let &Constraint::Convert(from, to, conversion) = constraint else { continue };
            let (from, to) = (self.shallow(from), self.shallow(to));
            match self.origin(from) {
                _ if as_var(from) == Some(var) => {
                    if as_var(to).is_none() {
                        bounds.upper.push(to);
                        bounds.preferred = bounds.preferred.or((conversion == Conversion::Elements).then_some(to));
                    }
                }
                None if bounds.lower.last() == Some(&from) => {}
                None => bounds.lower.push(from),
                Some(Origin::Literal(Literal::Nil)) => bounds.takes_nil = true,
                Some(Origin::Literal(Literal::Array | Literal::Dictionary)) => {}
                Some(Origin::Literal(literal)) => bounds.literal_default = Some(literal.usual_types()[0]),
                Some(Origin::Closure | Origin::Implicit) => {}
                Some(_) => bounds.is_waiting = true,
            }
        }
        bounds
    }

    /// The types to try for a variable that values convert to, the likeliest first. A hole is a new variable.
    pub(super) fn options_from_below(&self, var: VarId, bounds: &Bounds) -> Vec<Type> {
        if bounds.lower.is_empty() {
            return Vec::new();
        }
        let join = self.join(&bounds.lower);
        let join = join.map(|ty| if bounds.takes_nil && ty.wrapped().is_none() { Type::optional(ty) } else { ty });
        // Swift would rather erase a generic argument than deny a literal its default: `print(a?.length ?? 0)` is "0".
        let is_other = |default| join.is_some() && bounds.lower.iter().any(|&ty| self.unwrapped(ty) != default);
        let denies_default = bounds.literal_default.is_some_and(is_other);
        let erased = self.erased_option(var, bounds).filter(|_| denies_default);
        let preferred = [bounds.preferred, erased, self.unlabelled_option(var, bounds)];
        let mut options: Vec<_> =
            preferred.into_iter().flatten().chain(join.map(|ty| self.opened_if_needed(var, ty))).collect();
        // A value that is still open may turn out to be of a superclass, or optional.
        let provisional = join.filter(|_| bounds.is_waiting);
        let classes =
            provisional.filter(|&ty| self.checker.kind_of(ty) == Some(NominalKind::Class) && self.is_resolved(ty));
        let superclasses =
            classes.into_iter().flat_map(|class| self.checker.ancestry(&self.generics, self.resolve(class)));
        let wider = superclasses.chain(provisional.map(Type::optional)).chain(self.wider_collection(var, join));
        let mixed = (self.may_mix && self.var(var).origin == Origin::Element).then(|| self.widest_element(var));
        for ty in bounds.upper.iter().copied().chain(wider).chain(mixed) {
            if !options.contains(&ty) {
                options.push(ty);
            }
        }
        if options.is_empty() && !matches!(self.var(var).origin, Origin::Branches) {
            options.push(bounds.lower[0]);
        }
        options
    }

    /// The type of a literal's elements or keys, if they have none in common.
    pub(super) fn widest_element(&self, var: VarId) -> Type {
        let is_key = self.constraints_on(var).any(|each| matches!(each, Constraint::Conforms(..)));
        if is_key { special::any_hashable() } else { special::any() }
    }

    /// Elements and branches lose labels that only some of them have, unless the statement needs those.
    fn unlabelled_option(&self, var: VarId, bounds: &Bounds) -> Option<Type> {
        let is_mixed = matches!(self.var(var).origin, Origin::Element | Origin::Branches)
            && bounds.lower.iter().any(|ty| ty.as_tuple().is_some_and(has_labels));
        let plain = bounds.lower.iter().find(|ty| is_mixed && ty.as_tuple().is_some_and(|all| !has_labels(all)))?;
        Some(plain.map_children(|_| special::hole()))
    }

    /// A collection may convert to meet a requirement on its elements: `animals.append(contentsOf: dogs)`.
    fn wider_collection(&self, var: VarId, join: Option<Type>) -> Option<Type> {
        let collection = join.filter(|ty| ty.as_nominal().is_some_and(|(name, _)| is_covariant(name)))?;
        let has_requirement = self.constraints_on(var).any(|each| matches!(each, Constraint::Associated { .. }));
        has_requirement.then(|| collection.map_children(|_| special::hole()))
    }

    /// The existential that a generic argument converts to, if nothing stops it from being that very type.
    pub(super) fn erased_option(&self, var: VarId, bounds: &Bounds) -> Option<Type> {
        let may_erase = matches!(self.var(var).origin, Origin::Generic(_)) && self.is_only_converted(var);
        bounds.upper.iter().copied().find(|ty| may_erase && ty.as_existential().is_some())
    }

    pub(super) fn is_only_converted(&self, var: VarId) -> bool {
        self.constraints_on(var).all(|constraint| matches!(constraint, Constraint::Convert(..)))
    }

    /// An existential that does not itself meet a generic parameter's requirements is passed as its dynamic type.
    fn opened_if_needed(&self, var: VarId, ty: Type) -> Type {
        let is_argument = |constraint: &&Constraint| match **constraint {
            Constraint::Convert(from, _, Conversion::Plain) => self.shallow(from) == ty,
            _ => false,
        };
        self.opened_for(var, ty).filter(|_| self.constraints_on(var).filter(is_argument).count() == 1).unwrap_or(ty)
    }

    /// The dynamic type of an existential, if a generic parameter needs that instead.
    pub(super) fn opened_for(&self, var: VarId, ty: Type) -> Option<Type> {
        let is_unmet = |constraint: &Constraint| match *constraint {
            Constraint::Conforms(_, protocol) => {
                self.checker.conformance_conditions(&self.generics, ty, protocol).is_none()
            }
            _ => false,
        };
        let is_opened = ty.as_existential().is_some()
            && matches!(self.var(var).origin, Origin::Generic(_))
            && self.constraints_on(var).any(is_unmet);
        is_opened.then(|| opened(self.resolve(ty), format!("argument{}", var.0).into()))
    }

    /// The most specific type that all of these convert to.
    fn join(&self, types: &[Type]) -> Option<Type> {
        let first = self.resolve(types[0]);
        let is_exact = types[1..].iter().all(|&other| self.resolve(other) == first);
        if is_exact && (first.as_tuple().is_none() || self.is_resolved(first)) {
            return Some(first);
        }
        let hole = special::hole();
        if types.iter().any(|ty| ty.wrapped().is_some()) {
            return Some(Type::optional(hole));
        }
        if let Some(elements) = first.as_tuple() {
            let labelled = types.iter().filter_map(|ty| ty.as_tuple()).find(|elements| has_labels(elements));
            let labels =
                labelled.unwrap_or(elements).iter().map(|element| TupleElement { label: element.label, ty: hole });
            return Some(Type::new(TypeKind::Tuple(labels.collect())));
        }
        if types.iter().all(|&ty| special::array_element(ty).is_some()) {
            return Some(special::array(hole));
        }
        if !types.iter().all(|&ty| self.is_resolved(ty)) {
            return Some(types.iter().copied().find(|&ty| self.is_resolved(ty)).unwrap_or(first));
        }
        let types: Vec<_> = types.iter().map(|&ty| self.resolve(ty)).collect();
        let instance = first.instance();
        let ancestors = self.checker.ancestry(&self.generics, instance.unwrap_or(first));
        let ancestors = ancestors.map(|class| if instance.is_some() { class.metatype() } else { class });
        let span = self.vars[0].span;
        let covers_all =
            |&upper: &Type| types.iter().all(|&ty| self.checker.is_subtype(&self.generics, ty, upper, span));
        let general = types.iter().copied().filter(|ty| ty.as_nominal().is_none());
        ancestors.chain(general).find(covers_all)
    }

    /// Binds a variable, and follows that through.
    pub(super) fn assume(&mut self, var: VarId, ty: Type) -> Solved {
        let span = self.var(var).span;
        let ty = if special::mentions(ty, special::hole()) {
            ty.map_children(|_| self.fresh(Origin::Plain, span))
        } else {
            ty
        };
        self.add(Constraint::Equal(Type::new(TypeKind::Variable(var.0)), ty), span)
    }
}
