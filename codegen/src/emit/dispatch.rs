//! What is found out from the number of a dynamic type, each in constant time.

use std::ops::Range;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use silo_ir::Type;

use super::{Address, Emitter, Region, Register, Value};
use crate::item::{Column, Data};
use crate::tables::Probe;
use crate::{Result, data, types};

impl Emitter<'_> {
    pub fn type_number(&mut self, object: Register) -> Register {
        let flags = self.flags(Region::Headers);
        self.ins().uload16(I64, flags, object, 0)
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
        match *self.unit.type_tests.probe(target) {
            Probe::Intervals(ref intervals) => {
                let tests: Vec<_> = intervals.iter().map(|interval| self.is_within(number, interval)).collect();
                tests.into_iter().reduce(|any, next| self.ins().bor(any, next)).unwrap_or_else(|| self.integer(I8, 0))
            }
            Probe::Bit { row } => {
                let index = self.type_index(number);
                let position = self.ins().ushr_imm_u(index, 5);
                let word = self.table_word(position, 4, row);
                // A shift takes its count modulo the width.
                let shifted = self.ins().ushr(word, index);
                let bit = self.ins().band_imm_u(shifted, 1);
                self.compare(IntCC::NotEqual, bit, 0)
            }
            Probe::Colour { column, id } => {
                let index = self.type_index(number);
                let found = self.table_word(index, 4, column);
                self.compare(IntCC::Equal, found, id.into())
            }
            Probe::Hash { id } => {
                let index = self.type_index(number);
                let [slots, mask] = [0, 4].map(|field| self.table_word(index, 8, field));
                let slot = self.ins().band_imm_u(mask, i64::from(id));
                let within = self.ins().ishl_imm_u(slot, 2);
                let offset = self.ins().iadd(slots, within);
                let offset = self.ins().uextend(I64, offset);
                let found = self.table_word(offset, 1, 0);
                self.compare(IntCC::Equal, found, id.into())
            }
        }
    }

    fn is_within(&mut self, number: Register, interval: &Range<u16>) -> Register {
        if interval.len() == 1 {
            return self.compare(IntCC::Equal, number, interval.start.into());
        }
        let position = self.ins().iadd_imm_s(number, -i64::from(interval.start));
        self.compare(IntCC::UnsignedLessThan, position, interval.len() as i64)
    }

    fn type_index(&mut self, number: Register) -> Register {
        let first = self.unit.types.first().0;
        self.ins().iadd_imm_s(number, -i64::from(first))
    }

    /// The word at `start + index * stride` in the table of type tests.
    fn table_word(&mut self, index: Register, stride: u32, start: usize) -> Register {
        let table = self.address_of(Data::TypeTests);
        let offset = self.ins().ishl_imm_u(index, i64::from(stride.ilog2()));
        let entry = Address::from(self.ins().iadd(table, offset));
        self.read(I32, Region::Runtime, entry.plus(start as i64))
    }
}
