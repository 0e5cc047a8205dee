//! The types that a class, an existential or the unknown type may turn out to be.

use silo_ir::{Contains, OrderedSet, Symbol, Type, TypeKind, sym};

use super::{ContextId, Reach, unknown};
use crate::erase::representation::{Representations, split_head};
use crate::instantiate::{Fact, any_class};

#[derive(Default)]
pub struct Holder {
    pub members: OrderedSet<Type>,
    /// The contexts to scan again when it gets another member.
    readers: OrderedSet<ContextId>,
}

/// The types that differ only in their generic arguments share a holder.
fn key_of(holder: Type) -> Type {
    match holder.instance() {
        Some(instance) => split_head(instance, 0).0.metatype(),
        None => split_head(holder, 0).0,
    }
}

impl Reach<'_> {
    pub(super) fn members(&mut self, holder: Type) -> Vec<Type> {
        let found = self.holders.entry(key_of(holder)).or_default();
        found.readers.insert(self.current.0);
        found.members.iter().copied().collect()
    }

    /// Whether the member is new.
    pub(super) fn hold(&mut self, holder: Type, member: Type) -> bool {
        let found = self.holders.entry(key_of(holder)).or_default();
        let is_new = found.members.insert(member);
        if is_new {
            self.pending.extend(&found.readers);
        }
        is_new
    }

    pub(super) fn widen(&mut self, ty: Type) -> Type {
        if ty != unknown() {
            let (head, children) = split_head(ty, 0);
            let children: Vec<_> = children.into_iter().map(|child| self.widen(child)).collect();
            let head = head.replace_params(&children);
            if self.hold(unknown(), head) {
                self.unknown_members.clone().into_iter().for_each(|name| self.widen_member(head, name));
            }
        }
        unknown()
    }

    fn widen_member(&mut self, base: Type, name: Symbol) {
        let member = self.generic.declarations.substitute(base.member(name), &[]);
        if member != base.member(name) {
            let member = self.without_members(member);
            self.widen(member);
        }
    }

    /// An associated type of the unknown type is unknown too.
    pub(super) fn without_members(&mut self, ty: Type) -> Type {
        match *ty.kind() {
            _ if !ty.contains(Contains::MEMBER) => ty,
            TypeKind::Member { base, name } => {
                if self.without_members(base) == unknown() && self.unknown_members.insert(name) {
                    self.members(unknown()).into_iter().for_each(|head| self.widen_member(head, name));
                }
                unknown()
            }
            _ => ty.map_children(|child| self.without_members(child)),
        }
    }

    /// The type itself, or each that it may be if it is unknown.
    pub(super) fn alternatives(&mut self, ty: Type) -> Vec<Type> {
        if ty == unknown() { self.members(ty) } else { vec![ty] }
    }

    /// The dynamic types of the values of a static type.
    pub(super) fn dynamic_types(&mut self, ty: Type) -> Vec<Type> {
        let types = Representations::new(&self.generic.declarations);
        let mut found = Vec::new();
        for ty in self.alternatives(ty) {
            match types.has_dynamic_type(ty) {
                true => found.extend(self.members_within(ty, ty)),
                false => found.push(ty),
            }
        }
        found
    }

    /// What a method is looked up by: a metatype stands for its instances.
    pub(super) fn receivers(&mut self, ty: Type) -> Vec<Type> {
        let Some(instance) = ty.instance() else { return self.dynamic_types(ty) };
        let mut found = Vec::new();
        for instance in self.alternatives(instance) {
            found.extend(match instance.as_existential() {
                Some(_) => self.members_within(instance.metatype(), instance),
                None => self.dynamic_types(instance),
            });
        }
        found
    }

    fn members_within(&mut self, holder: Type, bound: Type) -> Vec<Type> {
        let mut members = self.members(holder);
        members.retain(|&member| self.is_subtype(member, bound) != Some(false));
        members
    }

    /// `None` if it depends on what an unknown type is.
    pub(super) fn is_subtype(&self, ty: Type, target: Type) -> Option<bool> {
        let formal = &self.generic.declarations;
        if ty.is_concrete() && target.is_concrete() {
            return Some(formal.is_subtype(ty, target));
        }
        let may_conform = |&protocol: &Symbol| match protocol == sym!("AnyObject") {
            true => formal.class(ty).is_some(),
            false => formal.conformance(ty, protocol).is_some(),
        };
        let may_be = match (ty.instance().zip(target.instance()), target.as_existential()) {
            _ if ty == unknown() || target == unknown() => true,
            _ if formal.ancestry(ty).any(|ancestor| key_of(ancestor) == key_of(target)) => true,
            (Some((instance, target)), _) => self.is_subtype(instance, target) != Some(false),
            (None, existential) => existential.is_some_and(|it| it.protocols.iter().all(may_conform)),
        };
        (!may_be).then_some(false)
    }

    pub(super) fn learn(&mut self, fact: Fact) {
        let formal = &self.generic.declarations;
        let (holder, types) = match fact {
            Fact::Exists(ty) => {
                for class in self.alternatives(ty).into_iter().filter(|&ty| formal.class(ty).is_some()) {
                    formal.ancestry(class).chain([any_class()]).for_each(|holder| _ = self.hold(holder, class));
                }
                return;
            }
            Fact::Holds { holder, dynamic } => (holder, self.dynamic_types(dynamic)),
            Fact::Flows { from, to } if from == any_class() => (to, self.members(from)),
            Fact::Flows { from, to } => (to, self.receivers(from)),
        };
        types.into_iter().for_each(|ty| _ = self.hold(holder, ty));
    }
}
