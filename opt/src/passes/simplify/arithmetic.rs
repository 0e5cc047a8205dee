//! Rules for builtins on scalars. Constants go on the right, so that each rule needs one form.

use silo_ir::{BuiltinOp, BuiltinShape, CaseTarget, Inst, Instruction, Scalar, Type, Value};
use smallvec::smallvec;

use super::evaluate::with_overflow;
use super::{Known, Outcome, Simplifier};
use crate::analysis::{Integer, mirrored, opposite, wrapping_form};
use crate::edit::Aggregates;

impl Simplifier<'_, '_, '_> {
    pub(super) fn builtin(&mut self, inst: Inst) -> Outcome {
        let (op, args) = self.func.builtin(self.func.result(inst))?;
        if op.shape() == BuiltinShape::TypeQuery || op.shape() == BuiltinShape::Special && op != BuiltinOp::Select {
            return None;
        }
        // A generic parameter may turn out to be any kind of number.
        if !self.result_type(inst).is_concrete() || args.iter().any(|&arg| !self.func[arg].ty.is_concrete()) {
            return None;
        }
        let args = silo_ir::ValueList::from_slice(args);
        self.fold(inst).or_else(|| self.skip_retyping(inst, &args)).or_else(|| match (op.shape(), &args[..]) {
            (BuiltinShape::Binary | BuiltinShape::Comparison, &[left, right]) => self.binary(inst, op, left, right),
            (BuiltinShape::Overflowing, &[left, right, ..]) => self.overflowing(inst, op, left, right),
            (BuiltinShape::Conversion, &[operand]) => self.conversion(inst, op, operand),
            (BuiltinShape::Special, &[condition, chosen, other]) => self.select(inst, condition, chosen, other),
            _ => None,
        })
    }

    fn fold(&mut self, inst: Inst) -> Outcome {
        let ty = self.result_type(inst);
        match Known::result_of(self.func, inst, |operand| Known::of(self.func, operand))? {
            Known::Integer(value) => self.constant(inst, value.signed()),
            Known::Float(value) => {
                self.set(inst, "folded a constant", Instruction::FloatLiteral { ty, bits: value.to_bits() })
            }
            Known::Case(_) => None,
        }
    }

    fn constant(&mut self, inst: Inst, value: i64) -> Outcome {
        self.set(inst, "folded a constant", Instruction::IntegerLiteral { ty: self.result_type(inst), value })
    }

    /// In Silo's dialect an operation takes any type with the right scalar.
    pub(super) fn skip_retyping(&mut self, inst: Inst, operands: &[Value]) -> Outcome {
        let retyped = |&operand: &Value| Some((operand, self.func.retyped_scalar(operand)?));
        let (old, new) = operands.iter().find_map(retyped).filter(|_| self.cx.is_silo())?;
        self.rewrite(inst, "skipped a change of scalar type", |func| func.replace_operand(inst, old, new))
    }

    /// Replaces a result by a value with the same scalar.
    fn same_as(&mut self, inst: Inst, value: Value) -> Outcome {
        let ty = self.result_type(inst);
        match self.func[value].ty == ty {
            true => self.replace(inst, "removed an identity", value),
            false if self.cx.is_silo() => self.becomes(inst, BuiltinOp::BitCast, &[value]),
            false => None,
        }
    }

    fn becomes(&mut self, inst: Inst, op: BuiltinOp, args: &[Value]) -> Outcome {
        let simpler = Instruction::operation(op, args, self.result_type(inst));
        (self.func[inst].instruction != simpler).then(|| self.set(inst, "simplified an operation", simpler))?
    }

    fn becomes_with_constant(&mut self, inst: Inst, op: BuiltinOp, left: Value, right: i64) -> Outcome {
        let ty = self.result_type(inst);
        self.rebuild(inst, "simplified an operation", |builder| {
            let right = builder.integer(builder.type_of(left), right);
            builder.operate(op, &[left, right], ty)
        })
    }

    fn binary(&mut self, inst: Inst, op: BuiltinOp, left: Value, right: Value) -> Outcome {
        use BuiltinOp::*;
        if let Some(constant) = self.func.integer(right) {
            return self.with_constant(inst, op, left, constant);
        }
        if self.func.integer(left).is_some() {
            let commutes =
                matches!(op, Add | Mul | And | Or | Xor | SAddChecked | UAddChecked | SMulChecked | UMulChecked);
            return self.becomes(inst, if commutes { op } else { mirrored(op)? }, &[right, left]);
        }
        match op {
            FDiv => self.reciprocal(inst, left, right),
            // One order lets equal tests be shared.
            Eq | Ne if left > right && self.cx.is_silo() => self.becomes(inst, op, &[right, left]),
            _ if left != right || self.func.defining_block(left).is_none() => None,
            And | Or => self.same_as(inst, left),
            Sub | Xor | SSubChecked | USubChecked | Ne | SLt | SGt | ULt | UGt => self.constant(inst, 0),
            Eq | SLe | SGe | ULe | UGe => self.constant(inst, -1),
            _ => None,
        }
    }

    fn with_constant(&mut self, inst: Inst, op: BuiltinOp, left: Value, constant: Integer) -> Outcome {
        use BuiltinOp::*;
        let is_bit = constant.bits == 1;
        match (op, constant.signed()) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | SAddChecked | UAddChecked | SSubChecked | USubChecked, 0)
            | (Mul | SMulChecked | UMulChecked | SDiv | UDiv, 1)
            | (And, -1) => self.same_as(inst, left),
            (Mul | SMulChecked | UMulChecked | And | ULt, 0) | (SRem | URem, 1) | (UGt, -1) => self.constant(inst, 0),
            (Or | ULe, -1) | (UGe, 0) => self.constant(inst, -1),
            (Eq, -1) | (Ne, 0) if is_bit => self.same_as(inst, left),
            (Eq, 0) | (Ne, -1) if is_bit => self.becomes_with_constant(inst, Xor, left, -1),
            (Sub, value) => self.becomes_with_constant(inst, Add, left, value.wrapping_neg()),
            (Xor, -1) if is_bit => self.negation(inst, left).or_else(|| self.reassociate(inst, op, left, constant)),
            (Add | Mul | And | Or | Xor, _) => self.reassociate(inst, op, left, constant),
            (Eq | Ne, 0) if self.is_remainder(left) => self.divisibility(inst, op, left),
            (Eq | Ne, _) => {
                self.compare_choices(inst, left).or_else(|| self.compare_extended(inst, op, left, constant))
            }
            _ => None,
        }
    }

    /// A power of two has an exact reciprocal, so multiplying by that rounds alike.
    fn reciprocal(&mut self, inst: Inst, dividend: Value, divisor: Value) -> Outcome {
        let (ty, divisor) = (self.result_type(inst), self.func.float(divisor)?);
        let is_power_of_two = divisor.to_bits().trailing_zeros() >= f64::MANTISSA_DIGITS - 1;
        let fits_any_float = (divisor as f32).is_normal() && (divisor.recip() as f32).is_normal();
        (is_power_of_two && fits_any_float).then_some(())?;
        self.rebuild(inst, "multiplied by a reciprocal", |builder| {
            let factor = builder.value(Instruction::FloatLiteral { ty, bits: divisor.recip().to_bits() });
            builder.operate(BuiltinOp::FMul, &[dividend, factor], ty)
        })
    }

    fn negation(&mut self, inst: Inst, condition: Value) -> Outcome {
        let (op, &[left, right]) = self.func.builtin(condition)? else { return None };
        self.becomes(inst, opposite(op)?, &[left, right])
    }

    fn is_remainder(&self, value: Value) -> bool {
        matches!(self.func.builtin(value), Some((BuiltinOp::SRem, _)))
    }

    /// `(x + 1) + 2` is `x + 3`.
    fn reassociate(&mut self, inst: Inst, op: BuiltinOp, left: Value, outer: Integer) -> Outcome {
        let (_, &[operand, inner]) = self.func.builtin(left).filter(|inner| inner.0 == op)? else { return None };
        let (inner, outer) = (self.func.integer(inner)?.signed(), outer.signed());
        let combined = match op {
            BuiltinOp::Add => inner.wrapping_add(outer),
            BuiltinOp::Mul => inner.wrapping_mul(outer),
            BuiltinOp::And => inner & outer,
            BuiltinOp::Or => inner | outer,
            _ => inner ^ outer,
        };
        self.becomes_with_constant(inst, op, operand, combined)
    }

    /// A comparison of a number that an enum's case picks, as `==` on a plain enum makes, is a test of the case.
    fn compare_choices(&mut self, inst: Inst, chosen: Value) -> Outcome {
        let Instruction::SelectEnum { value, cases, default, .. } = self.func.defining_instruction(chosen)? else {
            return None;
        };
        let outcome = |choice: Value| {
            let known = |operand| Known::of(self.func, if operand == chosen { choice } else { operand });
            Some(Known::result_of(self.func, inst, known)? != Known::Integer(Integer::new(1, 0)))
        };
        let outcomes: Vec<_> =
            cases.iter().map(|case| Some((case.case, outcome(case.target)?))).collect::<Option<_>>()?;
        let is_mostly_true = 2 * outcomes.iter().filter(|outcome| outcome.1).count() > outcomes.len();
        let otherwise = default.map_or(Some(is_mostly_true), outcome)?;
        let (value, ty, selection) = (*value, self.result_type(inst), self.func.defining_inst(chosen)?);
        self.rewrite(inst, "compared a case directly", |func| {
            // The enum is known to be alive only where it was selected on.
            let test = func.before(selection, |builder| {
                let (usual, unusual) =
                    (builder.integer(ty, -i64::from(otherwise)), builder.integer(ty, -i64::from(!otherwise)));
                let exceptions = outcomes.iter().filter(|outcome| outcome.1 != otherwise);
                let cases = exceptions.map(|&(case, _)| CaseTarget { case, target: unusual }).collect();
                builder.value(Instruction::SelectEnum { value, cases, default: Some(usual), ty })
            });
            func.replace_inst(inst, test);
        })
    }

    fn compare_extended(&mut self, inst: Inst, op: BuiltinOp, wide: Value, constant: Integer) -> Outcome {
        let (extension @ (BuiltinOp::ZeroExtend | BuiltinOp::SignExtend), &[narrow]) = self.func.builtin(wide)? else {
            return None;
        };
        let bits = self.func.integer_width(self.func[narrow].ty).filter(|&bits| bits < constant.bits)?;
        let narrowed = Integer::new(bits, constant.signed());
        let fits = match extension {
            BuiltinOp::ZeroExtend => narrowed.unsigned() == constant.unsigned(),
            _ => narrowed.signed() == constant.signed(),
        };
        match fits {
            true => self.becomes_with_constant(inst, op, narrow, narrowed.signed()),
            false => self.constant(inst, -i64::from(op == BuiltinOp::Ne)),
        }
    }

    fn overflowing(&mut self, inst: Inst, op: BuiltinOp, left: Value, right: Value) -> Outcome {
        let ty = self.result_type(inst);
        let [number, flag] = ty.as_tuple()? else { return None };
        let (plain, _) = wrapping_form(op)?;
        let (first, second) = (self.func.integer(left), self.func.integer(right));
        let is_zero = |operand: Option<Integer>| operand.is_some_and(Integer::is_zero);
        let overflows = match first.zip(second) {
            Some((first, second)) => with_overflow(op, first, second)?.1,
            None if is_zero(second) || is_zero(first) && plain != BuiltinOp::Sub => false,
            None => return None,
        };
        self.rebuild(inst, "decided a test for overflow", |builder| {
            let value = builder.operate(plain, &[left, right], number.ty);
            let overflows = builder.integer(flag.ty, -i64::from(overflows));
            builder.aggregate(ty, smallvec![value, overflows])
        })
    }

    fn conversion(&mut self, inst: Inst, op: BuiltinOp, operand: Value) -> Outcome {
        use BuiltinOp::{SignExtend, Truncate, ZeroExtend};
        if self.func.retyped_scalar(self.func.result(inst)).is_some() {
            return self.same_as(inst, operand);
        }
        let width =
            |ty: Type| if let Scalar::Int(bits) = self.func.declarations.scalar(ty)? { Some(bits) } else { None };
        let (inner @ (SignExtend | ZeroExtend | Truncate), &[source]) = self.func.builtin(operand)? else {
            return None;
        };
        let (from, middle, to) =
            (width(self.func[source].ty)?, width(self.func[operand].ty)?, width(self.result_type(inst))?);
        let combined = match op {
            SignExtend | ZeroExtend | Truncate if to <= middle && to <= from => Truncate,
            SignExtend | ZeroExtend | Truncate if inner != Truncate && from < middle && to <= middle => inner,
            SignExtend | ZeroExtend if from < middle && (inner == op || inner == ZeroExtend) => inner,
            _ => return None,
        };
        if from == to { self.same_as(inst, source) } else { self.becomes(inst, combined, &[source]) }
    }

    fn select(&mut self, inst: Inst, condition: Value, chosen: Value, other: Value) -> Outcome {
        let is = |value, number| self.cx.is_silo() && self.func.integer(value).is_some_and(|it| it.signed() == number);
        match self.func.integer(condition) {
            Some(condition) => self.same_as(inst, if condition.is_zero() { other } else { chosen }),
            None if chosen == other => self.same_as(inst, chosen),
            None if is(chosen, 1) && is(other, 0) => self.becomes(inst, BuiltinOp::ZeroExtend, &[condition]),
            None => self.becomes(inst, BuiltinOp::Select, &[self.func.negated(condition)?, other, chosen]),
        }
    }
}
