//! The members that a name can mean on a type.

use std::sync::Arc;

use silo_ir::{Symbol, Type, sym};

use super::Checker;
use super::generics::{Generics, is_abstract};
use super::index::{ValueName, is_static};
use crate::syntax::ast::{self, Modifiers, NominalKind};
use crate::typed::{FuncId, Member};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fixity {
    Prefix,
    Infix,
    Postfix,
}

pub fn is_operator(name: Symbol) -> bool {
    name.as_str().starts_with(|first| first == '.' || crate::syntax::is_operator_character(first))
}

impl Checker<'_> {
    /// Static and instance members alike. Only a type that is abstract or existential has protocols' requirements.
    pub(super) fn members_named(&self, generics: &Generics, ty: Type, name: Symbol) -> Vec<ValueName> {
        let mut found = Vec::new();
        for owner in self.ancestry(generics, ty) {
            if is_abstract(owner) || owner.as_existential().is_some() {
                let protocols = self.protocols_of_abstract(generics, owner);
                found.extend(
                    protocols
                        .iter()
                        .filter_map(|protocol| self.index.types.get(protocol))
                        .flat_map(|entry| entry.names.values_named(name)),
                );
            } else if let Some((nominal, _)) =
                owner.as_nominal().filter(|(nominal, _)| self.index.types.contains_key(nominal))
            {
                let stated = found.len();
                for &value in self.nominal_members(nominal, name).iter() {
                    if !found[..stated].contains(&value) {
                        found.push(value);
                    }
                }
                break;
            }
        }
        found
    }

    fn nominal_members(&self, nominal: Symbol, name: Symbol) -> Arc<[ValueName]> {
        self.known.members.get((nominal, name), || {
            let (mut found, mut overridden) = (Vec::new(), Vec::new());
            let mut inherits_initialisers = true;
            for (depth, owner) in self.index.lineage(nominal).enumerate() {
                let entry = &self.index.types[&owner];
                for &value in entry.names.values_named(name) {
                    if let ValueName::Member(member) = value {
                        let is_convenience =
                            self.index.declaration_of(member).0.modifiers.contains(Modifiers::CONVENIENCE);
                        let header = entry.superclass.and_then(|_| self.header(member));
                        overridden.extend(header.and_then(|(header, _)| header.overrides));
                        let is_inherited =
                            name != sym!("init") || depth == 0 || inherits_initialisers && is_convenience;
                        if !is_inherited || overridden.contains(&member) {
                            continue;
                        }
                    }
                    found.push(value);
                }
                inherits_initialisers &= entry.inherits_convenience;
            }
            for protocol in self.index.lineage(nominal).flat_map(|owner| self.index.types[&owner].protocols.keys()) {
                for &value in self.index.types[protocol].names.values_named(name) {
                    if self.is_in_extension(value) && !found.contains(&value) {
                        found.push(value);
                    }
                }
            }
            found.into()
        })
    }

    pub(super) fn is_in_extension(&self, value: ValueName) -> bool {
        let ValueName::Member(member) = value else { return false };
        self.index.declaration_of(member).1.is_some_and(|context| self.index.contexts[context].is_extension())
    }

    pub(super) fn is_in_protocol(&self, member: Member) -> bool {
        self.index
            .declaration_of(member)
            .1
            .is_some_and(|context| self.index.entry_of(context).kind() == NominalKind::Protocol)
    }

    /// Whether it is a member of the type itself rather than of an instance.
    pub(super) fn is_static_member(&self, value: ValueName, name: Symbol) -> bool {
        match value {
            ValueName::Case { .. } => true,
            ValueName::Member(member) => name == sym!("init") || is_static(self.index.declaration_of(member).0),
        }
    }

    pub(super) fn is_initialiser(&self, member: Member) -> bool {
        self.header(member).is_some_and(|(header, _)| header.name == sym!("init"))
    }

    pub(super) fn fixity(&self, id: FuncId) -> Fixity {
        match self.index.funcs[id].decl.modifiers {
            modifiers if modifiers.contains(Modifiers::PREFIX) => Fixity::Prefix,
            modifiers if modifiers.contains(Modifiers::POSTFIX) => Fixity::Postfix,
            _ => Fixity::Infix,
        }
    }

    pub(super) fn is_library_member(&self, member: Member) -> bool {
        self.index.is_library(self.index.declaration_of(member).0.span)
    }

    /// The library's own members start with an underscore, or else their first label does.
    pub(super) fn is_hidden(&self, value: ValueName, name: ast::Ident) -> bool {
        let ValueName::Member(member) = value else { return false };
        let label = || match member {
            Member::Func(id) => self.index.written(id)?.parameters.first()?.label,
            Member::Storage(_) => None,
        };
        self.index.is_user(name.span)
            && self.is_library_member(member)
            && std::iter::once(name.name).chain(label()).any(|name| name.as_str().starts_with('_'))
    }

    /// Whether the type of a variable or the result of a function is written `T!`.
    pub(super) fn is_implicitly_unwrapped(&self, member: Member) -> bool {
        self.written_result(member).is_some_and(ast::Type::is_implicitly_unwrapped)
    }

    /// Whether the result is written `Self` or `Self?`, which in a class is the receiver's own class.
    pub(super) fn returns_dynamic_self(&self, member: Member) -> bool {
        self.written_result(member).is_some_and(|ty| {
            let ty = if let ast::TypeKind::Optional(wrapped) = ty.kind { wrapped } else { ty };
            matches!(ty.kind, ast::TypeKind::Named { base: None, name, .. } if name.name == sym!("Self"))
        })
    }

    fn written_result(&self, member: Member) -> Option<&ast::Type<'_>> {
        match self.index.declaration_of(member).0.kind {
            ast::DeclKind::Variable(variable) => variable.ty,
            ast::DeclKind::Function(function) => function.result,
            ast::DeclKind::Subscript(subscript) => Some(subscript.result),
            _ => None,
        }
    }
}
