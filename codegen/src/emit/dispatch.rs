//! What is found out from the number of a dynamic type, each in constant time.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I16, I64};
use silo_ir::Type;

use super::{Address, Emitter, Region, Register, Value};
use crate::item::{Column, Data};
use crate::{Result, data, types};

impl Emitter<'_> {
    pub fn type_number(&mut self, object: Register) -> Register {
        let number = self.read(I16, Region::Headers, object);
        self.ins().uextend(I64, number)
    }

    pub fn static_type_number(&mut self, ty: Type) -> Result<Register> {
        Ok(self.word(self.unit.types.number(ty)?.0))
    }

    /// The number of a value's dynamic type.
    pub fn dynamic_type(&mut self, value: &Value) -> Result<Register> {
        if types::is_boxed(self.unit.module, value.layout.ty) {
            return self.static_type_number(value.layout.ty);
        }
        let object = self.register(value);
        Ok(self.type_number(object))
    }

    /// The number that a value is dispatched and tested by: its dynamic type's, or the one that a metatype is.
    pub fn dispatch_number(&mut self, value: &Value) -> Result<Register> {
        match value.layout.ty.instance() {
            Some(instance) if value.layout.size == 0 => self.static_type_number(instance),
            Some(_) => Ok(self.register(value)),
            None => self.dynamic_type(value),
        }
    }

    pub fn look_up(&mut self, column: Column, number: Register) -> Register {
        let table = self.address_of(Data::Column(column));
        let offset = self.ins().ishl_imm_u(number, 3);
        let entry = Address::from(self.ins().iadd(table, offset));
        self.read(I64, Region::Runtime, entry.plus(-8 * i64::from(data::column_start(self.unit, column).0)))
    }

    pub fn is_exactly(&mut self, number: Register, ty: Type) -> Register {
        match self.unit.types.number(ty) {
            Ok(wanted) => self.compare(IntCC::Equal, number, wanted.0.into()),
            Err(_) => self.integer(I8, 0),
        }
    }

    pub fn is_subtype(&mut self, number: Register, target: Type) -> Register {
        match self.unit.types.subtype_range(self.unit.module, target) {
            Some(range) if range.len() == 1 => self.compare(IntCC::Equal, number, range.start.into()),
            Some(range) => {
                let position = self.ins().iadd_imm_s(number, -i64::from(range.start));
                self.compare(IntCC::UnsignedLessThan, position, range.len() as i64)
            }
            None => {
                let table = self.address_of(Data::Subtypes(target));
                let entry = Address::from(self.ins().iadd(table, number));
                self.read(I8, Region::Runtime, entry.plus(-i64::from(self.unit.types.first().0)))
            }
        }
    }
}
