//! Small passes over Cranelift's IR, for what its optimiser leaves undone. They run after it, and before lowering.

mod dead_code;
mod fall_through;
pub mod overflow;
mod sink_loads;

use cranelift_codegen::Context;

pub fn run(context: &mut Context) {
    dead_code::remove(&mut context.func);
    sink_loads::run(&mut context.func, &context.cfg, &context.domtree);
    overflow::fuse_additions(&mut context.func);
    context.compute_loop_analysis();
    fall_through::choose(&mut context.func, &context.loop_analysis);
    context.compute_domtree();
}
