//! The functions through which tables, closures, destruction and casts reach generic code.

use silo_ir::{BuiltinOp, FunctionAttributes, Instruction, Method, Symbol, Type, Value, sym};

use super::Writer;
use crate::erase::callable::Callable;
use crate::erase::instance::Instance;
use crate::erase::jobs::Job;
use crate::erase::reach::CastStep;
use crate::erase::representation::{is_abstract, split_head};
use crate::erase::{Result, translate};
use crate::instantiate::casts;

impl Writer<'_, '_> {
    /// The body of an instance that finds its real one in the table of a generic argument.
    pub(super) fn look_up_body(&mut self, instance: &Instance, position: usize) {
        // In its caller, a look-up of a method may turn into a direct call and be inlined.
        let is_inline = matches!(instance.callable, Callable::Method(..));
        self.builder.func.attributes |=
            if is_inline { FunctionAttributes::TRANSPARENT } else { FunctionAttributes::ERASED };
        self.take_params(instance.params);
        let descriptor = self.descriptor(instance.args[position]);
        self.forward_to_table(descriptor);
    }

    /// The function's own name is the selector.
    pub(super) fn forward_to_table(&mut self, descriptor: Value) {
        let receiver = self.runtime("table", &[descriptor]);
        let (method, ty) =
            (Method { owner: sym!("_ErasedTable"), selector: self.builder.func.name }, self.builder.func.ty);
        let callee = self.builder.value(Instruction::ClassMethod { receiver, method, ty });
        self.forward(callee, self.arguments());
    }

    /// What [`Self::look_up_body`] finds for the types with a head, or for one exact type.
    pub(super) fn entry(&mut self, instance: &Instance, owner: Option<Type>) -> Result<()> {
        let Instance { callable, mut args, params } = instance.clone();
        let Some((owner, position)) = owner.zip(self.program.table_argument(instance)) else {
            self.trap(&format!("not supported: `{}` for this type when generics are erased", callable.name()));
            return Ok(());
        };
        let arguments = self.take_params(params);
        let descriptor = self.descriptor(args[position]);
        args[position] = match callable {
            _ if owner.is_concrete() => owner,
            Callable::Method(..) => self.bind_ancestor(descriptor, owner),
            _ => self.bind_head(descriptor, owner),
        };
        if !matches!(callable, Callable::Method(..)) {
            self.builder.func.attributes |= FunctionAttributes::ERASED;
        }
        // A witness mostly hands its arguments on to generic code, so it is best not to unbox them on the way.
        match callable.chosen(self.program.generic, &args) {
            Some((body, args)) if matches!(body, Callable::VisitHead(..)) || self.is_thunk(body, &args) => {
                translate::body(self, body, &args, &arguments)?;
            }
            _ => self.forward_to(callable, &args, &arguments),
        }
        Ok(())
    }

    fn is_thunk(&self, callable: Callable, args: &[Type]) -> bool {
        self.program.is_transparent(callable) && self.program.needs.are_met(callable, args)
    }

    /// The body of the function that a closure of this instance runs.
    pub(super) fn closure_entry(&mut self, instance: Instance) {
        if !instance.args.is_empty() {
            self.builder.func.attributes |= FunctionAttributes::ERASED;
        }
        let callee = self.refer_to(Job::Instance(instance));
        self.forward(callee, self.arguments());
    }

    /// The body of what destruction calls for a class, whose generic arguments it finds in the object.
    pub(super) fn deinit(&mut self, head: Type, body: Symbol) {
        let object = self.viewed_as(self.arguments()[0], Type::uniform());
        let dynamic = self.runtime("dynamic_type", &[object]);
        let class = self.bind_ancestor(dynamic, head);
        self.forward_to(Callable::Function(body), class.args(), &[object]);
    }

    /// The casts that take a value apart: those of optionals, tuples, collections and `AnyHashable`.
    pub(super) fn cast_parts(&mut self) {
        self.builder.func.attributes |= FunctionAttributes::ERASED;
        let &[value, from, to] = &self.arguments()[..] else { unreachable!("see `runtime.sil`") };
        let pair = |it| if let Callable::CastParts(source, target) = it { Some((source, target)) } else { None };
        let mut steps: Vec<_> = self.program.reach.callables().filter_map(pair).collect();
        steps.sort_by_key(|&(source, target)| CastStep::of(source, target));
        for (source, target) in steps {
            let mut conditions = Vec::new();
            for (descriptor, pattern) in [(from, source), (to, target)].into_iter().filter(|it| !is_abstract(it.1)) {
                let heads = [self.runtime("head", &[descriptor]), self.head_number(split_head(pattern, 0).0)];
                conditions.push(self.builder.operate(BuiltinOp::Eq, &heads, Type::bit()));
            }
            if CastStep::of(source, target) == CastStep::Wrap {
                let optional = self.head_number(split_head(target, 0).0);
                let depths = [to, from].map(|ty| self.runtime("depth", &[ty, optional]));
                conditions.push(self.builder.operate(BuiltinOp::SGt, &depths, Type::bit()));
            }
            let applies = conditions
                .into_iter()
                .reduce(|all, next| self.builder.operate(BuiltinOp::And, &[all, next], Type::bit()));
            let otherwise = self.assume(applies.expect("a step knows a head"));
            let args = [(from, source), (to, target)].map(|(descriptor, pattern)| match is_abstract(pattern) {
                true => [self.bind(descriptor)][..].into(),
                false => split_head(self.bind_head(descriptor, pattern), 0).1,
            });
            self.forward_to(Callable::CastParts(source, target), &args.concat(), &[value]);
            self.builder.switch_to(otherwise);
        }
        let ty = Type::optional(Type::uniform());
        let none = self.builder.value(Instruction::Enum { ty, case: casts::NONE, payload: None });
        self.return_value(none);
    }
}
