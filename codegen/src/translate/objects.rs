//! Class instances, boxes, existentials, and weak references to them.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::isa::CallConv;
use silo_ir::{self as ir, AccessKind, Attributes, Inst, Instruction, Type, sym};
use silo_runtime::abi::messages;

use super::Translator;
use crate::emit::{Address, Callee, Register, Value};
use crate::item::{Column, Count, Data, Job, Routine};
use crate::types::is_boxed;
use crate::{Result, abi};

impl Translator<'_, '_> {
    pub(super) fn object_instruction(&mut self, inst: Inst) -> Result<Option<Value>> {
        use Instruction::*;
        let unit = self.code.unit;
        let address: Address = match self.func[inst].instruction {
            AllocRef { ty, tail_count } => {
                let tail_count = tail_count.map(|count| self.word(count)).transpose()?;
                self.allocate(inst, ty, tail_count)?.into()
            }
            AllocBox { ty } | AllocExistentialBox { payload: ty, .. } => self.allocate(inst, ty, None)?.into(),
            AllocRefDynamic { metatype, .. } => {
                let metatype = self.value(metatype)?;
                let number = self.code.dispatch_number(&metatype)?;
                let (allocate, no_tail) = (self.code.look_up(Column::Allocate, number), self.code.word(0));
                self.call_allocator(Callee::Indirect(allocate), no_tail).into()
            }
            EmptyRef { ty } => self.code.address_of(Data::Empty(ty)).into(),
            DeallocRef { value } | DeallocBox { value } => {
                let object = self.register(value)?;
                return self.code.do_job(Job::Discard, object, Some(self.func[value].ty)).map(|()| None);
            }
            RefElementAddr { object, field } => {
                self.address(object)?.plus(unit.layouts.instance(self.func[object].ty)?.own_field(field).offset)
            }
            RefTailAddr { object, .. } => self.address(object)?.plus(unit.layouts.instance(self.func[object].ty)?.size),
            ProjectBox { value } => Address::content(self.register(value)?),

            InitExistentialValue { value, to } if to == Type::uniform() && self.is_boxed_by_routine(inst, value) => {
                let payload = self.value(value)?;
                self.code.box_uniform(&payload).into()
            }
            OpenExistentialValue { value, to }
                if self.func[value].ty == Type::uniform() && unit.module.declarations.may_be_immediate(to) =>
            {
                let word = self.register(value)?;
                return Ok(Some(self.code.unbox_uniform(word, self.code.layout(to)?)));
            }
            InitExistentialValue { value, .. } if is_boxed(unit.module, self.func[value].ty) => {
                let (payload, object) = (self.value(value)?, self.allocate(inst, self.func[value].ty, None)?);
                self.code.store(&payload, Address::content(object));
                object.into()
            }
            OpenExistentialValue { value, to } if is_boxed(unit.module, to) => {
                let object = self.register(value)?;
                return Ok(Some(self.code.load(self.code.layout(to)?, Address::content(object))));
            }
            InitExistentialValue { value, .. } | OpenExistentialValue { value, .. } => self.address(value)?,
            ProjectExistentialBox { value, payload } if is_boxed(unit.module, payload) => {
                Address::content(self.register(value)?)
            }
            OpenExistentialAddr { address, kind, to } => match to.pointee().filter(|&ty| is_boxed(unit.module, ty)) {
                Some(payload) => self.open_box(address, payload, kind)?,
                None => self.address(address)?,
            },
            _ => return self.weak_instruction(inst),
        };
        self.pointer(inst, address)
    }

    /// Whether a uniform word is neither the value itself nor a box in the frame.
    fn is_boxed_by_routine(&self, inst: Inst, value: ir::Value) -> bool {
        let (module, ty) = (self.code.unit.module, self.func[value].ty);
        let is_in_frame = self.func[inst].attributes.contains(Attributes::STACK);
        is_boxed(module, ty) && (!is_in_frame || module.declarations.may_be_immediate(ty))
    }

    pub(super) fn allocate(&mut self, inst: Inst, ty: Type, tail_count: Option<Register>) -> Result<Register> {
        if self.func[inst].attributes.contains(Attributes::STACK)
            && let Some(object) = self.code.allocate_in_frame(ty, tail_count)?
        {
            let is_reference =
                matches!(self.func[inst].instruction, Instruction::AllocRef { .. } | Instruction::AllocBox { .. });
            if is_reference && self.code.unit.dies_silently(ty)? {
                self.inert.insert(self.func.result(inst));
            }
            return Ok(object);
        }
        if self.code.prefers_size() || tail_count.is_some_and(|count| self.code.constant(count).is_none()) {
            let count = tail_count.unwrap_or_else(|| self.code.word(0));
            return Ok(self.call_allocator(Routine::Allocate(ty).into(), count));
        }
        self.code.allocate(ty, tail_count)
    }

    fn call_allocator(&mut self, allocator: Callee, tail_count: Register) -> Register {
        self.code.call_with(allocator, abi::words(CallConv::Tail, 1, 1), &[tail_count])[0]
    }

    /// The address of an existential's payload. To modify it, a shared box is first replaced by a copy.
    fn open_box(&mut self, address: ir::Value, payload: Type, kind: AccessKind) -> Result<Address> {
        let (existential, place) = (self.pointee(address)?, self.address(address)?);
        match kind {
            AccessKind::Modify if existential.layout.ty == Type::uniform() => {
                let place = self.code.pointer(place);
                self.code.call_routine(Routine::Unshare(payload), &[place]);
            }
            AccessKind::Modify => self.code.unshare_box(existential.layout.ty, place, payload)?,
            AccessKind::Read => {}
        }
        Ok(Address::content(self.code.register(&existential)))
    }

    fn weak_instruction(&mut self, inst: Inst) -> Result<Option<Value>> {
        use Instruction::*;
        let object = match self.func[inst].instruction {
            WeakCopyValue { value } | StrongCopyUnmanagedValue { value } => {
                let value = self.value(value)?;
                let copy = self.code.view(&value, 0, self.result_layout(inst)?);
                return self.code.count(Count::Retain, &copy).map(|()| Some(copy));
            }
            StoreWeak { value, address, init } => {
                let strong = self.value(value)?;
                let weak = self.code.view(&strong, 0, self.pointee_layout(address)?);
                self.code.count(Count::Retain, &weak)?;
                return self.assign(&weak, address, init).map(|()| None);
            }
            LoadWeak { address, take } => {
                let weak = self.pointee(address)?;
                let object = self.code.upgrade(&weak)?;
                if take {
                    self.code.count(Count::Release, &weak)?;
                }
                object
            }
            StrongCopyWeakValue { value } => {
                let weak = self.value(value)?;
                self.code.upgrade(&weak)?
            }
            StrongCopyUnownedValue { value } => {
                let unowned = self.value(value)?;
                let (word, object) = (self.code.register(&unowned), self.code.upgrade(&unowned)?);
                let is_dead = self.code.ins().icmp(IntCC::NotEqual, word, object);
                self.code.trap_if(is_dead, sym!(messages::DEAD_UNOWNED));
                word
            }
            _ => return self.unsupported(inst),
        };
        self.scalar(inst, object)
    }
}
