//! Rules that shorten chains of unchecked casts, and remove round trips.

use silo_ir::{BuiltinOp, BuiltinType, Contains, Effects, Inst, Instruction, Ownership, Type, TypeKind, Value};

use super::{Outcome, Simplifier};
use crate::Editor;
use crate::analysis::{Base, Place, cast_operand};
use crate::edit::InstList;
use crate::passes::dead_code::opens_named_type;

impl Simplifier<'_, '_, '_> {
    pub(super) fn cast(&mut self, inst: Inst) -> Outcome {
        use Instruction::*;
        match self.func[inst].instruction {
            Upcast { value, to }
            | UncheckedRefCast { value, to }
            | UncheckedValueCast { value, to }
            | UncheckedAddrCast { value, to }
            | UncheckedTrivialBitCast { value, to }
            | ConvertFunction { value, to }
                if self.func[value].ty == to =>
            {
                self.replace(inst, "removed a cast to the same type", value)
            }
            UncheckedRefCast { value, to } | UncheckedBitwiseCast { value, to }
                if to.wrapped() == Some(self.func[value].ty) =>
            {
                self.wrap(inst, value, to)
            }
            Upcast { value, to }
            | UncheckedRefCast { value, to }
            | InitExistentialRef { value, to }
            | OpenExistentialRef { value, to }
            | BridgeObjectToRef { value, to } => {
                self.unused_cast(inst, value).or_else(|| self.reference_cast(inst, value, to))
            }
            ConvertFunction { value, .. } => self.unused_cast(inst, value),
            UncheckedAddrCast { value, to } => match *self.func.defining_instruction(value)? {
                UncheckedAddrCast { value, .. } => self.shorten(inst, UncheckedAddrCast { value, to }),
                _ => None,
            },
            UncheckedBitwiseCast { value, to }
            | UncheckedTrivialBitCast { value, to }
            | BridgeObjectToWord { value, to } => self.bit_cast(inst, value, to),
            RefToRawPointer { value, to } => match *self.func.defining_instruction(value)? {
                RawPointerToRef { value, .. } if self.func[value].ty == to => {
                    self.replace(inst, "removed a round trip", value)
                }
                Upcast { value, .. } | UncheckedRefCast { value, .. } if self.outlives_its_casts(value) => {
                    self.shorten(inst, RefToRawPointer { value, to })
                }
                _ => None,
            },
            RawPointerToRef { value, to } => match *self.func.defining_instruction(value)? {
                RefToRawPointer { value, .. } if self.may_stand_for_unowned(value) => {
                    self.shorten(inst, UncheckedRefCast { value, to })
                }
                _ => None,
            },
            UnownedToRef { value, .. } | UnmanagedToRef { value, .. } => {
                match *self.func.defining_instruction(value)? {
                    RefToUnowned { value, .. } | RefToUnmanaged { value, .. } if self.may_stand_for_unowned(value) => {
                        self.round_trip(inst, value)
                    }
                    _ => None,
                }
            }
            AddressToPointer { value, .. } => match *self.func.defining_instruction(value)? {
                PointerToAddress { value, .. } => self.round_trip(inst, value),
                IndexAddr { .. } => self.step_pointer(inst, value),
                _ => None,
            },
            PointerToAddress { value, to } => match *self.func.defining_instruction(value)? {
                AddressToPointer { value: address, .. } if self.is_valid_for_users(address, value, inst) => {
                    self.shorten(inst, UncheckedAddrCast { value: address, to })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A new box for what an argument's box holds can be that box.
    pub(super) fn rebox(&mut self, inst: Inst, payload: Value, to: Type) -> Outcome {
        let func = &*self.func;
        let opened = match *func.defining_instruction(payload)? {
            Instruction::CopyValue { value } => value,
            _ => payload,
        };
        let Instruction::OpenExistentialValue { value, .. } = *func.defining_instruction(opened)? else { return None };
        let is_alive = func[value].ownership == Ownership::Guaranteed && func.params(func.entry()).contains(&value);
        (is_alive && func[value].ty == to && self.cx.is_silo()).then_some(())?;
        self.rebuild(inst, "kept the box that a value came from", |builder| {
            builder.destroy(payload);
            builder.copy(value)
        })
    }

    fn shorten(&mut self, inst: Inst, direct: Instruction) -> Outcome {
        self.rebuild(inst, "shortened a chain of casts", |builder| builder.value(direct))
    }

    /// An optional reference that is not `nil` has the bits of the reference.
    fn wrap(&mut self, inst: Inst, mut value: Value, ty: Type) -> Outcome {
        let case = self.func.declarations.cases(ty)?.iter().position(|case| case.payload.is_some())? as u32;
        let to = self.func[self.func.result(inst)].ownership;
        is_single_pointer(self.func, self.func[value].ty).then_some(())?;
        self.rebuild(inst, "wrapped a reference in an optional", |builder| {
            if ![to, Ownership::None].contains(&builder.func[value].ownership) {
                value = builder.value(Instruction::UncheckedOwnershipConversion { value, to });
            }
            builder.value(Instruction::Enum { ty, case, payload: Some(value) })
        })
    }

    /// A pointer that becomes an address of bytes only to be stepped can be stepped itself.
    fn step_pointer(&mut self, inst: Inst, mut address: Value) -> Outcome {
        let func = &*self.func;
        let mut steps = Vec::new();
        while let Instruction::IndexAddr { address: base, index } = *func.defining_instruction(address)? {
            steps.push(index);
            address = base;
        }
        let Instruction::PointerToAddress { value, to } = *func.defining_instruction(address)? else { return None };
        (func.integer_width(to.pointee()?) == Some(8) && func[value].ty == self.result_type(inst)).then_some(())?;
        self.rebuild(inst, "stepped a pointer directly", |builder| {
            steps
                .into_iter()
                .rev()
                .fold(value, |pointer, index| builder.value(Instruction::IndexRawPointer { pointer, index }))
        })
    }

    fn round_trip(&mut self, inst: Inst, value: Value) -> Outcome {
        (self.func[value].ty == self.result_type(inst)).then(|| self.replace(inst, "removed a round trip", value))?
    }

    /// Whether a value may be used wherever a cast of it may.
    fn outlives_its_casts(&self, value: Value) -> bool {
        self.func[value].ownership != Ownership::Owned
    }

    /// An uncounted reference is used without regard to any lifetime, so one that has a lifetime cannot replace it.
    fn may_stand_for_unowned(&self, value: Value) -> bool {
        matches!(self.func[value].ownership, Ownership::None | Ownership::Unowned)
    }

    /// An owned cast that is only destroyed.
    fn unused_cast(&mut self, inst: Inst, operand: Value) -> Outcome {
        let users = self.func.users(self.func.result(inst));
        let is_unused =
            self.func[operand].ownership == Ownership::Owned && users.iter().all(|&user| is_destroy(self.func, user));
        (is_unused && !opens_named_type(self.func, inst))
            .then(|| self.replace(inst, "removed an unused cast", operand))?
    }

    fn reference_cast(&mut self, inst: Inst, operand: Value, to: Type) -> Outcome {
        let func = &*self.func;
        let inner = func.defining_inst(operand)?;
        let source = match func[inner].instruction {
            Instruction::RefToBridgeObject { value, .. }
                if matches!(func[inst].instruction, Instruction::BridgeObjectToRef { .. }) =>
            {
                value
            }
            _ if matches!(func[inst].instruction, Instruction::BridgeObjectToRef { .. }) => return None,
            Instruction::Enum { payload: Some(value), .. } if is_single_pointer(func, func[value].ty) => value,
            ref other => cast_operand(other)?,
        };
        let is_owned = func[source].ownership == Ownership::Owned;
        let others: InstList = func.users(operand).iter().copied().filter(|&user| user != inst).collect();
        if to.contains(Contains::OPENED) || is_owned && !others.iter().all(|&user| is_destroy(func, user)) {
            return None;
        }
        let direct = reference_conversion(func, source, to, self.cx.is_silo())?;
        self.rewrite(inst, "shortened a chain of casts", |func| {
            let value = func.before(inst, |builder| builder.value(direct));
            func.replace_inst(inst, value);
            if is_owned {
                func.replace_inst(inner, source);
            }
        })
    }

    /// The bits of a cast are those of its operand.
    fn bit_cast(&mut self, inst: Inst, operand: Value, to: Type) -> Outcome {
        use Instruction::*;
        let (func, is_trivial) = (&*self.func, self.func.is_trivial(to));
        if is_trivial && matches!(func[inst].instruction, UncheckedBitwiseCast { .. }) {
            return self.shorten(inst, UncheckedTrivialBitCast { value: operand, to });
        }
        let value = match *func.defining_instruction(operand)? {
            ValueToBridgeObject { value } if is_trivial => return self.reinterpret_word(inst, value, to),
            _ if matches!(func[inst].instruction, BridgeObjectToWord { .. }) => return None,
            UncheckedTrivialBitCast { value, .. } | UncheckedBitwiseCast { value, .. }
                if self.may_stand_for_unowned(value) =>
            {
                value
            }
            Upcast { value, .. } | UncheckedRefCast { value, .. } if self.outlives_its_casts(value) => value,
            _ => return None,
        };
        self.shorten(
            inst,
            if is_trivial { UncheckedTrivialBitCast { value, to } } else { UncheckedBitwiseCast { value, to } },
        )
    }

    /// Views one type of word as another, through their builtin integers if Swift's dialect needs that.
    fn reinterpret_word(&mut self, inst: Inst, word: Value, to: Type) -> Outcome {
        let declarations = self.func.declarations;
        if self.func.integer_width(self.func[word].ty) != Some(64) || self.func.integer_width(to) != Some(64) {
            return None;
        }
        if self.cx.is_silo() {
            return self.shorten(inst, Instruction::operation(BuiltinOp::BitCast, &[word], to));
        }
        let (from_builtin, to_builtin) =
            (declarations.field_type(self.func[word].ty, 0), declarations.field_type(to, 0));
        let types = [from_builtin.unwrap_or(self.func[word].ty), to_builtin.unwrap_or(to)];
        let is_word = |ty: Type| matches!(ty.kind(), TypeKind::Builtin(BuiltinType::Word));
        if types.contains(&Type::raw_pointer()) {
            return None;
        }
        self.rebuild(inst, "removed a round trip", |builder| {
            let mut value =
                from_builtin.map_or(word, |_| builder.value(Instruction::StructExtract { value: word, field: 0 }));
            if types[0] != types[1] {
                let op = if is_word(types[1]) { BuiltinOp::Truncate } else { BuiltinOp::ZeroExtend };
                value = builder.operate(op, &[value], types[1]);
            }
            to_builtin
                .map_or(value, |_| builder.value(Instruction::Struct { ty: to, fields: [value].into_iter().collect() }))
        })
    }

    /// Whether an address is still valid where those who got it back from `pointer` use it. In ownership SSA one that
    /// points into an object is tied to a scope, which the pointer has escaped.
    fn is_valid_for_users(&self, address: Value, pointer: Value, inst: Inst) -> bool {
        let func = &*self.func;
        if !func.has_ownership() || matches!(Place::of(func, address).base, Base::Global(_)) {
            return true;
        }
        let mut left = func.users(func.result(inst)).len();
        let later = std::iter::successors(func.defining_inst(pointer), |&inst| func.next_inst(inst));
        let keeps_scopes = |&inst: &Inst| {
            let data = &func[inst].instruction;
            !data.effects().intersects(Effects::MARKS | Effects::TERMINATES)
                && data.operand_uses(func).iter().all(|operand| !operand.usage.ends_lifetime())
        };
        for user in later.take(32).take_while(keeps_scopes) {
            if let Instruction::Load { address, .. } | Instruction::Store { address, .. } = func[user].instruction {
                left -= usize::from(address == func.result(inst));
            }
        }
        left == 0
    }
}

fn is_single_pointer(func: &Editor<'_>, ty: Type) -> bool {
    func.declarations.class(ty).is_some() || matches!(ty.kind(), TypeKind::Builtin(BuiltinType::NativeObject))
}

fn is_destroy(func: &Editor<'_>, inst: Inst) -> bool {
    matches!(func[inst].instruction, Instruction::DestroyValue { .. })
}

/// The one cast that views a reference or a metatype as `to`, given that it is one.
pub(super) fn reference_conversion(func: &Editor<'_>, value: Value, to: Type, is_silo: bool) -> Option<Instruction> {
    let (declarations, from) = (func.declarations, func[value].ty);
    let (from_instance, to_instance) = (from.instance().unwrap_or(from), to.instance().unwrap_or(to));
    let inherits = declarations.class(from_instance).is_some()
        && declarations.ancestry(from_instance).any(|class| class == to_instance);
    Some(match (from.instance(), to.instance()) {
        _ if inherits && from.instance().is_some() == to.instance().is_some() => Instruction::Upcast { value, to },
        (Some(_), Some(_)) if from == to => Instruction::Upcast { value, to },
        (Some(_), Some(_))
            if to_instance.as_existential().is_some() && (is_silo || from_instance.as_existential().is_none()) =>
        {
            Instruction::InitExistentialMetatype { value, to }
        }
        (Some(_), _) | (_, Some(_)) => return None,
        _ if from == to => Instruction::UncheckedRefCast { value, to },
        _ if to.as_existential().is_some()
            && declarations.class(from).is_some()
            && declarations.is_subtype(from, to) =>
        {
            Instruction::InitExistentialRef { value, to }
        }
        _ if is_silo || is_single_pointer(func, to.wrapped().unwrap_or(to)) => {
            Instruction::UncheckedRefCast { value, to }
        }
        _ => return None,
    })
}
