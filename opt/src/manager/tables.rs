//! Passes take the keys of a whole program's vtables for the list of its dynamic types. Instantiation makes that
//! true, but the author of a module need not write the tables that would be empty.

use rayon::prelude::*;
use silo_ir::{Function, Module, StaticWord, Type};

use crate::instantiate::Fact;

pub(super) fn add_missing(module: &mut Module) {
    if !module.is_whole() {
        return;
    }
    let functions: Vec<_> = module.functions.values().collect();
    let mut found: Vec<_> = functions.par_iter().flat_map_iter(|func| without_tables(module, func)).collect();
    for word in module.globals.values().flat_map(|global| &global.initial) {
        found.extend(if let StaticWord::Metatype(instance) = *word { Some(instance) } else { None });
    }
    found.extend(module.vtables.keys());
    for ty in found.into_iter().flat_map(|ty| module.declarations.ancestry(ty)) {
        module.vtables.entry(ty).or_default();
    }
}

fn without_tables(module: &Module, func: &Function) -> impl Iterator<Item = Type> {
    let facts =
        func.all_insts().filter_map(|inst| Fact::of(&func[inst].instruction, func, &module.declarations, |ty| ty));
    let types = facts.filter_map(|fact| match fact {
        Fact::Exists(ty) => Some(ty),
        Fact::Holds { dynamic, .. } => Some(dynamic).filter(|ty| ty.as_existential().is_none()),
        Fact::Flows { .. } => None,
    });
    types.filter(|ty| !module.vtables.contains_key(ty))
}
