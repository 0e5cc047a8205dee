//! Passes that rest on facts about the whole program. In an open module they do nothing.

pub mod closures;
pub mod devirtualise;
pub mod exclusivity;
pub mod globals;
pub mod outline;

use rayon::prelude::*;
use silo_ir::{Function, Module};

use crate::Editor;

/// The rewrites that are planned for each function that has any, by its position in the module.
pub(super) struct Plans<Plan>(pub Vec<(usize, Vec<Plan>)>);

impl<Plan: Send> Plans<Plan> {
    /// Plans all the functions in parallel.
    pub fn new(module: &Module, plan: impl Fn(&Function) -> Vec<Plan> + Sync) -> Self {
        let planned = (0..module.functions.len()).into_par_iter().map(|index| (index, plan(&module.functions[index])));
        Self(planned.filter(|(_, plans)| !plans.is_empty()).collect())
    }

    /// Goes through the plans in order, which is where a pass asks leave for each.
    pub fn retain(mut self, module: &Module, mut keep: impl FnMut(&Function, &mut Plan) -> bool) -> Self {
        self.0.retain_mut(|(index, plans)| {
            plans.retain_mut(|plan| keep(&module.functions[*index], plan));
            !plans.is_empty()
        });
        self
    }

    /// Edits the functions in parallel.
    pub fn apply(self, module: &mut Module, apply: impl Fn(&mut Editor<'_>, Vec<Plan>) + Sync) {
        let mut plans = self.0.into_iter().peekable();
        let planned = |(index, func)| Some((func, plans.next_if(|(planned, _)| *planned == index)?.1));
        let work: Vec<_> = module.functions.values_mut().enumerate().filter_map(planned).collect();
        work.into_par_iter().for_each(|(func, plans)| apply(&mut Editor::new(func, &module.declarations), plans));
    }
}
