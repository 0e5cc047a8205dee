//! Finds the type that a conforming type gives to an associated type.

use silo_ir::{Contains, Requirement, Symbol, Type, TypeKind};

use super::scopes::walk_type;
use super::types::Mode;
use crate::check::generics::Generics;
use crate::check::index::{ContextId, ValueName};
use crate::check::{Checker, special};
use crate::syntax::ast::{self, DeclKind};
use crate::typed::{Header, Member};

struct Inference<'i, 'a> {
    checker: &'i Checker<'a>,
    nominal: Symbol,
    own: Type,
    name: Symbol,
    /// The protocols that the type conforms to, each before those that it refines.
    protocols: Vec<Symbol>,
    generics: &'i Generics,
}

impl Checker<'_> {
    /// In terms of the nominal type's own parameters.
    pub fn associated_type(&self, nominal: Symbol, name: Symbol) -> Option<Type> {
        let entry = self.index.types.get(&nominal)?;
        let infer = || {
            let declares = |protocol: &Symbol| {
                self.index.types[protocol].associated_types.iter().any(|each| each.name.name == name)
            };
            let context = entry.protocols.iter().find(|(protocol, _)| declares(protocol)).map(|(_, &context)| context);
            let mut protocols: Vec<_> = entry.protocols.keys().copied().collect();
            protocols.sort_by_key(|protocol| std::cmp::Reverse(self.index.types[protocol].protocols.len()));
            let generics = &self.generics_of(context);
            let inference =
                Inference { checker: self, nominal, own: self.self_type(nominal), name, protocols, generics };
            // A generic parameter of the same name is the witness only if no member says otherwise.
            let is_settled = !entry.names.types_named(name).is_empty() || self.index.is_library(entry.decl.span);
            (is_settled.then(|| inference.declared(context)).flatten())
                .or_else(|| inference.by_members(&[nominal]))
                .or_else(|| inference.declared(context))
                .or_else(|| inference.by_same_type_rules())
                .or_else(|| inference.by_default())
                .or_else(|| inference.by_members(&inference.protocols))
        };
        *entry.witnesses.get(&name)?.get(infer)?
    }
}

impl Inference<'_, '_> {
    /// A nested type, alias or generic parameter of that name.
    fn declared(&self, context: Option<ContextId>) -> Option<Type> {
        let index = &self.checker.index;
        let declares = |owner: Symbol| {
            !index.types[&owner].names.types_named(self.name).is_empty()
                || index.types[&owner].param_names.contains(&self.name)
        };
        let name = ast::Ident { name: self.name, span: index.types[&self.nominal].syntax.name.span };
        let resolver = self.checker.resolver(context, self.generics, Mode::Declaration);
        index.lineage(self.nominal).any(declares).then(|| resolver.lookup_member(self.own, name).ok()?)?
    }

    fn path(&self) -> Type {
        Type::param(0).member(self.name)
    }

    /// A type of a protocol as it is for the conforming type, unless it depends on what is being inferred.
    fn specialise(&self, ty: Type) -> Option<Type> {
        let ty = self.checker.substitute_in(self.generics, ty, &[self.own]);
        let mut is_unresolved = |part: Type| matches!(part.kind(), TypeKind::Member { base, .. } if base.as_nominal().is_some() && special::opaque_constraint(*base).is_none());
        (!ty.contains(Contains::MEMBER) || !special::any_part(ty, &mut is_unresolved)).then_some(ty)
    }

    /// Reads the type off a member of one of `owners` that meets a requirement which mentions it.
    fn by_members(&self, owners: &[Symbol]) -> Option<Type> {
        let index = &self.checker.index;
        // Until the associated type is known, its name means the global type or the generic parameter, if there is one.
        let is_global = [&index.user, &index.library].iter().any(|names| !names.types_named(self.name).is_empty())
            || index.types[&self.nominal].param_names.contains(&self.name);
        let requirements = self.protocols.iter().rev().flat_map(|protocol| &index.types[protocol].members);
        requirements.filter(|&&requirement| self.names_it(requirement)).find_map(|&requirement| {
            let (wanted, _) = self.checker.header(requirement)?;
            let owners = owners.iter().flat_map(|&owner| index.lineage(owner));
            owners.flat_map(|owner| index.types[&owner].names.values_named(wanted.name)).find_map(
                |value| match *value {
                    ValueName::Member(member) if is_global || !self.names_it(member) => self.read_off(wanted, member),
                    _ => None,
                },
            )
        })
    }

