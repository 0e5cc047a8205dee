//! Addresses, and the instructions that read and write them.

use cranelift_codegen::ir::InstBuilder;
use silo_ir::{self as ir, AccessKind, Enforcement, Inst, Instruction};

use super::Translator;
use crate::Result;
use crate::emit::{Address, Register, Value};
use crate::item::{Count, Data};

impl Translator<'_, '_> {
    pub(super) fn memory_instruction(&mut self, inst: Inst) -> Result<Option<Value>> {
        use Instruction::*;
        match self.func[inst].instruction {
            AllocStack { ty } => {
                let address = self.code.frame_memory(self.code.layout(ty)?.size);
                return self.pointer(inst, address);
            }
            GlobalAddr { name, .. } => {
                let address = self.code.address_of(Data::Global(name));
                return self.scalar(inst, address);
            }
            StructElementAddr { address, field } | TupleElementAddr { address, field } => {
                let offset = self.pointee_layout(address)?.members()[field as usize].offset;
                let address = self.address(address)?;
                return self.pointer(inst, address.plus(offset));
            }
            UncheckedTakeEnumDataAddr { address, case } => {
                let layout = self.pointee_layout(address)?;
                let marker = layout.as_enum().and_then(|cases| cases.marker(case));
                if marker.is_some_and(|(part, bits)| bits != 0 && part.offset == 0 && part.size() == 8) {
                    return self.unsupported(inst);
                }
                let address = self.address(address)?;
                return self.pointer(inst, address);
            }
            IndexAddr { address, index } => {
                return self.index(inst, address, index, self.pointee_layout(address)?.stride());
            }
            IndexRawPointer { pointer, index } => return self.index(inst, pointer, index, 1),

            Load { address, .. } | LoadImmortal { address } => {
                let (layout, address) = (self.pointee_layout(address)?, self.address(address)?);
                return Ok(Some(self.code.load(layout, address)));
            }
            Store { value, address, .. } => {
                let value = self.value(value)?;
                self.assign(&value, address, true)?;
            }
            CopyAddr { source, destination, take, init } => {
                let value = self.pointee(source)?;
                let value = self.code.settle(value);
                if !take {
                    self.code.count(Count::Retain, &value)?;
                }
                self.assign(&value, destination, init)?;
            }
            DestroyAddr { address } => {
                let value = self.pointee(address)?;
                self.code.count(Count::Release, &value)?;
            }
            IsUnique { address } => {
                let value = self.pointee(address)?;
                let is_unique = self.code.is_unique(&value)?;
                return self.scalar(inst, is_unique);
            }

            BeginAccess { address, kind, enforcement } => {
                if enforcement == Enforcement::Dynamic {
                    self.begin_access(address, kind, self.func[inst].records_access())?;
                }
                return self.value(address).map(Some);
            }
            EndAccess { access } => {
                if self.func.defining_inst(access).is_some_and(|begin| self.func[begin].records_access()) {
                    self.end_access(access)?;
                }
            }
            BeginUnpairedAccess { address, kind } => self.begin_access(address, kind, true)?,
            EndUnpairedAccess { address } => self.end_access(address)?,
            _ => return self.object_instruction(inst),
        }
        Ok(None)
    }

    fn index(&mut self, inst: Inst, start: ir::Value, index: ir::Value, stride: u32) -> Result<Option<Value>> {
        let (start, index) = (self.address(start)?, self.word(index)?);
        let distance = self.code.ins().imul_imm_u(index, i64::from(stride));
        let base = self.code.ins().iadd(start.base, distance);
        self.pointer(inst, Address { base, ..start })
    }

    /// Stores a value, and then releases any that it replaces.
    pub(super) fn assign(&mut self, value: &Value, address: ir::Value, is_uninitialised: bool) -> Result<()> {
        let address = self.address(address)?;
        let old =
            (!is_uninitialised && !value.layout.is_trivial()).then(|| self.code.load(value.layout.clone(), address));
        self.code.store(value, address);
        old.map_or(Ok(()), |old| self.code.count(Count::Release, &old))
    }

    /// `None` for a value of no size, which shares its address with its neighbour.
    fn guarded_address(&mut self, address: ir::Value) -> Result<Option<Register>> {
        (self.pointee_layout(address)?.size > 0).then(|| self.register(address)).transpose()
    }

    fn begin_access(&mut self, address: ir::Value, kind: AccessKind, is_recorded: bool) -> Result<()> {
        if let Some(address) = self.guarded_address(address)? {
            self.code.check_access(address, kind);
            if is_recorded {
                self.code.record_access(address, kind);
            }
        }
        Ok(())
    }

    fn end_access(&mut self, address: ir::Value) -> Result<()> {
        if let Some(address) = self.guarded_address(address)? {
            self.code.end_access(address);
        }
        Ok(())
    }
}
