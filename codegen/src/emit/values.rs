//! Values of any type: taking them apart, putting them together, and moving them to and from memory.
//!
//! A value is held as the scalars that its layout lists, one register for each. One with too many lies in frame memory
//! that never changes while the value lives, so its members need no copy.

use std::sync::Arc;

use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData};
use silo_ir::layout::{Layout, Member, Part};
use silo_ir::sym;
use smallvec::{SmallVec, smallvec};

use super::{Address, Emitter, Region, Register, Registers};
use crate::abi::machine_type;

/// A longer copy calls the C library.
const LONGEST_INLINE_COPY: u32 = 256;

#[derive(Clone)]
pub struct Value {
    pub layout: Arc<Layout>,
    bits: Bits,
}

#[derive(Clone)]
enum Bits {
    /// One for each part of the layout.
    Registers(Registers),
    Memory(Address),
}

/// Some of the bytes of a value.
pub type Piece = (Part, Register);

impl Value {
    /// A value with a single part.
    pub fn scalar(layout: Arc<Layout>, register: Register) -> Self {
        Self { layout, bits: Bits::Registers(smallvec![register]) }
    }

    /// The value that lies at an address. It is read only as it is used, so the memory must not change until then.
    pub fn at(layout: Arc<Layout>, address: impl Into<Address>) -> Self {
        Self { layout, bits: Bits::Memory(address.into()) }
    }

    /// The opposite of [`Emitter::flatten`].
    pub fn unflatten(layout: Arc<Layout>, registers: &[Register]) -> Self {
        match layout.parts {
            Some(_) => Self { layout, bits: Bits::Registers(registers.into()) },
            None => Self::at(layout, registers[0]),
        }
    }

    /// The types of the registers that [`Emitter::flatten`] gives.
    pub fn flat_types(layout: &Layout) -> SmallVec<[clif::Type; 2]> {
        let types = layout.parts.as_ref().map(|parts| parts.iter().map(|part| machine_type(part.scalar)).collect());
        types.unwrap_or(smallvec![I64])
    }

    fn pieces(&self, registers: &[Register]) -> SmallVec<[Piece; 4]> {
        self.layout.parts.iter().flatten().copied().zip(registers.iter().copied()).collect()
    }
}

