//! What operations give for constant operands.

use silo_ir::{BuiltinOp, CaseTarget, Inst, Instruction, Scalar, Value};
use smallvec::SmallVec;

use crate::Editor;
use crate::analysis::{Integer, known_case, wrapping_form};

/// A fact that decides any test of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Known {
    Integer(Integer),
    Float(f64),
    Case(u32),
}

impl Known {
    pub fn of(func: &Editor<'_>, value: Value) -> Option<Self> {
        (func.integer(value).map(Self::Integer))
            .or_else(|| known_case(func, value).map(Self::Case))
            .or_else(|| func.float(value).map(Self::Float))
    }

    /// The result of an instruction, given what is known of its operands. One that would trap has none.
    pub fn result_of(func: &Editor<'_>, inst: Inst, known: impl Fn(Value) -> Option<Self>) -> Option<Self> {
        match &func[inst].instruction {
            Instruction::Builtin { op, args, ty, .. } => {
                let operands: SmallVec<[Self; 3]> = args.iter().map(|&arg| known(arg)).collect::<Option<_>>()?;
                evaluate(*op, &operands, func.declarations.scalar(*ty)?)
            }
            Instruction::SelectEnum { value, cases, default, .. } => {
                let Self::Case(case) = known(*value)? else { return None };
                known(CaseTarget::choose(cases, *default, case)?)
            }
            _ => None,
        }
    }

    /// The index of the successor that a terminator takes when this is true of the value that it tests.
    pub fn arm_of(self, terminator: &Instruction) -> Option<usize> {
        match (self, terminator) {
            (Self::Integer(condition), Instruction::CondBr { .. }) => Some(usize::from(condition.is_zero())),
            (Self::Integer(known), Instruction::SwitchInteger { cases, .. }) => {
                Some(cases.iter().position(|case| Integer::new(known.bits, case.0) == known).unwrap_or(cases.len()))
            }
            (Self::Case(known), Instruction::SwitchEnum { cases, .. }) => {
                Some(cases.iter().position(|case| case.case == known).unwrap_or(cases.len()))
            }
            _ => None,
        }
    }
}

/// The result of a builtin. One that would trap has none.
pub fn evaluate(op: BuiltinOp, operands: &[Known], result: Scalar) -> Option<Known> {
    let value = match (operands, result) {
        (_, Scalar::Int(65..) | Scalar::Float(65..)) => return None,
        (&[Known::Integer(left), Known::Integer(right)], Scalar::Int(_)) => binary(op, left, right)?,
        (&[Known::Integer(operand)], Scalar::Int(_)) => unary(op, operand)?,
        (&[Known::Float(left), Known::Float(right)], Scalar::Int(_)) => compare_floats(op, left, right)?.into(),
        (_, Scalar::Float(bits)) => return floating(op, operands, bits).filter(|x| !x.is_nan()).map(Known::Float),
        _ => return None,
    };
    let Scalar::Int(bits) = result else { return None };
    Some(Known::Integer(Integer::new(bits, value)))
}

/// The wrapped result of an operation that can overflow, and whether it does.
pub(super) fn with_overflow(op: BuiltinOp, left: Integer, right: Integer) -> Option<(Integer, bool)> {
    let (wrapping, is_signed) = wrapping_form(op)?;
    let widen =
        |integer: Integer| if is_signed { i128::from(integer.signed()) } else { i128::from(integer.unsigned()) };
    let exact = match wrapping {
        BuiltinOp::Add => widen(left).checked_add(widen(right)),
        BuiltinOp::Sub => widen(left).checked_sub(widen(right)),
        _ => widen(left).checked_mul(widen(right)),
    };
    let wrapped = Integer::new(left.bits, binary(wrapping, left, right)?);
    Some((wrapped, exact != Some(widen(wrapped))))
}

