//! Builtins on numbers.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, I8, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use silo_ir::layout::Part;
use silo_ir::{self as ir, BuiltinOp, BuiltinShape, Inst, Scalar, sym};
use silo_runtime::abi::messages;

use super::Translator;
use crate::Result;
use crate::emit::{Emitter, Register, Value};
use crate::item::Message;

impl Translator<'_, '_> {
    /// The number of bits in a scalar.
    pub(super) fn width(&self, value: ir::Value) -> u8 {
        self.code.unit.module.declarations.scalar(self.func[value].ty).map_or(64, Scalar::bits)
    }

    pub(super) fn arithmetic(&mut self, inst: Inst, op: BuiltinOp, args: &[ir::Value]) -> Result<Value> {
        use BuiltinOp::*;
        let (layout, is_bit) = (self.result_layout(inst)?, self.width(args[0]) == 1);
        let mut operands = [self.register(args[0])?, self.register(*args.get(1).unwrap_or(&args[0]))?];
        if is_bit {
            // The byte of a one-bit integer holds 0 or 1, but as a signed number it is 0 or -1.
            match op {
                SLt | SLe | SGt | SGe | SignExtend | SignedToFloat => {
                    operands = operands.map(|bit| self.code.ins().ineg(bit))
                }
                Add | Sub | Mul | And | Or | Xor => {}
                _ if matches!(op.shape(), BuiltinShape::Comparison | BuiltinShape::Conversion) => {}
                _ => return self.unsupported(inst),
            }
        }
        let [left, right] = operands;
        let result = match op.shape() {
            BuiltinShape::Unary => unary(self.code, op, left),
            BuiltinShape::Binary => binary(self.code, op, left, right),
            BuiltinShape::Comparison => comparison(self.code, op, left, right),
            BuiltinShape::Conversion => conversion(self.code, op, left, Value::flat_types(&layout)[0]),
            _ => {
                let Some((result, flag)) = overflowing(self.code, op, left, right) else {
                    return self.unsupported(inst);
                };
                let parts = layout.parts.iter().flatten().copied();
                let pieces: Vec<(Part, Register)> = parts.zip([result, flag]).collect();
                return Ok(self.code.assemble(layout, &[], &pieces));
            }
        };
        let Some(mut result) = result else { return self.unsupported(inst) };
        if self.width(self.func.result(inst)) == 1
            && !matches!(op, And | Or | Xor)
            && op.shape() != BuiltinShape::Comparison
        {
            result = self.code.ins().band_imm_u(result, 1);
        }
        Ok(Value::scalar(layout, result))
    }
}

fn unary(code: &mut Emitter<'_>, op: BuiltinOp, operand: Register) -> Option<Register> {
    use BuiltinOp::*;
    Some(match op {
        SwapBytes if code.type_of(operand) == I8 => operand,
        AssumeNonNegative => operand,
        SwapBytes => code.ins().bswap(operand),
        CountOnes => code.ins().popcnt(operand),
        LeadingZeros => code.ins().clz(operand),
        TrailingZeros => code.ins().ctz(operand),
        FNeg => code.ins().fneg(operand),
        FAbs => code.ins().fabs(operand),
        Sqrt => code.ins().sqrt(operand),
        Floor => code.ins().floor(operand),
        Ceil => code.ins().ceil(operand),
        Trunc => code.ins().trunc(operand),
        Rint => code.ins().nearest(operand),
        _ => return None,
    })
}

