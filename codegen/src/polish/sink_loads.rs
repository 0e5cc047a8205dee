//! Moves a load into the one successor that needs it, so that other paths neither make it nor hold its result.
//!
//! Sound when the successor has no other predecessor, and nothing after the load in its block may write its region.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::{Function, Inst, Opcode, Value};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

pub fn run(func: &mut Function, insts: &[Inst], cfg: &ControlFlowGraph, dominators: &DominatorTree) {
    let mut users = SecondaryMap::<Value, SmallVec<[Inst; 4]>>::with_capacity(func.dfg.num_values());
    let is_loaded =
        |&value: &Value| func.dfg.value_def(value).inst().is_some_and(|it| func.dfg.insts[it].opcode() == Opcode::Load);
    for &inst in insts {
        func.dfg.inst_values(inst).filter(is_loaded).for_each(|value| users[value].push(inst));
    }
    for &block in dominators.cfg_rpo() {
        let successors: SmallVec<[_; 2]> =
            cfg.succ_iter(block).filter(|&next| cfg.pred_iter(next).nth(1).is_none()).collect();
        let mut written = SmallVec::<[_; 4]>::new();
        let mut earlier = func.layout.last_inst(block).filter(|_| !successors.is_empty());
        while let Some(inst) = earlier {
            earlier = func.layout.prev_inst(inst);
            let (opcode, region) = (func.dfg.insts[inst].opcode(), func.dfg.insts[inst].alias_region(&func.dfg));
            if opcode.is_call() || opcode.can_store() && region.is_none() {
                break;
            } else if opcode.can_store() && !written.contains(&region) {
                written.push(region);
            } else if opcode == Opcode::Load && !written.contains(&region) {
                let users = &users[func.dfg.first_result(inst)];
                let covers = |next| {
                    users
                        .iter()
                        .filter_map(|&user| func.layout.inst_block(user))
                        .all(|at| dominators.block_dominates(next, at))
                };
                if let Some(first) =
                    successors.iter().find(|&&next| covers(next)).and_then(|&next| func.layout.first_inst(next))
                {
                    func.layout.remove_inst(inst);
                    func.layout.insert_inst(inst, first);
                }
            }
        }
    }
}
