//! Whether a place may be changed.

use super::{Inference, error};
use crate::check::Checked;
use crate::syntax::ast::Modifiers;
use crate::typed::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    /// Of the whole place, which may be how a constant gets its value.
    Assign,
    /// Of a part of the place.
    Update,
    /// As an inout argument.
    Lend,
    /// As the receiver of a mutating method.
    Mutate,
}

impl Inference<'_> {
    pub(super) fn require_mutable(&self, place: &Expr, change: Change) -> Checked<()> {
        let within = if change == Change::Assign { Change::Update } else { change };
        let reason = match &place.kind {
            ExprKind::Discard => return Ok(()),
            ExprKind::Tuple(targets) if change == Change::Assign => {
                return targets.iter().try_for_each(|target| self.require_mutable(target, change));
            }
            ExprKind::Element(whole, _) if change == Change::Assign && self.is_initialised_by_parts(whole) => {
                return Ok(());
            }
            ExprKind::Element(whole, _) | ExprKind::Force(whole) | ExprKind::Bind(whole) | ExprKind::Open(whole) => {
                return self.require_mutable(whole, within);
            }
            &ExprKind::Local(id) => match self.local(id) {
                local if local.is_mutable || change == Change::Assign && self.names.assigned_later.contains(&id) => {
                    return Ok(());
                }
                local if Some(id) == self.self_local => match self.checker.is_reference(&self.generics, local.ty) {
                    true => "'self' is immutable in a class".to_owned(),
                    false => "'self' is immutable outside a 'mutating' method".to_owned(),
                },
                local => format!("'{}' is a constant", local.name),
            },
            ExprKind::Storage(access) => {
                let storage = self.checker.storage(access.id);
                let (name, restricted) = (storage.header.name, [Modifiers::PRIVATE_SET, Modifiers::FILEPRIVATE_SET]);
                match &access.receiver {
                    _ if change == Change::Assign && self.may_initialise(access) => return Ok(()),
                    _ if storage.is_let => format!("'{name}' is a constant"),
                    _ if !storage.is_settable => format!("'{name}' has no setter"),
                    _ if !self.checker.index.may_access(
                        Member::Storage(access.id),
                        restricted,
                        self.context,
                        place.span,
                    ) =>
                    {
                        format!("the setter of '{name}' is private")
                    }
                    Some(receiver) if storage.setter_mutates => return self.require_mutable(receiver, within),
                    _ => return Ok(()),
                }
            }
            _ => "it is not a variable".to_owned(),
        };
        let action = match change {
            Change::Assign | Change::Update => "cannot assign to this",
            Change::Lend => "cannot change this value in place",
            Change::Mutate => "cannot call a mutating method on this value",
        };
        error(place.span, format!("{action}: {reason}"))
    }

    fn is_initialised_by_parts(&self, tuple: &Expr) -> bool {
        match &tuple.kind {
            ExprKind::Local(id) => self.names.assigned_later.contains(id),
            ExprKind::Storage(access) => self.may_initialise(access),
            _ => false,
        }
    }

    /// Whether this code is what gives a stored constant its value.
    fn may_initialise(&self, access: &Use<StorageId>) -> bool {
        let entry = &self.checker.index.storages[access.id];
        let is_unset = entry.variable().is_some_and(|variable| !variable.mutable && variable.value.is_none());
        let is_own = match &access.receiver {
            Some(receiver) => {
                self.initialiser().is_some()
                    && matches!(receiver.kind, ExprKind::Local(local) if Some(local) == self.self_local)
            }
            None => self.id == BodyId::Main,
        };
        is_unset && is_own && self.frame.code == Body::ROOT
    }
}
