//! The parts of a value that never change while it lives: fields, payloads, the boxes of indirect cases, and the
//! properties of records.

use silo_ir::{Declarations, Inst, Instruction, Ownership, Type, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use super::lifetimes::made_from;
use crate::Editor;
use crate::analysis::is_payload_box;
use crate::edit::{addressed_field, extracted_field};

/// How a part is reached from the one around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Field(u32),
    Payload(u32),
    Content,
    Property(u32),
}

/// Whether a type is a final class with no tail and no inherited fields, so that its own fields are all that it holds.
pub fn is_plain_class(ty: Type, declarations: &Declarations) -> bool {
    declarations.class(ty).is_some_and(|class| class.is_final && class.tail.is_none())
        && declarations.ancestry(ty).skip(1).all(|ancestor| declarations.field_types(ancestor).next().is_none())
}

/// A *record* is a plain class whose fields are all constants, as the nodes of a persistent structure are.
pub fn is_record(ty: Type, declarations: &Declarations) -> bool {
    is_plain_class(ty, declarations)
        && declarations.fields(ty).is_some_and(|fields| fields.iter().all(|field| field.is_let))
}

/// Values that name parts or their addresses, each with its step, or with none if it is the same part again.
pub type Projections = SmallVec<[(Option<Step>, Value); 2]>;

/// What an instruction gives, if all it does is look into its operand.
pub fn projections(func: &Editor<'_>, inst: Inst) -> Option<Projections> {
    use Instruction::*;
    let instruction = &func[inst].instruction;
    let only = |step| Some(smallvec![(step, func.result(inst))]);
    if let Some((_, field)) = extracted_field(instruction).or(addressed_field(instruction)) {
        return only(Some(Step::Field(field)));
    }
    match *instruction {
        BeginBorrow { .. } | LoadBorrow { .. } | LoadLent { .. } => only(None),
        ProjectBox { value } if is_payload_box(func, value) => only(Some(Step::Content)),
        RefElementAddr { object, field } if is_record(func[object].ty, func.declarations) => {
            only(Some(Step::Property(field)))
        }
        DestructureStruct { .. } | DestructureTuple { .. } => {
            Some((0..).zip(&func[inst].results).map(|(field, &result)| (Some(Step::Field(field)), result)).collect())
        }
        UncheckedEnumData { case, .. } => only(Some(Step::Payload(case))),
        SwitchEnum { ref cases, default, .. } => {
            let listed = cases.iter().map(|case| (Some(Step::Payload(case.case)), case.target));
            let targets = listed.chain(default.map(|block| (None, block)));
            Some(targets.filter_map(|(step, block)| Some((step, *func.params(block).first()?))).collect())
        }
        _ => None,
    }
}

/// A part, named by the way to it from a value that is not itself a borrowed part.
pub struct Part {
    pub whole: Value,
    pub path: SmallVec<[Step; 4]>,
}

impl Part {
    pub fn of(func: &Editor<'_>, mut value: Value) -> Self {
        let mut path = SmallVec::new();
        while let Some((step, outer)) = outer_part(func, value) {
            path.extend(step);
            value = outer;
        }
        path.reverse();
        Self { whole: value, path }
    }

    /// Whether one of the two lies within the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.path.iter().zip(&other.path).all(|(left, right)| left == right)
    }
}

fn outer_part(func: &Editor<'_>, value: Value) -> Option<(Option<Step>, Value)> {
    if func[value].ownership == Ownership::Owned {
        return None;
    }
    let inst = func.defining_inst(value).or_else(|| func.defining_terminator(value))?;
    let (step, _) = projections(func, inst)?.into_iter().find(|projection| projection.1 == value)?;
    Some((step, *made_from(func, value).first()?))
}

/// The operands of the instruction that made a value, if all it does is wrap or cast them.
pub fn wrapped_values(func: &Editor<'_>, value: Value) -> Option<ValueList> {
    use Instruction::*;
    let instruction = func.defining_instruction(value)?;
    let wraps = matches!(instruction, Struct { .. } | Tuple { .. } | Enum { .. });
    let casts = matches!(
        instruction,
        Upcast { .. } | UncheckedRefCast { .. } | InitExistentialRef { .. } | ConvertFunction { .. }
    );
    (wraps || casts).then(|| instruction.operands())
}
