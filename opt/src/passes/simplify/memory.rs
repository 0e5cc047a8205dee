//! Rules for addresses and what is loaded through them.

use silo_ir::{Inst, Instruction, Scalar, Value};

use super::{Outcome, Simplifier};
use crate::edit::addressed_field;

impl Simplifier<'_, '_, '_> {
    pub(super) fn memory(&mut self, inst: Inst) -> Outcome {
        use Instruction::*;
        match self.func[inst].instruction {
            IndexRawPointer { pointer, index } if self.func.integer(index).is_some_and(|index| index.is_zero()) => {
                self.replace(inst, "removed a step of zero", pointer)
            }
            IndexAddr { index, .. } | IndexRawPointer { index, .. } => self.skip_retyping(inst, &[index]),
            DestroyAddr { address } if self.holds_trivial(address) => {
                self.remove(inst, "removed the destruction of a trivial value")
            }
            Store { value, .. } if self.cx.is_silo() && self.func[value].ty.is_unit() => {
                self.remove(inst, "removed a store of nothing")
            }
            Load { address, .. } => self.load_from_literal(inst, address),
            _ => None,
        }
    }

    fn holds_trivial(&self, address: Value) -> bool {
        self.func[address].ty.pointee().is_some_and(|ty| self.func.is_trivial(ty))
    }

    fn load_from_literal(&mut self, inst: Inst, mut address: Value) -> Outcome {
        use Instruction::*;
        let (func, ty) = (&*self.func, self.result_type(inst));
        let holds_byte = |address: Value| {
            func[address].ty.pointee().and_then(|ty| func.declarations.scalar(ty)) == Some(Scalar::Int(8))
        };
        let mut offset = 0i64;
        let text = loop {
            address = match *func.defining_instruction(address)? {
                StringLiteral { text } => break text.as_str(),
                IndexAddr { address, index } if holds_byte(address) => {
                    offset = offset.checked_add(func.integer(index)?.signed())?;
                    address
                }
                IndexRawPointer { pointer, index } => {
                    offset = offset.checked_add(func.integer(index)?.signed())?;
                    pointer
                }
                PointerToAddress { value, .. } if holds_byte(address) => value,
                ref other => addressed_field(other).map(|field| field.0).filter(|&whole| holds_byte(whole))?,
            };
        };
        let byte = *text.as_bytes().get(usize::try_from(offset).ok()?)?;
        let is_literal_type = self.cx.is_silo() || ty.as_nominal().is_none();
        is_literal_type
            .then(|| self.set(inst, "read a byte of a literal", IntegerLiteral { ty, value: (byte as i8).into() }))?
    }
}
