//! Initialisers.
//!
//! A designated initialiser is two functions: one allocates, and the other, which subclasses call too, sets the
//! fields. If that fails, each class destroys the fields that it has set and the allocator frees the memory, unless
//! every field had a value: then the instance dies as any other does. Any other initialiser builds `self` in its frame.

use std::rc::Rc;

use silo_ir::{Instruction, LoadQualifier, Type, TypeList, Value};

use super::cleanup::{Cleanup, Exit, Managed};
use super::context::identity;
use super::emitter::Emitter;
use super::entity::Entity;
use super::flags::{Late, Part};
use super::local::LateName;
use super::signature::bit;
use super::usage::Capture;
use crate::typed::{Body, FuncId, Implementation, Member, NominalKind, Owner, StorageId, StorageKind, Use};

/// The initialiser that is being emitted.
pub(super) struct Construction {
    id: FuncId,
    whole: Late,
    /// Where `return` goes.
    pub finished: Exit,
    /// The dynamic type that is being made, unless there is an instance already or the type is a struct or an enum.
    pub metatype: Option<Managed>,
    /// It sets the fields of `self` one by one.
    pub sets_fields: bool,
    /// The caller's flag, in a designated initialiser that can fail.
    is_complete: Option<Value>,
}

pub(super) struct Abandonment {
    parts: Rc<[Part]>,
    is_complete: Value,
    is_root: bool,
}

impl<'a> Emitter<'a> {
    fn owner(&self, id: FuncId) -> Owner {
        self.context.program.func(id).header.owner.expect("an initialiser has an owner")
    }

