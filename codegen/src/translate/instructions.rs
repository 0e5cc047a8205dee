//! Values that need no memory: literals, aggregates, enums and casts.

use std::sync::Arc;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use silo_ir::layout::{BRIDGE_SPARE_BITS, Layout};
use silo_ir::{self as ir, Inst, Instruction, Scalar, Type, sym};
use silo_runtime::abi::messages;

use super::Translator;
use crate::Result;
use crate::abi::machine_type;
use crate::emit::{Register, Value};
use crate::item::{Column, Count, Data};
use crate::tables::tested_type;

impl Translator<'_, '_> {
    /// Gives the result, if there is just one.
    pub(super) fn instruction(&mut self, inst: Inst) -> Result<Option<Value>> {
        use Instruction::*;
        let value = match self.func[inst].instruction {
            FixLifetime { .. }
            | EndLifetime { .. }
            | DebugValue { .. }
            | DeallocStack { .. }
            | DeallocStackRef { .. } => {
                return Ok(None);
            }
            StrongRetain { value } | RetainValue { value } => return self.count(Count::Retain, value),
            StrongRelease { value } | ReleaseValue { value }
                if self.func[inst].attributes.contains(ir::Attributes::SHARED)
                    && self.func[value].ty != Type::uniform()
                    || self.inert.contains(value) =>
            {
                let object = self.register(value)?;
                self.code.release_shared(object);
                return Ok(None);
            }
            StrongRelease { value } | ReleaseValue { value } => return self.count(Count::Release, value),
            CondFail { condition, message } => {
                let condition = self.register(condition)?;
                self.code.trap_if(condition, message.unwrap_or(sym!("")));
                return Ok(None);
            }

            Struct { fields: ref members, .. } | Tuple { elements: ref members, .. } => {
                let layout = self.result_layout(inst)?;
                let members: Vec<_> =
                    layout.members().iter().map(|member| member.offset).zip(self.values(members)?).collect();
                self.code.assemble(layout, &members, &[])
            }
            StructExtract { value, field } | TupleExtract { value, field } => {
                let value = self.value(value)?;
                self.code.member(&value, &value.layout.members()[field as usize])
            }
            DestructureStruct { value } | DestructureTuple { value } => {
                let value = self.value(value)?;
                for (&result, member) in self.func[inst].results.iter().zip(value.layout.members()) {
                    let member = self.code.member(&value, member);
                    self.define(result, member);
                }
                return Ok(None);
            }
            BeginCowMutation { value } => {
                let value = self.value(value)?;
                let is_unique = self.code.is_unique(&value)?;
                self.define(self.func[inst].results[1], value);
                return self.scalar(inst, is_unique);
            }
            Enum { case, payload, .. } => {
                let payload = payload.map(|payload| self.value(payload)).transpose()?;
                self.code.make_enum(self.result_layout(inst)?, case, payload)?
            }
            UncheckedEnumData { value, case } => {
                let value = self.value(value)?;
                self.code.payload(&value, case)?
            }
            SelectEnum { value, ref cases, default, .. } => self.select_enum(inst, value, cases, default)?,

            Builtin { op, ref substitutions, ref args, .. } => self.builtin(inst, op, substitutions, args)?,
            Apply { callee, ref args, .. } => self.apply(callee, args)?,
            PartialApply { callee, ref args, .. } => self.closure(inst, callee, args)?,
            ThinToThickFunction { value, .. } => self.closure(inst, value, &[])?,

            ref cast if let Some(value) = cast.same_bits_as() => {
                let value = self.value(value)?;
                self.cast(&value, self.result_layout(inst)?)?
            }
            UnconditionalCheckedCast { value, to } => {
                let value = self.value(value)?;
                let passes = self.passes_test(&value, to, false)?;
                let fails = self.code.compare(IntCC::Equal, passes, 0);
                let target = self.code.unit.module.declarations.reflected_name(to, true);
                self.code.trap_if(fails, format!("{} '{target}'", messages::FAILED_CAST).into());
                self.cast(&value, self.result_layout(inst)?)?
            }
            _ => {
                return match self.one_register(inst)? {
                    Some(register) => self.scalar(inst, register),
                    None => self.memory_instruction(inst),
                };
            }
        };
        Ok(Some(value))
    }

    /// `None` for an instruction that is not among these.
    fn one_register(&mut self, inst: Inst) -> Result<Option<Register>> {
        use Instruction::*;
        let unit = self.code.unit;
        Ok(Some(match self.func[inst].instruction {
            IntegerLiteral { ty, value } => match unit.module.declarations.scalar(ty) {
                Some(scalar @ Scalar::Int(bits)) => {
                    self.code.integer(machine_type(scalar), if bits == 1 { value & 1 } else { value })
                }
                _ => return self.unsupported(inst),
            },
            FloatLiteral { bits, .. } => match self.result_layout(inst)?.size {
                4 => self.code.ins().f32const(f64::from_bits(bits) as f32),
                _ => self.code.ins().f64const(f64::from_bits(bits)),
            },
            StringLiteral { text } => self.code.address_of(Data::Text(text)),
            FunctionRef { name, .. } => self.code.address_of(unit.routine(name)),
            Metatype { ty } => self.code.static_type_number(ty.instance().unwrap_or(ty))?,
            ValueMetatype { value, .. } => {
                let value = self.value(value)?;
                self.code.dynamic_type(&value)?
            }
            ClassMethod { receiver, method, .. } => {
                let receiver = self.value(receiver)?;
                let number = self.code.dispatch_number(&receiver)?;
                self.code.look_up(Column::Methods(self.code.unit.methods.column_of(method.selector)), number)
            }
            IsType { value, target } => {
                let value = self.value(value)?;
                self.passes_test(&value, target, false)?
            }
            RefToBridgeObject { value, bits } => {
                let (object, bits) = (self.register(value)?, self.word(bits)?);
                self.code.ins().bor(object, bits)
            }
            BridgeObjectToRef { value, .. } => {
                let word = self.register(value)?;
                self.code.ins().band_imm_s(word, !BRIDGE_SPARE_BITS as i64)
            }
            _ => return Ok(None),
        }))
    }

    fn count(&mut self, count: Count, value: ir::Value) -> Result<Option<Value>> {
        let value = self.value(value)?;
        self.code.count(count, &value).map(|()| None)
    }

    /// The same bits as another type. A thin metatype has none, so it gains its number here.
    pub(super) fn cast(&mut self, value: &Value, to: Arc<Layout>) -> Result<Value> {
        if value.layout.size == 0 && to.size > 0 && value.layout.ty.instance().and(to.ty.instance()).is_some() {
            return Ok(Value::scalar(to, self.code.dispatch_number(value)?));
        }
        Ok(self.code.view(value, 0, to))
    }

    /// Whether a class instance, an existential or a metatype is a `target`.
    pub(super) fn passes_test(&mut self, value: &Value, target: Type, is_exact: bool) -> Result<Register> {
        let number = self.code.dispatch_number(value)?;
        let target = tested_type(value.layout.ty, target);
        Ok(if is_exact { self.code.is_exactly(number, target) } else { self.code.is_subtype(number, target) })
    }
}
