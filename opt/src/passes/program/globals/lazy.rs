//! Runs a lazy global's initialiser at the start of the program, if nothing can tell.
//!
//! ```text
//! sil [lazy_initialiser] @table.initialise { … }   =>   sil @main { … the initialiser …; … the program … }
//! ```
//!
//! The initialiser must not print, trap or loop, and may touch no global but those that it sets. Its flag then holds
//! `true` before anything reads it, so `constant-globals` folds every test of the flag, and often the value too.

use rustc_hash::FxHashSet;
use silo_ir::{Builder, Function, FunctionAttributes, Instruction, Module, TypeList};

use super::{entry_point, uses_in};
use crate::analysis::{Access, Region, Summaries};
use crate::{Editor, Log};

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    let is_lazy = |index: &usize| module.functions[*index].attributes.contains(FunctionAttributes::LAZY_INITIALISER);
    let initialisers: Vec<_> = (0..module.functions.len()).filter(is_lazy).collect();
    let Some(main) = initialisers.first().and_then(|_| entry_point(module)) else { return };
    let summaries = Summaries::new(module);
    let mut moved = Vec::new();
    for index in initialisers {
        let func = &module.functions[index];
        let location = func.all_insts().find_map(|inst| func[inst].location);
        if !is_unnoticeable(func, &summaries) || func.has_ownership() != module.functions[main].has_ownership() {
            log.missed(location, format_args!("`{}` stays lazy: it may have effects", func.name));
        } else if log.allow(location, format_args!("moved `{}` to the start of the program", func.name)) {
            let idle = does_nothing(func, module);
            moved.push(std::mem::replace(&mut module.functions[index], idle));
        }
    }
    if !moved.is_empty() {
        let mut main = Editor::new(&mut module.functions[main], &module.declarations);
        moved.iter().for_each(|initialiser| run_first(&mut main, initialiser));
        main.prune_blocks();
    }
}

fn is_unnoticeable(func: &Function, summaries: &Summaries) -> bool {
    let is_global = |region| matches!(region, Region::Global(_));
    let effects = summaries.of_function(func.name);
    let uses = uses_in(func);
    let globals: FxHashSet<_> = uses.iter().map(|used| used.global).collect();
    let sets_flag_and_value = globals.len() == 2 && uses.iter().all(|used| used.access == Access::WRITE);
    func.signature().arguments().next().is_none()
        && sets_flag_and_value
        && !effects.is_observable
        && !effects.reads.any(is_global)
        && func.all_insts().all(|inst| !summaries.of_inst(func, inst).writes.any(is_global))
}

fn does_nothing(original: &Function, module: &Module) -> Function {
    let mut func = Function::new(original.name, original.ty, original.attributes & FunctionAttributes::OSSA);
    let mut builder = Builder::with_entry(&mut func, &module.declarations);
    let value = builder.unit();
    builder.push(Instruction::Return { value });
    func
}

fn run_first(main: &mut Editor<'_>, initialiser: &Function) {
    let call = main.build(main.start_of(main.entry()), |builder| {
        builder.location = None;
        let callee = builder.refer_to(initialiser);
        builder.push(Instruction::Apply { callee, substitutions: TypeList::new(), args: Default::default() })
    });
    main.inline_call(call, initialiser);
}
