//! Removes computations and block parameters that nothing needs, even where they feed each other round a loop.
//!
//! ```text
//! loop(%i, %unused):                          loop(%i):
//!   %more = builtin "add"(%unused, %i)   =>     br loop(%next)
//!   br loop(%next, %more)
//! ```
//!
//! Everything that has an effect or takes part in a lifetime is needed, and so is whatever it uses. A call has no
//! effect if its summary says so. Linear in the function.

use cranelift_entity::EntitySet;
use silo_ir::{Contains, Definition, Effects, Inst, Instruction, Ownership, ParameterConvention, Value};

use crate::{Context, Editor};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let needed = needed_values(func, cx);
    let is_unneeded = |value: &Value| !needed.contains(*value);
    let is_dead = |&inst: &Inst| func[inst].results.iter().all(is_unneeded) && is_idle(func, cx, inst);
    let dead: Vec<Inst> = func.all_insts().filter(is_dead).collect();
    let joins = func.block_order.iter().filter(|&&block| !func.params(block).is_empty() && func.has_phis(block));
    let params: Vec<Value> = joins.flat_map(|&block| func.params(block)).copied().filter(is_unneeded).collect();
    let count = dead.len() + params.len();
    if count > 0 && cx.allow(None, format_args!("removed {count} dead instructions and parameters")) {
        dead.into_iter().rev().for_each(|inst| func.remove(inst));
        params.into_iter().for_each(|param| func.remove_param(param));
    }
}

fn needed_values(func: &Editor<'_>, cx: &Context<'_>) -> EntitySet<Value> {
    let mut pending = Vec::new();
    for &block in &func.block_order {
        let has_lifetime = |&&param: &&Value| func[param].ownership == Ownership::Owned || func[param].is_reborrow;
        pending.extend(func.params(block).iter().filter(has_lifetime));
        for inst in func.insts(block) {
            match &func[inst].instruction {
                Instruction::Br { .. } => {}
                Instruction::CondBr { condition, .. } => pending.push(*condition),
                instruction if !is_idle(func, cx, inst) => {
                    instruction.for_each_operand(|operand| pending.push(operand))
                }
                _ => {}
            }
        }
    }
    let mut needed = EntitySet::with_capacity(func.value_capacity());
    while let Some(value) = pending.pop() {
        if needed.insert(value) {
            match func[value].definition {
                Definition::Result(inst) => func[inst].instruction.for_each_operand(|operand| pending.push(operand)),
                Definition::Param(_) => {
                    pending.extend(func.phi_inputs(value).into_iter().flatten().map(|input| input.1))
                }
                Definition::Undef => {}
            }
        }
    }
    needed
}

fn is_idle(func: &Editor<'_>, cx: &Context<'_>, inst: Inst) -> bool {
    only_gives_results(func, inst) || is_idle_call(func, cx, inst)
}

/// Whether an instruction can go once its results are unused.
pub fn only_gives_results(func: &Editor<'_>, inst: Inst) -> bool {
    let data = &func[inst];
    let mut is_idle = (data.instruction.effects() - Effects::READS).is_empty()
        && data.results.iter().all(|&result| func[result].ownership != Ownership::Owned)
        && !opens_named_type(func, inst);
    if is_idle && func.has_ownership() && data.instruction.forwarded_ownership(func) == Ownership::Owned {
        is_idle = false;
    }
    is_idle && !matches!(data.instruction, Instruction::MoveValue { .. })
}

/// Whether an instruction introduces an `@opened` type that another one mentions.
pub fn opens_named_type(func: &Editor<'_>, inst: Inst) -> bool {
    let (Instruction::OpenExistentialRef { to, .. } | Instruction::OpenExistentialValue { to, .. }) =
        func[inst].instruction
    else {
        return false;
    };
    let mentions_opened = |other: Inst| {
        let mut found = false;
        func[other].instruction.for_each_type(|ty| found |= ty.contains(Contains::OPENED));
        found
    };
    to.contains(Contains::OPENED) && func.all_insts().any(|other| other != inst && mentions_opened(other))
}

fn is_idle_call(func: &Editor<'_>, cx: &Context<'_>, inst: Inst) -> bool {
    let Instruction::Apply { callee, .. } = func[inst].instruction else { return false };
    let Some(signature) = func[callee].ty.as_function().filter(|signature| !signature.is_thick()) else { return false };
    let effects = cx.summaries.of_call(func, inst);
    !effects.is_observable
        && effects.writes.is_empty()
        && func.is_trivial(func[func.result(inst)].ty)
        && signature.arguments().all(|argument| match argument.convention {
            ParameterConvention::Owned => func.is_trivial(argument.ty),
            convention => !convention.is_indirect(),
        })
}
