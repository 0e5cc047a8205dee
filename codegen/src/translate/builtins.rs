//! The `builtin` instruction, apart from arithmetic.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use silo_ir::{self as ir, BuiltinOp, BuiltinShape, Inst, Type, sym};
use silo_runtime::abi::State;

use super::Translator;
use crate::Result;
use crate::emit::{Region, Register, Value};
use crate::item::{Column, Count, Message, Routine};

impl Translator<'_, '_> {
    pub(super) fn builtin(&mut self, inst: Inst, op: BuiltinOp, types: &[Type], args: &[ir::Value]) -> Result<Value> {
        let layout = self.result_layout(inst)?;
        match (op, types, args) {
            _ if !matches!(op.shape(), BuiltinShape::Special | BuiltinShape::TypeQuery) => {
                return self.arithmetic(inst, op, args);
            }
            (BuiltinOp::Select, _, &[condition, on_true, on_false]) => {
                let [condition, on_true, on_false] =
                    [self.register(condition)?, self.register(on_true)?, self.register(on_false)?];
                return Ok(Value::scalar(layout, self.code.ins().select(condition, on_true, on_false)));
            }
            (BuiltinOp::TypeName, _, &[metatype, qualified]) => {
                return Ok(Value::scalar(layout, self.type_name(metatype, qualified)?));
            }
            (BuiltinOp::CopyArray | BuiltinOp::MoveArray, &[element, ..], &[to, from, count]) => {
                let (to, from, count) = (self.register(to)?, self.register(from)?, self.word(count)?);
                let stride = self.code.layout(element)?.stride();
                let size = self.code.ins().imul_imm_u(count, i64::from(stride));
                self.code.call_c(sym!("memmove"), &[to, from, size]);
                if op == BuiltinOp::CopyArray {
                    self.count_array(Count::Retain, element, to, count)?;
                }
            }
            (BuiltinOp::DestroyArray, &[element, ..], &[start, count]) => {
                let (start, count) = (self.register(start)?, self.word(count)?);
                self.count_array(Count::Release, element, start, count)?;
            }
            (BuiltinOp::MakeImmortal, _, &[object]) => {
                let object = self.register(object)?;
                self.code.make_immortal(object);
            }
            (BuiltinOp::Fatal, _, &[text, length]) => {
                for (field, value) in [(offset_of!(State, message), text), (offset_of!(State, message_length), length)]
                {
                    let (field, value) = (self.code.main_state(field), self.word(value)?);
                    self.code.write(value, Region::Runtime, field);
                }
                self.code.trap(Message::Stored);
            }
            (BuiltinOp::Trap, ..) => self.code.trap(Message::Fixed(sym!(""))),
            (BuiltinOp::WillThrow, ..) => {}
            _ => return self.unsupported(inst),
        }
        Ok(self.code.assemble(layout, &[], &[]))
    }

    fn count_array(&mut self, count: Count, element: Type, start: Register, length: Register) -> Result<()> {
        if !self.code.layout(element)?.is_trivial() {
            self.code.call_routine(Routine::CountArray(count, element), &[start, length]);
        }
        Ok(())
    }

    fn type_name(&mut self, metatype: ir::Value, qualified: ir::Value) -> Result<Register> {
        let (metatype, qualified) = (self.value(metatype)?, self.register(qualified)?);
        let number = self.code.dispatch_number(&metatype)?;
        let [long, short] = [true, false].map(|qualified| self.code.look_up(Column::Name { qualified }, number));
        Ok(self.code.ins().select(qualified, long, short))
    }
}
