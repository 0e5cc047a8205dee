//! The checker's answers to flow checking and emission.

use silo_ir::{Diagnostic, SourceMap, Symbol, Type};

use super::index::{FuncSource, ValueName};
use super::{Checker, special};
use crate::syntax::ast::DeclKind;
use crate::typed::*;

const ACYCLIC: &str = "only inference asks for a declaration while resolving it";

impl Checker<'_> {
    /// The bodies in the files for which `is_wanted` holds.
    fn bodies(&self, is_wanted: impl Fn(silo_ir::Span) -> bool) -> Vec<BodyId> {
        let mut bodies = Vec::new();
        let defaults = |member, params: &[crate::syntax::ast::Parameter]| {
            let with_default = (0..).zip(params).filter(|&(position, param)| {
                param.default.is_some() && self.own_type_of_default(member, position).is_none()
            });
            with_default.map(|(position, _)| BodyId::Default(member, position)).collect::<Vec<_>>()
        };
        for (id, entry) in self.index.funcs.iter().filter(|(_, entry)| is_wanted(entry.decl.span)) {
            if let FuncSource::Written(function) = entry.source {
                bodies.extend(function.body.map(|_| BodyId::Func(id)));
                bodies.extend(defaults(Member::Func(id), function.parameters));
            }
        }
        for (id, entry) in self.index.storages.iter().filter(|(_, entry)| is_wanted(entry.decl.span)) {
            let written = entry.accessors().iter().filter(|accessor| accessor.body.is_some());
            bodies.extend(written.map(|accessor| BodyId::Accessor(id, accessor.kind)));
            bodies.extend((entry.has_initial() && !entry.is_top_level).then_some(BodyId::Initial(id)));
            if let DeclKind::Subscript(subscript) = entry.decl.kind {
                bodies.extend(defaults(Member::Storage(id), subscript.parameters));
            }
        }
        bodies
    }

    #[cfg(test)]
    pub fn library_bodies(&self) -> Vec<BodyId> {
        self.bodies(|span| self.index.is_library(span))
    }

    /// Each requirement that a type of the library must meet.
    #[cfg(test)]
    pub fn library_obligations(&self) -> Vec<(Symbol, Member)> {
        let types =
            self.index.types.iter().filter(|(_, entry)| entry.kind() != crate::syntax::ast::NominalKind::Protocol);
        let conformances =
            types.flat_map(|(&nominal, entry)| entry.protocols.iter().map(move |stated| (nominal, stated)));
        conformances
            .filter(|&(_, (_, &context))| self.index.is_library(self.index.contexts[context].decl.span))
            .flat_map(|(nominal, (protocol, _))| {
                self.index.types[protocol].members.iter().map(move |&member| (nominal, member))
            })
            .collect()
    }

    pub(super) fn register_opaque(&self, ty: Type, owner: BodyId) {
        if let Some((name, _)) = ty.as_nominal() {
            self.known.opaque_owners.get(name, || (owner, ty));
        }
    }

    /// The type behind an opaque type, in terms of its owner's generic parameters.
    pub(super) fn underlying(&self, opaque: Symbol) -> Type {
        self.known.revealed.get(opaque, || {
            let found = self.known.opaque_owners.find(&opaque).and_then(|(owner, ty)| self.infer_underlying(owner, ty));
            found.unwrap_or(special::invalid())
        })
    }
}

impl Program for Checker<'_> {
    fn sources(&self) -> &SourceMap {
        self.sources
    }

    fn nominal(&self, name: Symbol) -> &Nominal {
        self.index.types[&name].resolved.get(|| self.resolve_nominal(name)).expect(ACYCLIC)
    }

    fn cases(&self, ty: Type) -> Option<&[silo_ir::Case]> {
        let (name, _) = ty.as_nominal().filter(|_| self.kind_of(ty) == Some(crate::typed::NominalKind::Enum))?;
        Some(&self.nominal(name).cases)
    }

    fn func(&self, id: FuncId) -> &Func {
        &self.resolved_func(id).expect(ACYCLIC).0
    }

    fn storage(&self, id: StorageId) -> &Storage {
        &self.resolved_storage(id).expect(ACYCLIC).0
    }

    fn user_bodies(&self) -> Vec<BodyId> {
        std::iter::once(BodyId::Main).chain(self.bodies(|span| !self.index.is_library(span))).collect()
    }

    fn body(&self, id: BodyId) -> Result<Body, Vec<Diagnostic>> {
        self.check_body(id)
    }

    fn protocols_of(&self, nominal: Symbol) -> Vec<Symbol> {
        self.index.types[&nominal].protocols.keys().copied().collect()
    }

    fn conformance(&self, nominal: Symbol, protocol: Symbol) -> Conformance {
        let context = self.index.types[&nominal].protocols[&protocol];
        let declared = self.index.types[&protocol].associated_types.iter().map(|associated| associated.name.name);
        Conformance {
            conditions: self.conditions_of(context).to_vec(),
            associated_types: declared
                .map(|name| (name, self.associated_type(nominal, name).unwrap_or(special::invalid())))
                .collect(),
        }
    }

    fn witness(&self, nominal: Symbol, requirement: Member) -> Result<Witness, Diagnostic> {
        self.known.witnesses.get((nominal, requirement), || self.find_witness(nominal, requirement))
    }

    fn library_function(&self, name: &str) -> FuncId {
        match self.index.library.values_named(Symbol::new(name)) {
            [ValueName::Member(Member::Func(id)), ..] => *id,
            _ => panic!("the library has no function '{name}'"),
        }
    }

    fn substitute(&self, ty: Type, args: &[Type]) -> Type {
        self.substitute_in(&self.no_generics, ty, args)
    }

    fn reveal(&self, ty: Type) -> Type {
        if !special::any_part(ty, &mut |part| special::opaque_constraint(part).is_some()) {
            return ty;
        }
        let revealed = special::replace_parts(ty, &mut |part| {
            let (name, args) = part.as_nominal().filter(|_| special::opaque_constraint(part).is_some())?;
            Some(self.reveal(self.underlying(name).replace_params(&args[1..])))
        });
        if revealed == ty { ty } else { self.normalise(&self.no_generics, revealed) }
    }
}
