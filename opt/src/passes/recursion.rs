//! Passes over functions that call themselves.

use silo_ir::{Attributes, Function, FunctionAttributes, Inst, Instruction, Position, Value};

use super::inline::cost;
use crate::analysis::loop_membership;
use crate::edit::{can_inline, compacted};
use crate::{Context, Editor};

/// The most that a function may grow by taking copies of itself.
const UNROLL_LIMIT: u32 = 200;

/// Turns a call of the function itself, whose result is returned at once, into a jump to its start.
///
/// ```text
/// %rest = apply %search(%tail)    =>    br start(%tail)
/// return %rest
/// ```
///
/// Nothing at all may follow the call, and the frame may hold nothing that the callee could need. Recursion that would
/// have overflowed the stack may now run on.
pub fn loop_tail_calls(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let mut calls = own_calls(func, cx);
    calls.retain(|&call| is_returned_at_once(func, call) && passes_own_addresses(func, call));
    if calls.is_empty() || has_frame(func) || !cx.allow(func[calls[0]].location, "turned tail recursion into a loop") {
        return;
    }
    let (entry, start) = (func.entry(), func.add_block());
    while let Some(inst) = func.first_inst(entry) {
        func.move_to(inst, Position::End(start));
    }
    let params = func.params(entry).to_vec();
    let varies: Vec<bool> = params.iter().map(|&param| !func[param].ty.is_address()).collect();
    let varying = |values: &[Value]| -> Vec<_> {
        values.iter().zip(&varies).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
    };
    for param in varying(&params) {
        let current = func.add_param(start, func[param].ty, func[param].ownership);
        func.replace_uses(param, current);
    }
    func.build(Position::End(entry), |builder| builder.jump(start, varying(&params)));
    for call in calls {
        let args = varying(&func[call].instruction.operands()[1..]);
        func.split_after(call);
        func.build(Position::End(func.parent(call)), |builder| builder.jump(start, args));
        func.remove_call(call);
    }
    func.prune_blocks();
}

fn own_calls(func: &Function, cx: &Context<'_>) -> Vec<Inst> {
    if !cx.module.functions.get_index_of(&func.name).is_some_and(|index| cx.call_graph.is_recursive(index)) {
        return Vec::new();
    }
    let is_own = |&inst: &Inst| matches!(func[inst].instruction, Instruction::Apply { callee, .. } if func.direct_callee(callee) == Some(func.name));
    func.all_insts().filter(is_own).collect()
}

/// An address that changed from turn to turn would have to be a block parameter, of unknown origin.
fn passes_own_addresses(func: &Editor<'_>, call: Inst) -> bool {
    let args = &func[call].instruction.operands()[1..];
    args.iter().zip(func.params(func.entry())).all(|(&arg, &param)| arg == param || !func.is_traced(arg))
}

fn has_frame(func: &Function) -> bool {
    func.all_insts().any(|inst| {
        matches!(
            func[inst].instruction,
            Instruction::AllocStack { .. } | Instruction::PartialApply { on_stack: true, .. }
        ) || func[inst].attributes.contains(Attributes::STACK)
    })
}

fn is_returned_at_once(func: &Editor<'_>, call: Inst) -> bool {
    const MOST_STEPS: usize = 8;
    let mut result = Some(func.result(call));
    let mut next = func.next_inst(call);
    for _ in 0..MOST_STEPS {
        let Some(inst) = next else { break };
        next = match &func[inst].instruction {
            Instruction::Return { value } => return Some(*value) == result || func[*value].ty.is_unit(),
            Instruction::Br { target } => {
                let passed = result.and_then(|result| func.phis_receiving(inst, result).next());
                result = passed.or(result);
                func.first_inst(target.block)
            }
            other if other.effects().is_empty() => func.next_inst(inst),
            _ => None,
        };
    }
    false
}

/// Inlines a small function without loops into its own calls, once. That halves the depth of its recursion, and most
/// of the calls that would only have reached its base case are not made.
pub fn unroll(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let calls = own_calls(func, cx);
    if calls.is_empty() || func.attributes.intersects(FunctionAttributes::NO_INLINE | FunctionAttributes::COLD) {
        return;
    }
    let growth = cost::of_function(func, UNROLL_LIMIT) * calls.len() as u32;
    if growth > UNROLL_LIMIT
        || has_frame(func)
        || loop_membership(func).contains(&true)
        || !cx.allow(func[calls[0]].location, "inlined a function into itself")
    {
        return;
    }
    let original = compacted(func);
    for call in calls.into_iter().rev() {
        if can_inline(func, call, &original) {
            func.inline_call(call, &original);
        }
    }
    func.prune_blocks();
}
