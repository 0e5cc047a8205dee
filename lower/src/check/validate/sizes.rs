//! Every value has a size, and every opaque type stands for something.

use rustc_hash::FxHashSet;
use silo_ir::{Span, Symbol, Type};

use crate::check::limits::{MAX_DEPTH, MAX_VALUE_SIZE};
use crate::check::{Checker, special};
use crate::syntax::ast::NominalKind;
use crate::typed::{BodyId, Header, Member, Program};

enum Unbounded {
    /// It holds a value of this type, which holds itself.
    Cycle(Symbol),
    TooDeep,
    TooLarge,
}

impl Checker<'_> {
    /// What is wrong with the size of `ty`. A cycle counts only if it is that of the type being `declared`.
    pub(super) fn size_fault(&self, ty: Type, declared: Option<Symbol>) -> Option<String> {
        match self.measure(ty, declared, &mut Vec::new()).err()? {
            Unbounded::Cycle(name) if Some(name) != declared => None,
            Unbounded::TooDeep if declared.is_none() => None,
            Unbounded::Cycle(_) if self.kind_of(ty) == Some(NominalKind::Enum) => {
                Some("holds itself, so it must be 'indirect'".to_owned())
            }
            Unbounded::Cycle(_) => Some("cannot have a stored property that holds it by value".to_owned()),
            Unbounded::TooDeep => Some(format!("nests values past the limit of {MAX_DEPTH} levels")),
            Unbounded::TooLarge => Some(format!("holds more values than the limit of {MAX_VALUE_SIZE}")),
        }
    }

    /// Where the stored property is declared through which a struct holds itself.
    pub(super) fn cyclic_property(&self, name: Symbol) -> Option<Span> {
        let holds_it = |header: &&Header| {
            let size = self.measure(header.result, Some(name), &mut vec![self.self_type(name)]);
            matches!(size, Err(Unbounded::Cycle(held)) if held == name)
        };
        self.index.stored(name).map(|id| &self.storage(id).header).find(holds_it).map(|header| header.span)
    }

    /// Counts all that `ty` holds by value. `holders` are the types that hold it.
    fn measure(&self, ty: Type, root: Option<Symbol>, holders: &mut Vec<Type>) -> Result<u32, Unbounded> {
        if let Some(size) = self.known.value_sizes.find(&ty) {
            return Ok(size);
        }
        let parts: Vec<Type> = match (ty.as_nominal(), self.kind_of(ty)) {
            _ if holders.len() > MAX_DEPTH => return Err(Unbounded::TooDeep),
            (Some((name, _)), _) if Some(name) == root && !holders.is_empty() || holders.contains(&ty) => {
                return Err(Unbounded::Cycle(name));
            }
            (Some((name, args)), Some(NominalKind::Struct | NominalKind::Enum)) => {
                let nominal = self.nominal(name);
                let fields = nominal.stored.iter().map(|&id| self.storage(id).header.result);
                let payloads = nominal.cases.iter().filter(|case| !case.is_indirect).filter_map(|case| case.payload);
                fields.chain(payloads).map(|part| self.substitute(part, args)).collect()
            }
            _ => ty.as_tuple().unwrap_or_default().iter().map(|element| element.ty).collect(),
        };
        holders.push(ty);
        let size = parts.into_iter().try_fold(1, |size, part| {
            Some(size + self.measure(part, root, holders)?)
                .filter(|&size| size <= MAX_VALUE_SIZE)
                .ok_or(Unbounded::TooLarge)
        })?;
        holders.pop();
        Ok(self.known.value_sizes.get(ty, || size))
    }

    pub(super) fn validate_opaque_types(&self) {
        for (owner, ty) in self.known.opaque_owners.values() {
            let member = match owner {
                BodyId::Func(id) => Member::Func(id),
                BodyId::Accessor(id, _) => Member::Storage(id),
                _ => continue,
            };
            if let (Some((header, _)), Some((name, _))) = (self.header(member), ty.as_nominal())
                && self.index.is_user(header.span)
                && self.hides(name, name, &mut FxHashSet::default())
            {
                self.refuse(
                    header.span,
                    format!("the opaque result of '{}' is defined in terms of itself", header.name),
                );
            }
        }
    }

    /// Whether revealing `opaque` leads to `sought`.
    fn hides(&self, opaque: Symbol, sought: Symbol, seen: &mut FxHashSet<Symbol>) -> bool {
        special::any_part(self.underlying(opaque), &mut |part| {
            let inner = special::opaque_constraint(part).and(part.as_nominal());
            inner.is_some_and(|(name, _)| name == sought || seen.insert(name) && self.hides(name, sought, seen))
        })
    }
}
