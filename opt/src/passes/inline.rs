//! Replaces calls by the bodies of their callees.

use silo_ir::{FunctionAttributes, Inst};

use crate::analysis::direct_callee;
use crate::edit::can_inline;
use crate::{Context, Editor};

pub fn run_transparent(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let version = func.version();
    let calls: Vec<Inst> = func.all_insts().filter(|&inst| func[inst].instruction.as_call().is_some()).collect();
    for call in calls.into_iter().rev() {
        let reference = func[call].instruction.operands()[0];
        let Some(callee) = direct_callee(func, reference).and_then(|name| cx.module.functions.get(&name)) else {
            continue;
        };
        if callee.attributes.contains(FunctionAttributes::TRANSPARENT)
            && can_inline(func, call, callee)
            && cx.allow(func[call].location, format_args!("inlined `{}`", callee.name))
        {
            let _ = func.inline_call(call, callee);
            if let (Some(unused), []) = (func.defining_inst(reference), func.users(reference)) {
                func.remove(unused);
            }
        }
    }
    if func.version() != version {
        func.prune_blocks();
    }
}
