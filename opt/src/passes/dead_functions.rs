//! Removes the functions of a whole program that nothing can call.
//!
//! A function is live if it is the entry point, is exported, is a `deinit` or a witness, is named by a live function,
//! or stands in a vtable under a selector that a live function looks up. An open module keeps everything, since
//! unknown code may call it. Linear in the live code and the tables.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{FunctionAttributes, Instruction, Module, Symbol};

use crate::Log;
use crate::analysis::referenced_functions;

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_closed() {
        return;
    }
    let live = live_functions(module);
    let dead = module.functions.len() - live.len();
    if dead > 0 && log.allow(None, format_args!("removed {dead} functions")) {
        module.functions.retain(|name, _| live.contains(name));
        module.vtables.values_mut().for_each(|table| table.methods.retain(|_, method| live.contains(method)));
    }
}

fn live_functions(module: &Module) -> FxHashSet<Symbol> {
    let mut methods = FxHashMap::<Symbol, Vec<Symbol>>::default();
    for (&selector, &method) in module.vtables.values().flat_map(|table| &table.methods) {
        methods.entry(selector).or_default().push(method);
    }
    let mut live = FxHashSet::default();
    let mut pending: Vec<_> = roots(module).collect();
    while let Some(name) = pending.pop() {
        let Some(func) = module.functions.get(&name).filter(|_| live.insert(name)) else { continue };
        pending.extend(referenced_functions(func));
        for inst in func.all_insts() {
            if let Instruction::ClassMethod { method, .. } = func[inst].instruction {
                pending.extend(methods.remove(&method.selector).unwrap_or_default());
            }
        }
    }
    live
}

fn roots(module: &Module) -> impl Iterator<Item = Symbol> {
    let exported = module.functions.values().filter(|func| func.attributes.contains(FunctionAttributes::EXPORTED));
    let deinits = module.vtables.values().filter_map(|table| table.deinit);
    let witnesses = module.declarations.conformances.values().flat_map(|conformance| conformance.witnesses.values());
    exported.map(|func| func.name).chain(deinits).chain(witnesses.copied()).chain([Module::entry_name()])
}
