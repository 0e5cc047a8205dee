//! Structs, tuples and enums, and the branches and exits that pass values on.

use silo_ir::{Block, Inst, Instruction, Type, Value};

use super::{Handled, Translator};
use crate::erase::Result;

impl Translator<'_, '_, '_> {
    pub(super) fn aggregate_inst(&mut self, inst: Inst) -> Result<Handled> {
        use Instruction::*;
        let declarations = self.writer.builder.declarations;
        let mut instruction = self.source[inst].instruction.clone();
        instruction.for_each_type_mut(|ty| *ty = self.held(*ty));
        match instruction {
            Struct { ty, .. } | Tuple { ty, .. } => self.place_converted(inst, instruction, |_, field, _| {
                declarations.field_type(ty, field as u32).expect("each operand is a field")
            }),
            Enum { ty, case, .. } => self.place_converted(inst, instruction, |_, _, _| {
                declarations.payload_type(ty, case).expect("the operand is the payload")
            }),
            StructExtract { .. }
            | TupleExtract { .. }
            | DestructureStruct { .. }
            | DestructureTuple { .. }
            | UncheckedEnumData { .. }
            | SelectEnum { .. } => self.place_converted(inst, instruction, Self::open_form),
            SwitchEnum { .. } => self.switch(inst),
            CondBr { on_true, on_false, .. } if on_true.args.is_empty() && on_false.args.is_empty() => {
                let mut live = [on_true.block, on_false.block].into_iter().filter(|&it| self.live_blocks.contains(it));
                let (Some(only), None) = (live.next(), live.next()) else { return Ok(Handled::No) };
                self.continue_in(only, None);
            }
            Return { value } => {
                let value = self.value(value);
                self.writer.return_value(value);
            }
            _ => return Ok(Handled::No),
        }
        Ok(Handled::Done)
    }

    /// The form of an aggregate that shows its parts and takes the least work to reach.
    fn open_form(&self, _: usize, value: Value) -> Type {
        let (current, held) = (self.writer.builder.type_of(self.values[&value]), self.held_by(value));
        let boxed = self.types.boxed_form(held);
        match current == Type::uniform() {
            true => boxed,
            false if self.types.boxed_form(current) == boxed => current,
            false => held,
        }
    }

    /// Each target gets the payload in the form that the enum has it.
    fn switch(&mut self, inst: Inst) {
        let Instruction::SwitchEnum { mut cases, default, .. } = self.source[inst].instruction.clone() else { return };
        let value = self.operands(inst, Self::open_form)[0];
        let (builder, ty) = (&self.writer.builder, self.writer.builder.type_of(value));
        let (declarations, position, ownership) =
            (builder.declarations, builder.position, builder.func[value].ownership);
        let mut enter = |target: Block, passed: Option<Type>| {
            let Some(passed) = passed.filter(|_| !self.source.params(target).is_empty()) else {
                return self.block(target);
            };
            let block = self.writer.builder.func.add_block();
            let param = self.writer.builder.param(block, passed, ownership);
            self.writer.builder.switch_to(block);
            self.continue_in(target, Some(param));
            block
        };
        cases.iter_mut().for_each(|it| it.target = enter(it.target, declarations.payload_type(ty, it.case)));
        let default = default.map(|block| enter(block, Some(ty)));
        self.writer.builder.position = position;
        self.writer.builder.push(Instruction::SwitchEnum { value, cases, default });
    }
}
