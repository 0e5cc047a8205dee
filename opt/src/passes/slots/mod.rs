//! Passes that move variables from the heap to the stack, and from the stack to SSA values.

pub mod demote;
pub mod promote;
pub mod split;

use silo_ir::{Builder, Inst, Instruction, LoadQualifier, StoreQualifier, Value};

use crate::Editor;
use crate::edit::Counting;

fn stack_slots(func: &Editor<'_>) -> Vec<Inst> {
    func.all_insts().filter(|&inst| matches!(func[inst].instruction, Instruction::AllocStack { .. })).collect()
}

/// Spells `destroy_addr` or `copy_addr` as loads and stores, which are all that the passes here need then know.
fn expand_to_values(func: &mut Editor<'_>, inst: Inst) {
    match func[inst].instruction {
        Instruction::DestroyAddr { address } => func.before(inst, |builder| {
            let old = builder.load(address, LoadQualifier::Take);
            builder.discard(old);
        }),
        Instruction::CopyAddr { source, destination, take, init } => func.before(inst, |builder| {
            let mut value = builder.load(source, if take { LoadQualifier::Take } else { LoadQualifier::Copy });
            if !take && !builder.func.has_ownership() {
                value = builder.acquire(value);
            }
            match init {
                true => _ = builder.store(value, destination, StoreQualifier::Init),
                false => assign(builder, value, destination),
            }
        }),
        _ => return,
    }
    func.remove(inst);
}

fn assign(builder: &mut Builder<'_>, value: Value, address: Value) {
    let old = builder.load(address, LoadQualifier::Take);
    builder.store(value, address, StoreQualifier::Init);
    builder.discard(old);
}
