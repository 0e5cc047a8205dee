//! No two declarations in one scope look the same to their users.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use silo_ir::{Diagnostic, FileId, Requirement, Symbol, Type, sym};

use super::has_invalid_type;
use crate::check::Checker;
use crate::check::index::FuncSource;
use crate::syntax::ast::{Ident, Modifiers};
use crate::typed::{Dispatch, Member, Passing};

/// All that tells overloads apart.
#[derive(PartialEq, Eq, Hash)]
struct Signature<'a> {
    name: Symbol,
    owner: Option<Symbol>,
    is_static: bool,
    is_requirement: bool,
    is_postfix: bool,
    /// The file that it is private to.
    file: Option<FileId>,
    generic_count: usize,
    requirements: &'a [Requirement],
    /// With whether each is `inout`, variadic and an autoclosure.
    params: Vec<(Option<Symbol>, Type, [bool; 3])>,
    /// Variables cannot be overloaded by their types.
    result: Option<Type>,
}

impl Checker<'_> {
    pub(super) fn validate_uniqueness(&self, members: &[Member]) {
        self.validate_keys(members.iter().filter_map(|&member| self.overload_signature(member)));
    }

    pub(super) fn validate_distinct(&self, names: impl Iterator<Item = Ident>) {
        self.validate_keys(names.filter(|name| name.name != sym!("_")).map(|name| (name.name, name)));
    }

    fn validate_keys<K: Hash + Eq>(&self, declarations: impl Iterator<Item = (K, Ident)>) {
        let mut seen = FxHashMap::default();
        for (key, Ident { name, span }) in declarations {
            if let Some(first) = seen.insert(key, span) {
                let error = Diagnostic::error(span, format!("'{name}' is declared twice"));
                self.report(error.with_note(first, "it is also declared here"));
            }
        }
    }

    fn overload_signature(&self, member: Member) -> Option<(Signature<'_>, Ident)> {
        let (header, _) = self.header(member).filter(|(header, _)| !has_invalid_type(header))?;
        let modifiers = self.index.access_of(member);
        let is_variable = match member {
            Member::Func(id) if !matches!(self.index.funcs[id].source, FuncSource::Written(_)) => return None,
            Member::Func(_) => false,
            Member::Storage(id) => self.index.storages[id].variable().is_some(),
        };
        let signature = Signature {
            name: header.name,
            owner: header.owner.map(|owner| owner.nominal),
            is_static: header.owner.is_some_and(|owner| owner.is_static),
            is_requirement: header.dispatch == Dispatch::Witness,
            is_postfix: modifiers.contains(Modifiers::POSTFIX),
            file: modifiers.intersects(Modifiers::PRIVATE | Modifiers::FILEPRIVATE).then_some(header.span.file),
            generic_count: header.generics.names.len(),
            requirements: &header.generics.requirements,
            params: header
                .params
                .iter()
                .map(|param| {
                    (param.label, param.ty, [param.passing == Passing::Inout, param.is_variadic, param.is_autoclosure])
                })
                .collect(),
            result: (!is_variable).then_some(header.result),
        };
        Some((signature, Ident { name: header.name, span: header.span }))
    }
}