fn binary(code: &mut Emitter<'_>, op: BuiltinOp, left: Register, right: Register) -> Option<Register> {
    use BuiltinOp::*;
    if matches!(op, SDiv | SRem)
        && let Some(quotient) = quotient_by_constant(code, left, right)
    {
        if op == SDiv {
            return Some(quotient);
        }
        let multiple = code.ins().imul(quotient, right);
        return Some(code.ins().isub(left, multiple));
    }
    Some(match op {
        Add => code.ins().iadd(left, right),
        Sub => code.ins().isub(left, right),
        Mul => code.ins().imul(left, right),
        SDiv => code.ins().sdiv(left, right),
        UDiv => code.ins().udiv(left, right),
        SRem => code.ins().srem(left, right),
        URem => code.ins().urem(left, right),
        SMulHigh => code.ins().smulhi(left, right),
        UMulHigh => code.ins().umulhi(left, right),
        And => code.ins().band(left, right),
        Or => code.ins().bor(left, right),
        Xor => {
            let opposite = (code.constant(right) == Some(1)).then(|| code.opposite(left)).flatten();
            opposite.unwrap_or_else(|| code.ins().bxor(left, right))
        }
        Shl => code.ins().ishl(left, right),
        LShr => code.ins().ushr(left, right),
        AShr => code.ins().sshr(left, right),
        FAdd => code.ins().fadd(left, right),
        FSub => code.ins().fsub(left, right),
        FMul => code.ins().fmul(left, right),
        FDiv => code.ins().fdiv(left, right),
        UAddChecked if code.type_of(left).bits() >= 32 => code
            .trapping(Message::Fixed(sym!(messages::OVERFLOW)), |code, trap| {
                code.ins().uadd_overflow_trap(left, right, trap)
            }),
        _ => {
            let (result, overflows) = addition(code, op, left, right).or_else(|| overflowing(code, op, left, right))?;
            code.trap_if(overflows, sym!(messages::OVERFLOW));
            result
        }
    })
}

/// As Granlund and Montgomery divide a signed word. Cranelift takes the sign from the product and not from the dividend,
/// which makes each step of a chain such as `hash = (hash * 31 + byte) % prime` wait longer.
fn quotient_by_constant(code: &mut Emitter<'_>, dividend: Register, divisor: Register) -> Option<Register> {
    let divisor = u128::try_from(code.constant(divisor).filter(|_| code.type_of(dividend) == I64)?).ok();
    let divisor = divisor.filter(|divisor| divisor.count_ones() > 1)?;
    // The reciprocal is rounded up, by too little to change the quotient of any word.
    let shift = (0..64).find(|shift| divisor - (1 << (64 + shift)) % divisor <= 2 << shift)?;
    let reciprocal = ((1 << (64 + shift)) / divisor + 1) as i64;
    let factor = code.word(reciprocal);
    let mut high = code.ins().smulhi(dividend, factor);
    if reciprocal < 0 {
        high = code.ins().iadd(high, dividend);
    }
    let (floor, sign) = (code.ins().sshr_imm_u(high, shift), code.ins().sshr_imm_u(dividend, 63));
    Some(code.ins().isub(floor, sign))
}

/// A checked operation as a signed addition, for which `polish` jumps on the flag itself. A comparison would keep the old
/// value of a counter alive beside the new one, and its loop would then end in a move and a second jump.
fn addition(code: &mut Emitter<'_>, op: BuiltinOp, left: Register, right: Register) -> Option<(Register, Register)> {
    let ty = Some(code.type_of(left)).filter(|ty| ty.bits() >= 32)?;
    let step = match op {
        BuiltinOp::SAddChecked => right,
        BuiltinOp::SSubChecked => {
            let step = code.constant(right).filter(|&step| step > 0)?;
            code.integer(ty, -step)
        }
        _ => return None,
    };
    Some(code.ins().sadd_overflow(left, step))
}

