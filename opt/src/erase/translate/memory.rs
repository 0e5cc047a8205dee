//! Objects, addresses and what goes through them.

use silo_ir::{AccessKind, Inst, Instruction, LoadQualifier, Ownership, StoreQualifier, Type, Value};

use super::{Handled, Translator, refusal};
use crate::erase::Result;
use crate::erase::flow::Cell;
use crate::erase::representation::{opaque, root_class};

impl Translator<'_, '_, '_> {
    pub(super) fn memory_inst(&mut self, inst: Inst) -> Result<Handled> {
        use Instruction::*;
        let result = self.source[inst].results.first().map(|&result| self.held_by(result));
        Ok(match self.source[inst].instruction {
            Load { address, qualifier } => {
                let is_managed = qualifier == LoadQualifier::Trivial && self.holds_boxes(address);
                let qualifier = if is_managed { LoadQualifier::Copy } else { qualifier };
                let address = self.value(address);
                let value = self.writer.builder.load(address, qualifier);
                Handled::Gives(self.writer.taken_as(value, result.expect("a load has a result")))
            }
            Store { value, address, qualifier } => {
                let is_managed = qualifier == StoreQualifier::Trivial && self.holds_boxes(address);
                let qualifier = if is_managed { StoreQualifier::Assign } else { qualifier };
                let (value, address) = (self.value(value), self.value(address));
                self.writer.store(value, address, qualifier);
                Handled::Done
            }
            LoadBorrow { address } if !self.is_as_expected(address) => {
                let address = self.value(address);
                let value = self.writer.builder.load(address, LoadQualifier::Copy);
                let value = self.writer.taken_as(value, result.expect("a load has a result"));
                Handled::Gives(self.writer.lend(value))
            }
            EndBorrow { value } if self.writer.is_loan(self.values[&value]) => Handled::Done,
            StructElementAddr { address, .. }
            | TupleElementAddr { address, .. }
            | UncheckedTakeEnumDataAddr { address, .. } => {
                let (mut instruction, opened) = (self.source[inst].instruction.clone(), self.opened(inst, address));
                instruction.for_each_operand_mut(|operand| *operand = opened);
                self.place(inst, instruction);
                Handled::Done
            }
            UncheckedAddrCast { value, .. } => Handled::Gives(self.value(value)),
            AddressToPointer { value, .. } if !self.is_as_expected(value) && !self.is_buffer_code => {
                return Err(refusal("a pointer to generic storage"));
            }
            AllocRef { ty, .. } if self.types.is_object(self.formal(ty)) => {
                Handled::Gives(self.allocate(self.formal(ty)))
            }
            RefElementAddr { object, field } => {
                let object = self.as_class(object);
                self.place(inst, RefElementAddr { object, field });
                Handled::Done
            }
            RefTailAddr { object, .. } => {
                let object = self.as_class(object);
                let element = self.writer.builder.declarations.tail_type(self.writer.builder.type_of(object));
                self.place(inst, RefTailAddr { object, element: element.ok_or_else(|| refusal("this buffer"))? });
                Handled::Done
            }
            DeallocRef { value } => {
                let value = self.as_class(value);
                self.place(inst, DeallocRef { value });
                Handled::Done
            }
            Enum { ty, case, payload: Some(payload) } if self.source[payload].ty.box_content().is_some() => {
                let (ty, payload) = (self.held(ty), self.value(payload));
                let held = self.writer.builder.declarations.payload_type(ty, case).expect("the case has a payload");
                let payload = Some(self.writer.taken_as(payload, held));
                Handled::Gives(self.writer.builder.value(Enum { ty, case, payload }))
            }
            _ => Handled::No,
        })
    }

    fn is_as_expected(&mut self, address: Value) -> bool {
        let erased = self.value(address);
        self.writer.builder.type_of(erased) == self.held_by(address)
    }

    /// Memory that holds boxes is initialised and emptied only by generic code, so an access to it that the source
    /// takes for trivial is a copy or an assignment.
    fn holds_boxes(&mut self, address: Value) -> bool {
        let erased = self.value(address);
        self.writer.builder.type_of(erased).pointee().is_some_and(|ty| !self.writer.builder.declarations.is_trivial(ty))
    }

    /// The address of an aggregate, inside its box if it has one.
    fn opened(&mut self, projection: Inst, address: Value) -> Value {
        let (erased, held) = (self.value(address), self.held_by(address));
        if self.writer.builder.type_of(erased) != opaque().address() {
            return erased;
        }
        let kind =
            if self.is_only_read(self.source.result(projection)) { AccessKind::Read } else { AccessKind::Modify };
        let to = held.pointee().map_or(held, |held| self.types.boxed_form(held).address());
        self.writer.builder.value(Instruction::OpenExistentialAddr { address: erased, kind, to })
    }

    fn is_only_read(&self, address: Value) -> bool {
        use Instruction::*;
        self.uses.of(address).iter().all(|user| match self.source[user.inst].instruction {
            Load { qualifier, .. } => qualifier != LoadQualifier::Take,
            LoadBorrow { .. } | EndAccess { .. } => true,
            StructElementAddr { .. } | TupleElementAddr { .. } | UncheckedTakeEnumDataAddr { .. } => {
                self.is_only_read(self.source.result(user.inst))
            }
            _ => false,
        })
    }

    fn as_class(&mut self, object: Value) -> Value {
        let (value, class) = (self.value(object), self.types.class(self.formal_of(object)));
        match class.filter(|&class| class != self.writer.builder.type_of(value)) {
            Some(to) => self.writer.builder.value(Instruction::UncheckedRefCast { value, to }),
            None => value,
        }
    }

    fn allocate(&mut self, class: Type) -> Value {
        self.writer.program.add_deinits(class);
        // The `deinit` of each superclass finds its own generic arguments.
        self.types.formal.ancestry(class).for_each(|ancestor| _ = self.writer.cell_of(ancestor));
        let (own_type, ty) = (self.writer.flowing_type(class, Cell::Dynamic), self.types.class(class).unwrap_or(class));
        let builder = &mut self.writer.builder;
        let value = builder.value(Instruction::AllocRef { ty, tail_count: None });
        let view = builder.value(Instruction::BeginBorrow { value });
        let object = builder.value(Instruction::Upcast { value: view, to: root_class() });
        let field = builder.value(Instruction::RefElementAddr { object, field: 0 });
        builder.store(own_type, field, StoreQualifier::Init);
        builder.push(Instruction::EndBorrow { value: view });
        builder.value(Instruction::InitExistentialRef { value, to: opaque() })
    }

    /// The address of the payload of an existential in memory, which gets a package of its own first.
    pub(super) fn payload_address(&mut self, address: Value, payload: Type) -> Value {
        let (address, ty) = (self.value(address), self.writer.type_value(payload));
        let pointer = self.writer.runtime("unpack_in_place", &[address, ty]);
        self.writer.builder.value(Instruction::PointerToAddress { value: pointer, to: opaque().address() })
    }

    /// Views a value as one of another type that it is known to have.
    pub(super) fn retype(&mut self, value: Value, to: Type) -> Value {
        let (erased, to) = (self.value(value), self.held(to));
        match self.source[value].ownership {
            Ownership::Owned => self.writer.taken_as(erased, to),
            _ => self.writer.viewed_as(erased, to),
        }
    }
}
