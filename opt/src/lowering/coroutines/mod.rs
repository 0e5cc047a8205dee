//! Removes coroutines.
//!
//! ```text
//! (%element, %token) = begin_apply %modify(%array)          … %modify, up to its yield …
//! apply %change(%element)                             =>    apply %change(%element)
//! end_apply %token                                          … %modify, after its yield …
//! ```
//!
//! A call is inlined if its callee is known, has one `yield` and is not in a cycle of coroutines with the caller.
//! Any other coroutine is split into functions that share a frame. Both run the same instructions in the same order.

mod inline;
mod split;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::Cfg;
use silo_ir::{Block, Declarations, Function, Inst, Instruction, Module, Symbol, Type};

use crate::analysis::{CallGraph, referenced_functions};
use crate::edit::Cloner;
use crate::{Editor, Log};

pub fn run(module: &mut Module, _: &mut Log<'_>) {
    if !module.functions.values().any(|func| is_coroutine(func.ty)) {
        return;
    }
    let mut inlinable = FxHashMap::default();
    for index in CallGraph::new(module).levels().into_iter().flatten() {
        let func = &mut module.functions[index];
        if is_coroutine(func.ty) {
            lower_calls(func, &module.declarations, &inlinable);
            if yields(func).count() == 1 {
                inlinable.insert(func.name, func.clone());
            }
        }
    }
    let others: Vec<_> = module.functions.values_mut().filter(|func| !is_coroutine(func.ty)).collect();
    others.into_par_iter().for_each(|func| lower_calls(func, &module.declarations, &inlinable));

    if module.is_closed() {
        remove_unused(module);
    }
    let coroutines = module.functions.values().filter(|func| is_coroutine(func.ty));
    let parts: Vec<_> = coroutines.flat_map(|func| split::into_functions(func, &module.declarations)).collect();
    parts.into_iter().for_each(|part| module.add_function(part));
}

fn is_coroutine(ty: Type) -> bool {
    ty.as_function().is_some_and(|function| function.yields.is_some())
}

fn yields(func: &Function) -> impl Iterator<Item = Inst> {
    let terminators = func.block_order.iter().filter_map(|&block| func.last_inst(block));
    terminators.filter(|&inst| matches!(func[inst].instruction, Instruction::Yield { .. }))
}

fn lower_calls(func: &mut Function, declarations: &Declarations, inlinable: &FxHashMap<Symbol, Function>) {
    let names_coroutine = |&inst: &Inst| func[inst].results.first().is_some_and(|&value| is_coroutine(func[value].ty));
    let references: Vec<_> = func.all_insts().filter(names_coroutine).collect();
    if references.is_empty() {
        return;
    }
    let mut editor = Editor::new(func, declarations);
    let is_call = |&inst: &Inst| matches!(editor[inst].instruction, Instruction::BeginApply { .. });
    // Last to first, so that splitting a block moves each instruction a bounded number of times.
    for call in editor.all_insts().filter(is_call).collect::<Vec<_>>().into_iter().rev() {
        let callee = editor[call].instruction.operands()[0];
        match editor.direct_callee(callee).and_then(|name| inlinable.get(&name)) {
            Some(callee) if callee.has_ownership() == editor.has_ownership() => inline::call(&mut editor, call, callee),
            _ => split::call(&mut editor, call),
        }
    }
    for reference in references {
        if editor.users(editor.result(reference)).is_empty() {
            editor.remove(reference);
        }
    }
    editor.prune_blocks();
}

/// Most coroutines have been inlined everywhere, and need not be split.
fn remove_unused(module: &mut Module) {
    let mut used: FxHashSet<_> = module.vtables.values().flat_map(|table| table.methods.values().copied()).collect();
    used.extend(module.functions.values().flat_map(referenced_functions));
    module.functions.retain(|name, func| !is_coroutine(func.ty) || used.contains(name));
}

/// The blocks that run from `starts` up to a `yield` or an exit, with definitions before their uses.
fn stretch(func: &Function, starts: &[Block]) -> Vec<Block> {
    let mut reached: FxHashSet<_> = starts.iter().copied().collect();
    let mut pending = starts.to_vec();
    while let Some(block) = pending.pop() {
        if func.last_inst(block).is_some_and(|last| !matches!(func[last].instruction, Instruction::Yield { .. })) {
            pending.extend(func.successors(block).into_iter().filter(|&next| reached.insert(next)));
        }
    }
    Cfg::new(func).reverse_postorder().iter().copied().filter(|block| reached.contains(block)).collect()
}

/// Copies blocks that the cloner has declared, and gives each copy that it left open, with the `yield`, `return` or
/// `unwind` that ends the original.
fn copy_blocks(cloner: &mut Cloner, source: &Function, blocks: &[Block], target: &mut Function) -> Vec<(Block, Inst)> {
    let mut exits = Vec::new();
    for &block in blocks {
        let copy = cloner.blocks[&block];
        for inst in source.insts(block) {
            match source[inst].instruction {
                Instruction::Yield { .. } | Instruction::Return { .. } | Instruction::Unwind {} => {
                    exits.push((copy, inst));
                }
                _ => _ = cloner.copy_inst(source, inst, target, copy, None),
            }
        }
    }
    exits
}
