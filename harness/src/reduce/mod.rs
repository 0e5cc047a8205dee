//! Shrinks a module while it stays interesting.
//!
//! Each kind of edit is tried on all of its candidates at once, then on halves of them and so on down to one, as in
//! Zeller's delta debugging. An edit keeps ownership right where it easily can, and the verifier discards the rest. What
//! is kept is always smaller, so the search ends.

mod bodies;
mod declarations;

use silo_ir::verify::verify;
use silo_ir::{Function, Inst, Instruction, Module, Ownership, SourceMap, Symbol, Value, text};
use silo_opt::edit::compacted;
use silo_opt::{Editor, PASSES, Pipeline};

use crate::behaviour::{run_checked, without_panic};

/// The smallest module that could be found which verifies and is interesting. `module` must be both.
pub fn reduce(module: Module, mut is_interesting: impl FnMut(&Module) -> bool) -> Module {
    let mut reducer = Reducer { size: Size::of(&module), module, is_interesting: &mut is_interesting };
    loop {
        let before = reducer.size;
        reducer.round();
        if reducer.size == before {
            break;
        }
    }
    let (module, plain) = (reducer.module.clone(), without_locations(reducer.module));
    if is_interesting(&plain) { plain } else { module }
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

/// Compared field by field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    /// An instruction weighs more for each operand, so that a constant is smaller than what it replaces.
    code: usize,
    declarations: usize,
}

impl Size {
    fn of(module: &Module) -> Self {
        let of_function = |func: &Function| {
            let params: usize = func.block_order.iter().map(|&block| 1 + func.params(block).len()).sum();
            let weight = |inst: Inst| 4 + func[inst].instruction.operands().len();
            params + func.all_insts().map(weight).sum::<usize>()
        };
        let declarations = declarations::parts(module).len()
            + declarations::class_fields(module).len()
            + module.declarations.nominals.len();
        Self { code: module.functions.values().map(of_function).sum(), declarations }
    }
}

struct Reducer<'a> {
    module: Module,
    size: Size,
    is_interesting: &'a mut dyn FnMut(&Module) -> bool,
}

impl Reducer<'_> {
    /// The edits that remove most come first.
    fn round(&mut self) {
        self.attempt(|_| {});
        self.in_chunks(declarations::parts, declarations::remove);
        self.each(declarations::possible_entries, declarations::make_entry);
        self.in_bodies(is_call, bodies::cut_off);
        self.in_bodies(is_call, bodies::erase);
        self.in_bodies(is_call, bodies::use_constants);
        for successor in 0..3 {
            self.in_bodies(|it| it.successors().len() > 1, |editor, inst| bodies::decide(editor, inst, successor));
        }
        if let Some(signal) = bodies::Signal::find(&self.module) {
            self.in_bodies(|it| is_call(it) || it.is_terminator(), |editor, inst| signal.replace(editor, inst));
        }
        self.in_bodies(|it| !it.is_terminator(), bodies::erase);
        self.in_bodies(|it| !it.is_terminator(), bodies::bypass);
        self.in_bodies(|it| matches!(it, Instruction::Br { .. }), bodies::merge);
        self.in_chunks(bodies::block_params, bodies::remove_block_params);
        self.each(bodies::direct_calls, bodies::inline);
        self.each(declarations::params, declarations::remove_param);
        self.each(declarations::class_fields, declarations::remove_class_field);
        // The optimiser knows many more ways to say the same thing in less.
        for pass in PASSES.iter().filter(|pass| !pass.name.starts_with("lower-")) {
            self.attempt(|module| _ = run_checked(&Pipeline::from_iter([*pass]), module, Default::default()));
        }
        self.attempt(|module| {
            module.functions.values_mut().filter(|it| it.has_body()).for_each(|it| *it = compacted(it))
        });
    }

    /// Keeps an edit, with all that it leaves unused removed, if the result is smaller, valid and interesting.
    fn attempt(&mut self, edit: impl FnOnce(&mut Module)) -> bool {
        let mut candidate = self.module.clone();
        let edited = without_panic(|| {
            edit(&mut candidate);
            declarations::remove_unused(&mut candidate);
            Some(Size::of(&candidate))
                .filter(|&size| size < self.size && is_valid(&candidate, size.code == self.size.code))
        });
        let Some(size) = edited.ok().flatten().filter(|_| (self.is_interesting)(&candidate)) else { return false };
        (self.module, self.size) = (candidate, size);
        true
    }

    /// Tries the last candidates first, as later code tends to depend on earlier.
    fn in_chunks<T>(&mut self, list: impl Fn(&Module) -> Vec<T>, edit: impl Fn(&mut Module, &[T])) {
        let mut length = list(&self.module).len();
        while length > 0 {
            self.sweep(length, &list, &edit);
            length = if length == 1 { 0 } else { length.div_ceil(2).min(list(&self.module).len()) };
        }
    }

    fn each<T>(&mut self, list: impl Fn(&Module) -> Vec<T>, edit: impl Fn(&mut Module, &T)) {
        self.sweep(1, &list, &|module, chunk| edit(module, &chunk[0]));
    }

    fn sweep<T>(&mut self, length: usize, list: &dyn Fn(&Module) -> Vec<T>, edit: &dyn Fn(&mut Module, &[T])) {
        let mut candidates = list(&self.module);
        let mut end = candidates.len();
        while end > 0 {
            let start = end.saturating_sub(length);
            if self.attempt(|module| edit(module, &candidates[start..end])) {
                candidates = list(&self.module);
            }
            end = start.min(candidates.len());
        }
    }

    fn in_bodies(&mut self, is_candidate: impl Fn(&Instruction) -> bool, edit: impl Fn(&mut Editor<'_>, Inst)) {
        self.in_chunks(
            |module| instructions(module, |func, inst| is_candidate(&func[inst].instruction)),
            |module, chunk| {
                for group in chunk.chunk_by(|a, b| a.0 == b.0) {
                    edit_body(module, group[0].0, |editor| {
                        for &(_, inst) in group.iter().rev() {
                            if editor.is_placed(inst) {
                                edit(editor, inst);
                            }
                        }
                    });
                }
            },
        );
    }
}

fn is_call(instruction: &Instruction) -> bool {
    instruction.as_call().is_some()
}

/// The verifier does not look at declarations that no code uses, but the parser does.
fn is_valid(module: &Module, must_parse: bool) -> bool {
    let parses = || {
        let mut sources = SourceMap::default();
        let file = sources.add("candidate.sil", text::print(module));
        text::parse(&sources, file).is_ok()
    };
    verify(module).is_empty() && (!must_parse || parses())
}

fn instructions(module: &Module, is_wanted: impl Fn(&Function, Inst) -> bool) -> Vec<(Symbol, Inst)> {
    let all = module.functions.values().flat_map(|func| func.all_insts().map(move |inst| (func, inst)));
    all.filter(|&(func, inst)| is_wanted(func, inst)).map(|(func, inst)| (func.name, inst)).collect()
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