impl Emitter<'_> {
    /// Any bytes of a value. Those that it does not have are zero, or junk if it is in memory.
    pub fn part(&mut self, value: &Value, part: Part) -> Register {
        match &value.bits {
            Bits::Registers(registers) => self.gather(&value.pieces(registers), part),
            Bits::Memory(address) => self.read(machine_type(part.scalar), Region::Values, address.plus(part.offset)),
        }
    }

    /// The register of a scalar, a reference or an address.
    pub fn register(&mut self, value: &Value) -> Register {
        let first = value.layout.parts.as_ref().and_then(|parts| parts.first().copied());
        self.part(value, first.unwrap_or(Part::word(0)))
    }

    /// The parts of a value, or its address if it has too many.
    pub fn flatten(&mut self, value: &Value) -> Registers {
        match (&value.bits, &value.layout.parts) {
            (Bits::Registers(registers), _) => registers.clone(),
            (Bits::Memory(_), Some(parts)) => parts.iter().map(|&part| self.part(value, part)).collect(),
            (Bits::Memory(address), None) => smallvec![self.pointer(*address)],
        }
    }

    /// The bytes from `offset` on, seen as a value of another type.
    pub fn view(&mut self, value: &Value, offset: u32, layout: Arc<Layout>) -> Value {
        match &value.bits {
            Bits::Memory(address) => Value::at(layout, address.plus(offset)),
            Bits::Registers(registers) => {
                let pieces = value.pieces(registers);
                match &layout.parts {
                    Some(parts) => {
                        let registers = parts.iter().map(|part| self.gather(&pieces, part.moved_by(offset))).collect();
                        Value { layout, bits: Bits::Registers(registers) }
                    }
                    None => {
                        let address = self.frame_memory(value.layout.size.max(offset + layout.size));
                        self.store(value, address);
                        Value::at(layout, address.plus(offset))
                    }
                }
            }
        }
    }

    pub fn member(&mut self, value: &Value, member: &Member) -> Value {
        self.view(value, member.offset, member.layout.clone())
    }

    /// Moves a value into registers if it fits them.
    pub fn settle(&mut self, value: Value) -> Value {
        match (&value.bits, &value.layout.parts) {
            (Bits::Memory(_), Some(_)) => Value { bits: Bits::Registers(self.flatten(&value)), ..value },
            _ => value,
        }
    }

    /// A value that stays as it is when the memory changes.
    pub fn load(&mut self, layout: Arc<Layout>, address: impl Into<Address>) -> Value {
        let value = Value::at(layout, address);
        if value.layout.parts.is_some() {
            self.settle(value)
        } else {
            self.assemble(value.layout.clone(), &[(0, value)], &[])
        }
    }

    pub fn store(&mut self, value: &Value, destination: impl Into<Address>) {
        let destination = destination.into();
        match (&value.bits, &value.layout.parts) {
            (Bits::Memory(source), None) => self.copy_bytes(destination, *source, value.layout.size),
            _ => {
                let registers = self.flatten(value);
                self.store_pieces(&value.pieces(&registers), destination);
            }
        }
    }

    fn store_pieces(&mut self, pieces: &[Piece], destination: Address) {
        for &(part, register) in pieces {
            self.write(register, Region::Values, destination.plus(part.offset));
        }
    }

    /// The two ranges are the same or apart.
    fn copy_bytes(&mut self, destination: Address, source: Address, size: u32) {
        if size > LONGEST_INLINE_COPY {
            let args = [self.pointer(destination), self.pointer(source), self.word(size)];
            return self.call_c(sym!("memmove"), &args);
        }
        let mut copied = 0;
        for unit in [I64, I32, I16, I8] {
            while size - copied >= unit.bytes() {
                let bytes = self.read(unit, Region::Values, source.plus(copied));
                self.write(bytes, Region::Values, destination.plus(copied));
                copied += unit.bytes();
            }
        }
    }

    /// A value made of others, each at its offset, and of loose pieces. In registers, bits that overlap are combined
    /// and the rest are zero.
    pub fn assemble(&mut self, layout: Arc<Layout>, members: &[(u32, Value)], loose: &[Piece]) -> Value {
        let Some(parts) = &layout.parts else {
            let address = self.frame_memory(layout.size);
            members.iter().for_each(|(offset, member)| self.store(member, address.plus(*offset)));
            self.store_pieces(loose, address);
            return Value::at(layout, address);
        };
        let mut pieces: SmallVec<[Piece; 8]> = loose.into();
        for (offset, member) in members {
            let registers = self.flatten(member);
            pieces.extend(member.pieces(&registers).iter().map(|&(part, register)| (part.moved_by(*offset), register)));
        }
        let registers = parts.iter().map(|&part| self.gather(&pieces, part)).collect();
        Value { layout, bits: Bits::Registers(registers) }
    }

    /// Builds one part from the pieces that overlap it.
    fn gather(&mut self, pieces: &[Piece], part: Part) -> Register {
        let ty = machine_type(part.scalar);
        let overlaps = |(piece, _): &&Piece| piece.offset < part.end() && part.offset < piece.end();
        let overlapping: SmallVec<[Piece; 4]> = pieces.iter().filter(overlaps).copied().collect();
        if let [(only, register)] = overlapping[..]
            && (only.offset, only.size()) == (part.offset, part.size())
        {
            return self.bit_cast(register, ty);
        }
        let mut gathered = None;
        for (piece, register) in overlapping {
            let mut bits = self.bit_cast(register, machine_type(piece.scalar).as_int());
            if piece.offset < part.offset {
                bits = self.ins().ushr_imm_u(bits, i64::from(part.offset - piece.offset) * 8);
            }
            bits = self.resize(bits, ty.as_int(), false);
            if piece.offset > part.offset {
                bits = self.ins().ishl_imm_u(bits, i64::from(piece.offset - part.offset) * 8);
            }
            gathered = Some(gathered.map_or(bits, |earlier| self.ins().bor(earlier, bits)));
        }
        let bits = gathered.unwrap_or_else(|| self.integer(ty.as_int(), 0));
        self.bit_cast(bits, ty)
    }

    /// The types have the same size.
    pub fn bit_cast(&mut self, register: Register, to: clif::Type) -> Register {
        if self.type_of(register) == to { register } else { self.ins().bitcast(to, MemFlagsData::new(), register) }
    }
}
