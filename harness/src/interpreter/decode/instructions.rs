//! What each instruction comes to.

use silo_ir::layout::{BRIDGE_SPARE_BITS, Encoding, HEADER_SIZE, Layout, Reference, UNCOUNTED_BIT};
use silo_ir::{
    AccessKind, Attributes, BuiltinOp, Inst, Instruction, Ownership, Scalar, Strength, Symbol, Type, TypeKind, Value,
};

use super::Decoder;
use crate::interpreter::arithmetic::{float_bits, truncated};
use crate::interpreter::code::{Dynamic, Op, References, Residence, Slot};
use crate::interpreter::report::{Checked, Stop};
use crate::interpreter::types::{Described, Descriptor, function_id};

impl Decoder<'_, '_> {
    pub(super) fn decode(&mut self, inst: Inst) -> Checked {
        use Instruction::*;
        let data = &self.func[inst];
        let op = match data.instruction {
            EndBorrow { .. } | EndLifetime { .. } | DebugValue { .. } | DeallocStackRef { .. } => return Ok(()),
            UncheckedTakeEnumDataAddr { address: value, .. } | ThinToThickFunction { value, .. } => {
                return self.forward(inst, value);
            }

            // A value without ownership holds nothing that is counted, and lowering drops its copies.
            CopyValue { value } if self.func[value].ownership == Ownership::None => return self.forward(inst, value),
            DestroyValue { value } if self.func[value].ownership == Ownership::None => return Ok(()),
            CopyValue { value } | WeakCopyValue { value } | StrongCopyUnmanagedValue { value } => {
                self.forward(inst, value)?;
                return self.count(self.func.result(inst), |value, references| Op::Retain { value, references });
            }
            StrongRetain { value } | RetainValue { value } => {
                return self.count(value, |value, references| Op::Retain { value, references });
            }
            DestroyValue { value } | StrongRelease { value } | ReleaseValue { value } => {
                return self.count(value, |value, references| Op::Release { value, references });
            }
            FixLifetime { value } => return self.count(value, |value, references| Op::Touch { value, references }),
            IsUnique { address } => {
                let (layout, address) = (self.pointee(address)?, self.slot(address)?);
                let value = self.load_temporary(address, &layout, false)?;
                Op::IsUnique { to: self.result(inst)?, value, reference: sole_reference(&layout)? }
            }
            BeginCowMutation { value } => {
                let (reference, value) = (sole_reference(&*self.layout_of(value)?)?, self.slot(value)?);
                self.extract(data.results[1], value, 0)?;
                Op::IsUnique { to: self.result(inst)?, value, reference }
            }
            StrongCopyWeakValue { value } | StrongCopyUnownedValue { value } => {
                let is_unowned =
                    matches!(self.func[value].ty.kind(), TypeKind::Reference { strength: Strength::Unowned, .. });
                Op::Upgrade { to: self.result(inst)?, from: self.slot(value)?, is_unowned }
            }

            LoadBorrow { .. }
            | LoadLent { .. }
            | LoadImmortal { .. }
            | StoreBorrow { .. }
            | Load { .. }
            | Store { .. }
            | CopyAddr { .. }
            | DestroyAddr { .. }
            | LoadWeak { .. }
            | StoreWeak { .. } => return self.access_memory(inst),
            AllocStack { ty } => Op::AllocStack { to: self.result(inst)?, size: self.layout(ty)?.size },
            DeallocStack { address } if !self.func[address].ty.is_address() => return Ok(()),
            DeallocStack { address } => Op::DeallocStack { address: self.slot(address)? },
            BeginAccess { .. } | EndAccess { .. } | BeginUnpairedAccess { .. } | EndUnpairedAccess { .. } => {
                return self.mark_access(inst);
            }
            GlobalAddr { name, .. } => Op::Constant { to: self.result(inst)?, bits: self.global(name)? },
            IndexAddr { address, index } => self.index(inst, address, index, self.pointee(address)?.stride())?,
            IndexRawPointer { pointer, index } => self.index(inst, pointer, index, 1)?,

            AllocBox { ty } | AllocExistentialBox { payload: ty, .. } => self.allocate(inst, ty, None)?,
            AllocRef { ty, tail_count } => self.allocate(inst, ty, tail_count)?,
            AllocRefDynamic { metatype, .. } => {
                Op::AllocateDynamic { to: self.result(inst)?, metatype: self.metatype(metatype)? }
            }
            EmptyRef { ty } => {
                let class = self.descriptor(ty);
                Op::Constant { to: self.result(inst)?, bits: self.machine.empty_object(class)? }
            }
            DeallocBox { value } | DeallocRef { value } => Op::Deallocate { object: self.slot(value)? },
            ProjectBox { value } | ProjectExistentialBox { value, .. } => return self.offset(inst, value, HEADER_SIZE),
            RefElementAddr { object, field } => {
                let layout = self.machine.types.layouts.instance(self.func[object].ty)?;
                return self.offset(inst, object, layout.own_field(field).offset);
            }
            RefTailAddr { object, .. } => {
                return self.offset(inst, object, self.machine.types.layouts.instance(self.func[object].ty)?.size);
            }

            IntegerLiteral { ty, value } => {
                return self.constant(inst, truncated(value as u64, self.scalar(ty)?.bits()));
            }
            FloatLiteral { ty, bits } => {
                return self.constant(inst, float_bits(f64::from_bits(bits), self.scalar(ty)?.bits()));
            }
            StringLiteral { text } => Op::Constant { to: self.result(inst)?, bits: self.machine.text(text)? },
            Builtin { op, ref substitutions, ref args, ty } => return self.builtin(inst, op, substitutions, args, ty),
            Metatype { ty } => return self.static_metatype(inst, ty.instance().unwrap_or(ty)),
            ValueMetatype { value, .. } if self.is_object(self.func[value].ty) => {
                Op::TypeOf { to: self.result(inst)?, object: self.slot(value)? }
            }
            ValueMetatype { value, .. } => return self.static_metatype(inst, self.func[value].ty),

            Struct { fields: ref values, .. } | Tuple { elements: ref values, .. } => match values[..] {
                [] => return Ok(()),
                [only] => return self.forward(inst, only),
                _ => {
                    let layout = self.layout_of(self.func.result(inst))?;
                    let pieces = layout.members().iter().map(|member| member.offset).zip(self.slots(values)?).collect();
                    Op::Assemble { to: self.result(inst)?, pieces, marker: None }
                }
            },
            StructExtract { value, field } | TupleExtract { value, field } => {
                return self.extract_member(self.func.result(inst), value, field as usize);
            }
            DestructureStruct { value } | DestructureTuple { value } => {
                let mut results = data.results.iter().enumerate();
                return results.try_for_each(|(index, &result)| self.extract_member(result, value, index));
            }
            StructElementAddr { address, field } | TupleElementAddr { address, field } => {
                return self.offset(inst, address, self.pointee(address)?.members()[field as usize].offset);
            }
            Enum { ty, case, payload } => {
                let marker = self.layout(ty)?.as_enum().and_then(|cases| cases.marker(case));
                let pieces = self.slots(payload.as_slice())?.into_iter().map(|payload| (0, payload)).collect();
                Op::Assemble { to: self.result(inst)?, pieces, marker }
            }
            UncheckedEnumData { value, case } => {
                self.require_case(value, case)?;
                return self.extract_payload(self.func.result(inst), value);
            }

            FunctionRef { name, .. } => return self.constant(inst, function_id(self.machine.module, name)?.address()),
            ClassMethod { receiver, method, .. } => {
                Op::LookUp { to: self.result(inst)?, receiver: self.dynamic(receiver)?, selector: method.selector }
            }
            Apply { .. } | BeginApply { .. } | TryApply { .. } => return self.call(inst),
            EndApply { token } => Op::Resume { token: self.slot(token)?, is_abort: false },
            AbortApply { token } => Op::Resume { token: self.slot(token)?, is_abort: true },
            PartialApply { callee, ref args, on_stack, .. } => return self.closure(inst, callee, args, on_stack),

            InitExistentialValue { value, .. } if self.is_object(self.func[value].ty) => {
                return self.forward(inst, value);
            }
            InitExistentialValue { value, .. } => {
                let (allocate, object) = (self.allocate(inst, self.func[value].ty, None)?, self.result(inst)?);
                self.emit(allocate);
                let (from, address) = (self.slot(value)?, self.temporary_offset(object, HEADER_SIZE)?);
                return self.store(from, address, &self.layout_of(value)?, false);
            }
            OpenExistentialValue { value, to } if self.is_object(to) => return self.forward(inst, value),
            OpenExistentialValue { value, to } => {
                let object = self.slot(value)?;
                self.require_payload(object, to)?;
                let address = self.temporary_offset(object, HEADER_SIZE)?;
                Op::Load { to: self.result(inst)?, address, layout: self.layout(to)? }
            }
            OpenExistentialAddr { address, to, .. } if to.pointee().is_some_and(|ty| self.is_object(ty)) => {
                return self.forward(inst, address);
            }
            OpenExistentialAddr { address, kind, to } => {
                let (layout, address) = (self.pointee(address)?, self.slot(address)?);
                if kind == AccessKind::Modify {
                    self.emit(Op::UnshareBox { address });
                }
                let base = self.load_temporary(address, &layout, false)?;
                self.require_payload(base, to.pointee().unwrap_or(to))?;
                Op::Offset { to: self.result(inst)?, base, offset: HEADER_SIZE }
            }
            IsType { value, target } => {
                Op::IsType { to: self.result(inst)?, value: self.dynamic(value)?, target, is_exact: false }
            }
            UnconditionalCheckedCast { value, to } => return self.forced_cast(inst, value, to),
            UnconditionalCheckedCastAddr { source, destination } => {
                return self.cast_in_memory(source, destination, None);
            }

            RefToBridgeObject { value, bits } => {
                let (left, right, word) = (self.slot(value)?, self.slot(bits)?, Scalar::Int(64));
                Op::Compute { op: BuiltinOp::Or, to: self.result(inst)?, left, right, operand: word, result: word }
            }
            BridgeObjectToRef { value, .. } => {
                Op::Mask { to: self.result(inst)?, from: self.slot(value)?, mask: !(BRIDGE_SPARE_BITS | UNCOUNTED_BIT) }
            }

            CondFail { condition, message } => {
                Op::Trap { condition: Some(self.slot(condition)?), message: message.map_or("", Symbol::as_str) }
            }
            Br { ref target } => return self.jump(target),
            CondBr { condition, ref on_true, ref on_false } => return self.branch(condition, on_true, on_false),
            SelectEnum { value, ref cases, default, .. } => return self.select_enum(inst, value, cases, default),
            SwitchEnum { value, ref cases, default } => return self.switch_enum(value, cases, default),
            SwitchInteger { value, ref cases, default } => {
                let bits = self.scalar(self.func[value].ty)?.bits();
                let cases =
                    cases.iter().map(|&(case, block)| (truncated(case as u64, bits), self.label(block))).collect();
                Op::SwitchNumber { value: self.slot(value)?, cases, default: self.label(default) }
            }
            CheckedCastBr { value, to, exact, success, failure } => {
                return self.cast_branch(value, to, exact, [success, failure]);
            }
            CheckedCastAddrBr { consumption, source, destination, success, failure } => {
                return self.cast_in_memory(source, destination, Some((consumption, [success, failure])));
            }
            Return { value } => Op::Return { value: self.slot(value)? },
            Throw { value } => Op::Throw { value: self.slot(value)? },
            Yield { value, resume, unwind } => {
                Op::Yield { value: self.slot(value)?, resume: self.label(resume), unwind: self.label(unwind) }
            }
            Unwind {} => Op::Return { value: Slot::default() },
            Unreachable {} => return Err(Stop::invalid("code that cannot be reached is reached")),

            WitnessMethod { .. } | OpenMethod { .. } | DynamicCast { .. } => {
                return Err(Stop::invalid("the module has not been instantiated"));
            }
            ref other => {
                let unknown = || Stop::unsupported(format!("`{}`", other.declaration().name));
                return self.forward(inst, other.same_bits_as().ok_or_else(unknown)?);
            }
        };
        self.emit(op);
        Ok(())
    }

