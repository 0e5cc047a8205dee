//! Structs, enums, classes and aliases as wholes.

use rustc_hash::FxHashSet;
use silo_ir::Symbol;

use super::first_broken;
use crate::check::Checker;
use crate::check::declare::Mode;
use crate::check::index::{TypeEntry, ValueName, is_static};
use crate::syntax::ast::{self, ExprKind, Modifiers, NominalKind};
use crate::typed::{Member, Program};

impl Checker<'_> {
    pub(super) fn validate_nominals(&self) {
        for (&name, entry) in self.index.types.iter().filter(|(_, entry)| self.index.is_user(entry.decl.span)) {
            self.validate_distinct(entry.syntax.generics.parameters.iter().copied());
            let ast::Ident { name: written, span } = entry.syntax.name;
            let has = |modifiers| entry.decl.modifiers.intersects(modifiers);
            let fault = first_broken(&[
                (has(Modifiers::FINAL) && entry.kind() != NominalKind::Class, "cannot be 'final': it is not a class"),
                (
                    has(Modifiers::INDIRECT) && entry.kind() != NominalKind::Enum,
                    "cannot be 'indirect': it is not an enum",
                ),
                (is_static(entry.decl), "is a type, so it cannot be 'static'"),
            ]);
            fault.into_iter().for_each(|fault| self.refuse(span, format!("'{written}' {fault}")));
            if let Some(fault) = self.size_fault(self.self_type(name), Some(name)) {
                self.refuse(self.cyclic_property(name).unwrap_or(span), format!("'{written}' {fault}"));
            }
            match entry.kind() {
                NominalKind::Class => self.validate_class(name, entry),
                NominalKind::Enum => self.validate_cases(name, entry),
                NominalKind::Protocol => self.validate_protocol(name, entry),
                NominalKind::Struct => {}
            }
        }
        for alias in
            self.index.aliases.values().filter(|alias| !alias.is_local && self.index.is_user(alias.syntax.name.span))
        {
            let generics = self.generics_of(alias.context);
            if let Err(fault) = self.resolver(alias.context, &generics, Mode::Inferring).lookup(alias.syntax.name) {
                self.report(fault);
            }
        }
    }

    fn validate_protocol(&self, name: Symbol, entry: &TypeEntry<'_>) {
        self.protocol_signature(name);
        let is_declared = |name| entry.witnesses.contains_key(&name) || !entry.names.types_named(name).is_empty();
        for primary in entry.syntax.generics.parameters.iter().filter(|primary| !is_declared(primary.name)) {
            self.refuse(primary.span, format!("'{name}' has no associated type '{}'", primary.name));
        }
    }

    fn validate_class(&self, name: Symbol, entry: &TypeEntry<'_>) {
        self.nominal(name);
        let unset = self.index.stored(name).map(|id| &self.index.storages[id]).find(|field| !field.has_initial());
        match unset.filter(|_| self.index.designated(name).is_empty()) {
            Some(field) => {
                let (class, field) = (entry.syntax.name, field.name.name);
                self.refuse(class.span, format!("class '{}' has no initializer to give '{field}' a value", class.name));
            }
            None => self.validate_required_initialisers(name),
        }
    }

    fn validate_cases(&self, name: Symbol, entry: &TypeEntry<'_>) {
        let cases = || entry.cases.iter().map(|&(_, case)| case);
        self.validate_distinct(cases().filter(|case| case.payload.is_empty()).map(|case| case.name));
        let generics = self.generics_of(Some(entry.context()));
        let inherited =
            entry.syntax.inherited.iter().take(1).flat_map(|first| self.index.nominals_named(first, entry.parent));
        let raw_type = inherited.into_iter().find(|raw| self.index.types[raw].kind() == NominalKind::Struct);
        let mut raw_values = FxHashSet::default();
        let mut next = 0_i128;
        for (case, resolved) in cases().zip(&self.nominal(name).cases) {
            resolved.payload.into_iter().for_each(|payload| self.validate_type(&generics, payload, case.name.span));
            let raw_value = match case.raw_value.map(|value| value.kind) {
                Some(ExprKind::Integer { magnitude, negative }) => {
                    next = if negative { (magnitude as i128).wrapping_neg() } else { magnitude as i128 };
                    Some(next.to_string())
                }
                Some(ExprKind::Float { double, .. }) => Some(double.to_string()),
                Some(ExprKind::String(text)) => Some(text.to_owned()),
                Some(ExprKind::Bool(value)) => Some(value.to_string()),
                Some(_) => None,
                None if raw_type.is_some_and(|raw| raw.as_str() == "String") => Some(case.name.name.to_string()),
                None => Some(next.to_string()),
            };
            next = next.wrapping_add(1);
            let is_static_variable = |value: &ValueName| match *value {
                ValueName::Member(Member::Storage(id)) => is_static(self.index.storages[id].decl),
                _ => false,
            };
            let fault = first_broken(&[
                (raw_type.is_none() && case.raw_value.is_some(), "cannot have a raw value: its enum has no raw type"),
                (raw_type.is_some() && !case.payload.is_empty(), "cannot have a payload: its enum has a raw type"),
                (raw_value.is_none(), "must have a literal as its raw value"),
                (raw_type.is_some() && !raw_values.insert(raw_value), "has the same raw value as an earlier one"),
                (
                    case.payload.is_empty() && entry.names.values_named(case.name.name).iter().any(is_static_variable),
                    "has the name of a static property",
                ),
            ]);
            fault
                .into_iter()
                .for_each(|fault| self.refuse(case.name.span, format!("case '{}' {fault}", case.name.name)));
        }
    }
}
