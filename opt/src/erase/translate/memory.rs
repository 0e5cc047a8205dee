//! Objects, addresses and what goes through them.

use silo_ir::{AccessKind, Inst, Instruction, LoadQualifier, StoreQualifier, Type, Value};

use super::{Handled, Translator, refusal};
use crate::erase::Result;
use crate::erase::callable::Callable;
use crate::erase::representation::{is_abstract, root_class};

impl Translator<'_, '_, '_> {
    pub(super) fn memory_inst(&mut self, inst: Inst) -> Result<Handled> {
        use Instruction::*;
        Ok(match self.source[inst].instruction {
            Load { address, qualifier: LoadQualifier::Take } => {
                let address = self.value(address);
                Handled::Gives(self.writer.builder.load(address, LoadQualifier::Take))
            }
            Load { address, .. } | LoadBorrow { address } => Handled::Gives(self.load(inst, address)),
            Store { value, address, mut qualifier } => {
                // Memory that holds boxes is initialised and emptied only by generic code, unless it is a new box.
                if qualifier == StoreQualifier::Trivial {
                    let is_new = matches!(self.source.defining_instruction(address),
                        Some(&ProjectBox { value }) if self.payload_box_type(value).is_some());
                    qualifier = if is_new { StoreQualifier::Init } else { StoreQualifier::Assign };
                }
                let (value, address) = (self.value(value), self.value(address));
                self.writer.store(value, address, qualifier);
                Handled::Done
            }
            EndBorrow { value } if self.writer.is_loan(self.values[&value]) => Handled::Done,
            StructElementAddr { address, .. }
            | TupleElementAddr { address, .. }
            | UncheckedTakeEnumDataAddr { address, .. } => self.project(inst, address)?,
            UncheckedAddrCast { value, .. } => Handled::Gives(self.value(value)),
            AddressToPointer { value, .. } if !self.is_as_expected(value) && !self.is_buffer_code => {
                return Err(refusal("a pointer to generic storage"));
            }
            AllocStack { ty } if self.is_shared_slot(self.source.result(inst)) && !self.is_built_in_place(ty) => {
                self.place(inst, AllocStack { ty: self.types.stored(self.formal(ty)) });
                Handled::Done
            }
            GlobalAddr { name, ty } => {
                self.place(inst, GlobalAddr { name, ty: self.types.stored(self.formal(ty)) });
                Handled::Done
            }
            AllocBox { .. } => match self.payload_box_type(self.source.result(inst)) {
                Some(ty) => {
                    Handled::Gives(self.writer.builder.value_with(self.source[inst].attributes, AllocBox { ty }))
                }
                None => Handled::No,
            },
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
            _ => Handled::No,
        })
    }

    /// As `held`, for a type in an instruction. A buffer holds uniform words even where its element is known.
    pub(super) fn held_in_memory(&self, instruction: &Instruction, ty: Type) -> Type {
        match *instruction {
            Instruction::Builtin { ref substitutions, .. }
                if self.is_buffer_code && is_abstract(ty) && substitutions.contains(&ty) =>
            {
                Type::uniform()
            }
            Instruction::PointerToAddress { .. } if self.is_buffer_code && ty.pointee().is_some_and(is_abstract) => {
                Type::uniform().address()
            }
            _ => self.held(ty),
        }
    }

    /// A load that leaves the memory as it is.
    fn load(&mut self, inst: Inst, address: Value) -> Value {
        let (address, held) = (self.value(address), self.held_by(self.source.result(inst)));
        let declarations = self.writer.builder.declarations;
        let is_counted = self.writer.builder.type_of(address).pointee().is_some_and(|ty| !declarations.is_trivial(ty));
        let is_borrow = matches!(self.source[inst].instruction, Instruction::LoadBorrow { .. });
        if !is_counted || !is_borrow && !declarations.is_trivial(held) {
            return self.writer.builder.load(address, LoadQualifier::Copy);
        }
        let view = self.writer.builder.value_with(self.source[inst].attributes, Instruction::LoadBorrow { address });
        if !declarations.is_trivial(held) {
            return view;
        }
        let value = self.writer.taken_as(view, held);
        self.writer.builder.push(Instruction::EndBorrow { value: view });
        value
    }

    /// Whether another function gets the address. Any other slot will be replaced by registers, so it stays unboxed.
    fn is_shared_slot(&self, address: Value) -> bool {
        self.uses.of(address).iter().any(|user| match self.source[user.inst].instruction {
            Instruction::PartialApply { .. } | Instruction::Yield { .. } => true,
            Instruction::BeginAccess { .. } => self.is_shared_slot(self.source.result(user.inst)),
            ref other => other.as_call().is_some_and(|call| {
                let named = Callable::named_by(self.source, call.callee);
                !named.is_some_and(|(callable, _)| self.writer.program.takes_unboxed(callable))
            }),
        })
    }

    /// Whether this may be the `self` of an initialiser that knows some of its generic arguments. Its first store to a
    /// trivial field could not be told from a later one, which must release a box.
    fn is_built_in_place(&self, ty: Type) -> bool {
        let result = self.source.signature().result();
        let knows_arguments = ty.as_nominal().is_some_and(|(_, args)| !args.iter().copied().all(is_abstract));
        self.source.signature().is_polymorphic() && knows_arguments && (result == ty || result.wrapped() == Some(ty))
    }

    fn is_as_expected(&mut self, address: Value) -> bool {
        let erased = self.value(address);
        self.writer.builder.type_of(erased) == self.held_by(address)
    }

    /// For a box that is only filled in one piece and made the payload of an indirect case, the type that the enum
    /// wants it to have.
    fn payload_box_type(&self, boxed: Value) -> Option<Type> {
        use Instruction::*;
        let is_filled = |address| {
            self.uses
                .single_user(address)
                .is_some_and(|user| matches!(self.source[user.inst].instruction, Store { .. }))
        };
        let mut wanted = None;
        for user in self.uses.of(boxed) {
            match self.source[user.inst].instruction {
                ProjectBox { .. } if is_filled(self.source.result(user.inst)) => {}
                Enum { ty, case, .. } => wanted = self.writer.builder.declarations.payload_type(self.held(ty), case),
                _ => return None,
            }
        }
        wanted.filter(|_| matches!(self.source.defining_instruction(boxed), Some(AllocBox { .. })))
    }

    /// The address of a part of an aggregate, which may lie in a uniform word.
    fn project(&mut self, inst: Inst, address: Value) -> Result<Handled> {
        let (mut base, held) = (self.value(address), self.held_by(address));
        if self.writer.builder.type_of(base) == Type::uniform().address() {
            let held = held.pointee().unwrap_or(held);
            if self.writer.wrapped_field(held).is_some() {
                return Ok(Handled::Gives(base));
            }
            let content = self.writer.box_content(held).ok_or_else(|| refusal("an address within a number"))?;
            let kind = if self.is_only_read(self.source.result(inst)) { AccessKind::Read } else { AccessKind::Modify };
            let open = Instruction::OpenExistentialAddr { address: base, kind, to: content.address() };
            base = self.writer.builder.value(open);
        }
        let mut instruction = self.source[inst].instruction.clone();
        instruction.for_each_operand_mut(|operand| *operand = base);
        self.place(inst, instruction);
        Ok(Handled::Done)
    }

    fn is_only_read(&self, address: Value) -> bool {
        use Instruction::*;
        self.uses.of(address).iter().all(|user| match self.source[user.inst].instruction {
            Load { qualifier, .. } => qualifier != LoadQualifier::Take,
            LoadBorrow { .. } | EndAccess { .. } => true,
            StructElementAddr { .. }
            | TupleElementAddr { .. }
            | UncheckedTakeEnumDataAddr { .. }
            | BeginAccess { kind: AccessKind::Read, .. } => self.is_only_read(self.source.result(user.inst)),
            _ => false,
        })
    }

    fn as_class(&mut self, object: Value) -> Value {
        let (value, class) = (self.value(object), self.types.class(self.formal_of(object)));
        match class.filter(|&class| class != self.writer.builder.type_of(value)) {
            Some(to) => self.writer.builder.value(Instruction::OpenExistentialRef { value, to }),
            None => value,
        }
    }

    fn allocate(&mut self, class: Type) -> Value {
        self.writer.program.add_deinits(class).into_iter().for_each(|deinit| _ = self.writer.request(deinit));
        let (own_type, ty) = (self.writer.descriptor(class), self.types.class(class).unwrap_or(class));
        let builder = &mut self.writer.builder;
        let value = builder.value(Instruction::AllocRef { ty, tail_count: None });
        let view = builder.value(Instruction::BeginBorrow { value });
        let object = builder.value(Instruction::Upcast { value: view, to: root_class() });
        let field = builder.value(Instruction::RefElementAddr { object, field: 0 });
        builder.store(own_type, field, StoreQualifier::Init);
        builder.push(Instruction::EndBorrow { value: view });
        builder.value(Instruction::InitExistentialRef { value, to: Type::uniform() })
    }
}
