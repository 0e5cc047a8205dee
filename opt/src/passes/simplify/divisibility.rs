//! Rules that test whether a constant divides a number, without finding the remainder.

use silo_ir::{BuiltinOp, Inst, Value};

use super::{Outcome, Simplifier};
use crate::analysis::Integer;

impl Simplifier<'_, '_, '_> {
    /// `op` compares `remainder` with zero, for equality or its opposite.
    pub(super) fn divisibility(&mut self, inst: Inst, op: BuiltinOp, remainder: Value) -> Outcome {
        let (BuiltinOp::SRem, &[dividend, divisor]) = self.func.builtin(remainder)? else { return None };
        let divisor = self.func.integer(divisor).filter(|divisor| divisor.signed() > 0)?;
        if divisor.unsigned().is_power_of_two() {
            return self.test_low_bits(inst, op, dividend, divisor);
        }
        (self.func.users(remainder) == [inst]).then_some(())?;
        self.test_product(inst, op, dividend, divisor)
    }

    /// Whether a power of two divides a number does not depend on its sign.
    fn test_low_bits(&mut self, inst: Inst, op: BuiltinOp, dividend: Value, divisor: Integer) -> Outcome {
        let (ty, bit) = (self.func[dividend].ty, self.result_type(inst));
        self.rebuild(inst, "tested divisibility by a mask", |builder| {
            let (mask, zero) = (builder.integer(ty, divisor.signed() - 1), builder.integer(ty, 0));
            let low_bits = builder.operate(BuiltinOp::And, &[dividend, mask], ty);
            builder.operate(op, &[low_bits, zero], bit)
        })
    }

    /// Multiplying by the inverse of the divisor's odd part permutes the numbers, and takes `q * divisor` to
    /// `q << twos`. So the multiples, and only they, become the quotients from `-most` to `most`. Those are moved up
    /// to start at zero, and rotated so that a stray low bit makes a number too large.
    fn test_product(&mut self, inst: Inst, op: BuiltinOp, dividend: Value, divisor: Integer) -> Outcome {
        use BuiltinOp::*;
        let (ty, bit, bits) = (self.func[dividend].ty, self.result_type(inst), divisor.bits);
        let twos = i64::from(divisor.unsigned().trailing_zeros());
        let most = Integer::greatest(bits).signed() / divisor.signed();
        self.rebuild(inst, "tested divisibility by a product", |builder| {
            let mut apply = |op, left, right, result| {
                let right = builder.integer(ty, Integer::new(bits, right).signed());
                builder.operate(op, &[left, right], result)
            };
            let product = apply(Mul, dividend, inverse(divisor.signed() >> twos), ty);
            let mut rank = apply(Add, product, most << twos, ty);
            if twos > 0 {
                let parts = [apply(LShr, rank, twos, ty), apply(Shl, rank, i64::from(bits) - twos, ty)];
                rank = builder.operate(Or, &parts, ty);
            }
            let last = builder.integer(ty, 2 * most);
            builder.operate(if op == Eq { ULe } else { UGt }, &[rank, last], bit)
        })
    }
}

/// Modulo 2 to the 64th. An odd number is its own inverse in three bits, and each of Newton's steps doubles that.
fn inverse(odd: i64) -> i64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2_i64.wrapping_sub(odd.wrapping_mul(guess))))
}