    pub fn stored_fields(&self, id: FuncId) -> &'a [StorageId] {
        &self.context.program.nominal(self.owner(id).nominal).stored
    }

    fn construction(&self) -> &Construction {
        self.construction.as_ref().expect("this is an initialiser")
    }

    /// A struct's implicit initialiser.
    pub fn memberwise(&mut self, id: FuncId, given: &[StorageId]) {
        let mut parameters = self.parameters().into_iter();
        let mut fields = Vec::new();
        for &field in self.stored_fields(id) {
            let storage = self.context.program.storage(field);
            fields.extend(match given.contains(&field).then(|| parameters.next()).flatten() {
                Some(value) if storage.kind == StorageKind::Lazy => Some(value),
                Some(value) => Some(self.hold(value, storage.strength)),
                None => self.initial_value(field),
            });
        }
        let ty = self.ty(self.owner(id).self_type);
        let value = self.aggregate(ty, &fields);
        self.return_value(value);
    }

    /// Any written initialiser that is not designated.
    pub fn value_initialiser(&mut self, id: FuncId) {
        let mut parameters = self.parameters();
        let header = &self.context.program.func(id).header;
        let metatype = self.context.self_owner(header).and_then(|_| parameters.pop());
        self.declare_parameters(&parameters);
        if let Some(steps) = self.plain_steps(id) {
            return self.plain_initialiser(id, &steps, metatype);
        }
        let source = self.source();
        let receiver = source.body.self_local.expect("an initialiser has a `self`");
        let sets_fields = self.context.owner_kind(header) == Some(NominalKind::Struct) && !source.usage.delegates;
        let fields = sets_fields.then(|| self.stored_fields(id).len());
        let cleanup = self.declare_late(receiver, fields);
        let whole = self.variables.late[&LateName::Local(receiver)].clone();
        let address = whole.root;
        if fields == Some(0) {
            let empty = self.aggregate(self.pointee(address), &[]);
            self.assign_parts(&whole, &[], empty);
        }
        let finished = self.exit();
        self.construct(
            Construction { id, whole, finished, metatype, sets_fields, is_complete: None },
            Self::root_block,
        );
        if source.usage.capture(receiver) == Capture::Box {
            self.error("escaping closure captures mutating 'self' parameter");
        }
        self.cancel(cleanup);
        let value = self.load_managed(address, LoadQualifier::Take);
        self.succeed(id, value);
    }

    pub fn root_block(&mut self) {
        self.block(&self.source().body.code[Body::ROOT].block);
    }

    /// Runs the initial values and the body, and goes on where that has succeeded.
    fn construct(&mut self, construction: Construction, body: impl FnOnce(&mut Self)) {
        let (whole, finished) = (construction.whole.clone(), construction.finished);
        let fields = if construction.sets_fields { self.stored_fields(construction.id) } else { &[] };
        self.construction = Some(construction);
        for (index, &field) in (0..).zip(fields) {
            self.scoped(|emitter| {
                if let Some(value) = emitter.initial_value(field) {
                    emitter.assign_parts(&whole, &[index], value);
                }
            });
        }
        body(self);
        self.fall_into(finished.block);
    }

    fn succeed(&mut self, id: FuncId, instance: Managed) {
        let result = if self.context.is_failable(id) { self.some(instance) } else { instance };
        self.return_value(result);
    }

    /// `return nil`.
    pub fn fail(&mut self) {
        let ty = self.func.signature().result();
        let result = if ty == bit() { self.integer(ty, 0).into() } else { self.none(ty) };
        self.return_value(result);
    }

    /// The entry point of a designated initialiser.
    pub fn allocator(&mut self, id: FuncId) {
        let mut args = self.parameters();
        args.pop();
        let ty = self.owner(id).self_type;
        let instance = self.add(Instruction::AllocRef { ty, tail_count: None });
        let substitutions = identity(self.func.signature().generics.count as usize);
        let is_complete = self.context.can_fail(id).then(|| self.clear_bit());
        let cleanup = is_complete.map(|is_complete| self.defer(Cleanup::Unfinished { instance, is_complete }));
        self.call_initialising(id, substitutions, args, (instance, is_complete), true, Self::fail);
        cleanup.into_iter().for_each(|cleanup| self.cancel(cleanup));
        let instance = self.manage(instance);
        self.succeed(id, instance);
    }

    fn clear_bit(&mut self) -> Value {
        let address = self.stack_slot(bit());
        self.store_bit(false, address);
        address
    }

    /// Frees an instance whose initialiser has failed.
    pub fn free_unfinished(&mut self, value: Value, is_complete: Value) {
        let is_complete = self.load(is_complete, LoadQualifier::Trivial);
        self.if_else(
            is_complete,
            |emitter| emitter.destroy(value),
            |emitter| _ = emitter.push(Instruction::DeallocRef { value }),
        );
    }

    fn call_initialising(
        &mut self,
        id: FuncId,
        substitutions: TypeList,
        mut args: Vec<Managed>,
        (instance, is_complete): (Value, Option<Value>),
        throws: bool,
        on_nil: impl FnOnce(&mut Self),
    ) {
        let function = self.function_ref(Entity::Initialising(id));
        let succeeded = self.owned(|emitter| {
            if emitter.context.can_fail(id) {
                args.push(is_complete.unwrap_or_else(|| emitter.clear_bit()).into());
            }
            let class = emitter.substitute(emitter.owner(id).self_type, &substitutions);
            args.push(emitter.convert(instance.into(), class));
            emitter.apply(function, substitutions, &args, throws)
        });
        if self.context.is_failable(id) {
            self.if_else(succeeded, |_| {}, on_nil);
        }
    }

    /// The part of a designated initialiser that sets the fields.
    pub fn initialising(&mut self, id: FuncId) {
        let func = self.context.program.func(id);
        let mut parameters = self.parameters();
        let instance = parameters.pop().expect("the last parameter is the instance");
        let is_complete = self.context.can_fail(id).then(|| parameters.pop()).flatten().map(|flag| flag.value);
        let receiver = self.variables.source.and_then(|source| source.body.self_local);
        if let Some(receiver) = receiver {
            self.declare_parameters(&parameters);
            self.declare(receiver, instance);
        }
        let is_root = self.context.program.nominal(self.owner(id).nominal).superclass.is_none();
        let parts = self.parts(instance.value, Some(self.stored_fields(id).len()), is_root && is_complete.is_some());
        let whole = Late { root: instance.value, parts: parts.clone() };
        self.variables.late.extend(receiver.map(|receiver| (LateName::Local(receiver), whole.clone())));
        let cleanup = is_complete
            .map(|is_complete| self.defer(Cleanup::Abandon(Abandonment { parts, is_complete, is_root }.into())));
        let construction =
            Construction { id, whole, finished: self.exit(), metatype: None, sets_fields: true, is_complete };
        self.construct(construction, |emitter| match (&func.implementation, func.header.overrides) {
            (Implementation::Written, _) => emitter.root_block(),
            (Implementation::Inherited, Some(Member::Func(inherited))) => {
                let substitutions =
                    emitter.context.inherited_arguments(&func.header, &emitter.context.program.func(inherited).header);
                emitter.initialise_superclass(inherited, substitutions, parameters, true);
            }
            _ => {}
        });
        cleanup.into_iter().for_each(|cleanup| self.cancel(cleanup));
        if self.context.is_failable(id) {
            let succeeded = self.integer(bit(), 1);
            self.return_value(succeeded.into());
        }
    }

    pub fn abandon(&mut self, Abandonment { parts, is_complete, is_root }: &Abandonment) {
        if *is_root {
            return self.if_whole(parts, |emitter| emitter.store_bit(true, *is_complete), |_| {});
        }
        let is_complete = self.load(*is_complete, LoadQualifier::Trivial);
        self.if_else(is_complete, |_| {}, |emitter| emitter.destroy_parts(parts));
    }

    fn initialise_superclass(&mut self, inherited: FuncId, substitutions: TypeList, args: Vec<Managed>, throws: bool) {
        let Construction { ref whole, is_complete, .. } = *self.construction();
        self.call_initialising(
            inherited,
            substitutions,
            args,
            (whole.root, is_complete),
            throws,
            Self::delegate_failed,
        );
        is_complete.into_iter().for_each(|flag| self.store_bit(true, flag));
    }

    /// `self.init` or `super.init`.
    pub fn delegate(&mut self, usage: &'a Use<FuncId>, throws: bool) {
        let Some(Construction { id, ref whole, metatype, .. }) = self.construction else {
            return self.error("an initialiser can delegate only in its own body");
        };
        let whole = whole.clone();
        if self.context.is_designated(id) {
            let substitutions = self.types(&usage.substitutions);
            let args = self.delegated_arguments(usage, &substitutions);
            return self.initialise_superclass(usage.id, substitutions, args, throws);
        }
        let made = self.make_by(usage, throws, metatype, self.pointee(whole.root));
        self.assign_parts(&whole, &[], made);
    }

    /// Makes a whole `ty` by another initialiser.
    pub fn make_by(&mut self, usage: &'a Use<FuncId>, throws: bool, metatype: Option<Managed>, ty: Type) -> Managed {
        let callee = self.callee(usage);
        let mut args = self.delegated_arguments(usage, &callee.substitutions);
        if let Some(owner) = self.context.self_owner(&self.context.program.func(usage.id).header) {
            let metatype = metatype.unwrap_or_else(|| self.metatype(ty));
            let expected = self.substitute(owner.self_type, &callee.substitutions);
            args.push(self.convert(metatype, expected.metatype()));
        }
        let made = self.invoke(&callee, &args, throws);
        if self.context.is_failable(usage.id) { self.unwrap_or(made, Self::delegate_failed) } else { made }
    }

    fn delegate_failed(&mut self) {
        if self.construction.as_ref().is_some_and(|construction| self.context.is_failable(construction.id)) {
            return self.fail();
        }
        let always = self.integer(bit(), 1);
        self.trap_if_nil(always);
        self.unreachable();
    }
}
