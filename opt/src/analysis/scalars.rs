//! What is plain from the definition of a scalar.

use silo_ir::{BuiltinOp, Inst, Instruction, Scalar, Type, Value};

use crate::Editor;

/// A constant of some width, which operations read as signed or as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub bits: u8,
    /// Sign-extended.
    value: i64,
}

impl Integer {
    /// Keeps the low `bits` of `value`.
    pub fn new(bits: u8, value: i64) -> Self {
        let spare = 64 - bits;
        Self { bits, value: value << spare >> spare }
    }

    pub fn least(bits: u8) -> Self {
        Self::new(bits, 1 << (bits - 1))
    }

    pub fn greatest(bits: u8) -> Self {
        Self::new(bits, !Self::least(bits).value)
    }

    pub fn signed(self) -> i64 {
        self.value
    }

    pub fn unsigned(self) -> u64 {
        self.value as u64 & u64::MAX >> (64 - self.bits)
    }

    pub fn is_zero(self) -> bool {
        self.value == 0
    }

    pub fn is_all_ones(self) -> bool {
        self.value == -1
    }
}

impl Editor<'_> {
    /// The width of an integer type that fits a word.
    pub fn integer_width(&self, ty: Type) -> Option<u8> {
        if let Scalar::Int(bits @ 1..=64) = self.declarations.scalar(ty)? { Some(bits) } else { None }
    }

    pub fn integer(&self, value: Value) -> Option<Integer> {
        match *self.defining_instruction(value)? {
            Instruction::IntegerLiteral { ty, value } => Some(Integer::new(self.integer_width(ty)?, value)),
            _ => None,
        }
    }

    pub fn float(&self, value: Value) -> Option<f64> {
        match *self.defining_instruction(value)? {
            Instruction::FloatLiteral { ty, bits } => Some(match self.declarations.scalar(ty)? {
                Scalar::Float(32) => f64::from(f64::from_bits(bits) as f32),
                _ => f64::from_bits(bits),
            }),
            _ => None,
        }
    }

    /// The operation and operands that give a value.
    pub fn builtin(&self, value: Value) -> Option<(BuiltinOp, &[Value])> {
        if let Instruction::Builtin { op, args, .. } = self.defining_instruction(value)? {
            Some((*op, args))
        } else {
            None
        }
    }

    /// The operand of a definition that only gives the same scalar another type, such as `Int` to `UInt`.
    pub fn retyped_scalar(&self, value: Value) -> Option<Value> {
        use BuiltinOp::{BitCast, SignExtend, Truncate, ZeroExtend};
        let source = match self.defining_instruction(value)? {
            Instruction::Builtin { op: BitCast | SignExtend | Truncate | ZeroExtend, args, .. } => args[0],
            Instruction::Struct { fields, .. } if fields.len() == 1 => fields[0],
            Instruction::StructExtract { value, .. } | Instruction::UncheckedTrivialBitCast { value, .. } => *value,
            _ => return None,
        };
        let scalar = self.declarations.scalar(self[source].ty)?;
        (self.declarations.scalar(self[value].ty) == Some(scalar)).then_some(source)
    }

    /// Whether an instruction may run where it would not have: it has no effect, and relies on no test before it.
    pub fn can_speculate(&self, inst: Inst) -> bool {
        use BuiltinOp::*;
        use Instruction::*;
        match self[inst].instruction {
            Builtin { op: SDiv | UDiv | SRem | URem, ref args, .. } => {
                self.integer(args[1]).is_some_and(|it| it.signed() > 0)
            }
            Builtin { op: FloatToSigned | FloatToUnsigned | AssumeNonNegative | TypeName, .. } => false,
            Builtin { op, .. } => op.effects().is_empty(),
            IntegerLiteral { .. }
            | FloatLiteral { .. }
            | StringLiteral { .. }
            | FunctionRef { .. }
            | Metatype { .. } => true,
            Struct { .. }
            | Tuple { .. }
            | Enum { .. }
            | StructExtract { .. }
            | TupleExtract { .. }
            | SelectEnum { .. } => true,
            GlobalAddr { .. } | StructElementAddr { .. } | TupleElementAddr { .. } | IndexAddr { .. } => true,
            RefElementAddr { .. } | RefTailAddr { .. } | ProjectBox { .. } | Upcast { .. } | EmptyRef { .. } => true,
            AddressToPointer { .. } | IndexRawPointer { .. } | BridgeObjectToWord { .. } | ClassMethod { .. } => true,
            _ => false,
        }
    }

    /// The operand of a logical negation.
    pub fn negated(&self, condition: Value) -> Option<Value> {
        match self.builtin(condition)? {
            (BuiltinOp::Xor, &[operand, mask]) if self.integer(mask) == Some(Integer::new(1, 1)) => Some(operand),
            _ => None,
        }
    }
}

/// The integer comparison that gives the same answer for swapped operands.
pub fn mirrored(op: BuiltinOp) -> Option<BuiltinOp> {
    use BuiltinOp::*;
    partner(op, &[(Eq, Eq), (Ne, Ne), (SLt, SGt), (SLe, SGe), (ULt, UGt), (ULe, UGe)])
}

/// The integer comparison that gives the opposite answer.
pub fn opposite(op: BuiltinOp) -> Option<BuiltinOp> {
    use BuiltinOp::*;
    partner(op, &[(Eq, Ne), (SLt, SGe), (SLe, SGt), (ULt, UGe), (ULe, UGt)])
}

fn partner(op: BuiltinOp, pairs: &[(BuiltinOp, BuiltinOp)]) -> Option<BuiltinOp> {
    pairs.iter().find_map(|&(left, right)| if op == left { Some(right) } else { (op == right).then_some(left) })
}

/// The wrapping form of an operation that traps on overflow or reports it, and whether it is signed.
pub fn wrapping_form(op: BuiltinOp) -> Option<(BuiltinOp, bool)> {
    use BuiltinOp::*;
    Some(match op {
        SAddChecked | SAddWithOverflow => (Add, true),
        UAddChecked | UAddWithOverflow => (Add, false),
        SSubChecked | SSubWithOverflow => (Sub, true),
        USubChecked | USubWithOverflow => (Sub, false),
        SMulChecked | SMulWithOverflow => (Mul, true),
        UMulChecked | UMulWithOverflow => (Mul, false),
        _ => return None,
    })
}
