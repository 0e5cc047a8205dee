//! How much code an instruction or a function comes to, in about machine instructions.

use silo_ir::{BuiltinOp, BuiltinShape, Function, Instruction};

pub fn of(instruction: &Instruction) -> u32 {
    use Instruction::*;
    match instruction {
        Apply { args, .. } | TryApply { args, .. } | BeginApply { args, .. } => 4 + args.len() as u32,
        PartialApply { args, .. } => 6 + args.len() as u32,
        AllocRef { .. } | AllocRefDynamic { .. } | AllocBox { .. } | InitExistentialValue { .. } => 6,
        CopyValue { .. } | StrongRetain { .. } | RetainValue { .. } => 1,
        DestroyValue { .. } | DestroyAddr { .. } | StrongRelease { .. } | ReleaseValue { .. } => 3,
        Store { qualifier: silo_ir::StoreQualifier::Assign, .. } => 4,
        SwitchEnum { cases, .. } => 1 + cases.len() as u32 / 2,
        SwitchInteger { cases, .. } => 1 + cases.len() as u32 / 2,
        Builtin { op: BuiltinOp::Truncate | BuiltinOp::BitCast | BuiltinOp::AssumeNonNegative, .. } => 0,
        Builtin { op, .. } if op.shape() == BuiltinShape::Special && *op != BuiltinOp::Select => 5,
        Builtin { .. } | Load { .. } | LoadBorrow { .. } | Store { .. } | IndexAddr { .. } => 1,
        CondBr { .. } | CondFail { .. } | SelectEnum { .. } => 1,
        BeginAccess { enforcement: silo_ir::Enforcement::Static, .. }
        | AllocStack { .. }
        | Br { .. }
        | Return { .. } => 0,
        ClassMethod { .. } | IsType { .. } | IsUnique { .. } | BeginCowMutation { .. } => 2,
        other if (other.effects() - silo_ir::Effects::MARKS).is_empty() => 0,
        _ => 3,
    }
}

/// Stops counting once the total is above `limit`.
pub fn of_function(func: &Function, limit: u32) -> u32 {
    let mut total = 0;
    for inst in func.all_insts() {
        total += of(&func[inst].instruction);
        if total > limit {
            break;
        }
    }
    total
}
