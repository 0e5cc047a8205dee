//! Metatypes, existentials, casts and questions about types.

use silo_ir::{BuiltinOp, Edge, Inst, Instruction, Type, TypeKind, Value};

use super::{Handled, Translator, refusal};
use crate::erase::Result;
use crate::erase::flow::Cell;
use crate::erase::representation::{is_abstract, opaque};
use crate::erase::writer::bit;

impl Translator<'_, '_, '_> {
    pub(super) fn type_inst(&mut self, inst: Inst) -> Result<Handled> {
        use Instruction::*;
        let instruction = &self.source[inst].instruction;
        Ok(Handled::Gives(match *instruction {
            Metatype { .. } if self.uses.is_unused(self.source.result(inst)) => return Ok(Handled::Done),
            Metatype { ty } => self.writer.flowing_type(self.formal(ty.instance().unwrap_or(ty)), Cell::Metatypes),
            ValueMetatype { value, .. } => self.type_of(value),
            Upcast { value, to }
            | InitExistentialRef { value, to }
            | InitExistentialMetatype { value, to }
            | OpenExistentialRef { value, to }
            | UncheckedValueCast { value, to } => self.retype(value, to),
            UncheckedRefCast { value, to } | ConvertFunction { value, to } | UncheckedTrivialBitCast { value, to }
                if self.held_by(value) == self.held(to) =>
            {
                self.retype(value, to)
            }
            InitExistentialValue { value, .. } => {
                let (erased, ty) = (self.value(value), self.writer.flowing_type(self.formal_of(value), Cell::Dynamic));
                let payload = self.writer.taken_as(erased, opaque());
                self.writer.runtime("pack", &[payload, ty])
            }
            OpenExistentialValue { value, to } => {
                let args = [self.as_opaque(value), self.writer.type_value(self.formal(to))];
                let payload = self.writer.runtime("unpack", &args);
                let payload = self.writer.taken_as(payload, self.held(to));
                self.writer.lend(payload)
            }
            OpenExistentialAddr { address, to, .. } => {
                self.payload_address(address, self.formal(to.pointee().unwrap_or(to)))
            }
            DynamicCast { value, to } => {
                let [source, target] =
                    [self.formal_of(value), self.formal(to)].map(|ty| self.writer.flowing_type(ty, Cell::Dynamic));
                let args = [self.as_opaque(value), source, target];
                let result = self.writer.runtime("cast", &args);
                self.writer.taken_as(result, self.held(Type::optional(to)))
            }
            IsType { value, target } => self.is_instance(value, target),
            CheckedCastBr { value, to, exact: false, success, failure } if self.held(to) == opaque() => {
                let (condition, value) = (self.is_instance(value, to), self.value(value));
                let [on_true, on_false] = [success, failure].map(|block| {
                    self.values.extend(self.source.params(block).iter().map(|&param| (param, value)));
                    Edge::new(*self.blocks.entry(block).or_insert_with(|| self.writer.builder.func.add_block()), [])
                });
                self.writer.builder.push(CondBr { condition, on_true, on_false });
                return Ok(Handled::Done);
            }
            // The branch that is not taken may hold what cannot be erased.
            CondBr { condition, ref on_true, .. } if self.asks_if_erased(condition) && on_true.args.is_empty() => {
                self.jump(on_true.block, None);
                return Ok(Handled::Done);
            }
            Builtin { op, ref substitutions, ref args, ty } => match self.answer(op, substitutions, args) {
                Some(answer) => self.writer.builtin(BuiltinOp::ZeroExtend, &[answer], self.held(ty)),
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

    fn answer(&mut self, op: BuiltinOp, types: &[Type], args: &[Value]) -> Option<Value> {
        Some(match (op, types, args) {
            (BuiltinOp::IsErased, ..) => self.writer.builder.integer(bit(), 1),
            (BuiltinOp::TypeClass, &[ty], _) => {
                let ty = self.writer.type_value(self.formal(ty));
                self.writer.runtime("kind", &[ty])
            }
            (BuiltinOp::IsSubtype, &[ty, target], _) => {
                let ty = self.writer.type_value(self.formal(ty));
                self.writer.is_subtype(ty, self.formal(target))
            }
            (BuiltinOp::TypeName, _, &[ty, qualified]) => {
                let qualified = self.value(qualified);
                let args = [self.value(ty), self.writer.builtin(BuiltinOp::ZeroExtend, &[qualified], bit())];
                self.writer.runtime("name", &args)
            }
            _ => return None,
        })
    }

    fn asks_if_erased(&self, condition: Value) -> bool {
        matches!(
            self.source.defining_instruction(condition),
            Some(Instruction::Builtin { op: BuiltinOp::IsErased, .. })
        )
    }

    fn as_opaque(&mut self, value: Value) -> Value {
        let erased = self.value(value);
        self.writer.viewed_as(erased, opaque())
    }

    /// What a method is looked up by: a metatype stands for its instances.
    pub(super) fn dynamic_type(&mut self, receiver: Value) -> Value {
        if self.formal_of(receiver).instance().is_some() { self.value(receiver) } else { self.type_of(receiver) }
    }

    fn type_of(&mut self, value: Value) -> Value {
        let (ty, erased) = (self.formal_of(value), self.value(value));
        if self.types.is_object(ty) || matches!(ty.kind(), TypeKind::Existential(_)) {
            return self.writer.runtime("dynamic_type", &[erased]);
        }
        let fixed = self.writer.flowing_type(ty, Cell::Metatypes);
        if is_abstract(ty) { self.writer.runtime("type_of", &[erased, fixed]) } else { fixed }
    }

    fn is_instance(&mut self, value: Value, target: Type) -> Value {
        let dynamic = self.type_of(value);
        self.writer.is_subtype(dynamic, self.formal(target))
    }
}
