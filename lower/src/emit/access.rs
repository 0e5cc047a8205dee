//! Reads, assigns and modifies places.

use silo_ir::{AccessKind, Attributes, Enforcement, Instruction, LoadQualifier, StoreQualifier, Strength, Type, Value};

use super::cleanup::{Cleanup, Managed};
use super::context::{has_observers, reference_type};
use super::emitter::{Emitter, NONE, SOME};
use super::entity::{Callable, Callee, Opening};
use super::place::{Accessors, Memory, Place};
use crate::typed::{Accessor, Dispatch, LocalId, StorageKind};

/// How long an access lasts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Duration {
    Instant,
    /// Other code may run within it.
    Long,
}

impl Emitter<'_> {
    /// The value of a place, which stays valid whatever then happens to the place.
    pub fn read(&mut self, place: &Place) -> Managed {
        match (place, place.memory()) {
            (Place::Value(value), _) => *value,
            (_, Some(memory)) if memory != Memory::Constant => self.confined(|emitter| {
                let address = emitter.address(place, AccessKind::Read, Duration::Instant);
                emitter.load_managed(address, LoadQualifier::Copy)
            }),
            _ => self.confined(|emitter| emitter.lend(place)),
        }
    }

    /// The value of a place, which must not change before the scope ends.
    pub fn lend(&mut self, place: &Place) -> Managed {
        match place {
            Place::Value(value) => *value,
            Place::Field(whole, field) if whole.memory().is_none() => {
                let whole = self.lend(whole);
                self.extract(whole.value, *field)
            }
            Place::Address(..) | Place::Field(..) => {
                let address = self.address(place, AccessKind::Read, Duration::Instant);
                let is_constant = place.memory() == Some(Memory::Constant);
                self.load_borrow(address, if is_constant { Cleanup::EndBorrow } else { Cleanup::EndLoan })
            }
            Place::Force(optional) => {
                let optional = self.lend(optional);
                self.force(optional)
            }
            Place::Reference(held, strength) => {
                let value = self.lend(held).value;
                self.add_managed(match strength {
                    Strength::Weak => Instruction::StrongCopyWeakValue { value },
                    Strength::Unowned => Instruction::StrongCopyUnownedValue { value },
                    Strength::Unmanaged => Instruction::StrongCopyUnmanagedValue { value },
                })
            }
            Place::Accessors(accessors) => {
                self.confined(|emitter| emitter.call_accessor(accessors, Accessor::Get, None))
            }
            Place::Computed(local) => match self.local_accessor(*local, Accessor::Get) {
                Some(getter) => self.call_local_accessor(getter, None),
                None => {
                    let stored = self.stored_local(*local);
                    self.lend(&stored)
                }
            },
        }
    }

    /// One field of a struct or a tuple, borrowed until the scope ends.
    pub fn extract(&mut self, whole: Value, field: u32) -> Managed {
        let value = self.borrow(whole);
        self.add_managed(match self.type_of(value).as_tuple() {
            Some(_) => Instruction::TupleExtract { value, field },
            None => Instruction::StructExtract { value, field },
        })
    }

    pub fn force(&mut self, optional: Managed) -> Managed {
        let is_nil = self.is_case(optional.value, NONE, Type::bit());
        self.trap_if_nil(is_nil);
        self.forwarding(optional, |value| Instruction::UncheckedEnumData { value, case: SOME })
    }

    /// What a variable of this strength holds for a strong reference, which is given up.
    pub fn hold(&mut self, strong: Managed, strength: Option<Strength>) -> Managed {
        let (value, to) = (strong.value, reference_type(self.type_of(strong.value), strength));
        let held = self.add_managed(match strength {
            None => return strong,
            Some(Strength::Weak) => Instruction::WeakCopyValue { value },
            Some(Strength::Unowned) => Instruction::RefToUnowned { value, to },
            Some(Strength::Unmanaged) => Instruction::RefToUnmanaged { value, to },
        });
        self.discard(strong);
        held
    }

    pub fn assign(&mut self, place: &Place, value: Managed) {
        self.scoped(|emitter| match place {
            Place::Reference(held, strength) => {
                let value = emitter.hold(value, Some(*strength));
                emitter.assign(held, value);
            }
            Place::Accessors(accessors) => _ = emitter.call_accessor(accessors, Accessor::Set, Some(value)),
            Place::Computed(local) => emitter.assign_computed(*local, value),
            _ => {
                // Releasing the old value may run a `deinit`.
                let is_instant = place.memory().is_some() && emitter.is_trivial(emitter.type_of(value.value));
                let duration = if is_instant { Duration::Instant } else { Duration::Long };
                let address = emitter.address(place, AccessKind::Modify, duration);
                emitter.store(value, address, StoreQualifier::Assign);
            }
        });
    }

    /// Memory through which the place can be changed, until the scope ends.
    pub fn modify(&mut self, place: &Place) -> Value {
        self.address(place, AccessKind::Modify, Duration::Long)
    }

    fn address(&mut self, place: &Place, kind: AccessKind, duration: Duration) -> Value {
        match place {
            Place::Value(value) => self.materialise(*value).0,
            &Place::Address(address, Memory::Checked) => {
                let attributes =
                    if duration == Duration::Instant { Attributes::NO_NESTED_CONFLICT } else { Attributes::empty() };
                let access = self.add_with(
                    attributes,
                    Instruction::BeginAccess { address, kind, enforcement: Enforcement::Dynamic },
                );
                self.defer(Cleanup::EndAccess(access));
                access
            }
            Place::Address(address, _) => *address,
            Place::Field(whole, field) => {
                let whole = self.address(whole, kind, duration);
                self.field_address(whole, *field)
            }
            Place::Force(optional) => {
                let address = self.address(optional, kind, duration);
                let is_nil = self.holds_case(address, NONE);
                self.trap_if_nil(is_nil);
                self.wrapped_address(address)
            }
            Place::Reference(held, strength) => {
                let held = Place::Address(self.modify(held), Memory::Private);
                self.through_temporary(held.with_strength(Some(*strength)))
            }
            Place::Accessors(accessors) if self.has_modify(accessors) => {
                self.call_accessor(accessors, Accessor::Modify, None).value
            }
            Place::Accessors(accessors) => {
                // The getter and the setter share one access to the receiver.
                let storage = self.context.program.storage(accessors.id);
                let receiver = accessors.receiver.as_ref().map(|receiver| {
                    match storage.getter_mutates || storage.setter_mutates {
                        true => Place::Address(self.modify(receiver), Memory::Private),
                        false => Place::Value(self.read(receiver).value.into()),
                    }
                });
                self.through_temporary(Place::Accessors(Accessors { receiver, ..Accessors::clone(accessors) }.into()))
            }
            Place::Computed(_) => self.through_temporary(place.clone()),
        }
    }

    /// Memory with the place's value, which is assigned back when the scope ends.
    pub fn through_temporary(&mut self, place: Place) -> Value {
        let value = self.read(&place);
        let slot = self.stack_slot(self.type_of(value.value));
        self.store(value, slot, StoreQualifier::Init);
        self.defer(Cleanup::WriteBack(place.into(), slot));
        slot
    }

    /// Whether the enum in memory has this case.
    pub fn holds_case(&mut self, address: Value, case: u32) -> Value {
        self.scoped(|emitter| {
            let value = emitter.load_borrow(address, Cleanup::EndLoan).value;
            emitter.is_case(value, case, Type::bit())
        })
    }

    pub fn wrapped_address(&mut self, address: Value) -> Value {
        self.add(Instruction::UncheckedTakeEnumDataAddr { address, case: SOME })
    }

    /// Whether `modify` does better than a `get` and a `set`, or may do.
    pub fn has_modify(&self, accessors: &Accessors) -> bool {
        let storage = self.context.program.storage(accessors.id);
        let needs_copy =
            storage.accessors.contains(&Accessor::WillSet) || self.context.observes_old_value(accessors.id);
        accessors.dispatch != Dispatch::Direct
            || storage.accessors.contains(&Accessor::Modify)
            || (storage.kind != StorageKind::Computed || has_observers(storage)) && !needs_copy
    }

    /// `Modify` gives an address, until the scope ends.
    pub fn call_accessor(&mut self, accessors: &Accessors, accessor: Accessor, value: Option<Managed>) -> Managed {
        let Accessors { id, dispatch, opening, ty, .. } = *accessors;
        let callable = Callable::Accessor(id, accessor);
        let receiver = accessors.receiver.as_ref().map(|receiver| match self.context.mutates(id, accessor) {
            true => self.modify(receiver).into(),
            false if receiver.memory() == Some(Memory::Private) => self.lend(receiver),
            false if accessor == Accessor::Get && self.is_inert_getter(id) => self.lend(receiver),
            false => self.read(receiver),
        });
        let args: Vec<_> = value.into_iter().chain(accessors.indices.iter().copied()).chain(receiver).collect();
        let result = match accessor {
            Accessor::Get => ty,
            Accessor::Modify => ty.address(),
            _ => Type::unit(),
        };
        let opening =
            opening.map(|opening| Opening { position: opening.position + usize::from(value.is_some()), result });
        let callee = Callee { callable, substitutions: accessors.substitutions.clone(), dispatch, opening };
        let given = self.invoke(&callee, &args, true);
        self.retype(given, result)
    }

    fn assign_computed(&mut self, local: LocalId, value: Managed) {
        if let Some(setter) = self.local_accessor(local, Accessor::Set) {
            self.call_local_accessor(setter, Some(value));
            return;
        }
        let stored = self.stored_local(local);
        let old = self.local_accessor(local, Accessor::DidSet).map(|_| self.read(&stored));
        let observe = |emitter: &mut Self, accessor, value| {
            if let Some(observer) = emitter.local_accessor(local, accessor) {
                emitter.call_local_accessor(observer, value);
            }
        };
        observe(self, Accessor::WillSet, Some(value.value.into()));
        self.assign(&stored, value);
        observe(self, Accessor::DidSet, old);
    }
}
