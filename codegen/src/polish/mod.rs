//! Small passes over Cranelift's IR, for what its optimiser leaves undone. They run after it, and before lowering.

mod dead_code;
mod epilogues;
mod fall_through;
mod floats;
mod overflow;
pub mod placement;
mod registers;
pub mod returns;
mod reuse;
mod sink_loads;
mod thread_branches;
mod vectorise;

use cranelift_codegen::ir::{Function, Inst, InstructionData, Value};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenResult, CompiledCode, Context};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

/// Runs before the optimiser, which stops hoisting from a loop, and even sinks into it, once it has met one of its exits.
pub fn prepare(context: &mut Context, isa: &dyn TargetIsa) -> CodegenResult<()> {
    context.flowgraph();
    // The blocks that a tail call has cut off still name its results.
    context.eliminate_unreachable_code(isa)?;
    turn_branches(context);
    Ok(())
}

pub fn run(context: &mut Context) {
    let insts = all_insts(&context.func);
    reuse::run(&mut context.func, &context.cfg, &insts);
    dead_code::remove(&mut context.func);
    let uses = count_uses(&context.func, &all_insts(&context.func));
    if thread_branches::run(&mut context.func, &uses) {
        context.flowgraph();
    }
    if vectorise::run(context) {
        context.flowgraph();
    }
    let func = &mut context.func;
    let insts = all_insts(func);
    sink_loads::run(func, &insts, &context.cfg, &context.domtree);
    registers::remake_addresses(func, &insts);
    let insts = all_insts(func);
    let uses = count_uses(func, &insts);
    registers::copy_arguments(func, &insts, &uses);
    overflow::fuse(func, &insts, &uses);
    epilogues::mark(func);
    turn_branches(context);
    floats::hoist_constants(context, &insts);
    floats::isolate_variables(context, &all_insts(&context.func));
}

fn turn_branches(context: &mut Context) {
    context.compute_loop_analysis();
    fall_through::choose(&mut context.func, &context.loop_analysis);
    // Cranelift's verifier compares the tree's order with that of the branches.
    context.compute_domtree();
}

/// The machine code, with the changes that [`run`] has prepared. `None` if it is not as expected.
pub fn patched(code: &CompiledCode) -> Option<Vec<u8>> {
    let mut bytes = code.code_buffer().to_vec();
    epilogues::patch(code, &mut bytes);
    overflow::patch(code, &mut bytes).then_some(bytes)
}

fn all_insts(func: &Function) -> Vec<Inst> {
    let mut insts = Vec::with_capacity(func.dfg.num_insts());
    func.layout.blocks().for_each(|block| insts.extend(func.layout.block_insts(block)));
    insts
}

/// Replaces those operands of an instruction, and arguments of its edges, for which `change` gives another value.
fn change_operands(func: &mut Function, inst: Inst, mut change: impl FnMut(&mut Function, Value) -> Option<Value>) {
    let (mut operands, mut has_changed) = (SmallVec::<[_; 8]>::new(), false);
    func.dfg.inst_values(inst).for_each(|operand| operands.push(operand));
    for operand in &mut operands {
        if let Some(new) = change(func, *operand) {
            (*operand, has_changed) = (new, true);
        }
    }
    if has_changed {
        func.dfg.overwrite_inst_values(inst, operands.into_iter());
    }
}

/// The bits of an integer constant.
fn literal(func: &Function, value: Value) -> Option<i64> {
    match func.dfg.insts[func.dfg.value_def(value).inst()?] {
        InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
        _ => None,
    }
}

fn count_uses(func: &Function, insts: &[Inst]) -> SecondaryMap<Value, u32> {
    let mut uses = SecondaryMap::new();
    uses.resize(func.dfg.num_values());
    insts.iter().for_each(|&inst| func.dfg.inst_values(inst).for_each(|value| uses[value] += 1));
    uses
}
