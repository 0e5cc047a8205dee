//! The `builtin` instruction.

use silo_ir::{BuiltinOp, BuiltinShape, Inst, Type, Value};

use super::Decoder;
use crate::interpreter::code::Op;
use crate::interpreter::report::{Checked, Stop};

impl Decoder<'_, '_> {
    pub(super) fn builtin(&mut self, inst: Inst, op: BuiltinOp, types: &[Type], args: &[Value], ty: Type) -> Checked {
        use BuiltinShape::*;
        let (to, slots) = (self.result(inst)?, self.slots(args)?);
        let operand = || self.scalar(self.func[args[0]].ty);
        let decoded = match (op.shape(), op, &slots[..]) {
            (Unary | Conversion, _, &[left @ right]) | (Binary | Comparison, _, &[left, right]) => {
                Op::Compute { op, to, left, right, operand: operand()?, result: self.scalar(ty)? }
            }
            (Overflowing, _, &[left, right, ..]) => Op::Overflowing { op, to, left, right, bits: operand()?.bits() },
            (_, BuiltinOp::Select, &[condition, on_true, on_false]) => Op::Select { to, condition, on_true, on_false },
            (_, BuiltinOp::CopyArray | BuiltinOp::MoveArray, &[to, from, count]) => {
                Op::CopyArray { to, from, count, element: self.layout(types[0])?, is_move: op == BuiltinOp::MoveArray }
            }
            (_, BuiltinOp::DestroyArray, &[start, count]) => {
                Op::DestroyArray { start, count, element: self.layout(types[0])? }
            }
            (_, BuiltinOp::TypeName, &[_, is_qualified]) => {
                Op::TypeName { to, metatype: self.metatype(args[0])?, is_qualified }
            }
            (_, BuiltinOp::MakeImmortal, &[object]) => Op::MakeImmortal { object },
            (_, BuiltinOp::Fatal, &[text, length]) => Op::Fatal { text, length },
            (_, BuiltinOp::Trap, _) => Op::Trap { condition: None, message: "" },
            (_, BuiltinOp::WillThrow, _) => return Ok(()),
            _ => return Err(Stop::unsupported(format!("the builtin `{}` before instantiation", op.name()))),
        };
        self.emit(decoded);
        Ok(())
    }
}
