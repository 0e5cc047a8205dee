//! Turns a call whose results are returned at once into a jump, and a jump to a return into a return.

use cranelift_codegen::ir::{FuncRef, Function, Inst, InstBuilder, InstructionData, Opcode, Value};
use cranelift_codegen::isa::CallConv;

/// `needs_caller` says of a function whether a trap in it is reported at the line of the call.
pub fn shorten(func: &mut Function, needs_caller: impl Fn(FuncRef) -> bool) {
    for block in func.layout.blocks().collect::<Vec<_>>() {
        let Some(last) = func.layout.last_inst(block) else { continue };
        let Some(returned) = returned_by(func, last) else { continue };
        let call = func.layout.prev_inst(last).filter(|&call| func.dfg.inst_results(call) == returned);
        let jumps = call.is_some_and(|call| make_tail_call(func, call, last, &needs_caller));
        if !jumps && !func.layout.is_cold(block) {
            func.replace(last).return_(&returned);
        }
    }
}

/// Gives whether it could.
fn make_tail_call(func: &mut Function, call: Inst, last: Inst, needs_caller: impl Fn(FuncRef) -> bool) -> bool {
    let Some(signature) = func.dfg.call_signature(call) else { return false };
    let conventions = [func.signature.call_conv, func.dfg.signatures[signature].call_conv];
    // An argument might point into the frame.
    if conventions != [CallConv::Tail; 2] || !func.sized_stack_slots.is_empty() {
        return false;
    }
    let args = func.dfg.inst_args(call).to_vec();
    match func.dfg.insts[call] {
        InstructionData::Call { func_ref, .. } if needs_caller(func_ref) => return false,
        InstructionData::Call { func_ref, .. } => func.replace(last).return_call(func_ref, &args),
        _ => func.replace(last).return_call_indirect(signature, args[0], &args[1..]),
    };
    func.layout.remove_inst(call);
    true
}

/// What a terminator returns, if it returns or only jumps on to a return.
fn returned_by(func: &Function, terminator: Inst) -> Option<Vec<Value>> {
    const MOST_JUMPS: usize = 4;
    let (dfg, mut edges, mut at) = (&func.dfg, Vec::new(), terminator);
    while let InstructionData::Jump { destination, .. } = dfg.insts[at]
        && edges.len() < MOST_JUMPS
    {
        edges.push(destination);
        at = func.layout.first_inst(destination.block(&dfg.value_lists))?;
    }
    let before_jumps = |&value: &Value| {
        edges.iter().rev().try_fold(value, |value, edge| {
            match dfg.block_params(edge.block(&dfg.value_lists)).iter().position(|&param| param == value) {
                Some(position) => edge.args(&dfg.value_lists).nth(position)?.as_value(),
                None => Some(value),
            }
        })
    };
    (dfg.insts[at].opcode() == Opcode::Return).then(|| dfg.inst_args(at).iter().map(before_jumps).collect())?
}