    /// Applies an operation to the references in a value, if it has any.
    fn count(&mut self, value: Value, op: impl FnOnce(Slot, References) -> Op) -> Checked {
        if let Some(references) = References::of(&self.layout_of(value)?) {
            let value = self.slot(value)?;
            self.emit(op(value, references));
        }
        Ok(())
    }

    fn offset(&mut self, inst: Inst, base: Value, offset: u32) -> Checked {
        if offset == 0 {
            return self.forward(inst, base);
        }
        let op = Op::Offset { to: self.result(inst)?, base: self.slot(base)?, offset };
        self.emit(op);
        Ok(())
    }

    fn index(&mut self, inst: Inst, base: Value, index: Value, stride: u32) -> Checked<Op> {
        Ok(Op::Index { to: self.result(inst)?, base: self.slot(base)?, index: self.slot(index)?, stride })
    }

    fn allocate(&mut self, inst: Inst, ty: Type, tail_count: Option<Value>) -> Checked<Op> {
        Ok(Op::Allocate {
            to: self.result(inst)?,
            class: self.descriptor(ty),
            tail_count: tail_count.map(|count| self.slot(count)).transpose()?,
            residence: self.residence(inst),
        })
    }

    pub(super) fn residence(&self, allocation: Inst) -> Residence {
        if self.func[allocation].attributes.contains(Attributes::STACK) { Residence::Frame } else { Residence::Heap }
    }

