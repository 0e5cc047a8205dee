//! Records which instructions a run reaches, and what its values hold.

use std::hash::BuildHasher;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxBuildHasher, FxHashMap};
use silo_ir::{Inst, Module, Symbol, Value};

use super::code::Slot;
use super::machine::Machine;
use super::report::{Site, SiteId};
use super::values::number;
use super::{Outcome, isolated};

pub struct Observation {
    pub outcome: Outcome,
    arrivals: FxHashMap<(Symbol, Inst), u32>,
    contents: FxHashMap<(Symbol, Value), u64>,
}

#[derive(Default)]
pub struct Observer {
    arrivals: SecondaryMap<SiteId, Option<u32>>,
    reached: u32,
    /// Each value that has been decoded, with what it held last.
    pub values: Vec<((Symbol, Value), Option<u64>)>,
}

impl Observation {
    /// Runs a program without input. It may call the runtime and the maths library, but nothing that acts on the host.
    pub fn of(module: &Module, step_limit: u64) -> Self {
        isolated(module, &[], &[], &mut std::io::sink(), Some(step_limit), Self::of_run)
    }

    fn of_run(machine: &mut Machine<'_>) -> Self {
        let module = machine.module;
        machine.observer = Some(Observer::default());
        let outcome = machine.run();
        let Observer { arrivals, values, .. } = machine.observer.take().unwrap_or_default();
        let place = |Site { function, inst, .. }: &Site| (module.functions[function.index()].name, *inst);
        Self {
            outcome,
            arrivals: machine.sites.iter().filter_map(|(id, site)| Some((place(site), arrivals[id]?))).collect(),
            contents: values.into_iter().filter_map(|(value, bits)| Some((value, bits?))).collect(),
        }
    }

    /// How many other instructions had been reached when this one first was.
    pub fn arrival(&self, function: Symbol, inst: Inst) -> Option<u32> {
        self.arrivals.get(&(function, inst)).copied()
    }

    /// The bits that a value held last, or a hash of them if they are more than a word.
    pub fn content(&self, function: Symbol, value: Value) -> Option<u64> {
        self.contents.get(&(function, value)).copied()
    }
}

impl Machine<'_> {
    pub fn note_arrival(&mut self, site: SiteId) {
        if let Some(observer) = self.observer.as_mut().filter(|observer| observer.arrivals[site].is_none()) {
            observer.arrivals[site] = Some(observer.reached);
            observer.reached += 1;
        }
    }

    pub fn note_value(&mut self, index: usize, slot: Slot) {
        let bytes = self.frame.padded(slot);
        let bits = if bytes.len() == 8 { number(bytes) } else { FxBuildHasher.hash_one(bytes) };
        self.observer.iter_mut().for_each(|observer| observer.values[index].1 = Some(bits));
    }
}
