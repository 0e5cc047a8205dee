//! The rules for the user's declarations. Resolution is lazy, so this is also what finds faults in those never used.

mod arithmetic;
mod bodies;
mod conformances;
mod duplicates;
mod members;
mod nominals;
mod overrides;
mod signatures;
mod sizes;

use silo_ir::{Diagnostic, Requirement, Span, Type};

use super::Checker;
use super::generics::Generics;
use super::special;
use crate::typed::{Header, Member};

impl Checker<'_> {
    /// Reports each fault, for [`Self::take_reported`].
    pub fn validate(&self) {
        let index = &self.index;
        let members = index.funcs.keys().map(Member::Func).chain(index.storages.keys().map(Member::Storage));
        let members: Vec<_> = members.filter(|&member| index.is_user(index.declaration_of(member).0.span)).collect();
        for &member in &members {
            self.validate_member(member);
            self.validate_signature(member);
            self.validate_override(member);
        }
        self.validate_uniqueness(&members);
        self.validate_nominals();
        self.validate_opaque_types();
        for context in index.contexts.keys().filter(|&context| index.is_user(index.contexts[context].decl.span)) {
            self.validate_conformances(context);
        }
    }

    fn refuse(&self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Every generic type in `ty` has arguments that meet its requirements.
    pub(super) fn validate_type(&self, generics: &Generics, ty: Type, span: Span) {
        // A type without arguments is measured where it is declared.
        if let Some(fault) = (ty.size() > 1).then(|| self.size_fault(ty, None)).flatten() {
            self.refuse(span, format!("this type {fault}"));
        }
        special::any_part(ty, &mut |part| {
            let unmet = self.requirements_within(generics, part).into_iter().find(|&each| !self.holds(generics, each));
            if let Some(requirement) = unmet.filter(|_| !is_invalid(part)) {
                let (ty, requirement) = (self.show(generics, part), self.show_requirement(generics, requirement));
                self.refuse(span, format!("'{ty}' requires that {requirement}"));
            }
            false
        });
    }

    fn show_requirement(&self, generics: &Generics, requirement: Requirement) -> String {
        let show = |ty| self.show(generics, ty);
        match requirement {
            Requirement::Conforms(ty, protocol) => format!("'{}' conform to '{protocol}'", show(ty)),
            Requirement::Inherits(ty, class) => format!("'{}' inherit from '{}'", show(ty), show(class)),
            Requirement::Same(left, right) => format!("'{}' be '{}'", show(left), show(right)),
        }
    }
}

/// Whether a fault in the type has been reported already.
fn is_invalid(ty: Type) -> bool {
    special::mentions(ty, special::invalid())
}

fn has_invalid_type(header: &Header) -> bool {
    header.params.iter().map(|param| param.ty).chain([header.result]).any(is_invalid)
}

/// The message of the first rule that is broken.
fn first_broken<'m>(rules: &[(bool, &'m str)]) -> Option<&'m str> {
    rules.iter().find(|(is_broken, _)| *is_broken).map(|(_, message)| *message)
}
