//! Makes enums, takes them apart and branches on them, in each of the layout's encodings.

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder};
use silo_ir::layout::{Encoding, EnumLayout, Layout, Part};

use super::{Emitter, Register, Registers, Value};
use crate::abi::machine_type;
use crate::{Error, Result};

fn cases_of(layout: &Layout) -> Result<&EnumLayout> {
    layout.as_enum().ok_or_else(|| Error::Internal(format!("`{}` is not an enum", layout.ty)))
}

impl Emitter<'_> {
    pub fn make_enum(&mut self, layout: Arc<Layout>, case: u32, payload: Option<Value>) -> Result<Value> {
        let marker = cases_of(&layout)?.marker(case);
        let marker = marker.map(|(part, bits)| (part, self.integer(machine_type(part.scalar), bits as i64)));
        Ok(self.assemble(layout, payload.map(|payload| (0, payload)).as_slice(), marker.as_slice()))
    }

    /// The payload of a value that is known to hold `case`.
    pub fn payload(&mut self, value: &Value, case: u32) -> Result<Value> {
        let cases = cases_of(&value.layout)?;
        let layout = cases.payloads[case as usize].clone();
        let layout =
            layout.ok_or_else(|| Error::Internal(format!("a case of `{}` has no payload", value.layout.ty)))?;
        Ok(match (cases.encoding, cases.marker(case)) {
            // A subtraction, unlike a mask, can become part of the addressing of a load.
            (Encoding::PointerTag { .. }, Some((part, tag))) if layout.size > 0 => {
                let tagged = self.part(value, part);
                Value::scalar(layout, self.ins().iadd_imm_s(tagged, -(tag as i64)))
            }
            _ => self.view(value, 0, layout),
        })
    }

    /// Ends the block with a jump to the one that `target` gives for the value's case.
    pub fn switch_enum(&mut self, value: &Value, target: impl Fn(u32) -> Block) -> Result<()> {
        let Some(Marks { marker, marked, otherwise }) = self.marks(value)? else {
            self.unreachable();
            return Ok(());
        };
        let otherwise = target(otherwise);
        let targets = marked.into_iter().map(|(number, case)| (number, target(case)));
        self.switch(marker, &targets.filter(|&(_, block)| block != otherwise).collect::<Vec<_>>(), otherwise);
        Ok(())
    }

    /// The registers that `choice` gives for the value's case, without a branch. `None` if the enum has no case.
    pub fn select_enum<'r>(
        &mut self,
        value: &Value,
        choice: impl Fn(u32) -> &'r Registers,
    ) -> Result<Option<Registers>> {
        let Some(Marks { marker, marked, otherwise }) = self.marks(value)? else { return Ok(None) };
        let mut chosen = choice(otherwise).clone();
        let is_own_number = |&(number, case): &(u64, u32)| matches!(choice(case)[..], [only] if self.constant(only) == Some(number as i64));
        let is_tagged = !matches!(cases_of(&value.layout)?.encoding, Encoding::Single | Encoding::Niche { .. });
        if is_tagged && marked.iter().all(is_own_number) {
            chosen[0] = self.resize(marker, self.type_of(chosen[0]), false);
            return Ok(Some(chosen));
        }
        for (number, case) in marked.into_iter().filter(|&(_, case)| choice(case) != choice(otherwise)) {
            let matches = self.compare(IntCC::Equal, marker, number as i64);
            for (register, &candidate) in chosen.iter_mut().zip(choice(case)) {
                *register = self.ins().select(matches, candidate, *register);
            }
        }
        Ok(Some(chosen))
    }

    fn marks(&mut self, value: &Value) -> Result<Option<Marks>> {
        let cases = cases_of(&value.layout)?;
        let Some(last) = (cases.payloads.len() as u32).checked_sub(1) else { return Ok(None) };
        let (marker, otherwise, shift) = match cases.encoding {
            Encoding::Single => (self.word(0), last, 0),
            Encoding::Niche { full, part, .. } => (self.part(value, part), full, 0),
            Encoding::Tag { part } => (self.part(value, part), last, 0),
            Encoding::PointerTag { shift: 0, mask } => {
                let word = self.part(value, Part::word(0));
                (self.ins().band_imm_u(word, mask as i64), last, 0)
            }
            Encoding::PointerTag { shift, .. } => {
                let word = self.part(value, Part::word(0));
                (self.ins().ushr_imm_u(word, i64::from(shift)), last, shift)
            }
        };
        let marked = (0..=last).filter_map(|case| Some((cases.marker(case)?.1 >> shift, case))).collect();
        Ok(Some(Marks { marker, marked, otherwise }))
    }
}

/// How to tell the case of one value.
struct Marks {
    marker: Register,
    /// What the marker is for each case that sets it.
    marked: Vec<(u64, u32)>,
    /// The case that need not be tested for.
    otherwise: u32,
}
