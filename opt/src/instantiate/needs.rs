//! What a specialised body asks of the rest of the program.

use silo_ir::{Declarations, Function, Inst, Instruction, Symbol};

use super::dispatch::{Fact, Send};
use super::instances::Instance;

/// Each need with the instruction that has it, in the order in which they were built.
pub type Needs = Vec<(Inst, Need)>;

pub enum Need {
    /// The `function_ref` awaits this instance's name.
    Instance(Instance),
    /// The `class_method` awaits a selector.
    Selector(Send),
    Global(Symbol),
    Fact(Fact),
}

/// What a concrete instruction needs, other than a callee.
pub fn of_instruction(func: &Function, declarations: &Declarations, inst: Inst) -> Option<Need> {
    use Instruction::*;
    let fact = match func[inst].instruction {
        GlobalAddr { name, .. } => return Some(Need::Global(name)),
        AllocRef { ty, .. } | EmptyRef { ty } => Fact::Exists(ty),
        Metatype { ty } => Fact::Exists(ty.instance()?),
        InitExistentialValue { value, to } => Fact::Holds { holder: to, dynamic: func[value].ty },
        AllocExistentialBox { ty, payload } => Fact::Holds { holder: ty, dynamic: payload },
        InitExistentialRef { value, to }
        | InitExistentialMetatype { value, to }
        | ValueMetatype { value, ty: to }
        | UnconditionalCheckedCast { value, to }
        | CheckedCastBr { value, to, .. }
        | Upcast { value, to }
        | UncheckedRefCast { value, to }
        | UncheckedValueCast { value, to }
        | UncheckedBitwiseCast { value, to }
        | UncheckedTrivialBitCast { value, to }
        | RawPointerToRef { value, to }
        | BridgeObjectToRef { value, to } => Fact::conversion(declarations, func[value].ty, to)?,
        _ => return None,
    };
    Some(Need::Fact(fact))
}