/// Cranelift moves an overflow flag to a register before it branches on it, so a comparison is used where one will do.
fn overflowing(code: &mut Emitter<'_>, op: BuiltinOp, left: Register, right: Register) -> Option<(Register, Register)> {
    use BuiltinOp::*;
    let moves = |code: &mut Emitter<'_>, result, rises| {
        let backwards = if rises { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
        (result, code.ins().icmp(backwards, result, left))
    };
    Some(match (op, code.constant(left), code.constant(right)) {
        (SAddChecked | SAddWithOverflow, Some(_), None) => return overflowing(code, op, right, left),
        (SAddChecked | SAddWithOverflow, _, Some(step)) => {
            let sum = code.ins().iadd(left, right);
            moves(code, sum, step >= 0)
        }
        (SSubChecked | SSubWithOverflow, _, Some(step)) => {
            let difference = code.ins().isub(left, right);
            moves(code, difference, step < 0)
        }
        // A multiplication that can overflow is tied to two registers.
        (SMulChecked | SMulWithOverflow, _, Some(2)) => code.ins().sadd_overflow(left, left),
        (SMulChecked | SMulWithOverflow, Some(2), _) => code.ins().sadd_overflow(right, right),
        (SAddChecked | SAddWithOverflow, ..) => code.ins().sadd_overflow(left, right),
        (UAddChecked | UAddWithOverflow, ..) => code.ins().uadd_overflow(left, right),
        (SSubChecked | SSubWithOverflow, ..) => code.ins().ssub_overflow(left, right),
        (USubChecked | USubWithOverflow, ..) => {
            (code.ins().isub(left, right), code.ins().icmp(IntCC::UnsignedLessThan, left, right))
        }
        (SMulChecked | SMulWithOverflow, ..) => code.ins().smul_overflow(left, right),
        (UMulChecked | UMulWithOverflow, ..) => code.ins().umul_overflow(left, right),
        _ => return None,
    })
}

fn comparison(code: &mut Emitter<'_>, op: BuiltinOp, left: Register, right: Register) -> Option<Register> {
    use BuiltinOp::*;
    Some(match op {
        Eq => code.ins().icmp(IntCC::Equal, left, right),
        Ne => code.ins().icmp(IntCC::NotEqual, left, right),
        SLt => code.ins().icmp(IntCC::SignedLessThan, left, right),
        SLe => code.ins().icmp(IntCC::SignedLessThanOrEqual, left, right),
        SGt => code.ins().icmp(IntCC::SignedGreaterThan, left, right),
        SGe => code.ins().icmp(IntCC::SignedGreaterThanOrEqual, left, right),
        ULt => code.ins().icmp(IntCC::UnsignedLessThan, left, right),
        ULe => code.ins().icmp(IntCC::UnsignedLessThanOrEqual, left, right),
        UGt => code.ins().icmp(IntCC::UnsignedGreaterThan, left, right),
        UGe => code.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, left, right),
        FEq => code.ins().fcmp(FloatCC::Equal, left, right),
        FNe => code.ins().fcmp(FloatCC::NotEqual, left, right),
        FLt => code.ins().fcmp(FloatCC::LessThan, left, right),
        FLe => code.ins().fcmp(FloatCC::LessThanOrEqual, left, right),
        FGt => code.ins().fcmp(FloatCC::GreaterThan, left, right),
        FGe => code.ins().fcmp(FloatCC::GreaterThanOrEqual, left, right),
        _ => return None,
    })
}

fn conversion(code: &mut Emitter<'_>, op: BuiltinOp, operand: Register, to: clif::Type) -> Option<Register> {
    use BuiltinOp::*;
    let from = code.type_of(operand);
    // Cranelift converts floats only to and from these.
    let wide = |ty: clif::Type| if ty == I64 { I64 } else { I32 };
    Some(match op {
        ZeroExtend | Truncate | SignExtend => code.resize(operand, to, op == SignExtend),
        SignedToFloat => {
            let operand = code.resize(operand, wide(from), true);
            code.ins().fcvt_from_sint(to, operand)
        }
        UnsignedToFloat => {
            let operand = code.resize(operand, wide(from), false);
            code.ins().fcvt_from_uint(to, operand)
        }
        FloatToSigned => {
            let integer = code.ins().fcvt_to_sint_sat(wide(to), operand);
            code.resize(integer, to, true)
        }
        FloatToUnsigned => {
            let integer = code.ins().fcvt_to_uint_sat(wide(to), operand);
            code.resize(integer, to, false)
        }
        FloatToFloat if from == to => operand,
        FloatToFloat if to == F32 => code.ins().fdemote(to, operand),
        FloatToFloat => code.ins().fpromote(to, operand),
        BitCast if from.bits() == to.bits() => code.bit_cast(operand, to),
        _ => return None,
    })
}
