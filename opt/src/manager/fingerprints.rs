//! Tells which functions have changed since some point in a pipeline.

use std::hash::{Hash, Hasher};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHasher};
use silo_ir::{Function, Module, Symbol};

/// A change that goes unnoticed only costs an optimisation.
#[derive(Default)]
pub(super) struct Fingerprints(FxHashMap<Symbol, u64>);

impl Fingerprints {
    pub(super) fn of(module: &Module) -> Self {
        let functions: Vec<_> = module.functions.values().collect();
        Self(functions.into_par_iter().map(|func| (func.name, fingerprint(func))).collect())
    }

    pub(super) fn has_changed(&self, func: &Function) -> bool {
        self.0.get(&func.name).is_none_or(|&earlier| earlier != fingerprint(func))
    }
}

fn fingerprint(func: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    func.all_insts().for_each(|inst| func[inst].instruction.hash(&mut hasher));
    hasher.finish()
}
