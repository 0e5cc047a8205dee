//! Shrinks a module while it stays interesting.
//!
//! Each kind of edit is tried on all of its candidates at once, then on halves of them and so on down to one, as in
//! Zeller's delta debugging. An edit keeps ownership right where it easily can, and the verifier discards the rest.
//! Where the interpreter can run the module, the run says what code is never reached and what constants to use.
//!
//! What is kept is always smaller, so the search ends. When nothing is, it takes *detours*: a step that makes the
//! module larger, such as inlining, which is kept only if the edits then get further than they had.
//!
//! | file | job |
//! | --- | --- |
//! | `search` | tries edits, and judges what they make |
//! | `instructions`, `slices`, `control`, `calls` | edits within a function |
//! | `declarations`, `unused` | edits to signatures, types and tables |
//! | `values` | what stands in for a value that has lost its definition |

mod calls;
mod control;
mod declarations;
mod instructions;
mod search;
mod slices;
mod unused;
mod values;

use silo_ir::{Function, Inst, Instruction, Module, Ownership, Symbol, Value};
use silo_opt::edit::compacted;
use silo_opt::{Editor, OptLevel, PASSES, Pipeline};

use crate::behaviour::run_checked;
use search::Search;

/// An instruction of a module.
type Site = (Symbol, Inst);

/// The smallest module that could be found which verifies and is interesting. `module` must be both.
///
/// If the interpreter runs `module` to its end, then so it does every candidate that still has a `main`. If it finds
/// no fault in `module`, it finds none in those.
pub fn reduce(module: Module, mut is_interesting: impl FnMut(&Module) -> bool) -> Module {
    let mut search = Search::new(module, &mut is_interesting);
    search.step_aside(|module| *module = without_locations(std::mem::take(module)));
    descend(&mut search);
    while take_a_detour(&mut search) {}
    search.into_module()
}

/// The module without source locations, and without the names that its author gave to values.
pub fn without_locations(mut module: Module) -> Module {
    for func in module.functions.values_mut() {
        func.written = Default::default();
        func.all_insts().collect::<Vec<_>>().into_iter().for_each(|inst| func[inst].location = None);
    }
    module
}

pub fn instruction_count(module: &Module) -> usize {
    module.functions.values().map(|func| func.all_insts().count()).sum()
}

/// Every kind of edit has a turn with large pieces before any has one with small, so that few tests are of a large module.
fn descend(search: &mut Search<'_>) {
    search.pieces = 1;
    loop {
        let before = search.size();
        edit_once(search);
        let is_finest = search.pieces >= instruction_count(search.module());
        if is_finest {
            optimise(search);
        }
        if is_finest && search.size() == before {
            return search.compact();
        }
        search.pieces = search.pieces.saturating_mul(3);
    }
}

/// The edits that remove most come first.
fn edit_once(search: &mut Search<'_>) {
    search.drop_what_is_not_reached();
    search.in_pieces(declarations::parts, declarations::remove);
    search.at_moments(|_| true, |module, site| edit_sites(module, &[site], control::cut_off));
    search.at_moments(has_operands, |module, site| edit_sites(module, &[site], calls::report_and_stop));
    search.in_bodies(is_call, |editor, inst, _| control::cut_off(editor, inst));
    search.in_bodies(is_call, slices::erase_slice);
    search.in_bodies(is_call, instructions::erase);
    search.in_bodies(is_call, calls::signal);
    search.in_pieces(declarations::other_functions, |module, names| declarations::make_entry(module, names[0]));
    search.in_bodies(is_branch, control::decide_as_seen);
    for successor in 0..3 {
        search.in_bodies(is_branch, |editor, inst, _| control::decide(editor, inst, successor));
    }
    search.in_bodies(|it| matches!(it, Instruction::Br { .. }), |editor, inst, _| control::merge(editor, inst));
    search.in_bodies(|it| !it.is_terminator(), slices::erase_slice);
    search.in_bodies(|it| !it.is_terminator(), instructions::erase);
    search.at_moments(has_operands, calls::report_instead);
    search.in_bodies(|it| !it.is_terminator(), |editor, inst, _| instructions::bypass(editor, inst));
    search.in_bodies(|it| !it.is_terminator(), instructions::reuse_equal_value);
    search.in_bodies(has_operands, instructions::use_constants);
    search.in_bodies(has_operands, |editor, inst, _| instructions::use_simplest(editor, inst));
    search.in_pieces(control::block_params, control::remove_block_params);
    search.in_pieces(calls::callees, calls::inline);
    search.in_pieces(declarations::params, declarations::remove_params);
    search.in_pieces(declarations::fields, declarations::remove_fields);
}

