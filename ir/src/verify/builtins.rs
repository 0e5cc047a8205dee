//! The operands and results of builtins.

use super::operands::Shape;
use super::{Checked, Verifier, require};
use crate::layout::Layouts;
use crate::{BuiltinOp, BuiltinShape, Type, Value};

/// The kinds of scalar that an arithmetic builtin takes and, if it converts, gives.
fn scalar_shapes(op: BuiltinOp) -> (Shape, Shape) {
    use BuiltinOp::*;
    match op {
        FAdd | FSub | FMul | FDiv | FNeg | FAbs | Sqrt | Floor | Ceil | Trunc | Rint | FloatToFloat => {
            (Shape::Float, Shape::Float)
        }
        FEq | FNe | FLt | FLe | FGt | FGe | FloatToSigned | FloatToUnsigned => (Shape::Float, Shape::Integer),
        SignedToFloat | UnsignedToFloat => (Shape::Integer, Shape::Float),
        BitCast => (Shape::Scalar, Shape::Scalar),
        _ => (Shape::Integer, Shape::Integer),
    }
}

impl Verifier<'_> {
    pub(super) fn check_builtin(self, op: BuiltinOp, substitutions: &[Type], args: &[Value], result: Type) -> Checked {
        let (operand, converted) = scalar_shapes(op);
        let checked = match op.shape() {
            BuiltinShape::Unary => self.uniform(args, 1, operand).and_then(|ty| self.same_width(ty, result)),
            BuiltinShape::Binary => self.uniform(args, 2, operand).and_then(|ty| self.same_width(ty, result)),
            BuiltinShape::Comparison => self.uniform(args, 2, operand).and(self.is(result, Shape::Bit)),
            BuiltinShape::Conversion => self.uniform(args, 1, operand).and(self.is(result, converted)),
            BuiltinShape::Overflowing => self.check_overflowing(args, result),
            BuiltinShape::TypeQuery => {
                let count = if op == BuiltinOp::IsSubtype { 2 } else { 1 };
                counted(substitutions, count, "generic arguments").and(self.is(result, Shape::Integer))
            }
            BuiltinShape::Special => self.check_special(op, substitutions, args, result),
        };
        checked.map_err(|message| format!("in \"{}\": {message}", op.name()))
    }

    fn check_overflowing(self, args: &[Value], result: Type) -> Checked {
        let ty = self.uniform(if args.len() == 3 { &args[..2] } else { args }, 2, Shape::Integer)?;
        let Some([value, flag]) = result.as_tuple() else { return Err(format!("expected a pair, found `{result}`")) };
        self.same_width(ty, value.ty).and(self.is(flag.ty, Shape::Bit))
    }

    fn check_special(self, op: BuiltinOp, substitutions: &[Type], args: &[Value], result: Type) -> Checked {
        use Shape::{Address, Bit, Function, Instance, Integer, Metatype, Object, RawPointer, Scalar};
        let (generics, operands): (usize, &[Shape]) = match op {
            BuiltinOp::Select => (0, &[Bit, Object, Object]),
            BuiltinOp::CopyArray | BuiltinOp::MoveArray => (1, &[RawPointer, RawPointer, Integer]),
            BuiltinOp::DestroyArray => (1, &[RawPointer, Integer]),
            BuiltinOp::TypeName => (0, &[Metatype, Bit]),
            BuiltinOp::CaseName | BuiltinOp::CaseIndex => (0, &[Object]),
            BuiltinOp::VisitChildren => (0, &[Object, Address, Function]),
            BuiltinOp::Fatal => (0, &[RawPointer, Integer]),
            BuiltinOp::WillThrow => (0, &[Object]),
            BuiltinOp::MakeImmortal => (0, &[Instance]),
            _ => (0, &[]),
        };
        require!(substitutions.len() >= generics, "the element type is missing");
        counted(args, operands.len(), "operands")?;
        args.iter().zip(operands).try_for_each(|(&arg, &shape)| self.is(self.func[arg].ty, shape))?;
        match op {
            BuiltinOp::Select
                if !self.func.has_ownership() && self.scalar(result).is_none() && self.is_one_word(result) =>
            {
                self.have_types(&args[1..], [result; 2], "choice")
            }
            BuiltinOp::Select => self.same_width(self.uniform(&args[1..], 2, Scalar)?, result),
            BuiltinOp::TypeName | BuiltinOp::CaseName => self.is(result, RawPointer),
            BuiltinOp::CaseIndex => self.is(result, Integer),
            _ => {
                let is_never = self.declarations.cases(result).is_some_and(<[_]>::is_empty);
                require!(result.is_unit() || is_never, "it gives nothing, not a `{result}`");
                Ok(())
            }
        }
    }

    fn is_one_word(self, ty: Type) -> bool {
        Layouts::new(self.declarations).of(ty).is_ok_and(|layout| layout.is_one_word())
    }

    /// Requires `count` operands of one shape and width, and gives the type of the first.
    fn uniform(self, args: &[Value], count: usize, shape: Shape) -> Checked<Type> {
        counted(args, count, "operands")?;
        let first = self.func[args[0]].ty;
        for &arg in args {
            self.is(self.func[arg].ty, shape)?;
            self.same_width(first, self.func[arg].ty)?;
        }
        Ok(first)
    }

    fn same_width(self, left: Type, right: Type) -> Checked {
        let is_generic = !left.is_concrete() || !right.is_concrete();
        self.is(right, Shape::Scalar)?;
        require!(is_generic || self.scalar(left) == self.scalar(right), "`{left}` and `{right}` are different scalars");
        Ok(())
    }
}

fn counted<T>(items: &[T], count: usize, noun: &str) -> Checked {
    require!(items.len() == count, "expected {count} {noun}, found {}", items.len());
    Ok(())
}
