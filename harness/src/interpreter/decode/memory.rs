//! Loads, stores, accesses and globals.

use std::sync::Arc;

use silo_ir::layout::Layout;
use silo_ir::{AccessKind, Enforcement, Inst, Instruction, LoadQualifier, StaticWord, StoreQualifier, Symbol};

use super::Decoder;
use crate::interpreter::code::{Op, References, Slot};
use crate::interpreter::memory::{Address, BlockKind};
use crate::interpreter::report::Checked;

impl Decoder<'_, '_> {
    pub(super) fn access_memory(&mut self, inst: Inst) -> Checked {
        use Instruction::*;
        let instruction = &self.func[inst].instruction;
        let target = *instruction.operands().last().expect("its last operand is the address");
        let (address, layout) = (self.slot(target)?, self.pointee(target)?);
        match *instruction {
            Load { qualifier, .. } => {
                let to = self.result(inst)?;
                self.load(to, address, &layout, qualifier == LoadQualifier::Take);
                if qualifier == LoadQualifier::Copy {
                    self.retain(to, &layout);
                }
            }
            LoadBorrow { .. } | LoadLent { .. } | LoadImmortal { .. } => {
                let to = self.result(inst)?;
                self.load(to, address, &layout, false);
            }
            Store { value, qualifier, .. } => {
                let from = self.slot(value)?;
                self.store(from, address, &layout, qualifier == StoreQualifier::Assign)?;
            }
            StoreBorrow { value, .. } => {
                let from = self.slot(value)?;
                self.store(from, address, &layout, false)?;
                self.forward(inst, target)?;
            }
            CopyAddr { source, take, init, .. } => {
                let source = self.slot(source)?;
                let value = self.load_temporary(source, &layout, take)?;
                if !take {
                    self.retain(value, &layout);
                }
                self.store(value, address, &layout, !init)?;
            }
            LoadWeak { take, .. } => {
                let (to, from) = (self.result(inst)?, self.load_temporary(address, &layout, take)?);
                self.emit(Op::Upgrade { to, from, is_unowned: false });
                if take {
                    self.release(from, &layout);
                }
            }
            StoreWeak { value, init, .. } => {
                let from = self.slot(value)?;
                self.retain(from, &layout);
                self.store(from, address, &layout, !init)?;
            }
            _ if layout.is_trivial() => {}
            _ => {
                let value = self.load_temporary(address, &layout, true)?;
                self.release(value, &layout);
            }
        }
        Ok(())
    }

    pub(super) fn mark_access(&mut self, inst: Inst) -> Checked {
        use Instruction::*;
        let data = &self.func[inst];
        let accessed = data.instruction.operands()[0];
        let address = self.slot(accessed)?;
        let begin = |kind, is_recorded| Op::BeginAccess { address, modifies: kind == AccessKind::Modify, is_recorded };
        let op = match data.instruction {
            BeginAccess { kind, enforcement, .. } => {
                self.forward(inst, accessed)?;
                (enforcement == Enforcement::Dynamic).then(|| begin(kind, data.records_access()))
            }
            BeginUnpairedAccess { kind, .. } => Some(begin(kind, true)),
            EndAccess { access }
                if !self.func.defining_inst(access).is_some_and(|it| self.func[it].records_access()) =>
            {
                None
            }
            _ => Some(Op::EndAccess { address }),
        };
        // Accesses to a value of no size never conflict: it may share its address with its neighbour.
        if let Some(op) = op
            && self.pointee(accessed)?.size > 0
        {
            self.emit(op);
        }
        Ok(())
    }

    pub(super) fn global(&mut self, name: Symbol) -> Checked<Address> {
        if let Some(&known) = self.machine.globals.get(&name) {
            return Ok(known);
        }
        let size = self.layout(self.machine.module.globals[&name].ty)?.size.into();
        let address = self.machine.memory.allocate(size, BlockKind::Global, Default::default())?;
        self.machine.memory.fill(address, size, 0)?;
        self.machine.globals.insert(name, address);
        for (place, &word) in (address..).step_by(8).zip(&self.machine.module.globals[&name].initial) {
            let bits = match word {
                StaticWord::Integer(value) => value as u64,
                StaticWord::Text(text) => self.machine.text(text)?,
                StaticWord::Address(global) => self.global(global)?,
                StaticWord::Metatype(instance) => self.descriptor(instance).metatype(),
            };
            self.machine.memory.write(place, &bits.to_le_bytes())?;
        }
        Ok(address)
    }

    fn load(&mut self, to: Slot, address: Slot, layout: &Arc<Layout>, is_take: bool) {
        self.emit(Op::Load { to, address, layout: layout.clone() });
        if is_take && !layout.is_trivial() {
            self.emit(Op::Deinitialise { address, size: layout.size });
        }
    }

    pub(super) fn load_temporary(&mut self, address: Slot, layout: &Arc<Layout>, is_take: bool) -> Checked<Slot> {
        let to = self.temporary(layout.size)?;
        self.load(to, address, layout, is_take);
        Ok(to)
    }

    /// Stores, and then destroys the old value if there is one.
    pub(super) fn store(&mut self, from: Slot, address: Slot, layout: &Arc<Layout>, has_old: bool) -> Checked {
        let old = (has_old && !layout.is_trivial()).then(|| self.load_temporary(address, layout, false)).transpose()?;
        self.emit(Op::Store { from, address });
        if let Some(references) = References::of(layout).filter(|_| self.machine.floor.is_some()) {
            self.emit(Op::NoteStore { value: from, references, address });
        }
        old.into_iter().for_each(|old| self.release(old, layout));
        Ok(())
    }
}