    fn extract_member(&mut self, result: Value, aggregate: Value, index: usize) -> Checked {
        let from = self.slot(aggregate)?;
        self.extract(result, from, self.layout_of(aggregate)?.members()[index].offset)
    }

    pub(super) fn extract_payload(&mut self, result: Value, value: Value) -> Checked {
        let from = self.slot(value)?;
        match self.layout_of(value)?.as_enum().map(|cases| cases.encoding) {
            Some(Encoding::PointerTag { shift, mask }) if self.layout_of(result)?.size > 0 => {
                let to = self.slot(result)?;
                self.emit(Op::Mask { to, from, mask: !(mask << shift) });
                Ok(())
            }
            _ => self.extract(result, from, 0),
        }
    }

    pub(super) fn scalar(&self, ty: Type) -> Checked<Scalar> {
        self.layout(ty)?;
        self.machine.module.declarations.scalar(ty).ok_or_else(|| Stop::invalid(format!("`{ty}` is not a scalar")))
    }

    pub(super) fn is_object(&self, ty: Type) -> bool {
        self.machine.module.declarations.is_object(ty)
    }

    pub(super) fn descriptor(&mut self, ty: Type) -> Descriptor {
        self.machine.types.descriptor(Described::Type(ty))
    }

    fn static_metatype(&mut self, inst: Inst, instance: Type) -> Checked {
        let bits = self.descriptor(instance).metatype();
        self.constant(inst, bits)
    }

    /// A thick metatype, from one of either kind.
    pub(super) fn metatype(&mut self, value: Value) -> Checked<Slot> {
        match *self.func[value].ty.kind() {
            TypeKind::Metatype { instance, thin: true } => {
                let bits = self.descriptor(instance).metatype();
                self.temporary_constant(bits)
            }
            _ => self.slot(value),
        }
    }

    pub(super) fn dynamic(&mut self, value: Value) -> Checked<Dynamic> {
        match self.func[value].ty.instance() {
            Some(_) => self.metatype(value).map(Dynamic::Metatype),
            None => self.slot(value).map(Dynamic::Object),
        }
    }
}

fn sole_reference(layout: &Layout) -> Checked<Reference> {
    layout.as_reference().ok_or_else(|| Stop::unsupported(format!("a uniqueness test of `{}`", layout.ty)))
}
