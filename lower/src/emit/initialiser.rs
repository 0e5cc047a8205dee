//! What all initialisers share, and those that are not designated, which build `self` in their frame.

use silo_ir::{LoadQualifier, Type, Value};

use super::cleanup::{Exit, Managed};
use super::emitter::Emitter;
use super::flags::Late;
use super::local::LateName;
use super::usage::Capture;
use crate::typed::{Body, FuncId, NominalKind, Owner, StorageId, StorageKind, Use};

/// The initialiser that is being emitted.
pub(super) struct Construction {
    pub id: FuncId,
    pub whole: Late,
    /// Where `return` goes.
    pub finished: Exit,
    /// The dynamic type that is being made, unless there is an instance already or the type is a struct or an enum.
    pub metatype: Option<Managed>,
    /// It sets the fields of `self` one by one.
    pub sets_fields: bool,
    /// In a designated initialiser that can fail.
    pub progress: Option<Value>,
}

impl<'a> Emitter<'a> {
    pub fn owner(&self, id: FuncId) -> Owner {
        self.context.program.func(id).header.owner.expect("an initialiser has an owner")
    }

    pub fn stored_fields(&self, id: FuncId) -> &'a [StorageId] {
        &self.context.program.nominal(self.owner(id).nominal).stored
    }

    /// A struct's implicit initialiser.
    pub fn memberwise(&mut self, id: FuncId, given: &[StorageId]) {
        let mut parameters = self.parameters().into_iter();
        let mut fields = Vec::new();
        for &field in self.stored_fields(id) {
            let storage = self.context.program.storage(field);
            match given.contains(&field).then(|| parameters.next()).flatten() {
                Some(value) if storage.kind == StorageKind::Lazy => fields.push(value),
                Some(value) => fields.push(self.hold(value, storage.strength)),
                None => fields.extend(self.initial_values(field).into_iter().map(|(_, value)| value)),
            }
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
        self.construct(Construction { id, whole, finished, metatype, sets_fields, progress: None }, Self::root_block);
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
    pub fn construct(&mut self, construction: Construction, body: impl FnOnce(&mut Self)) {
        let (whole, finished) = (construction.whole.clone(), construction.finished);
        let fields = if construction.sets_fields { self.stored_fields(construction.id) } else { &[] };
        self.construction = Some(construction);
        for (first, &field) in (0..).zip(fields) {
            self.scoped(|emitter| {
                for (index, (_, value)) in (first..).zip(emitter.initial_values(field)) {
                    emitter.assign_parts(&whole, &[index], value);
                }
            });
        }
        body(self);
        self.fall_into(finished.block);
    }

    pub fn succeed(&mut self, id: FuncId, instance: Managed) {
        let result = if self.context.is_failable(id) { self.some(instance) } else { instance };
        self.return_value(result);
    }

    /// `return nil`.
    pub fn fail(&mut self) {
        let ty = self.func.signature().result();
        let result = if ty == Type::bit() { self.integer(ty, 0).into() } else { self.none(ty) };
        self.return_value(result);
    }

    /// `self.init` or `super.init`.
    pub fn delegate(&mut self, usage: &'a Use<FuncId>, throws: bool) {
        let Some(Construction { id, ref whole, metatype, .. }) = self.construction else {
            return self.error("'self.init' and 'super.init' cannot be called here");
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

    pub fn delegate_failed(&mut self) {
        if self.construction.as_ref().is_some_and(|construction| self.context.is_failable(construction.id)) {
            return self.fail();
        }
        let always = self.integer(Type::bit(), 1);
        self.trap_if_nil(always);
        self.unreachable();
    }
}
