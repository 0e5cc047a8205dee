//! What is known of the generic parameters in a scope.
//!
//! Same-type requirements are rewrite rules from longer paths to shorter ones or to concrete types, and every type
//! that the checker compares is in normal form under them. What protocols require of their associated types is
//! consulted on demand rather than copied in, because it may be recursive.

use silo_ir::{Contains, Existential, Requirement, Span, Symbol, Type, TypeKind, sym};
use smallvec::SmallVec;

use super::{Checker, limits, special};
use crate::syntax::ast::NominalKind;
use crate::typed::GenericScope;

#[derive(Clone, Default)]
pub struct Generics {
    pub scope: GenericScope,
    /// The parameters that are written `some P`.
    pub anonymous: Vec<(Span, Type)>,
    conformances: Vec<(Type, Symbol)>,
    superclasses: Vec<(Type, Type)>,
    rewrites: Vec<(Type, Type)>,
}

pub type Protocols = SmallVec<[Symbol; 8]>;

/// Stops rewriting under requirements that contradict themselves, such as `T == [T]`.
const MAX_REWRITE_DEPTH: u32 = 48;

impl Generics {
    pub fn count(&self) -> u32 {
        self.scope.names.len() as u32
    }

    pub fn add_param(&mut self, name: Symbol) -> Type {
        self.scope.names.push(name);
        Type::param(self.count() - 1)
    }

    pub fn params(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.count()).map(Type::param)
    }
}

/// Whether a type is known only by its constraints.
pub fn is_abstract(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Param(_) | TypeKind::Member { .. } | TypeKind::Opened { .. })
        || special::opaque_constraint(ty).is_some()
}

/// The constraints that an opened or an opaque type carries with it.
fn own_constraints(ty: Type) -> Option<&'static Existential> {
    match ty.kind() {
        TypeKind::Opened { existential, .. } => existential.as_existential(),
        _ => special::opaque_constraint(ty),
    }
}

/// The type that `path`, which starts at `Self`, must start at to name `ty`.
fn root_of(path: Type, ty: Type) -> Option<Type> {
    match (path.kind(), ty.kind()) {
        (TypeKind::Param(_), _) => Some(ty),
        (TypeKind::Member { base: path, name }, TypeKind::Member { base, name: found }) if name == found => {
            root_of(*path, *base)
        }
        _ => None,
    }
}

/// The types that `ty` is an associated type of, nearest first.
pub fn bases(ty: Type) -> impl Iterator<Item = Type> {
    let base = |ty: &Type| if let TypeKind::Member { base, .. } = ty.kind() { Some(*base) } else { None };
    std::iter::successors(base(&ty), base)
}

/// The two sides of a same-type requirement, with the one to be rewritten first.
pub fn orient(left: Type, right: Type) -> (Type, Type) {
    let weight = |ty: Type| {
        let root = bases(ty).last().unwrap_or(ty);
        let index = if let TypeKind::Param(index) = root.kind() { *index } else { 0 };
        (is_abstract(ty), bases(ty).count(), index)
    };
    if weight(left) >= weight(right) { (left, right) } else { (right, left) }
}

