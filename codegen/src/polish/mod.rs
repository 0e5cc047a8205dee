//! Small passes over Cranelift's IR, for what its optimiser leaves undone. They run after it, and before lowering.

mod dead_code;
mod fall_through;
pub mod overflow;
mod registers;
mod sink_loads;
pub mod tail_calls;
mod thread_branches;

use cranelift_codegen::Context;
use cranelift_codegen::ir::{Function, Inst, Value};
use cranelift_entity::SecondaryMap;

/// Runs before the optimiser, which stops hoisting from a loop, and even sinks into it, once it has met one of its exits.
pub fn prepare(context: &mut Context) {
    context.flowgraph();
    context.compute_loop_analysis();
    fall_through::choose(&mut context.func, &context.loop_analysis);
}

pub fn run(context: &mut Context) {
    dead_code::remove(&mut context.func);
    let uses = count_uses(&context.func);
    if thread_branches::run(&mut context.func, &uses) {
        context.flowgraph();
    }
    let func = &mut context.func;
    sink_loads::run(func, &context.cfg, &context.domtree);
    registers::remake_addresses(func, &all_insts(func));
    let (insts, uses) = (all_insts(func), count_uses(func));
    registers::copy_arguments(func, &insts, &uses);
    overflow::fuse(func, &insts, &uses);
    context.compute_loop_analysis();
    fall_through::choose(&mut context.func, &context.loop_analysis);
    context.compute_domtree();
}

fn all_insts(func: &Function) -> Vec<Inst> {
    func.layout.blocks().flat_map(|block| func.layout.block_insts(block)).collect()
}

fn count_uses(func: &Function) -> SecondaryMap<Value, u32> {
    let mut uses = SecondaryMap::new();
    all_insts(func).into_iter().flat_map(|inst| func.dfg.inst_values(inst)).for_each(|value| uses[value] += 1);
    uses
}
