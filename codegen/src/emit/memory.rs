//! Addresses, and reads and writes of single registers.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, ExternalName, GlobalValueData, InstBuilder, MemFlagsData, Opcode, StackSlotData, StackSlotKind,
    UserExternalName,
};
use silo_ir::layout::HEADER_SIZE;
use silo_ir::sym;

use super::{Emitter, Register};
use crate::item::{Data, Name};

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Register,
    pub offset: i32,
}

impl Address {
    /// What follows the header of an object.
    pub fn content(object: Register) -> Self {
        Self::from(object).plus(HEADER_SIZE)
    }

    pub fn plus(self, distance: impl Into<i64>) -> Self {
        Self { offset: self.offset + distance.into() as i32, ..self }
    }
}

impl From<Register> for Address {
    fn from(base: Register) -> Self {
        Self { base, offset: 0 }
    }
}

/// Memory in one region never overlaps that in another, so a store to one keeps what is known of the others.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    Values,
    /// Headers, weak counts and the links of free blocks.
    Headers,
    /// The runtime's state, and constant tables.
    Runtime,
}

impl Emitter<'_> {
    pub(super) fn flags(&self, region: Region) -> MemFlagsData {
        MemFlagsData::new().with_notrap().with_alias_region(Some(self.regions[region as usize]))
    }

    pub fn read(&mut self, ty: clif::Type, region: Region, address: impl Into<Address>) -> Register {
        let (flags, address) = (self.flags(region), self.near(address.into()));
        self.ins().load(ty, flags, address.base, address.offset)
    }

    pub fn write(&mut self, register: Register, region: Region, address: impl Into<Address>) {
        let (flags, address) = (self.flags(region), self.near(address.into()));
        self.ins().store(flags, register, address.base, address.offset);
    }

    /// The address of a slot is made again, so that it need not stay live.
    fn near(&mut self, address: Address) -> Address {
        let dfg = &self.builder.func.dfg;
        let slot = dfg.value_def(address.base).inst().and_then(|inst| dfg.insts[inst].stack_slot());
        Address { base: slot.map_or(address.base, |slot| self.ins().stack_addr(I64, slot, 0)), ..address }
    }

    /// Takes any constant out of a pointer, to become the displacement of a load or a store.
    pub fn address(&self, pointer: Register) -> Address {
        match self.binary(pointer, Opcode::Iadd).and_then(|[base, offset]| Some((base, self.constant(offset)?))) {
            Some((base, offset @ -0xFFFF..=0xFFFF)) => Address::from(base).plus(offset),
            _ => pointer.into(),
        }
    }

    pub fn pointer(&mut self, address: Address) -> Register {
        if address.offset == 0 { address.base } else { self.ins().iadd_imm_s(address.base, i64::from(address.offset)) }
    }

    /// Whole words of the frame, which nothing else uses.
    pub fn frame_memory(&mut self, size: u32) -> Address {
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size.max(1).next_multiple_of(8), 3);
        let slot = self.builder.create_sized_stack_slot(data);
        self.ins().stack_addr(I64, slot, 0).into()
    }

    pub(super) fn external_name(&mut self, name: Name) -> ExternalName {
        let index = self.names.insert_full(name).0 as u32;
        ExternalName::User(self.builder.func.declare_imported_user_function(UserExternalName::new(0, index)))
    }

    /// Each use gets its own global value, which Cranelift then cannot merge: a `lea` is cheaper than a register.
    pub fn address_of(&mut self, name: impl Into<Name>) -> Register {
        let name = self.external_name(name.into());
        let symbol = GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
        let global = self.builder.create_global_value(symbol);
        self.ins().symbol_value(I64, global)
    }

    /// A field of this thread's `State`.
    pub fn state(&mut self, offset: usize) -> Address {
        if !self.unit.types.is_threaded {
            return self.main_state(offset);
        }
        Address { base: self.ask_c(sym!("silo_thread_state"), &[]), offset: offset as i32 }
    }

    pub fn main_state(&mut self, offset: usize) -> Address {
        Address { base: self.address_of(Data::State), offset: offset as i32 }
    }
}
