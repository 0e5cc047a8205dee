//! Rules for taking apart a struct, a tuple or an enum whose parts are at hand. `wrappers` has those for owned ones.

use silo_ir::{CaseTarget, Inst, Instruction, Ownership, Value};

use super::{Outcome, Simplifier};
use crate::analysis::{known_case, maker};
use crate::edit::{Aggregates, aggregate_parts, extracted_field};

impl Simplifier<'_, '_, '_> {
    pub(super) fn extract(&mut self, inst: Inst, whole: Value, field: u32) -> Outcome {
        let part = aggregate_parts(maker(self.func, whole)?)?[field as usize];
        self.reuse_part(inst, whole, part)
    }

    pub(super) fn payload(&mut self, inst: Inst, whole: Value, wanted: u32) -> Outcome {
        let &Instruction::Enum { case, payload: Some(part), .. } = maker(self.func, whole)? else { return None };
        (case == wanted && self.func[whole].ownership != Ownership::Owned)
            .then(|| self.reuse_part(inst, whole, part))?
    }

    /// Behind a copy or a borrow, a part that has ownership may be dead already.
    fn reuse_part(&mut self, inst: Inst, whole: Value, part: Value) -> Outcome {
        let is_direct = self.func.defining_instruction(whole) == maker(self.func, whole);
        let is_alive = is_direct || self.func[part].ownership == Ownership::None;
        is_alive.then(|| self.replace(inst, "took a part from where the whole was made", part))?
    }

    /// Extractions are the one form for what is not owned.
    pub(super) fn destructure(&mut self, inst: Inst, whole: Value) -> Outcome {
        if self.func[whole].ownership == Ownership::Owned || self.func[whole].ownership == Ownership::Unowned {
            return None;
        }
        self.rewrite(inst, "replaced a destructure by extractions", |func| {
            for (field, old) in (0..).zip(func[inst].results.clone()) {
                if !func.users(old).is_empty() {
                    let new = func.before(inst, |builder| builder.extract(whole, field));
                    func.replace_uses(old, new);
                }
            }
            func.remove(inst);
        })
    }

    /// A whole that is made of all the parts of another, in order, is that other.
    pub(super) fn reassembly(&mut self, inst: Inst) -> Outcome {
        let (func, result) = (&*self.func, self.func.result(inst));
        let parts = func[inst].instruction.operands();
        let source = func.defining_inst(*parts.first()?)?;
        let whole = *func[source].instruction.operands().first()?;
        let is_part = |(field, &part): (u32, &Value)| {
            func.defining_instruction(part).and_then(extracted_field) == Some((whole, field))
        };
        let is_same = match (&func[inst].instruction, &func[source].instruction) {
            _ if func[whole].ty != func[result].ty || func[whole].ownership != func[result].ownership => false,
            (Instruction::Enum { case, .. }, Instruction::UncheckedEnumData { case: taken, .. }) => case == taken,
            (Instruction::Enum { .. }, _) => false,
            (_, Instruction::DestructureStruct { .. } | Instruction::DestructureTuple { .. }) => {
                func[source].results[..] == parts[..]
            }
            _ => (0..).zip(&parts).all(is_part),
        };
        let is_owned = func[whole].ownership == Ownership::Owned;
        if !is_same || is_owned && parts.iter().any(|&part| func.users(part).len() > 1) {
            return None;
        }
        self.rewrite(inst, "reused a whole that was taken apart", |func| {
            func.replace_inst(inst, whole);
            if is_owned {
                func.remove(source);
            }
        })
    }

    pub(super) fn select_enum(&mut self, inst: Inst) -> Outcome {
        let Instruction::SelectEnum { value, cases, default, .. } = &self.func[inst].instruction else { return None };
        let choice = match known_case(self.func, *value) {
            Some(known) => CaseTarget::choose(cases, *default, known),
            None => default.filter(|_| cases.is_empty()),
        };
        self.replace(inst, "selected by a known case", choice?)
    }
}
