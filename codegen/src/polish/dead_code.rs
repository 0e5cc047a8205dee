//! Removes loads and block parameters that nothing needs. Cranelift keeps both, and a struct that is loaded whole for
//! the sake of one field leaves many.

use cranelift_codegen::ir::{Block, Function, Inst, Value, ValueDef};
use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

pub fn remove(func: &mut Function) {
    let insts = super::all_insts(func);
    let live = live_values(func, &insts);
    let is_dead = |value: &Value| !live.contains(*value);

    let mut dead_params = SecondaryMap::<Block, SmallVec<[usize; 2]>>::new();
    for block in func.layout.blocks().skip(1).collect::<Vec<_>>() {
        let params = func.dfg.block_params(block).to_vec();
        for (index, param) in params.into_iter().enumerate().rev().filter(|(_, param)| is_dead(param)) {
            func.dfg.remove_block_param(param);
            dead_params[block].push(index);
        }
    }
    for inst in insts {
        if !has_effect(func, inst) && func.dfg.inst_results(inst).iter().all(is_dead) {
            func.layout.remove_inst(inst);
        }
        let dfg = &mut func.dfg;
        for edge in dfg.insts[inst].branch_destination_mut(&mut dfg.jump_tables, &mut dfg.exception_tables) {
            for &index in &dead_params[edge.block(&dfg.value_lists)] {
                edge.remove(index, &mut dfg.value_lists);
            }
        }
    }
}

pub fn has_effect(func: &Function, inst: Inst) -> bool {
    let opcode = func.dfg.insts[inst].opcode();
    opcode.is_terminator() || opcode.is_call() || opcode.can_store() || opcode.can_trap() || opcode.other_side_effects()
}

fn live_values(func: &Function, insts: &[Inst]) -> EntitySet<Value> {
    let dfg = &func.dfg;
    let (mut needed, mut arguments) = (Vec::new(), SecondaryMap::<Value, SmallVec<[Value; 2]>>::new());
    for &inst in insts.iter().filter(|&&inst| has_effect(func, inst)) {
        needed.extend(dfg.inst_args(inst));
        for edge in dfg.insts[inst].branch_destination(&dfg.jump_tables, &dfg.exception_tables) {
            let params = dfg.block_params(edge.block(&dfg.value_lists));
            for (&param, argument) in params.iter().zip(edge.args(&dfg.value_lists)) {
                arguments[param].extend(argument.as_value());
            }
        }
    }
    let mut live = EntitySet::new();
    while let Some(value) = needed.pop() {
        if live.insert(value) {
            match dfg.value_def(value) {
                ValueDef::Result(inst, _) => needed.extend(dfg.inst_args(inst)),
                _ => needed.extend(&arguments[value]),
            }
        }
    }
    live
}