impl Checker<'_> {
    pub fn add_requirement(&self, generics: &mut Generics, requirement: Requirement) {
        if !generics.scope.requirements.contains(&requirement) {
            generics.scope.requirements.push(requirement);
            self.assume(generics, requirement);
        }
    }

    fn assume(&self, generics: &mut Generics, requirement: Requirement) {
        match requirement.map(|ty| self.normalise(generics, ty)) {
            Requirement::Conforms(subject, protocol) => generics.conformances.push((subject, protocol)),
            Requirement::Inherits(subject, class) => generics.superclasses.push((subject, class)),
            Requirement::Same(left, right) if left == right => {}
            Requirement::Same(left, right) => {
                let (from, to) = orient(left, right);
                if !is_abstract(from) {
                    for (left, right) in special::children(from).into_iter().zip(special::children(to)) {
                        self.assume(generics, Requirement::Same(left, right));
                    }
                    return;
                }
                let carried = self.protocols_of_abstract(generics, from);
                generics.conformances.extend(carried.into_iter().map(|protocol| (to, protocol)));
                generics.rewrites.push((from, to));
                // What was assumed of types built on `from` now holds of their new normal forms.
                for (subject, protocol) in generics.conformances.clone() {
                    let moved = self.normalise(generics, subject);
                    if moved != subject {
                        generics.conformances.push((moved, protocol));
                    }
                }
            }
        }
    }

    pub fn normalise(&self, generics: &Generics, ty: Type) -> Type {
        self.rewrite(generics, ty, MAX_REWRITE_DEPTH)
    }

    /// Replaces parameters by arguments that belong to the scope `generics`.
    pub fn substitute_in(&self, generics: &Generics, ty: Type, args: &[Type]) -> Type {
        self.normalise(generics, ty.replace_params(args))
    }

    fn rewrite(&self, generics: &Generics, ty: Type, depth: u32) -> Type {
        let affected = if generics.rewrites.is_empty() { Contains::MEMBER } else { Contains::MEMBER | Contains::PARAM };
        if !ty.contains(affected) || depth == 0 {
            return ty;
        }
        let ty = ty.map_children(|child| self.rewrite(generics, child, depth));
        let stated = generics.rewrites.iter().find(|(from, _)| *from == ty).map(|&(_, to)| to);
        stated.or_else(|| self.rewrite_member(generics, ty)).map_or(ty, |next| self.rewrite(generics, next, depth - 1))
    }

    fn rewrite_member(&self, generics: &Generics, ty: Type) -> Option<Type> {
        let &TypeKind::Member { base, name } = ty.kind() else { return None };
        let fixed = own_constraints(base).and_then(|own| own.associated.iter().find(|(found, _)| *found == name));
        if let Some(&(_, fixed)) = fixed {
            return Some(fixed);
        }
        if let Some((witness, args)) = self.associated_witness(generics, base, name) {
            return Some(witness.replace_params(args));
        }
        self.required_of(generics, ty).into_iter().find_map(|requirement| match requirement {
            Requirement::Same(_, to) if to != ty => Some(to),
            _ => None,
        })
    }

    /// An associated type of a nominal type, or of a type bounded by a class, with the arguments that it needs.
    pub fn associated_witness(&self, generics: &Generics, base: Type, name: Symbol) -> Option<(Type, &'static [Type])> {
        self.ancestry(generics, base)
            .filter(|&ty| !is_abstract(ty))
            .filter_map(Type::as_nominal)
            .find_map(|(nominal, args)| Some((self.associated_type(nominal, name)?, args)))
    }

    /// What the protocols of the types that `ty` is built on require of it.
    fn required_of(&self, generics: &Generics, ty: Type) -> SmallVec<[Requirement; 4]> {
        let mut found = SmallVec::new();
        for base in bases(ty).filter(|&base| is_abstract(base)) {
            for protocol in self.protocols_of_abstract(generics, base) {
                for &requirement in self.protocol_signature(protocol) {
                    let (Requirement::Conforms(path, _) | Requirement::Inherits(path, _) | Requirement::Same(path, _)) =
                        requirement;
                    if root_of(path, ty) == Some(base) {
                        found.push(requirement.map(|ty| ty.replace_params(&[base])));
                    }
                }
            }
        }
        found
    }

    /// Every protocol that an abstract type or an existential is known to meet, apart from its superclass's.
    pub fn protocols_of_abstract(&self, generics: &Generics, ty: Type) -> Protocols {
        let stated = generics.conformances.iter().filter(|(subject, _)| *subject == ty).map(|&(_, protocol)| protocol);
        let own = own_constraints(ty).or(ty.as_existential()).into_iter().flat_map(|own| own.protocols.iter().copied());
        let required = self.required_of(generics, ty).into_iter().filter_map(|requirement| match requirement {
            Requirement::Conforms(_, protocol) => Some(protocol),
            _ => None,
        });
        let mut protocols = Protocols::new();
        for protocol in stated.chain(own).chain(required) {
            if protocols.contains(&protocol) {
                continue;
            }
            let inherited = self.index.types.get(&protocol).into_iter().flat_map(|entry| entry.protocols.keys());
            for &protocol in std::iter::once(&protocol).chain(inherited) {
                if !protocols.contains(&protocol) {
                    protocols.push(protocol);
                }
            }
        }
        protocols
    }

    /// The superclass of a class, or the class that bounds an abstract type or an existential.
    pub fn superclass_of(&self, generics: &Generics, ty: Type) -> Option<Type> {
        if !is_abstract(ty) && ty.as_existential().is_none() {
            let (name, args) = ty.as_nominal()?;
            return Some(self.substitute_in(generics, self.declared_superclass(name)?, args));
        }
        let stated = generics.superclasses.iter().find(|(subject, _)| *subject == ty).map(|&(_, class)| class);
        let required = || {
            self.required_of(generics, ty).into_iter().find_map(|requirement| match requirement {
                Requirement::Inherits(_, class) => Some(class),
                _ => None,
            })
        };
        (stated.or_else(|| own_constraints(ty).or(ty.as_existential())?.superclass).or_else(required)).or_else(|| {
            self.protocols_of_abstract(generics, ty).into_iter().find_map(|name| self.declared_superclass(name))
        })
    }

    /// A type, and then each class above it.
    pub fn ancestry(&self, generics: &Generics, ty: Type) -> impl Iterator<Item = Type> {
        let mut previous: Option<Option<Type>> = None;
        std::iter::from_fn(move || {
            *previous.insert(previous.map_or(Some(ty), |previous| self.superclass_of(generics, previous?)))
        })
    }

    pub fn kind_of(&self, ty: Type) -> Option<NominalKind> {
        Some(self.index.types.get(&ty.as_nominal()?.0)?.kind())
    }

    /// Whether every value of the type is a class instance.
    pub fn is_reference(&self, generics: &Generics, ty: Type) -> bool {
        if !is_abstract(ty) && ty.as_existential().is_none() {
            return self.kind_of(ty) == Some(NominalKind::Class);
        }
        let is_class_bound = |protocol: Symbol| protocol == sym!("AnyObject") || self.is_class_protocol(protocol);
        self.protocols_of_abstract(generics, ty).into_iter().any(is_class_bound)
            || self.superclass_of(generics, ty).is_some()
    }

    fn is_class_protocol(&self, protocol: Symbol) -> bool {
        self.protocol_signature(protocol).contains(&Requirement::Conforms(Type::param(0), sym!("AnyObject")))
    }

    /// If a type conforms to a protocol, the conditions that must then hold and the arguments that they need.
    pub fn conformance_conditions(
        &self,
        generics: &Generics,
        ty: Type,
        protocol: Symbol,
    ) -> Option<(&[Requirement], &'static [Type])> {
        let always = Some((&[][..], &[][..]));
        if protocol == sym!("Sendable") {
            return always;
        }
        if protocol == sym!("AnyObject") {
            return always.filter(|_| self.is_reference(generics, ty));
        }
        if ty.as_existential().is_some() {
            return always.filter(|_| protocol == sym!("Error") && ty == Type::error());
        }
        self.ancestry(generics, ty).find_map(|ty| {
            if is_abstract(ty) {
                return always.filter(|_| self.protocols_of_abstract(generics, ty).contains(&protocol));
            }
            let (name, args) = ty.as_nominal()?;
            Some((self.conditions_of(*self.index.types.get(&name)?.protocols.get(&protocol)?), args))
        })
    }

    /// Whether a requirement on types without inference variables holds.
    pub fn holds(&self, generics: &Generics, requirement: Requirement) -> bool {
        self.holds_within(generics, requirement, limits::MAX_DEPTH)
    }

    /// Conditions may go round in a circle, so only `depth` of them are followed.
    fn holds_within(&self, generics: &Generics, requirement: Requirement, depth: usize) -> bool {
        match requirement {
            Requirement::Same(left, right) => left == right,
            Requirement::Inherits(ty, class) => self.ancestry(generics, ty).any(|ancestor| ancestor == class),
            Requirement::Conforms(ty, protocol) => {
                self.conformance_conditions(generics, ty, protocol).is_some_and(|(all, args)| {
                    let mut conditions = all.iter().map(|each| each.map(|ty| self.substitute_in(generics, ty, args)));
                    depth > 0 && conditions.all(|each| self.holds_within(generics, each, depth - 1))
                })
            }
        }
    }

    pub fn all_hold(&self, generics: &Generics, requirements: &[Requirement], args: &[Type]) -> bool {
        requirements.iter().all(|each| self.holds(generics, each.map(|ty| self.substitute_in(generics, ty, args))))
    }

    /// Replaces each type that an opened existential brought in by the existential that is known to hold it.
    pub fn erase_opened(&self, generics: &Generics, ty: Type) -> Type {
        if !ty.contains(Contains::OPENED) {
            return ty;
        }
        special::replace_parts(ty, &mut |part| match part.kind() {
            TypeKind::Opened { existential, .. } => Some(*existential),
            _ if is_abstract(part) && part.contains(Contains::OPENED) => {
                Some(self.bounding_existential(generics, part))
            }
            _ => None,
        })
    }

    fn bounding_existential(&self, generics: &Generics, ty: Type) -> Type {
        let all = self.protocols_of_abstract(generics, ty);
        let entries = || all.iter().filter_map(|protocol| self.index.types.get(protocol));
        let is_implied = |protocol: &Symbol| entries().any(|other| other.protocols.contains_key(protocol));
        let mut protocols: SmallVec<_> = all.iter().copied().filter(|protocol| !is_implied(protocol)).collect();
        protocols.sort();
        let primary = protocols
            .iter()
            .filter_map(|name| self.index.types.get(name))
            .flat_map(|entry| entry.syntax.generics.parameters);
        let associated = primary.map(|name| (name.name, self.normalise(generics, ty.member(name.name))));
        let associated = associated.filter(|(_, fixed)| !fixed.contains(Contains::OPENED)).collect();
        match self.superclass_of(generics, ty) {
            Some(class) if protocols.is_empty() => class,
            superclass => Type::new(TypeKind::Existential(Existential { protocols, superclass, associated })),
        }
    }
}
