//! Metatypes, existentials, casts and questions about types.

use silo_ir::{BuiltinOp, Inst, Instruction, Type, Value};

use super::{Handled, Translator, refusal};
use crate::erase::Result;
use crate::erase::jobs::Job;
use crate::erase::representation::{is_abstract, word};

impl Translator<'_, '_, '_> {
    pub(super) fn type_inst(&mut self, inst: Inst) -> Result<Handled> {
        use Instruction::*;
        let instruction = &self.source[inst].instruction;
        Ok(Handled::Gives(match *instruction {
            Metatype { ty } => self.writer.descriptor(self.formal(ty.instance().unwrap_or(ty))),
            ValueMetatype { value, .. } => self.type_of(value),
            Upcast { value, .. }
            | InitExistentialRef { value, .. }
            | InitExistentialMetatype { value, .. }
            | OpenExistentialRef { value, .. }
            | UncheckedValueCast { value, .. } => self.value(value),
            UncheckedRefCast { value, to } | ConvertFunction { value, to } | UncheckedTrivialBitCast { value, to }
                if self.held_by(value) == self.held(to) =>
            {
                self.value(value)
            }
            InitExistentialValue { value, .. } => {
                let (erased, ty) = (self.value(value), self.formal_of(value));
                let payload = self.writer.taken_as(erased, Type::uniform());
                match self.types.has_dynamic_type(ty) {
                    true => payload,
                    false => self.call_with_descriptors("pack", payload, &[ty]),
                }
            }
            OpenExistentialValue { value, to } => {
                let existential = self.as_uniform(value);
                self.call_with_descriptors("unpack", existential, &[self.formal(to)])
            }
            OpenExistentialAddr { address, to, .. } => {
                let (address, payload) = (self.value(address), self.formal(to.pointee().unwrap_or(to)));
                let value = self.call_with_descriptors("unpack_in_place", address, &[payload]);
                self.writer.builder.value(PointerToAddress { value, to: Type::uniform().address() })
            }
            DynamicCast { value, to } => {
                self.writer.request(Job::CastParts);
                let source = self.as_uniform(value);
                self.call_with_descriptors("cast", source, &[self.formal_of(value), self.formal(to)])
            }
            IsType { value, target } => self.is_instance(value, self.formal(target)),
            CheckedCastBr { value, to, exact: false, success, failure } if self.held(to) == Type::uniform() => {
                let (condition, value) = (self.is_instance(value, self.formal(to)), self.value(value));
                let otherwise = self.writer.assume(condition);
                self.continue_in(success, Some(value));
                self.writer.builder.switch_to(otherwise);
                self.continue_in(failure, Some(value));
                return Ok(Handled::Done);
            }
            Builtin { op, ref substitutions, ref args, ty } => match self.answer(op, substitutions, args) {
                Some(answer) => self.writer.builder.operate(BuiltinOp::ZeroExtend, &[answer], self.held(ty)),
                None => return Ok(Handled::No),
            },
            AllocRefDynamic { .. }
            | AllocExistentialBox { .. }
            | ProjectExistentialBox { .. }
            | CheckedCastBr { .. }
            | CheckedCastAddrBr { .. }
            | UnconditionalCheckedCast { .. }
            | UnconditionalCheckedCastAddr { .. }
            | CopyAddr { .. }
            | StoreBorrow { .. } => return Err(refusal(format_args!("`{}`", instruction.declaration().name))),
            _ => return Ok(Handled::No),
        }))
    }

    fn call_with_descriptors(&mut self, routine: &str, value: Value, types: &[Type]) -> Value {
        let args: Vec<_> = [value].into_iter().chain(types.iter().map(|&ty| self.writer.descriptor(ty))).collect();
        self.writer.runtime(routine, &args)
    }

    fn answer(&mut self, op: BuiltinOp, types: &[Type], args: &[Value]) -> Option<Value> {
        let types: Vec<_> = types.iter().map(|&ty| self.formal(ty)).collect();
        Some(match (op, &types[..], args) {
            (BuiltinOp::IsErased, ..) => self.writer.builder.integer(Type::bit(), 1),
            // The library asks this of the elements of a buffer, which are uniform words.
            (BuiltinOp::IsTrivial, ..) => self.writer.builder.integer(Type::bit(), 0),
            (BuiltinOp::TypeClass, &[ty], _) if is_abstract(ty) => {
                let ty = self.writer.descriptor(ty);
                self.writer.runtime("kind", &[ty])
            }
            (BuiltinOp::TypeClass, &[ty], _) => {
                self.writer.builder.integer(word(), self.types.formal.type_class(ty) as i64)
            }
            (BuiltinOp::IsSubtype, &[ty, target], _) if ty.is_concrete() && target.is_concrete() => {
                self.writer.builder.integer(Type::bit(), self.types.formal.is_subtype(ty, target).into())
            }
            (BuiltinOp::IsSubtype, &[ty, target], _) => {
                let ty = self.writer.descriptor(ty);
                self.writer.is_subtype(ty, target)
            }
            (BuiltinOp::TypeName, _, &[ty, qualified]) => {
                let [ty, qualified] = [ty, qualified].map(|operand| self.plain(operand));
                let args = [ty, self.writer.builder.operate(BuiltinOp::ZeroExtend, &[qualified], Type::bit())];
                self.writer.runtime("name", &args)
            }
            _ => return None,
        })
    }

    fn as_uniform(&mut self, value: Value) -> Value {
        let erased = self.value(value);
        self.writer.viewed_as(erased, Type::uniform())
    }

    /// A view of a value as concrete code holds it.
    fn plain(&mut self, value: Value) -> Value {
        let erased = self.value(value);
        self.writer.viewed_as(erased, self.held_by(value))
    }

    /// What a method is looked up by: a metatype stands for its instances.
    pub(super) fn dynamic_type(&mut self, receiver: Value) -> Value {
        if self.formal_of(receiver).instance().is_some() { self.plain(receiver) } else { self.type_of(receiver) }
    }

    fn type_of(&mut self, value: Value) -> Value {
        let ty = self.formal_of(value);
        if !is_abstract(ty) && !self.types.has_dynamic_type(ty) {
            return self.writer.descriptor(ty);
        }
        let erased = self.as_uniform(value);
        match is_abstract(ty) {
            true => self.call_with_descriptors("type_of", erased, &[ty]),
            false => self.writer.runtime("dynamic_type", &[erased]),
        }
    }

    /// Erased classes inherit as their sources do, so a test for one that is not generic is the back end's own.
    fn is_instance(&mut self, value: Value, target: Type) -> Value {
        if self.types.is_object(target)
            && self.types.class(target) == Some(target)
            && self.types.has_dynamic_type(self.formal_of(value))
        {
            let value = self.value(value);
            return self.writer.builder.value(Instruction::IsType { value, target });
        }
        let dynamic = self.type_of(value);
        self.writer.is_subtype(dynamic, target)
    }
}
