//! The passes over explicit retains and releases, and what they share: which values name the same references.

pub mod defer;
pub mod hoist;
pub mod narrow;
pub mod pair;
pub mod results;
pub mod reuse;
pub mod sink;

use silo_ir::{Inst, Instruction, Type, Value};

use crate::Editor;
use crate::analysis::{Summaries, cast_operand, tested_type};
use crate::edit::{aggregate_parts, extracted_field};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Change {
    Retain,
    Release,
}

/// What an instruction does to the counts of its operand, if that is all it does.
fn count_change(func: &Editor<'_>, inst: Inst) -> Option<(Change, Value)> {
    match func[inst].instruction {
        Instruction::StrongRetain { value } | Instruction::RetainValue { value } => Some((Change::Retain, value)),
        Instruction::StrongRelease { value } | Instruction::ReleaseValue { value } => Some((Change::Release, value)),
        _ => None,
    }
}

/// As [`count_change`], with the operand's identity root.
fn root_change(func: &Editor<'_>, inst: Inst) -> Option<(Change, Value)> {
    count_change(func, inst).map(|(change, value)| (change, identity_root(func, value)))
}

/// Whether an instruction has an effect, or reads what never changes within an object. It may then need one alive.
fn may_need_object(instruction: &Instruction) -> bool {
    use Instruction::*;
    !instruction.effects().is_empty()
        || matches!(instruction, ValueMetatype { .. } | IsType { .. } | ClassMethod { .. } | OpenMethod { .. })
        || matches!(instruction, OpenExistentialValue { .. })
}

/// Whether an instruction might do something else if a value's count were one lower.
fn endangers(func: &Editor<'_>, summaries: &Summaries, inst: Inst, value: Value) -> bool {
    let ty = func[value].ty;
    let referent = ty.wrapped().unwrap_or(ty);
    let class = Some(referent).filter(|&class| func.declarations.class(class).is_some());
    let is_buffer = |ty| func.declarations.tail_type(ty).is_some();
    // An existential keeps an array in a box, but the word of erased code may be the buffer itself.
    let is_instance =
        class.map_or(referent.as_existential().is_some() && referent != Type::uniform(), |class| !is_buffer(class));
    let tests_another = is_instance && tested_type(func, inst).is_some_and(is_buffer);
    summaries.may_release(func, inst)
        && !tests_another
        && class.is_none_or(|class| summaries.may_free(func, inst, class) || summaries.may_test_part_of(func, inst, ty))
}

/// The earliest value that holds exactly the same references, so that counting the one is counting the other.
fn identity_root(func: &Editor<'_>, value: Value) -> Value {
    std::iter::successors(Some(value), |&value| same_references(func, value)).last().unwrap_or(value)
}

fn same_references(func: &Editor<'_>, value: Value) -> Option<Value> {
    use Instruction::*;
    if let Some(inputs) = func.phi_inputs(value) {
        return rejoined_enum(func, &inputs);
    }
    let instruction = &func[func.defining_inst(value).or_else(|| func.defining_terminator(value))?].instruction;
    if let Some(parts) = aggregate_parts(instruction) {
        let mut counted = parts.iter().copied().filter(|&part| !func.is_trivial(func[part].ty));
        return counted.next().filter(|_| counted.next().is_none());
    }
    if let Some((whole, field)) = extracted_field(instruction) {
        let mut types = (0..).zip(func.declarations.field_types(func[whole].ty));
        return types.all(|(index, ty)| index == field || func.is_trivial(ty)).then_some(whole);
    }
    match *instruction {
        Enum { payload, .. } => payload,
        UncheckedEnumData { value, .. } | SwitchEnum { value, .. } | CheckedCastBr { value, .. } => Some(value),
        ConvertFunction { value, .. } | UnconditionalCheckedCast { value, .. } | MarkDependence { value, .. } => {
            Some(value)
        }
        RefToBridgeObject { value, .. } | BridgeObjectToRef { value, .. } => Some(value),
        _ => cast_operand(instruction),
    }
}

/// The enum that a block parameter stands for, if every arm of a switch on it passes either that enum or, for a case
/// that holds nothing, another such case.
fn rejoined_enum(func: &Editor<'_>, inputs: &[(Inst, Value)]) -> Option<Value> {
    let arm = |&(branch, passed): &(Inst, Value)| {
        let block = func.parent(branch);
        let &[switch] = func.incoming(block) else { return None };
        let Instruction::SwitchEnum { value, ref cases, .. } = func[switch].instruction else { return None };
        let is_empty = |case: u32| func.declarations.payload_type(func[value].ty, case).is_none();
        let is_empty_arm = cases.iter().any(|case| case.target == block && is_empty(case.case));
        let passes_nothing = matches!(func.defining_instruction(passed), Some(Instruction::Enum { payload: None, .. }));
        (passed == value || is_empty_arm && passes_nothing).then_some((switch, value))
    };
    let first = arm(inputs.first()?)?;
    inputs.iter().all(|input| arm(input) == Some(first)).then_some(first.1)
}
