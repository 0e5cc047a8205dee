//! Calls and closures.

use silo_ir::{
    BuiltinOp, Contains, Inst, Instruction, Ownership, ParameterConvention, Type, TypeList, Value, ValueList,
};

use super::{Handled, Translator, refusal};
use crate::erase::Result;
use crate::erase::callable::Callable;
use crate::erase::jobs::Job;
use crate::erase::needs::value_types;
use crate::erase::write::Called;

impl Translator<'_, '_, '_> {
    pub(super) fn call_inst(&mut self, inst: Inst) -> Result<Handled> {
        use Instruction::*;
        Ok(match self.source[inst].instruction {
            // Each call finds its own function, once it knows the generic arguments.
            WitnessMethod { .. } => Handled::Done,
            FunctionRef { ty, .. } if ty.as_function().is_some_and(|function| function.is_polymorphic()) => {
                Handled::Done
            }
            FunctionRef { name, .. } => {
                Callable::Function(name).body(self.writer.program.generic)?;
                let callee = self.writer.generic_callee(Callable::Function(name), &[]);
                callee.map_or(Handled::Unreachable, |(callee, _)| Handled::Gives(callee))
            }
            // The receiver may be dead by the call, so its type is taken here.
            ClassMethod { receiver, .. } | OpenMethod { receiver, .. } => {
                let descriptor = self.dynamic_type(receiver);
                self.values.insert(self.source.result(inst), descriptor);
                Handled::Done
            }
            Apply { .. } | BeginApply { .. } | TryApply { .. } => self.call(inst)?,
            EndApply { token } | AbortApply { token } => {
                let (token, aborts) = (self.value(token), matches!(self.source[inst].instruction, AbortApply { .. }));
                self.writer.end_coroutine(token, aborts);
                Handled::Done
            }
            Yield { value, resume, unwind } => {
                let value = self.value(value);
                for (erased, next) in self.writer.suspend(value).into_iter().zip([resume, unwind]) {
                    self.writer.builder.switch_to(erased);
                    self.continue_in(next, None);
                }
                Handled::Done
            }
            ThinToThickFunction { value, .. } => self.closure(inst, value, &[], &[], false)?,
            PartialApply { callee, ref substitutions, ref args, on_stack, .. } => {
                self.closure(inst, callee, substitutions, args, on_stack)?
            }
            Builtin { op: BuiltinOp::VisitChildren, ref args, .. } => {
                let visit = Callable::visit(self.source, args).ok_or_else(|| refusal("this visitor"))?;
                let Some((callee, descriptors)) = self.writer.generic_callee(visit, &[self.formal_of(args[0])]) else {
                    return Ok(Handled::Unreachable);
                };
                let args: ValueList = args[..2].iter().map(|&arg| self.value(arg)).chain(descriptors).collect();
                Handled::Gives(self.writer.call(callee, args, false).result)
            }
            _ => Handled::No,
        })
    }

    /// What a callee that is not a plain value names, with its generic arguments.
    fn callable(&mut self, callee: Value, substitutions: &[Type]) -> Option<(Callable, TypeList)> {
        let (callable, receiver) = Callable::named_by(self.source, callee)?;
        let dynamic = receiver.map(|_| self.writer.bind(self.values[&callee]));
        Some((callable, substitutions.iter().map(|&ty| self.formal(ty)).chain(dynamic).collect()))
    }

    fn call(&mut self, inst: Inst) -> Result<Handled> {
        let data = &self.source[inst];
        let call = data.instruction.as_call().expect("the instruction is a call");
        let (callee, descriptors) = match self.callable(call.callee, call.substitutions) {
            None => {
                let closure = self.value(call.callee);
                (self.writer.viewed_as(closure, self.held_by(call.callee)), ValueList::new())
            }
            Some((callable, args)) => {
                self.refuse_raw_elements(inst, callable, call.substitutions)?;
                let Some(found) = self.writer.generic_callee(callable, &args) else { return Ok(Handled::Unreachable) };
                found
            }
        };
        let args: ValueList = call.args.iter().map(|&arg| self.value(arg)).chain(descriptors).collect();
        let catches = matches!(data.instruction, Instruction::TryApply { .. });
        let Called { result, token, failure } = self.writer.call(callee, args, catches);
        if let Instruction::TryApply { normal, error, .. } = data.instruction {
            self.continue_in(normal, Some(result));
            if let Some((block, thrown)) = failure {
                self.writer.builder.switch_to(block);
                self.continue_in(error, Some(thrown));
            }
        } else {
            self.values.extend(data.results.get(1).copied().zip(token));
            self.define(data.results[0], result);
        }
        Ok(Handled::Done)
    }

    fn closure(
        &mut self,
        inst: Inst,
        callee: Value,
        generics: &[Type],
        captures: &[Value],
        on_stack: bool,
    ) -> Result<Handled> {
        let (callable, args) =
            self.callable(callee, generics).ok_or_else(|| refusal("a closure of a function value"))?;
        let Some((instance, descriptors)) = self.writer.instance_for(callable, &args) else {
            return Ok(Handled::Unreachable);
        };
        let callee = self.writer.refer_to(Job::Closure(instance, captures.len()));
        let params = &self.writer.builder.type_of(callee).as_function().expect("an entry is a function").params;
        let mut args = ValueList::new();
        for (&capture, param) in captures.iter().zip(&params[params.len() - captures.len() - descriptors.len()..]) {
            let value = self.value(capture);
            let is_shared = param.convention == ParameterConvention::InoutAliasable || param.ty.box_content().is_some();
            if is_shared && self.writer.builder.type_of(value) != param.argument_type() {
                return Err(refusal("a captured variable of this type"));
            }
            args.push(match on_stack {
                true => self.writer.viewed_as(value, param.argument_type()),
                false => self.writer.taken_as(value, param.argument_type()),
            });
        }
        args.extend(descriptors);
        let (result, substitutions) = (self.source.result(inst), TypeList::new());
        let closure = match args.is_empty() && self.source[result].ownership == Ownership::None {
            true => Instruction::ThinToThickFunction { value: callee, to: self.held_by(result) },
            false => Instruction::PartialApply { callee, substitutions, args, callee_guaranteed: true, on_stack },
        };
        Ok(Handled::Gives(self.writer.builder.value(closure)))
    }

    /// An array holds uniform words, so their address is of use only to the code that moves them as they are. The
    /// library lends a copy instead, and this keeps it to that.
    fn refuse_raw_elements(&self, call: Inst, callable: Callable, generic_args: &[Type]) -> Result<()> {
        let &[result] = &self.source[call].results[..] else { return Ok(()) };
        let gives_elements =
            self.source[result].ty == Type::raw_pointer() && self.writer.program.needs.is_buffer_code(callable);
        if !gives_elements {
            return Ok(());
        }
        let formal = self.types.formal;
        let is_array = |ty: Type| formal.field_type(ty, 0).is_some_and(|first| formal.tail_type(first).is_some());
        let is_generic = generic_args.iter().any(|ty| ty.contains(Contains::PARAM));
        let moves_elements = |user: Inst| {
            use BuiltinOp::*;
            matches!(
                self.source[user].instruction,
                Instruction::Builtin { op: CopyArray | MoveArray | DestroyArray | Eq, .. }
            )
        };
        let is_allowed = match is_generic {
            true => self.uses.of(result).iter().all(|user| moves_elements(user.inst)),
            false => !value_types(self.source).any(is_array),
        };
        if is_allowed { Ok(()) } else { Err(refusal("a pointer to the elements of an array")) }
    }
}
