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
    match func[inst].instruction {
        Instruction::GlobalAddr { name, .. } => Some(Need::Global(name)),
        ref other => Fact::of(other, func, declarations, |ty| ty).map(Need::Fact),
    }
}
