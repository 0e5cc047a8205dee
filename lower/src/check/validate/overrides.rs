//! A member says `override` exactly when it overrides, and keeps the promises of what it overrides.

use silo_ir::{Diagnostic, Symbol, sym};

use super::{first_broken, has_invalid_type};
use crate::check::Checker;
use crate::check::index::FuncSource;
use crate::syntax::ast::{AccessorKind, Modifiers, NominalKind};
use crate::typed::{FuncId, FuncKind, Member, Program};

impl Checker<'_> {
    pub(super) fn validate_override(&self, member: Member) {
        let (decl, context) = self.index.declaration_of(member);
        let is_implicit =
            matches!(member, Member::Func(id) if !matches!(self.index.funcs[id].source, FuncSource::Written(_)));
        let in_class = context.is_some_and(|context| self.index.entry_of(context).kind() == NominalKind::Class);
        let Some((header, _)) = self.header(member).filter(|_| in_class && !is_implicit) else { return };
        let name = header.name;
        let Some(base) = header.overrides else {
            if decl.modifiers.contains(Modifiers::OVERRIDE) && !has_invalid_type(header) {
                self.refuse(header.span, format!("'{name}' does not override any member of a superclass"));
            }
            return;
        };
        if let Some(fault) = self.override_fault(member, base, name).or_else(|| self.broken_promise(member, base)) {
            let overridden = self.header(base).map(|(header, _)| header.span);
            self.report(
                Diagnostic::error(header.span, format!("'{name}' {fault}")).with_note(overridden, "it overrides this"),
            );
        }
    }

    fn override_fault(&self, member: Member, base: Member, name: Symbol) -> Option<&'static str> {
        let [own, theirs] = [member, base].map(|member| self.index.declaration_of(member).0.modifiers);
        let in_extension = |member| {
            self.index.declaration_of(member).1.is_some_and(|context| self.index.contexts[context].is_extension())
        };
        let is_required = matches!(base, Member::Func(id) if self.is_required(id));
        first_broken(&[
            (
                is_required && !own.contains(Modifiers::REQUIRED),
                "overrides a required initializer, so it must be 'required'",
            ),
            (theirs.intersects(Modifiers::FINAL | Modifiers::STATIC), "overrides a member that is 'final' or 'static'"),
            (
                !is_required && !own.contains(Modifiers::OVERRIDE),
                "overrides a member of a superclass, so it must say 'override'",
            ),
            (
                name != sym!("init") && (in_extension(member) || in_extension(base)),
                "cannot override in or from an extension",
            ),
        ])
    }

    fn broken_promise(&self, member: Member, base: Member) -> Option<&'static str> {
        match (member, base) {
            (Member::Func(own), Member::Func(theirs)) => {
                let (own, theirs) = (self.func(own), self.func(theirs));
                let can_fail = |kind| matches!(kind, FuncKind::Initialiser { is_failable: true, .. });
                first_broken(&[
                    (own.throws && !theirs.throws, "cannot throw: it overrides a function that does not"),
                    (
                        can_fail(own.kind) && !can_fail(theirs.kind),
                        "cannot be failable: it overrides an initializer that is not",
                    ),
                ])
            }
            (Member::Storage(id), Member::Storage(theirs)) => {
                let (own, theirs) = (self.storage(id), self.storage(theirs));
                let only_observes = self.index.storages[id].accessor(AccessorKind::Get).is_none();
                first_broken(&[
                    (own.throws && !theirs.throws, "cannot throw: it overrides a member that does not"),
                    (theirs.is_let, "cannot override a 'let' constant"),
                    (theirs.is_settable && !own.is_settable, "needs a setter: it overrides a member that has one"),
                    (only_observes && !theirs.is_settable, "cannot observe a property that has no setter"),
                ])
            }
            _ => Some("cannot override a different kind of member"),
        }
    }

    pub(super) fn is_required(&self, initialiser: FuncId) -> bool {
        match self.index.funcs[initialiser].source {
            FuncSource::Inherited(original) => self.is_required(original),
            _ => self.index.funcs[initialiser].decl.modifiers.contains(Modifiers::REQUIRED),
        }
    }

    /// A subclass that declares its own designated initialisers declares the required ones too.
    pub(super) fn validate_required_initialisers(&self, class: Symbol) {
        let entry = &self.index.types[&class];
        let Some(superclass) = entry.superclass else { return };
        let overridden: Vec<_> =
            self.index.initialisers(class).filter_map(|id| self.func(id).header.overrides).collect();
        for id in self.index.initialisers(superclass) {
            let modifiers = self.index.funcs[id].decl.modifiers;
            let is_inherited = modifiers.contains(Modifiers::CONVENIENCE) && entry.inherits_convenience;
            if self.is_required(id) && !is_inherited && !overridden.contains(&Member::Func(id)) {
                let name = entry.syntax.name;
                let error = Diagnostic::error(
                    entry.decl.span.last_byte(),
                    format!("'{}' must declare the 'required' initializer of '{superclass}'", name.name),
                );
                self.report(error.with_note(self.func(id).header.span, "it is required here"));
            }
        }
    }
}
