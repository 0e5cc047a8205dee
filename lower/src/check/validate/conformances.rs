//! What stands after the colon of a type or an extension, and whether the type lives up to it.

use silo_ir::{Diagnostic, Requirement, Span, Symbol, sym};

use super::{first_broken, has_invalid_type, is_invalid};
use crate::check::Checker;
use crate::check::declare::Mode;
use crate::check::index::{ContextId, ValueName};
use crate::syntax::ast::{self, Modifiers, NominalKind};
use crate::typed::{Member, Program};

impl Checker<'_> {
    pub(super) fn validate_conformances(&self, context: ContextId) {
        self.validate_inheritance_clause(context);
        let entry = self.index.entry_of(context);
        let nominal = self.index.contexts[context].nominal;
        if entry.kind() == NominalKind::Protocol {
            return;
        }
        let span =
            if context == entry.context() { entry.syntax.name.span } else { self.index.contexts[context].decl.span };
        let protocols = entry.protocols.iter().filter(|(_, stated)| **stated == context).map(|(&protocol, _)| protocol);
        // Those that a protocol refines come first, because a fault in them spreads to it.
        let mut protocols: Vec<_> = protocols.collect();
        protocols.sort_by_key(|protocol| self.index.types[protocol].protocols.len());
        let mut faults =
            protocols.into_iter().map(|protocol| self.conformance_faults(nominal, protocol, context, span));
        faults.find(|faults| !faults.is_empty()).into_iter().flatten().for_each(|fault| self.report(fault));
    }

    fn validate_inheritance_clause(&self, id: ContextId) {
        let (context, entry) = (&self.index.contexts[id], self.index.entry_of(id));
        let generics = self.generics_of(Some(id));
        let is_protocol = entry.kind() == NominalKind::Protocol;
        for (position, syntax) in context.inherited.iter().enumerate() {
            let ty = self.resolver(Some(id), &generics, Mode::Declaration).resolve_or_report(syntax);
            let is_first = position == 0 && !context.is_extension();
            let is_class = self.kind_of(ty) == Some(NominalKind::Class);
            let is_raw_type =
                is_first && entry.kind() == NominalKind::Enum && self.kind_of(ty) == Some(NominalKind::Struct);
            let protocols = ty.as_existential().map(|existential| &existential.protocols[..]);
            let is_inherited = |protocol: &Symbol| {
                *protocol != sym!("Sendable")
                    && self
                        .index
                        .lineage(context.nominal)
                        .skip(1)
                        .any(|ancestor| self.index.types[&ancestor].protocols.contains_key(protocol))
            };
            let fault = first_broken(&[
                (is_protocol && context.is_extension(), "an extension of a protocol cannot add a conformance"),
                (
                    is_class && !is_first && !is_protocol,
                    "a superclass must come first, in the declaration of the class",
                ),
                (protocols.is_none() && !is_class && !is_raw_type, "it is not a protocol or a class"),
                (!is_protocol && protocols == Some(&[sym!("AnyObject")]), "only a protocol can require it"),
                (
                    !is_protocol && protocols.is_some_and(|all| all.iter().any(is_inherited)),
                    "a superclass conforms to it already",
                ),
                (!is_protocol && self.is_stated_earlier(context.nominal, syntax), "it says so already"),
            ]);
            if let Some(fault) = fault.filter(|_| !is_invalid(ty)) {
                let name = self.sources.text(syntax.span);
                self.refuse(syntax.span, format!("'{}' cannot inherit from '{name}': {fault}", entry.syntax.name.name));
            }
            self.validate_type(&generics, ty, syntax.span);
        }
    }

    fn is_stated_earlier(&self, nominal: Symbol, syntax: &ast::Type) -> bool {
        let entry = &self.index.types[&nominal];
        let stated = entry.contexts.iter().flat_map(|&context| self.index.contexts[context].inherited);
        let named = |ty| self.index.nominals_named(ty, entry.parent);
        stated
            .take_while(|earlier| earlier.span != syntax.span)
            .any(|earlier| self.index.is_user(earlier.span) && named(earlier) == named(syntax))
    }

    fn conformance_faults(&self, nominal: Symbol, protocol: Symbol, context: ContextId, span: Span) -> Vec<Diagnostic> {
        let fault =
            |reason: String| Diagnostic::error(span, format!("'{nominal}' does not conform to '{protocol}': {reason}"));
        let required = &self.index.types[&protocol];
        let unmet = required
            .members
            .iter()
            .filter(|&&requirement| !self.has_invalid_candidate(nominal, requirement))
            .filter_map(|&requirement| match self.witness(nominal, requirement) {
                Ok(witness) if self.is_too_private(nominal, protocol, witness.member) => {
                    let header = self.header(witness.member)?.0;
                    let message =
                        format!("'{}' meets a requirement of '{protocol}', so it cannot be private", header.name);
                    Some(Diagnostic::error(header.span, message))
                }
                Ok(witness) if self.lacks_required(nominal, witness.member) => {
                    let message = format!("'init' meets a requirement of '{protocol}', so it must be 'required'");
                    Some(Diagnostic::error(self.header(witness.member)?.0.span, message))
                }
                Ok(_) => None,
                Err(missing) => Some(missing),
            });
        let unmet: Vec<_> = unmet.collect();
        let mut unknown = required.associated_types.iter().map(|associated| associated.name.name);
        match (unknown.find(|&name| self.associated_type(nominal, name).is_none()), unmet.is_empty()) {
            (Some(name), _) => {
                let notes = unmet.into_iter().flat_map(|missing| missing.notes).collect();
                return vec![Diagnostic { notes, ..fault(format!("nothing tells what its '{name}' is")) }];
            }
            (None, false) => return unmet,
            (None, true) => {}
        }
        let generics = self.generics_of(Some(context));
        let own = [self.normalise(&generics, self.self_type(nominal))];
        let requirements =
            self.protocol_signature(protocol).iter().map(|each| each.map(|ty| self.substitute_in(&generics, ty, &own)));
        let is_sound = |&(Requirement::Conforms(ty, _) | Requirement::Inherits(ty, _) | Requirement::Same(ty, _)): &Requirement| !is_invalid(ty);
        let broken = requirements.filter(is_sound).find(|&requirement| !self.holds(&generics, requirement));
        broken
            .map(|broken| fault(format!("it requires that {}", self.show_requirement(&generics, broken))))
            .into_iter()
            .collect()
    }

    /// Whether the requirement, or a member that may be meant to meet it, has a fault of its own.
    fn has_invalid_candidate(&self, nominal: Symbol, requirement: Member) -> bool {
        let Some((wanted, _)) = self.header(requirement) else { return true };
        let candidates =
            self.index.types[&nominal].names.values_named(wanted.name).iter().filter_map(|value| match *value {
                ValueName::Member(member) => Some(self.header(member)?.0),
                ValueName::Case { .. } => None,
            });
        candidates.chain([wanted]).any(has_invalid_type)
    }

    fn is_too_private(&self, nominal: Symbol, protocol: Symbol, witness: Member) -> bool {
        let (decl, context) = self.index.declaration_of(witness);
        let needed = self.index.reach_of_nominal(nominal).min(self.index.reach_of_nominal(protocol));
        self.index.is_user(decl.span) && self.index.reach_of(decl, context) < needed
    }

    fn lacks_required(&self, nominal: Symbol, witness: Member) -> bool {
        let (Member::Func(id), entry) = (witness, &self.index.types[&nominal]) else { return false };
        entry.kind() == NominalKind::Class
            && !entry.decl.modifiers.contains(Modifiers::FINAL)
            && self.func(id).header.name == sym!("init")
            && !self.is_in_protocol(witness)
            && !self.is_required(id)
    }
}
