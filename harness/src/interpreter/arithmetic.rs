//! The builtins that compute numbers.
//!
//! The optimiser's constant folder is checked against this, so the two share no code.

use silo_ir::{BuiltinOp, Scalar};
use silo_runtime::abi::messages;

use super::report::{Checked, Stop};

pub fn truncated(number: u64, bits: u8) -> u64 {
    number & (u64::MAX >> (64 - bits))
}

pub fn signed(number: u64, bits: u8) -> i64 {
    ((number << (64 - bits)) as i64) >> (64 - bits)
}

/// Rounding a `Double` result to `Float` is exact enough for each basic operation: it has over twice the digits.
pub fn float_bits(number: f64, bits: u8) -> u64 {
    if bits == 32 { (number as f32).to_bits().into() } else { number.to_bits() }
}

fn float(number: u64, bits: u8) -> f64 {
    if bits == 32 { f32::from_bits(number as u32).into() } else { f64::from_bits(number) }
}

/// The wrapped result of an addition, subtraction or multiplication, and whether it differs from the true one.
#[inline]
pub fn overflowing(op: BuiltinOp, left: u64, right: u64, bits: u8) -> (u64, bool) {
    use BuiltinOp::*;
    let (a, b) = (signed(left, bits), signed(right, bits));
    let narrow_signed = |(wide, over): (i64, bool)| (wide as u64, over || signed(wide as u64, bits) != wide);
    let narrow_unsigned = |(wide, over): (u64, bool)| (wide, over || truncated(wide, bits) != wide);
    let (wide, overflows) = match op {
        SAddChecked | SAddWithOverflow => narrow_signed(a.overflowing_add(b)),
        SSubChecked | SSubWithOverflow => narrow_signed(a.overflowing_sub(b)),
        SMulChecked | SMulWithOverflow => narrow_signed(a.overflowing_mul(b)),
        UAddChecked | UAddWithOverflow => narrow_unsigned(left.overflowing_add(right)),
        USubChecked | USubWithOverflow => narrow_unsigned(left.overflowing_sub(right)),
        UMulChecked | UMulWithOverflow => narrow_unsigned(left.overflowing_mul(right)),
        _ => unreachable!("`{}` cannot overflow", op.name()),
    };
    (truncated(wide, bits), overflows)
}

#[inline]
pub fn compute(op: BuiltinOp, left: u64, right: u64, operand: Scalar, result: Scalar) -> Checked<u64> {
    use BuiltinOp::*;
    let (bits, result_bits) = (operand.bits(), result.bits());
    let (a, b) = (signed(left, bits), signed(right, bits));
    let (x, y) = (|| float(left, bits), || float(right, bits));
    let rounded = |number| float_bits(number, result_bits);
    let shift = || right % u64::from(bits);
    let sign_bit = || 1 << (bits - 1);
    let number = match op {
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        SDiv | UDiv | SRem | URem if right == 0 => return Err(Stop::invalid("an unchecked division by zero")),
        SDiv if b == -1 && left == sign_bit() => return Err(Stop::invalid("an unchecked division overflows")),
        SDiv => (a / b) as u64,
        UDiv => left / right,
        SRem => a.wrapping_rem(b) as u64,
        URem => left % right,
        SMulHigh => ((i128::from(a) * i128::from(b)) >> bits) as u64,
        UMulHigh => ((u128::from(left) * u128::from(right)) >> bits) as u64,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        Shl => left << shift(),
        LShr => left >> shift(),
        AShr => (a >> shift()) as u64,
        SAddChecked | UAddChecked | SSubChecked | USubChecked | SMulChecked | UMulChecked => {
            match overflowing(op, left, right, bits) {
                (exact, false) => exact,
                (_, true) => return Err(Stop::trap(messages::OVERFLOW)),
            }
        }

        CountOnes => left.count_ones().into(),
        LeadingZeros => u64::from(left.leading_zeros()) - u64::from(64 - bits),
        TrailingZeros => left.trailing_zeros().min(bits.into()).into(),
        SwapBytes => left.swap_bytes() >> (64 - bits),
        AssumeNonNegative if a < 0 => return Err(Stop::invalid(format!("{a} is assumed not to be negative"))),
        AssumeNonNegative | ZeroExtend | Truncate | BitCast => left,
        SignExtend => a as u64,

        Eq => (left == right).into(),
        Ne => (left != right).into(),
        SLt => (a < b).into(),
        SLe => (a <= b).into(),
        SGt => (a > b).into(),
        SGe => (a >= b).into(),
        ULt => (left < right).into(),
        ULe => (left <= right).into(),
        UGt => (left > right).into(),
        UGe => (left >= right).into(),

        FAdd => rounded(x() + y()),
        FSub => rounded(x() - y()),
        FMul => rounded(x() * y()),
        FDiv => rounded(x() / y()),
        FNeg => left ^ sign_bit(),
        FAbs => left & !sign_bit(),
        Sqrt => rounded(x().sqrt()),
        Floor => rounded(x().floor()),
        Ceil => rounded(x().ceil()),
        Trunc => rounded(x().trunc()),
        Rint => rounded(x().round_ties_even()),
        FEq => (x() == y()).into(),
        FNe => (x() != y()).into(),
        FLt => (x() < y()).into(),
        FLe => (x() <= y()).into(),
        FGt => (x() > y()).into(),
        FGe => (x() >= y()).into(),

        // By way of `Double` an integer would be rounded twice.
        SignedToFloat if result_bits == 32 => (a as f32).to_bits().into(),
        UnsignedToFloat if result_bits == 32 => (left as f32).to_bits().into(),
        SignedToFloat => rounded(a as f64),
        UnsignedToFloat => rounded(left as f64),
        FloatToSigned => x() as i64 as u64,
        FloatToUnsigned => x() as u64,
        FloatToFloat => rounded(x()),
        _ => unreachable!("`{}` does not compute a number", op.name()),
    };
    Ok(truncated(number, result_bits))
}
