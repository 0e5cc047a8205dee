//! Turns dynamic calls into direct ones.
//!
//! ```text
//! %method = class_method %shape, #Shape.area         %method = function_ref @Circle.area
//! apply %method(%shape)                        =>    %circle = unchecked_ref_cast %shape to $Circle
//!                                                    apply %method(%circle)
//! ```
//!
//! A whole program has a vtable for each type that exists at run time, so the tables say what a call may reach. It
//! is made direct if that is one function, given the receiver's static type or the instruction that made it.

pub mod closures;
mod direct;
pub mod speculate;
mod targets;

use silo_ir::{Function, Inst, Instruction, Module};

use super::Plans;
use crate::analysis::{DynamicType, dynamic_type};
use crate::{Context, Editor, Log};
use direct::Callee;
use targets::Targets;

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_whole() {
        return;
    }
    let targets = Targets::new(module);
    let plan_call = |func: &Function, (call, lookup)| {
        let mut reached = targets.of(func, lookup).map(|target| target.function);
        let only = reached.next().filter(|&first| reached.all(|other| other == first))?;
        Some((call, Callee::for_call(module, func, call, only)?))
    };
    let plans = Plans::new(module, |func| dynamic_calls(func).filter_map(|call| plan_call(func, call)).collect());
    call_directly(module, log, plans);
}

fn call_directly(module: &mut Module, log: &mut Log<'_>, plans: Plans<(Inst, Callee)>) {
    let plans = plans.retain(module, |func, (call, callee)| {
        log.allow(func[*call].location, format_args!("called `{}` directly", callee.name))
    });
    plans.apply(module, |editor, plans| plans.into_iter().for_each(|(call, callee)| callee.redirect(editor, call)));
}

/// Needs no index of the tables, so it is cheap enough to follow each round of inlining.
pub fn run_exact(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let plan_call = |(call, lookup): (Inst, Inst)| {
        let Instruction::ClassMethod { receiver, method, .. } = func[lookup].instruction else { return None };
        let DynamicType::Exact(exact) = dynamic_type(func, receiver) else { return None };
        // A metatype is dispatched as its instances are, unless an existential holds it.
        let dynamic = func[receiver].ty.instance().and(exact.instance()).unwrap_or(exact);
        let (_, name) = cx.module.method(dynamic, method.selector)?;
        Some((call, Callee::for_call(cx.module, func, call, name)?))
    };
    for (call, callee) in dynamic_calls(func).filter_map(plan_call).collect::<Vec<_>>() {
        if cx.allow(func[call].location, format_args!("called `{}` directly", callee.name)) {
            callee.redirect(func, call);
        }
    }
}

/// Each call whose callee is a `class_method`, with that instruction.
fn dynamic_calls(func: &Function) -> impl Iterator<Item = (Inst, Inst)> {
    func.all_insts().filter_map(|call| {
        let lookup = func.defining_inst(func[call].instruction.as_call()?.callee)?;
        matches!(func[lookup].instruction, Instruction::ClassMethod { .. }).then_some((call, lookup))
    })
}