fn binary(op: BuiltinOp, left: Integer, right: Integer) -> Option<i64> {
    use BuiltinOp::*;
    let (a, b, x, y) = (left.signed(), right.signed(), left.unsigned(), right.unsigned());
    let count = y % u64::from(left.bits);
    let overflows = left == Integer::least(left.bits) && right.is_all_ones();
    Some(match op {
        Add => a.wrapping_add(b),
        Sub => a.wrapping_sub(b),
        Mul => a.wrapping_mul(b),
        SDiv if !overflows => a.checked_div(b)?,
        SRem if !overflows => a.checked_rem(b)?,
        UDiv => x.checked_div(y)? as i64,
        URem => x.checked_rem(y)? as i64,
        SMulHigh => ((i128::from(a) * i128::from(b)) >> left.bits) as i64,
        UMulHigh => ((u128::from(x) * u128::from(y)) >> left.bits) as i64,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << count,
        LShr => (x >> count) as i64,
        AShr => a >> count,
        Eq => (a == b).into(),
        Ne => (a != b).into(),
        SLt => (a < b).into(),
        SLe => (a <= b).into(),
        SGt => (a > b).into(),
        SGe => (a >= b).into(),
        ULt => (x < y).into(),
        ULe => (x <= y).into(),
        UGt => (x > y).into(),
        UGe => (x >= y).into(),
        _ => with_overflow(op, left, right).filter(|&(_, overflows)| !overflows)?.0.signed(),
    })
}

fn unary(op: BuiltinOp, operand: Integer) -> Option<i64> {
    use BuiltinOp::*;
    let (bits, spare) = (operand.unsigned(), 64 - u32::from(operand.bits));
    Some(match op {
        SignExtend | Truncate | BitCast | AssumeNonNegative => operand.signed(),
        ZeroExtend => bits as i64,
        CountOnes => bits.count_ones().into(),
        LeadingZeros => (bits.leading_zeros() - spare).into(),
        TrailingZeros => bits.trailing_zeros().min(operand.bits.into()).into(),
        SwapBytes if operand.bits >= 8 => (bits.swap_bytes() >> spare) as i64,
        _ => return None,
    })
}

fn compare_floats(op: BuiltinOp, left: f64, right: f64) -> Option<bool> {
    use BuiltinOp::*;
    Some(match op {
        FEq => left == right,
        FNe => left != right,
        FLt => left < right,
        FLe => left <= right,
        FGt => left > right,
        FGe => left >= right,
        _ => return None,
    })
}

/// `Double` has more than twice the digits of `Float`, so rounding one of these results twice is the same as once.
fn floating(op: BuiltinOp, operands: &[Known], bits: u8) -> Option<f64> {
    use BuiltinOp::*;
    let result = match (op, operands) {
        (FAdd, &[Known::Float(left), Known::Float(right)]) => left + right,
        (FSub, &[Known::Float(left), Known::Float(right)]) => left - right,
        (FMul, &[Known::Float(left), Known::Float(right)]) => left * right,
        (FDiv, &[Known::Float(left), Known::Float(right)]) => left / right,
        (FNeg, &[Known::Float(operand)]) => -operand,
        (FAbs, &[Known::Float(operand)]) => operand.abs(),
        (Sqrt, &[Known::Float(operand)]) => operand.sqrt(),
        (FloatToFloat, &[Known::Float(operand)]) => operand,
        (SignedToFloat, &[Known::Integer(operand)]) if bits == 32 => (operand.signed() as f32).into(),
        (UnsignedToFloat, &[Known::Integer(operand)]) if bits == 32 => (operand.unsigned() as f32).into(),
        (SignedToFloat, &[Known::Integer(operand)]) => operand.signed() as f64,
        (UnsignedToFloat, &[Known::Integer(operand)]) => operand.unsigned() as f64,
        (BitCast, &[Known::Integer(operand)]) if bits == 64 => f64::from_bits(operand.unsigned()),
        _ => return None,
    };
    match bits {
        32 => Some((result as f32).into()),
        64 => Some(result),
        _ => None,
    }
}
