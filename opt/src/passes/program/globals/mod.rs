//! Passes over global variables.

pub mod constants;
pub mod lazy;
pub mod localise;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use silo_ir::{Function, Inst, Instruction, Module, Symbol};

use super::Plans;
use crate::analysis::{Access, Base, Place, for_each_access};

/// One instruction's access to a global.
#[derive(Clone, Copy)]
struct GlobalUse {
    global: Symbol,
    inst: Inst,
    access: Access,
}

fn named_globals(func: &Function) -> impl Iterator<Item = (Inst, Symbol)> {
    func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::GlobalAddr { name, .. } => Some((inst, name)),
        _ => None,
    })
}

fn uses_in(func: &Function) -> Vec<GlobalUse> {
    let mut uses = Vec::new();
    if named_globals(func).next().is_some() {
        for inst in func.all_insts() {
            for_each_access(func, inst, |address, access| {
                if let Base::Global(global) = Place::of(func, address).base {
                    uses.push(GlobalUse { global, inst, access });
                }
            });
        }
    }
    uses
}

/// For each global, its uses with the position of their functions in the module.
fn by_global(uses: &Plans<GlobalUse>) -> FxHashMap<Symbol, Vec<(usize, GlobalUse)>> {
    let mut grouped = FxHashMap::<Symbol, Vec<_>>::default();
    for (function, uses) in &uses.0 {
        uses.iter().for_each(|&used| grouped.entry(used.global).or_default().push((*function, used)));
    }
    grouped
}

/// Whether this use stores the first value into the whole of its global.
fn initialises(func: &Function, used: GlobalUse) -> bool {
    matches!(func[used.inst].instruction, Instruction::Store { address, .. } if Place::of(func, address).path.is_empty())
        && !used.access.contains(Access::READ)
}

/// The position of the entry point, if only the system calls it.
fn entry_point(module: &Module) -> Option<usize> {
    let name = Module::entry_name();
    let is_called = |func| crate::analysis::referenced_functions(func).any(|callee| callee == name);
    (module.is_whole()
        && !module.globals.is_empty()
        && !Vec::from_iter(module.functions.values()).into_par_iter().any(is_called))
    .then(|| module.functions.get_index_of(&name))?
}