/// The optimiser knows many more ways to say the same thing in less.
fn optimise(search: &mut Search<'_>) {
    for pass in PASSES.iter().filter(|pass| pass.name != "lower-ownership") {
        search.attempt(|module| run(&Pipeline::from_iter([*pass]), module));
    }
}

/// Whether one of them paid.
fn take_a_detour(search: &mut Search<'_>) -> bool {
    let (callees, others) = (calls::callees(search.module()), declarations::other_functions(search.module()));
    let mut detour = |step: &dyn Fn(&mut Module)| search.detour(step, descend);
    detour(&|module| calls::inline(module, &callees))
        || [OptLevel::O0, OptLevel::O2].into_iter().any(|it| detour(&|module| run(&Pipeline::canonical(it), module)))
        || (1..=3).any(|turns| detour(&|module| (0..turns).for_each(|_| control::peel_loops(module))))
        || callees.iter().any(|&callee| detour(&|module| calls::inline(module, &[callee])))
        || others.iter().any(|&name| detour(&|module| declarations::make_entry(module, name)))
        || detour(&declarations::make_library)
}

fn run(pipeline: &Pipeline, module: &mut Module) {
    // What a pass leaves broken, the verifier discards.
    _ = run_checked(pipeline, module, Default::default());
    compact(module);
}

fn compact(module: &mut Module) {
    module.functions.values_mut().filter(|func| func.has_body()).for_each(|func| *func = compacted(func));
}

fn is_call(instruction: &Instruction) -> bool {
    instruction.as_call().is_some()
}

fn has_operands(instruction: &Instruction) -> bool {
    !instruction.operands().is_empty()
}

fn is_branch(instruction: &Instruction) -> bool {
    instruction.successors().len() > 1
}

fn sites(module: &Module, is_wanted: impl Fn(&Function, Inst) -> bool) -> Vec<Site> {
    let all = module.functions.values().flat_map(|func| func.all_insts().map(move |inst| (func, inst)));
    all.filter(|&(func, inst)| is_wanted(func, inst)).map(|(func, inst)| (func.name, inst)).collect()
}

/// Edits those of some instructions that are still there, last to first.
fn edit_sites(module: &mut Module, sites: &[Site], mut edit: impl FnMut(&mut Editor<'_>, Inst)) {
    for group in sites.chunk_by(|a, b| a.0 == b.0) {
        edit_body(module, group[0].0, |editor| {
            for &(_, inst) in group.iter().rev() {
                if editor.is_placed(inst) {
                    edit(editor, inst);
                }
            }
        });
    }
}

/// What the edit leaves unreachable or unused goes too.
fn edit_body(module: &mut Module, function: Symbol, edit: impl FnOnce(&mut Editor<'_>)) {
    let mut editor = Editor::new(&mut module.functions[&function], &module.declarations);
    edit(&mut editor);
    editor.prune_blocks();
    for inst in editor.all_insts().collect::<Vec<_>>().into_iter().rev() {
        let is_idle = |&result: &Value| editor.users(result).is_empty() && editor[result].ownership != Ownership::Owned;
        if editor[inst].instruction.effects().is_empty() && editor[inst].results.iter().all(is_idle) {
            editor.remove(inst);
        }
    }
}
