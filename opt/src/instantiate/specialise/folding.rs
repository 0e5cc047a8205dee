//! What an instruction comes to once its types are concrete.

use silo_ir::layout::Layouts;
use silo_ir::{
    BuiltinOp, BuiltinShape, Edge, Instruction, LoadQualifier, Ownership, Scalar, StoreQualifier, Type, Value,
};
use smallvec::SmallVec;

use super::Specialiser;
use crate::analysis::Integer;
use crate::instantiate::{InstantiationError, Result};
use crate::passes::simplify::{Known, evaluate};

pub enum Folded {
    Nothing,
    Value(Value),
    /// Its operands are clones, and its successors are still the source's blocks.
    Instruction(Instruction),
}

impl Specialiser<'_> {
    pub(super) fn fold(&mut self, instruction: Instruction) -> Result<Folded> {
        let folded = match instruction {
            Instruction::Builtin { op, ref substitutions, ty, .. } if op.shape() == BuiltinShape::TypeQuery => {
                Some(literal(ty, self.answer(op, substitutions)?))
            }
            _ => self
                .fold_ownership(&instruction)
                .or_else(|| self.fold_conversion(&instruction))
                .or_else(|| self.fold_constant(&instruction)),
        };
        Ok(folded.unwrap_or(Folded::Instruction(instruction)))
    }

    fn answer(&mut self, query: BuiltinOp, types: &[Type]) -> Result<i64> {
        let layouts = Layouts::new(self.declarations);
        let layout = |ty| layouts.of(ty).map_err(|error| InstantiationError::new(error.to_string()));
        Ok(match (query, types) {
            (BuiltinOp::SizeOf, &[ty]) => layout(ty)?.size.into(),
            (BuiltinOp::StrideOf, &[ty]) => layout(ty)?.stride().into(),
            (BuiltinOp::AlignOf, &[ty]) => layout(ty)?.align.into(),
            (BuiltinOp::IsTrivial, &[ty]) => self.is_trivial(ty).into(),
            (BuiltinOp::TypeClass, &[ty]) => self.declarations.type_class(ty) as i64,
            (BuiltinOp::IsErased, _) => 0,
            (BuiltinOp::IsSubtype, &[ty, target]) => self.declarations.is_subtype(ty, target).into(),
            _ => return Err(InstantiationError::new(format!("wrong generic arguments for `{}`", query.name()))),
        })
    }

    /// Drops the management of values that have turned out to need none.
    fn fold_ownership(&mut self, instruction: &Instruction) -> Option<Folded> {
        use Instruction::*;
        let (load, store) = match self.func.has_ownership() {
            true => (LoadQualifier::Trivial, StoreQualifier::Trivial),
            false => (LoadQualifier::Unqualified, StoreQualifier::Unqualified),
        };
        Some(match *instruction {
            CopyValue { value } | MoveValue { value } | BeginBorrow { value } if self.is_unmanaged(value) => {
                Folded::Value(value)
            }
            EndBorrow { value } if matches!(self.func.defining_instruction(value), Some(StoreBorrow { .. })) => {
                return None;
            }
            DestroyValue { value } | EndBorrow { value } | EndLifetime { value } if self.is_unmanaged(value) => {
                Folded::Nothing
            }
            RetainValue { value } | ReleaseValue { value } | FixLifetime { value } if self.is_plain_data(value) => {
                Folded::Nothing
            }
            UncheckedOwnershipConversion { value, .. } if self.is_plain_data(value) => Folded::Value(value),
            MarkDependence { value, base } if self.is_plain_data(base) => Folded::Value(value),
            Load { address, .. } | LoadBorrow { address } if self.holds_trivial(address) => {
                Folded::Instruction(Load { address, qualifier: load })
            }
            Store { value, address, .. } if self.holds_trivial(address) => {
                Folded::Instruction(Store { value, address, qualifier: store })
            }
            StoreBorrow { value, address } if self.holds_trivial(address) => {
                self.place(Store { value, address, qualifier: store });
                Folded::Value(address)
            }
            CopyAddr { source, destination, .. } if self.holds_trivial(source) => {
                let ty = self.func[source].ty.pointee()?;
                let (_, value) = self.place_trivial(Load { address: source, qualifier: load }, ty);
                Folded::Instruction(Store { value, address: destination, qualifier: store })
            }
            DestroyAddr { address } if self.holds_trivial(address) => Folded::Nothing,
            _ => return None,
        })
    }

    /// Drops casts that change nothing, and picks the form of the others.
    fn fold_conversion(&mut self, instruction: &Instruction) -> Option<Folded> {
        use Instruction::*;
        let type_of = |value: Value| self.func[value].ty;
        let is_reference = |ty: Type| self.declarations.is_object(ty);
        Some(Folded::Instruction(match *instruction {
            Upcast { value, to }
            | UncheckedRefCast { value, to }
            | UncheckedValueCast { value, to }
            | UncheckedAddrCast { value, to }
            | UncheckedTrivialBitCast { value, to }
            | UnconditionalCheckedCast { value, to }
            | ConvertFunction { value, to }
            | InitExistentialValue { value, to }
            | InitExistentialRef { value, to }
            | InitExistentialMetatype { value, to }
            | OpenExistentialValue { value, to }
                if type_of(value) == to =>
            {
                return Some(Folded::Value(value));
            }
            InitExistentialValue { value, to } if is_reference(type_of(value)) => InitExistentialRef { value, to },
            OpenExistentialValue { value, to } if is_reference(to) => OpenExistentialRef { value, to },
            OpenExistentialAddr { address, to, .. } if to.pointee().is_some_and(is_reference) => {
                UncheckedAddrCast { value: address, to }
            }
            ValueMetatype { ty, value } if !is_reference(type_of(value)) => Metatype { ty },
            IsType { value, target } if !is_reference(type_of(value)) && type_of(value).instance().is_none() => {
                let passes = self.declarations.is_subtype(type_of(value), target);
                IntegerLiteral { ty: Type::bit(), value: passes.into() }
            }
            UncheckedBitwiseCast { value, to } if self.declarations.is_trivial(to) => {
                UncheckedTrivialBitCast { value, to }
            }
            _ => return None,
        }))
    }

    /// Folds integers, which decides the branches on type queries and leaves little of a spliced literal.
    fn fold_constant(&self, instruction: &Instruction) -> Option<Folded> {
        use Instruction::*;
        Some(Folded::Instruction(match *instruction {
            IntegerLiteral { ty, value } => match self.declarations.scalar(ty)? {
                Scalar::Float(32) => FloatLiteral { ty, bits: f64::from(value as f32).to_bits() },
                Scalar::Float(_) => FloatLiteral { ty, bits: (value as f64).to_bits() },
                Scalar::Int(_) => return None,
            },
            Builtin { op: BuiltinOp::Select, ref args, .. } => {
                let &[condition, chosen, other] = &args[..] else { return None };
                return Some(Folded::Value(if self.integer(condition)?.is_zero() { other } else { chosen }));
            }
            Builtin { op, ref args, ty, .. } => {
                let known = |&arg: &Value| self.integer(arg).map(Known::Integer);
                let operands: SmallVec<[Known; 3]> = args.iter().map(known).collect::<Option<_>>()?;
                let Known::Integer(result) = evaluate(op, &operands, self.declarations.scalar(ty)?)? else {
                    return None;
                };
                return Some(literal(ty, if result.bits == 1 { (!result.is_zero()).into() } else { result.signed() }));
            }
            CondBr { condition, ref on_true, ref on_false } => {
                Br { target: if self.integer(condition)?.is_zero() { on_false.clone() } else { on_true.clone() } }
            }
            SwitchInteger { value, ref cases, default } => {
                let known = self.integer(value)?;
                let taken = cases.iter().find(|(case, _)| Integer::new(known.bits, *case) == known);
                Br { target: Edge::new(taken.map_or(default, |&(_, block)| block), []) }
            }
            _ => return None,
        }))
    }

    fn integer(&self, value: Value) -> Option<Integer> {
        let &Instruction::IntegerLiteral { ty, value } = self.func.defining_instruction(value)? else { return None };
        let Scalar::Int(bits @ ..=64) = self.declarations.scalar(ty)? else { return None };
        Some(Integer::new(bits, value))
    }

    fn is_unmanaged(&self, value: Value) -> bool {
        self.func.has_ownership() && self.func[value].ownership == Ownership::None
    }

    /// An address is trivial too, but stands for what it points to.
    fn is_plain_data(&mut self, value: Value) -> bool {
        let ty = self.func[value].ty;
        !ty.is_address() && self.is_trivial(ty)
    }

    fn holds_trivial(&mut self, address: Value) -> bool {
        self.func[address].ty.pointee().is_some_and(|ty| self.is_trivial(ty))
    }
}

fn literal(ty: Type, value: i64) -> Folded {
    Folded::Instruction(Instruction::IntegerLiteral { ty, value })
}
