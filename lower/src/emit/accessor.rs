//! The accessors that the user does not write, made from the memory, observers and accessors that there are.

use silo_ir::{Global, Instruction, LoadQualifier, StoreQualifier, Type, Value};

use super::cleanup::Managed;
use super::context::{has_observers, identity};
use super::emitter::{Emitter, SOME};
use super::entity::Entity;
use super::place::{Accessors, Memory, Place};
use crate::typed::{Accessor, Dispatch, StorageId, StorageKind};

impl Emitter<'_> {
    pub fn implicit_accessor(&mut self, id: StorageId, accessor: Accessor) {
        let storage = self.context.program.storage(id);
        let mut indices = self.parameters();
        let value = (accessor == Accessor::Set).then(|| indices.remove(0));
        let receiver = self.context.self_owner(&storage.header).and_then(|_| indices.pop());
        let own = Accessors {
            id,
            substitutions: identity(storage.header.generics.names.len()),
            dispatch: Dispatch::Direct,
            opening: None,
            receiver: receiver.map(|receiver| self.parameter_place(receiver)),
            indices,
            ty: self.ty(storage.header.result),
        };
        let underlying = match storage.kind {
            StorageKind::Computed if has_observers(storage) => self.overridden_place(own.clone()),
            StorageKind::Computed => Place::Accessors(own.clone().into()),
            _ => self.stored_place(id, &own.substitutions, own.receiver.clone()),
        };
        match value {
            Some(value) => self.implicit_setter(&own, &underlying, value),
            None if accessor == Accessor::Get => self.implicit_getter(&own, underlying),
            None => self.implicit_modify(own, underlying),
        }
    }

    fn parameter_place(&self, parameter: Managed) -> Place {
        match self.type_of(parameter.value).is_address() {
            true => Place::Address(parameter.value, Memory::Private),
            false => Place::Value(parameter),
        }
    }

    fn implicit_getter(&mut self, own: &Accessors, underlying: Place) {
        let place = self.forced(own, underlying);
        let value = self.read(&place);
        self.return_value(value);
    }

    fn implicit_setter(&mut self, own: &Accessors, underlying: &Place, value: Managed) {
        let storage = self.context.program.storage(own.id);
        if storage.kind == StorageKind::Computed && !has_observers(storage) {
            let address = self.call_accessor(own, Accessor::Modify, None).value;
            return self.store(value, address, StoreQualifier::Assign);
        }
        let old = self.context.observes_old_value(own.id).then(|| {
            let place = self.forced(own, underlying.clone());
            self.read(&place)
        });
        self.observe(own, Accessor::WillSet, Some(value.value.into()));
        match storage.kind {
            StorageKind::Lazy => self.set_lazy(own.id, underlying, value),
            // The observer sees an object that only the setter keeps alive.
            _ if storage.strength.is_some() => self.assign(underlying, value.value.into()),
            _ => self.assign(underlying, value),
        }
        self.observe(own, Accessor::DidSet, old);
    }

    fn implicit_modify(&mut self, own: Accessors, underlying: Place) {
        if !self.has_modify(&own) {
            let address = self.through_temporary(Place::Accessors(own.into()));
            return self.yield_address(address);
        }
        self.scoped(|emitter| {
            let place = emitter.forced(&own, underlying);
            let address = emitter.modify(&place);
            emitter.yield_address(address);
        });
        self.observe(&own, Accessor::DidSet, None);
    }

    fn observe(&mut self, own: &Accessors, observer: Accessor, value: Option<Managed>) {
        if self.context.program.storage(own.id).accessors.contains(&observer) {
            self.scoped(|emitter| emitter.call_accessor(own, observer, value));
        }
    }

    /// The value of a lazy property, which is worked out now if it has none. Any other place is as it was.
    fn forced(&mut self, own: &Accessors, stored: Place) -> Place {
        let storage = self.context.program.storage(own.id);
        if storage.kind != StorageKind::Lazy {
            return stored;
        }
        let has_value = self.scoped(|emitter| {
            let optional = emitter.lend(&stored);
            emitter.is_case(optional.value, SOME, Type::bit())
        });
        let initialise = |emitter: &mut Self| {
            let initial = emitter.function_ref(Entity::Initial(own.id));
            let receiver =
                emitter.func.params(emitter.func.entry()).last().map(|&receiver| Managed::borrowed(receiver));
            let value = emitter.apply(initial, own.substitutions.clone(), receiver.as_slice(), false);
            emitter.set_lazy(own.id, &stored, value);
        };
        self.if_else(has_value, |_| {}, initialise);
        Place::Force(stored.into()).with_strength(storage.strength)
    }

    fn set_lazy(&mut self, id: StorageId, stored: &Place, value: Managed) {
        let value = self.hold(value, self.context.program.storage(id).strength);
        let value = self.some(value);
        self.assign(stored, value);
    }

    /// What the variables of one declaration hold at first, if it says. The first of them stands for all.
    pub fn initial_values(&mut self, id: StorageId) -> Vec<(StorageId, Managed)> {
        let storage = self.context.program.storage(id);
        let values = match storage.declared_together[..] {
            _ if storage.kind == StorageKind::Lazy => {
                return vec![(id, self.none(super::context::stored_type(storage)))];
            }
            [first, ..] if first != id || !storage.has_initial => Vec::new(),
            [_] => vec![self.declared_value(id)],
            _ => {
                let whole = self.declared_value(id);
                self.destructure(whole)
            }
        };
        let variables = storage.declared_together.iter().zip(values);
        variables.map(|(&variable, value)| (variable, self.hold(value, storage.strength))).collect()
    }

    /// The strong value of a declaration's initialising expression.
    pub fn declared_value(&mut self, id: StorageId) -> Managed {
        if let Some(constant) = self.context.constant(id) {
            return self.expression(constant);
        }
        let initial = self.function_ref(Entity::Initial(id));
        self.apply(initial, identity(self.context.program.storage(id).header.generics.names.len()), &[], false)
    }

    fn global_flag(&mut self, id: StorageId) -> Value {
        let name = format!("{}.isInitialised", self.context.program.storage(id).header.symbol).into();
        self.global(name, Global::zeroed(Type::bit(), false))
    }

    pub fn once(&mut self, id: StorageId) {
        let flag = self.global_flag(id);
        let is_done = self.load(flag, LoadQualifier::Trivial);
        let initialise = |emitter: &mut Self| {
            let function = emitter.function_ref(Entity::Initialise(id));
            emitter.apply(function, identity(emitter.func.signature().generics.count as usize), &[], false);
        };
        self.if_else(is_done, |_| {}, initialise);
    }

    pub fn initialise_global(&mut self, id: StorageId) {
        for (variable, value) in self.initial_values(id) {
            let address = self.global_address(variable);
            self.store(value, address, StoreQualifier::Init);
        }
        let flag = self.global_flag(id);
        self.store_bit(true, flag);
    }

    /// Lends memory to the caller of a coroutine.
    pub fn yield_address(&mut self, address: Value) {
        let yielded = self.func.signature().yields.expect("only a coroutine yields");
        let value = self.retype(address.into(), yielded.argument_type()).value;
        let (resume, unwind) = (self.add_block(), self.add_block());
        self.terminate(Instruction::Yield { value, resume, unwind });
        self.enter(unwind);
        self.leave(self.targets.unwind.expect("a coroutine can unwind"), &[]);
        self.enter(resume);
    }
}
