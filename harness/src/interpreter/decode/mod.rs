//! Turns a function into [`Code`].
//!
//! An instruction that leaves its operand's bits as they are costs nothing: its result is given the operand's slot.
//! That is safe in SSA, where no value is redefined while another that was derived from it is still to be used.

mod builtins;
mod calls;
mod control;
mod instructions;
mod memory;

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};
use silo_ir::analysis::Cfg;
use silo_ir::layout::Layout;
use silo_ir::{Block, BuiltinType, Function, Inst, Location, Type, TypeKind, Value};

use super::code::{Code, FunctionId, Label, Op, References, Slot};
use super::machine::Machine;
use super::report::{Checked, Site, SiteId, Stop};

const LARGEST_FRAME: u32 = 1 << 30;

pub fn function(machine: &mut Machine<'_>, function: FunctionId) -> Checked<Code> {
    let func = &machine.module.functions[function.index()];
    let (code, slots, labels) = Default::default();
    let mut decoder = Decoder { machine, func, code, slots, labels, site: SiteId::new(0) };
    for &param in func.params(func.entry()) {
        decoder.slot(param)?;
    }
    decoder.code.params_size = decoder.code.frame_size;
    // In this order a value is decoded before its uses.
    for &block in Cfg::new(func).reverse_postorder() {
        let label = decoder.label(block);
        decoder.place(label);
        decoder.note_values(func.params(block));
        for inst in func.insts(block) {
            let location = func[inst].location.and_then(Location::in_user_code);
            decoder.site = decoder.machine.sites.push(Site { function, inst, location });
            if decoder.machine.observer.is_some() {
                decoder.emit(Op::NoteArrival(decoder.site));
            }
            match decoder.decode(inst).map_err(|stop| *stop) {
                Ok(()) => decoder.note_values(&func[inst].results),
                // What cannot be interpreted matters only if it is reached.
                Err(Stop::Invalid(message)) => decoder.emit(Op::Invalid(message.into())),
                Err(stop) => return Err(stop.into()),
            }
        }
    }
    // An empty slot at the end may be read as a word.
    decoder.code.frame_size += 8;
    Ok(decoder.code)
}

struct Decoder<'m, 'a> {
    machine: &'m mut Machine<'a>,
    func: &'a Function,
    code: Code,
    slots: SecondaryMap<Value, Option<Slot>>,
    labels: SecondaryMap<Block, Option<Label>>,
    /// The instruction that is being decoded.
    site: SiteId,
}

impl Decoder<'_, '_> {
    fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.sites.push(self.site);
    }

    fn note_values(&mut self, values: &[Value]) {
        for &value in values {
            let (Some(observer), Some(slot)) = (&mut self.machine.observer, self.slots[value]) else { continue };
            let index = observer.values.len();
            observer.values.push(((self.func.name, value), None));
            self.emit(Op::NoteValue { index, slot });
        }
    }

    fn label(&mut self, block: Block) -> Label {
        *self.labels[block].get_or_insert_with(|| self.code.labels.push(0))
    }

    fn new_label(&mut self) -> Label {
        self.code.labels.push(0)
    }

    /// Puts a label before the next operation.
    fn place(&mut self, label: Label) {
        self.code.labels[label] = self.code.ops.len() as u32;
    }

    fn layout(&self, ty: Type) -> Checked<Arc<Layout>> {
        Ok(self.machine.types.layouts.of(ty)?)
    }

    fn layout_of(&self, value: Value) -> Checked<Arc<Layout>> {
        self.layout(self.func[value].ty)
    }

    /// The layout of what an address points to.
    fn pointee(&self, address: Value) -> Checked<Arc<Layout>> {
        let ty = self.func[address].ty;
        self.layout(ty.pointee().unwrap_or(ty))
    }

    fn temporary(&mut self, size: u32) -> Checked<Slot> {
        let slot = Slot { offset: self.code.frame_size, size };
        self.code.frame_size += slot.padded_size();
        if self.code.frame_size > LARGEST_FRAME { Err(Stop::trap("stack overflow")) } else { Ok(slot) }
    }

    /// The slot of a value, which is given one if it has none. That of an `undef` is never written.
    fn slot(&mut self, value: Value) -> Checked<Slot> {
        if let Some(slot) = self.slots[value] {
            return Ok(slot);
        }
        let size = match self.func[value].ty.kind() {
            TypeKind::Builtin(BuiltinType::Token) => 8,
            _ => self.layout_of(value)?.size,
        };
        let slot = self.temporary(size)?;
        Ok(*self.slots[value].insert(slot))
    }

    fn slots(&mut self, values: &[Value]) -> Checked<Vec<Slot>> {
        values.iter().map(|&value| self.slot(value)).collect()
    }

    fn result(&mut self, inst: Inst) -> Checked<Slot> {
        self.slot(self.func.result(inst))
    }

    /// Defines a value as the bytes that lie `offset` into a slot.
    fn extract(&mut self, value: Value, from: Slot, offset: u32) -> Checked {
        let size = self.layout_of(value)?.size;
        let piece = from.part(offset, size.min(from.size.saturating_sub(offset)));
        let is_padded = size.is_multiple_of(8) || offset + size == from.size;
        if self.slots[value].is_none() && offset.is_multiple_of(8) && piece.size == size && is_padded {
            self.slots[value] = Some(piece);
        } else {
            let to = self.slot(value)?;
            self.emit(Op::Assemble { to, pieces: [(0, piece)].into(), marker: None });
        }
        Ok(())
    }

    /// Defines an instruction's result as the bits of a value.
    fn forward(&mut self, inst: Inst, value: Value) -> Checked {
        let from = self.slot(value)?;
        self.extract(self.func.result(inst), from, 0)
    }

    fn constant(&mut self, inst: Inst, bits: u64) -> Checked {
        let to = self.result(inst)?;
        if to.size > 0 {
            self.emit(Op::Constant { to, bits });
        }
        Ok(())
    }

    fn temporary_constant(&mut self, bits: u64) -> Checked<Slot> {
        let to = self.temporary(8)?;
        self.emit(Op::Constant { to, bits });
        Ok(to)
    }

    fn temporary_offset(&mut self, base: Slot, offset: u32) -> Checked<Slot> {
        let to = self.temporary(8)?;
        self.emit(Op::Offset { to, base, offset });
        Ok(to)
    }

    fn retain(&mut self, value: Slot, layout: &Arc<Layout>) {
        References::of(layout).into_iter().for_each(|references| self.emit(Op::Retain { value, references }));
    }

    fn release(&mut self, value: Slot, layout: &Arc<Layout>) {
        References::of(layout).into_iter().for_each(|references| self.emit(Op::Release { value, references }));
    }
}
