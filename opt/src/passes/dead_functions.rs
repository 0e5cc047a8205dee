//! Removes the functions of a whole program that nothing can call.
//!
//! A function is live if it is the entry point, is exported, is a `deinit` or a witness, is named by a live function,
//! or stands in a vtable under a selector that a live function looks up. An open module keeps everything, since
//! unknown code may call it. Linear in the live code and the tables.

use rustc_hash::FxHashSet;
use silo_ir::Module;

use crate::Log;
use crate::analysis::Reach;

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_closed() {
        return;
    }
    let mut reach = Reach::new(module);
    reach.add_function(Module::entry_name());
    let live: FxHashSet<_> = reach.map(|func| func.name).collect();
    let dead = module.functions.len() - live.len();
    if dead > 0 && log.allow(None, format_args!("removed {dead} functions")) {
        module.functions.retain(|name, _| live.contains(name));
        module.vtables.values_mut().for_each(|table| table.methods.retain(|_, method| live.contains(method)));
    }
}
