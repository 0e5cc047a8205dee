//! Calls and closures.

use silo_ir::{
    BuiltinOp, BuiltinType, Contains, Inst, Instruction, Ownership, ParameterConvention, Type, TypeList, Value,
    ValueList,
};

use super::{Handled, Translator, refusal};
use crate::erase::flow::Cell;
use crate::erase::instance::{Callable, handles_buffer, value_types};
use crate::erase::representation::is_abstract;
use crate::erase::writer::Called;
use crate::erase::{Job, Result};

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
                let callee = self.writer.generic_callee(Callable::Function(name), &[]);
                Handled::Gives(callee.ok_or_else(|| refusal(format_args!("the unknown function `{name}`")))?.0)
            }
            // The receiver may be dead by the call, so its type is taken here.
            ClassMethod { receiver, .. } | OpenMethod { receiver, .. } => Handled::Gives(self.dynamic_type(receiver)),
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
                    self.jump(next, None);
                }
                Handled::Done
            }
            ThinToThickFunction { value, .. } => Handled::Gives(self.closure(inst, value, &[], &[], false)?),
            PartialApply { callee, ref substitutions, ref args, on_stack, .. } => {
                Handled::Gives(self.closure(inst, callee, substitutions, args, on_stack)?)
            }
            Builtin { op: op @ (BuiltinOp::CaseName | BuiltinOp::CaseIndex), ref args, ty, .. }
                if is_abstract(self.formal_of(args[0])) =>
            {
                Handled::Gives(self.call_written(Callable::Case(op, ty), &[self.formal_of(args[0])], args))
            }
            Builtin { op: BuiltinOp::VisitChildren, ref args, .. } => {
                let Some(&FunctionRef { name, .. }) = self.source.defining_instruction(args[2]) else {
                    return Err(refusal("a visitor that is not named"));
                };
                let state = self.formal_of(args[1]);
                let types = [self.formal_of(args[0]), state.pointee().unwrap_or(state)];
                Handled::Gives(self.call_written(Callable::VisitChildren(name), &types, &args[..2]))
            }
            _ => Handled::No,
        })
    }

    /// What a callee that is not a plain value names, with its generic arguments.
    fn callable(&mut self, callee: Value, substitutions: &[Type]) -> Option<(Callable, TypeList)> {
        let mut args: TypeList = substitutions.iter().map(|&ty| self.formal(ty)).collect();
        let (callable, receiver) = match *self.source.defining_instruction(callee)? {
            Instruction::FunctionRef { name, .. } => return Some((Callable::Function(name), args)),
            Instruction::WitnessMethod { method, ty, .. } => return Some((Callable::Witness(method, ty), args)),
            Instruction::ClassMethod { receiver, method, ty } => (Callable::Method(method, ty), receiver),
            Instruction::OpenMethod { receiver, function, .. } => (Callable::Function(function), receiver),
            _ => return None,
        };
        let cell = if self.formal_of(receiver).instance().is_some() { Cell::Metatypes } else { Cell::Dynamic };
        args.push(self.writer.bind(self.values[&callee], cell));
        Some((callable, args))
    }

    fn call(&mut self, inst: Inst) -> Result<Handled> {
        let data = &self.source[inst];
        let call = data.instruction.as_call().expect("the instruction is a call");
        let (callee, types) = match self.callable(call.callee, call.substitutions) {
            None => (self.value(call.callee), ValueList::new()),
            Some((callable, args)) => {
                self.refuse_raw_elements(inst, callable, call.substitutions)?;
                let found = self.writer.generic_callee(callable, &args);
                found.ok_or_else(|| refusal(format_args!("`{}` for these types", callable.name())))?
            }
        };
        let args: ValueList = call.args.iter().map(|&arg| self.value(arg)).chain(types).collect();
        let catches = matches!(data.instruction, Instruction::TryApply { .. });
        let Called { result, token, failure } = self.writer.call(callee, args, catches);
        if let Instruction::TryApply { normal, error, .. } = data.instruction {
            self.jump(normal, Some(result));
            if let Some((block, thrown)) = failure {
                self.writer.builder.switch_to(block);
                self.jump(error, Some(thrown));
            }
            return Ok(Handled::Done);
        }
        self.values.extend(data.results.get(1).copied().zip(token));
        let held = self.held_by(data.results[0]);
        Ok(Handled::Gives(match token {
            Some(_) if held.is_address() => result,
            Some(_) => self.writer.viewed_as(result, held),
            None => self.writer.taken_as(result, held),
        }))
    }

    fn call_written(&mut self, callable: Callable, generic_args: &[Type], args: &[Value]) -> Value {
        let (callee, types) = self.writer.generic_callee(callable, generic_args).expect("any type has such a body");
        let args: ValueList = args.iter().map(|&arg| self.value(arg)).chain(types).collect();
        self.writer.call(callee, args, false).result
    }

    fn closure(
        &mut self,
        inst: Inst,
        callee: Value,
        generics: &[Type],
        captures: &[Value],
        on_stack: bool,
    ) -> Result<Value> {
        let resolved =
            self.callable(callee, generics).and_then(|(callable, args)| self.writer.instance_for(callable, &args));
        let (instance, types) = resolved.ok_or_else(|| refusal("a closure of a function value"))?;
        let callee = self.writer.refer_to(Job::Entry(instance, captures.len()));
        let params = &self.writer.builder.type_of(callee).as_function().expect("an entry is a function").params;
        let mut args = ValueList::new();
        for (&capture, param) in captures.iter().zip(&params[params.len() - captures.len() - types.len()..]) {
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
        args.extend(types);
        let (result, substitutions) = (self.source.result(inst), TypeList::new());
        let closure =
            self.writer.builder.value(match args.is_empty() && self.source[result].ownership == Ownership::None {
                true => Instruction::ThinToThickFunction { value: callee, to: self.held_by(result) },
                false => Instruction::PartialApply { callee, substitutions, args, callee_guaranteed: true, on_stack },
            });
        Ok(closure)
    }

    /// An array holds erased elements, so their address is of use only to the code that moves them as they are.
    fn refuse_raw_elements(&self, call: Inst, callable: Callable, generic_args: &[Type]) -> Result<()> {
        let (Callable::Function(name), &[result]) = (callable, &self.source[call].results[..]) else { return Ok(()) };
        let gives_elements = self.source[result].ty == Type::builtin(BuiltinType::RawPointer)
            && self.writer.program.generic.functions.get(&name).is_some_and(|func| handles_buffer(func, self.types));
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
