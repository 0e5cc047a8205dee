//! Reuses a result from just before a branch, which Cranelift computes again behind it.
//!
//! It repeats the step of a loop's counter on the edge back to the top, which then needs a jump of its own. And behind
//! a join it forgets what it has loaded at each new block.

use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Function, Inst, InstructionData, Opcode, Value};

/// How many instructions back to look.
const REACH: usize = 12;

pub fn run(func: &mut Function, cfg: &ControlFlowGraph, insts: &[Inst]) {
    for &inst in insts {
        if is_worth_finding(func, inst)
            && let Some(earlier) = earlier_twin(func, cfg, inst)
        {
            func.dfg.replace_with_aliases(inst, earlier);
            func.layout.remove_inst(inst);
        }
    }
    func.dfg.resolve_all_aliases();
}

fn is_worth_finding(func: &Function, inst: Inst) -> bool {
    let goes_on = || {
        let last = func.layout.inst_block(inst).and_then(|block| func.layout.last_inst(block));
        let jump = last.filter(|&last| func.dfg.insts[last].opcode() == Opcode::Jump);
        jump.is_some_and(|jump| func.dfg.inst_values(jump).any(|value| value == func.dfg.first_result(inst)))
    };
    match func.dfg.insts[inst] {
        InstructionData::Load { .. } => true,
        InstructionData::Binary { opcode: Opcode::Iadd | Opcode::Isub, .. } => goes_on(),
        _ => false,
    }
}

/// Looks back through blocks that have one predecessor, and for a load no further than what may write memory.
fn earlier_twin(func: &Function, cfg: &ControlFlowGraph, inst: Inst) -> Option<Inst> {
    let before = |&at: &Inst| {
        func.layout.prev_inst(at).or_else(|| {
            let mut predecessors = cfg.pred_iter(func.layout.inst_block(at)?);
            predecessors.next().filter(|_| predecessors.next().is_none()).map(|only| only.inst)
        })
    };
    let reads = func.dfg.insts[inst].opcode().can_load();
    let is_passable = |&other: &Inst| {
        let opcode = func.dfg.insts[other].opcode();
        !reads || !(opcode.is_call() || opcode.can_store() || opcode.other_side_effects())
    };
    let earlier = std::iter::successors(before(&inst), before).take(REACH).take_while(is_passable);
    earlier.take_while(|&other| other != inst).find(|&other| are_twins(func, inst, other))
}

fn are_twins(func: &Function, first: Inst, second: Inst) -> bool {
    let dfg = &func.dfg;
    let literal = |value| super::literal(func, value);
    let same = |left: Value, right: Value| {
        dfg.resolve_aliases(left) == dfg.resolve_aliases(right)
            || literal(left).is_some() && literal(left) == literal(right)
    };
    let is_alike = match (dfg.insts[first], dfg.insts[second]) {
        (InstructionData::Load { offset, .. }, InstructionData::Load { offset: other, .. }) => offset == other,
        (InstructionData::Binary { .. }, InstructionData::Binary { .. }) => true,
        _ => false,
    };
    is_alike
        && dfg.insts[first].opcode() == dfg.insts[second].opcode()
        && dfg.value_type(dfg.first_result(first)) == dfg.value_type(dfg.first_result(second))
        && dfg.inst_args(first).iter().zip(dfg.inst_args(second)).all(|(&left, &right)| same(left, right))
}