    /// Whether a member's signature spells the associated type's name.
    fn names_it(&self, member: Member) -> bool {
        let (params, result) = match self.checker.index.declaration_of(member).0.kind {
            DeclKind::Function(function) => (function.parameters, function.result),
            DeclKind::Subscript(subscript) => (subscript.parameters, Some(subscript.result)),
            DeclKind::Variable(variable) => (&[][..], variable.ty),
            _ => return false,
        };
        let is_self =
            |base: &ast::Type| matches!(base.kind, ast::TypeKind::Named { name, .. } if name.name.as_str() == "Self");
        let mut found = false;
        for ty in params.iter().filter_map(|param| param.ty).chain(result) {
            walk_type(ty, &mut |part| {
                found |= matches!(part.kind, ast::TypeKind::Named { base, name, .. } if name.name == self.name && base.is_none_or(is_self));
            });
        }
        found
    }

    fn read_off(&self, wanted: &Header, member: Member) -> Option<Type> {
        let (found, _) = self.checker.header(member)?;
        let (wanted_owner, owner) = (wanted.owner?, found.owner?);
        let labels = |header: &Header| header.params.iter().map(|param| param.label).collect::<Vec<_>>();
        let own_count = |header: &Header, outer: u32| header.generics.names.len() - outer as usize;
        let in_protocol = owner.self_type == Type::param(0);
        // A member that is there only if the associated type is some type is a reason for it to be that type.
        let fixes_it = |each: &Requirement| matches!(*each, Requirement::Same(left, right) if left == self.path() || right == self.path());
        let conditions: Vec<_> = found.generics.requirements.iter().copied().filter(|each| !fixes_it(each)).collect();
        if labels(wanted) != labels(found)
            || wanted_owner.is_static != owner.is_static
            || own_count(wanted, 1) != own_count(found, owner.generic_count)
            || found.dispatch == crate::typed::Dispatch::Witness
            || in_protocol && !self.checker.all_hold(self.generics, &conditions, &[self.own])
        {
            return None;
        }
        let mut ancestors = self.checker.ancestry(self.generics, self.own).filter_map(Type::as_nominal);
        let args = ancestors.find(|(name, _)| *name == owner.nominal).map_or(vec![self.own], |(_, args)| args.to_vec());
        let types =
            |header: &Header| header.params.iter().map(|param| param.ty).chain([header.result]).collect::<Vec<_>>();
        let mut answer = None;
        for (pattern, actual) in types(wanted).into_iter().zip(types(found)) {
            let actual = self.checker.substitute_in(self.generics, actual, &args);
            if special::mentions(pattern, self.path()) {
                answer = answer.or(Some(special::counterpart(pattern, self.path(), actual)?));
            } else if own_count(wanted, 1) == 0
                && wanted.name.as_str() != "init"
                && self.specialise(pattern).is_some_and(|ty| ty != actual)
            {
                return None;
            }
        }
        answer
    }

    fn by_same_type_rules(&self) -> Option<Type> {
        let rules = self.protocols.iter().flat_map(|&protocol| self.checker.protocol_signature(protocol));
        rules.into_iter().find_map(|&rule| match rule {
            Requirement::Same(left, right) if left == self.path() => self.specialise(right),
            Requirement::Same(left, right) if right == self.path() && !special::mentions(left, right) => {
                self.specialise(left)
            }
            _ => None,
        })
    }

    fn by_default(&self) -> Option<Type> {
        self.protocols.iter().find_map(|protocol| {
            let entry = &self.checker.index.types[protocol];
            let default =
                entry.associated_types.iter().find(|each| each.name.name == self.name).and_then(|each| each.default);
            let alias = entry.names.types_named(self.name).iter().find_map(|meaning| match *meaning {
                crate::check::index::TypeName::Alias(id) => Some(self.checker.index.aliases[id].syntax.ty),
                _ => None,
            });
            let context = Some(entry.context());
            let generics = self.checker.generics_of(context);
            self.specialise(
                self.checker.resolver(context, &generics, Mode::Declaration).resolve_or_report(default.or(alias)?),
            )
        })
    }
}
