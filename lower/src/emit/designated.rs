//! The designated initialisers of classes.
//!
//! Each is two functions: one allocates, and the other, which subclasses call too, sets the fields. They share the
//! instance's *progress*, if they can fail: how many superclasses the class has whose fields are being set, or
//! [`COMPLETE`]. On failure that class destroys the fields that it has set, and the allocator destroys those of its
//! subclasses and frees the memory. A complete instance dies as any other does.

use std::rc::Rc;

use silo_ir::{BuiltinOp, Instruction, LoadQualifier, StoreQualifier, Type, TypeList, Value};

use super::cleanup::{Cleanup, Managed};
use super::context::identity;
use super::emitter::Emitter;
use super::entity::Entity;
use super::flags::{Late, Part};
use super::initialiser::Construction;
use super::local::LateName;
use crate::typed::{FuncId, Implementation, Member};

/// Every field has a value.
const COMPLETE: i64 = -1;

pub(super) fn progress_type() -> Type {
    Type::int(32)
}

/// What one class has done to an instance.
pub(super) struct Abandonment {
    parts: Rc<[Part]>,
    progress: Value,
    depth: i64,
}

impl Emitter<'_> {
    pub fn allocator(&mut self, id: FuncId) {
        let mut args = self.parameters();
        args.pop();
        let instance = self.add(Instruction::AllocRef { ty: self.owner(id).self_type, tail_count: None });
        let substitutions = identity(self.func.signature().generics.count as usize);
        let progress = self.context.can_fail(id).then(|| self.stack_slot(progress_type()));
        let cleanup = progress.map(|progress| self.defer(Cleanup::Unfinished { instance, progress }));
        self.call_initialising(id, substitutions, args, (instance, progress), true, Self::fail);
        cleanup.into_iter().for_each(|cleanup| self.cancel(cleanup));
        let instance = self.manage(instance);
        self.succeed(id, instance);
    }

    /// The part that sets the fields.
    pub fn initialising(&mut self, id: FuncId) {
        let func = self.context.program.func(id);
        let mut parameters = self.parameters();
        let instance = parameters.pop().expect("the last parameter is the instance");
        let progress = self.context.can_fail(id).then(|| parameters.pop()).flatten().map(|progress| progress.value);
        let receiver = self.variables.source.and_then(|source| source.body.self_local);
        if let Some(receiver) = receiver {
            self.declare_parameters(&parameters);
            self.declare(receiver, instance);
        }
        let depth = self.lineage(instance.value).len() as i64 - 1;
        let parts = self.parts(instance.value, Some(self.stored_fields(id).len()), depth == 0 && progress.is_some());
        let whole = Late { root: instance.value, parts: parts.clone() };
        self.variables.late.extend(receiver.map(|receiver| (LateName::Local(receiver), whole.clone())));
        let cleanup = progress.map(|progress| {
            self.set_progress(progress, depth);
            self.defer(Cleanup::Abandon(Abandonment { parts, progress, depth }.into()))
        });
        let construction =
            Construction { id, whole, finished: self.exit(), metatype: None, sets_fields: true, progress };
        self.construct(construction, |emitter| match (&func.implementation, func.header.overrides) {
            (Implementation::Written, _) => emitter.root_block(),
            (Implementation::Inherited, Some(member @ Member::Func(inherited))) => {
                let substitutions = emitter.context.inherited_arguments(&func.header, emitter.context.header(member));
                emitter.initialise_superclass(inherited, substitutions, parameters, true);
            }
            _ => {}
        });
        cleanup.into_iter().for_each(|cleanup| self.cancel(cleanup));
        if self.context.is_failable(id) {
            let succeeded = self.integer(Type::bit(), 1);
            self.return_value(succeeded.into());
        }
    }

    pub fn initialise_superclass(&mut self, id: FuncId, substitutions: TypeList, args: Vec<Managed>, throws: bool) {
        let Construction { ref whole, progress, .. } = *self.construction.as_ref().expect("this is an initialiser");
        self.call_initialising(id, substitutions, args, (whole.root, progress), throws, Self::delegate_failed);
        progress.into_iter().for_each(|progress| self.set_progress(progress, COMPLETE));
    }

    fn call_initialising(
        &mut self,
        id: FuncId,
        substitutions: TypeList,
        mut args: Vec<Managed>,
        (instance, progress): (Value, Option<Value>),
        throws: bool,
        on_nil: impl FnOnce(&mut Self),
    ) {
        let function = self.function_ref(Entity::Initialising(id));
        let succeeded = self.owned(|emitter| {
            if emitter.context.can_fail(id) {
                args.push(progress.unwrap_or_else(|| emitter.stack_slot(progress_type())).into());
            }
            let class = emitter.substitute(emitter.owner(id).self_type, &substitutions);
            args.push(emitter.convert(instance.into(), class));
            emitter.apply(function, substitutions, &args, throws)
        });
        if self.context.is_failable(id) {
            self.if_else(succeeded, |_| {}, on_nil);
        }
    }

    pub fn abandon(&mut self, &Abandonment { ref parts, progress, depth }: &Abandonment) {
        if depth == 0 {
            return self.if_whole(parts, |emitter| emitter.set_progress(progress, COMPLETE), |_| {});
        }
        let is_own_failure = self.compare_progress(progress, BuiltinOp::Eq, depth);
        self.if_else(is_own_failure, |emitter| emitter.destroy_parts(parts), |_| {});
    }

    /// Frees an instance whose initialiser has failed.
    pub fn free_unfinished(&mut self, instance: Value, progress: Value) {
        let take_apart = |emitter: &mut Self| {
            for (depth, class) in emitter.lineage(instance).into_iter().rev().enumerate().skip(1).rev() {
                let is_set = emitter.compare_progress(progress, BuiltinOp::SLt, depth as i64);
                emitter.if_else(is_set, |emitter| emitter.destroy_fields(instance, class), |_| {});
            }
            emitter.push(Instruction::DeallocRef { value: instance });
        };
        let is_complete = self.compare_progress(progress, BuiltinOp::Eq, COMPLETE);
        self.if_else(is_complete, |emitter| emitter.destroy(instance), take_apart);
    }

    fn destroy_fields(&mut self, instance: Value, class: Type) {
        let object = self.convert(instance.into(), class).value;
        for (field, ty) in (0..).zip(self.ask(|declarations| declarations.field_types(class).collect::<Vec<_>>())) {
            if !self.is_trivial(ty) {
                let address = self.field_address(object, field);
                self.push(Instruction::DestroyAddr { address });
            }
        }
    }

    /// An instance's class, and then each of its superclasses.
    fn lineage(&self, instance: Value) -> Vec<Type> {
        self.ask(|declarations| declarations.ancestry(self.type_of(instance)).collect())
    }

    fn set_progress(&mut self, progress: Value, depth: i64) {
        let depth = self.integer(progress_type(), depth);
        self.store(depth.into(), progress, StoreQualifier::Init);
    }

    fn compare_progress(&mut self, progress: Value, op: BuiltinOp, depth: i64) -> Value {
        let progress = self.load(progress, LoadQualifier::Trivial);
        self.compare(op, progress, depth)
    }
}
