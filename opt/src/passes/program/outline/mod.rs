//! Cuts a very long function into pieces, each a function of its own.
//!
//! ```text
//! %log = alloc_stack $Log                      %log = alloc_stack $Log
//! %first = apply %make()                       %first = apply @main.piece0(%log)
//! … thousands of instructions …         =>     apply @main.piece1(%log, %first)
//! destroy_value %first
//! ```
//!
//! Top-level code and large literals make such functions. Whole, one keeps a single thread busy, overflows its caches,
//! and meets every step of the optimiser and the register allocator that is worse than linear. A piece that runs once
//! is marked `[runs_once]`, which spares it nearly all passes.
//!
//! A piece has one way in and one way out, and runs the same instructions in the same order. It takes over the owned
//! values that it uses and returns those that outlive it, so every object dies where it did. Linear in the function.

mod extract;
mod spine;

use std::ops::Range;

use rayon::prelude::*;
use silo_ir::{Function, FunctionAttributes, Inst, Instruction, Module, Symbol};

use crate::Log;
use crate::analysis::CallGraph;
use extract::Piece;
use spine::Spine;

/// Sizes, in instructions.
#[derive(Clone, Copy)]
struct Limits {
    /// No shorter function is cut.
    long: usize,
    /// In a shorter function, code that may repeat stays whole: it is faster where its variables are locals.
    huge: usize,
    /// A piece ends at the first chance after this.
    piece: usize,
    smallest_piece: usize,
}

const LIMITS: Limits = Limits { long: 8000, huge: 30_000, piece: 1500, smallest_piece: 200 };
const FINEST: Limits = Limits { long: 0, huge: 300, piece: 8, smallest_piece: 1 };

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    cut_functions(module, log, LIMITS);
}

/// Meets in a small program all that [`run`] meets only in a large one.
pub fn run_finely(module: &mut Module, log: &mut Log<'_>) {
    cut_functions(module, log, FINEST);
}

fn cut_functions(module: &mut Module, log: &mut Log<'_>, limits: Limits) {
    let is_long = |&index: &usize| module.functions[index].inst_capacity() >= limits.long;
    let long: Vec<_> = (0..module.functions.len()).filter(is_long).collect();
    if long.is_empty() || !module.is_whole() {
        return;
    }
    let call_graph = CallGraph::new(module);
    for index in long {
        let func = &module.functions[index];
        let repeats = call_graph.may_repeat(index) && !func.attributes.contains(FunctionAttributes::LAZY_INITIALISER);
        // A long block is mostly a literal, which `share-constants` can build once only if it is whole.
        let has_long_block = || func.block_order.iter().any(|&block| func.insts(block).count() > LIMITS.piece);
        if repeats && (func.inst_capacity() < limits.huge || has_long_block()) {
            continue;
        }
        let Some(spine) = Spine::of(func, &module.declarations) else { continue };
        let ranges = choose_pieces(&spine, module, limits);
        let location = func.all_insts().find_map(|inst| func[inst].location);
        if ranges.is_empty() || !log.allow(location, format_args!("cut {} pieces from `{}`", ranges.len(), func.name)) {
            continue;
        }
        let names = (0..).map(|number| Symbol::from(format!("{}.piece{number}", func.name)));
        let named: Vec<_> = ranges.into_iter().zip(names.filter(|name| !module.functions.contains_key(name))).collect();
        let extract = |(steps, name): (Range<usize>, _)| {
            let runs_once = !repeats && !spine.has_loop(steps.clone());
            let mut piece = Piece::extract(&spine, steps, name, &module.declarations);
            piece.function.attributes.set(FunctionAttributes::RUNS_ONCE, runs_once);
            piece
        };
        let pieces: Vec<_> = named.into_par_iter().map(extract).collect();
        module.functions[index] = extract::remainder(&spine, &pieces, &module.declarations);
        pieces.into_iter().for_each(|piece| module.add_function(piece.function));
    }
}

/// Joins the stretches between neighbouring cuts until each is long enough.
fn choose_pieces(spine: &Spine<'_>, module: &Module, limits: Limits) -> Vec<Range<usize>> {
    let func = spine.func;
    let largest_loop = if func.inst_capacity() < limits.huge { 0 } else { LIMITS.piece };
    let mut pieces: Vec<(Range<usize>, usize)> = Vec::new();
    for cuts in spine.cuts().windows(2) {
        let stretch = cuts[0]..cuts[1];
        let mut insts = spine.insts(stretch.clone());
        let count = |size: usize, inst: Inst| (!must_stay(func, &func[inst].instruction, module)).then_some(size + 1);
        let size = insts.try_fold(0, count).filter(|&size| size <= largest_loop || !spine.has_loop(stretch.clone()));
        match (size, pieces.last_mut()) {
            (Some(size), Some((last, total))) if last.end == stretch.start && *total < limits.piece => {
                (last.end, *total) = (stretch.end, *total + size);
            }
            (Some(size), _) => pieces.push((stretch, size)),
            (None, _) => {}
        }
    }
    pieces.into_iter().filter(|&(_, size)| size >= limits.smallest_piece).map(|(steps, _)| steps).collect()
}

/// A way out of the function, or the store in which `constant-globals` would find a constant.
fn must_stay(func: &Function, instruction: &Instruction, module: &Module) -> bool {
    match *instruction {
        Instruction::Return { .. } | Instruction::Throw { .. } => true,
        Instruction::Store { address, .. } => match func.defining_instruction(address) {
            Some(&Instruction::GlobalAddr { name, ty }) => {
                module.globals.get(&name).is_some_and(|global| global.is_let) && module.declarations.is_trivial(ty)
            }
            _ => false,
        },
        _ => false,
    }
}
