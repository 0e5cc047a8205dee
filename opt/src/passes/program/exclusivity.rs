//! Removes the dynamic exclusivity checks that cannot fail.
//!
//! ```text
//! %access = begin_access [modify] [dynamic] %field   =>   %access = begin_access [modify] [static] %field
//! ```
//!
//! An access fails only if it begins within another to the same memory, and one of the two modifies. An access is
//! *quiet* if no such access to its region can begin within it, in this function or in any code that runs meanwhile.
//! A quiet access need not be recorded. Any access need not be checked unless one that it conflicts with is recorded.
//! Costs the sum of the lengths of the accesses.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{AccessKind, Attributes, Enforcement, Function, Inst, Instruction, Module};

use super::Plans;
use crate::Log;
use crate::analysis::{Place, Region, Summaries};

struct DynamicAccess {
    begin: Inst,
    /// `None` if it may be any.
    region: Option<Region>,
    kind: AccessKind,
    is_quiet: bool,
    is_checked: bool,
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    let has_access = |func: &Function| func.all_insts().any(|inst| DynamicAccess::at(func, inst).is_some());
    if !module.is_whole() || !module.functions.values().any(has_access) {
        return;
    }
    let summaries = Summaries::new(module);
    let classify = |func: &Function| {
        let accesses = func.all_insts().filter_map(|inst| DynamicAccess::at(func, inst));
        accesses.map(|access| DynamicAccess { is_quiet: access.is_quiet_in(func, &summaries), ..access }).collect()
    };
    let plans = Plans::new(module, classify);

    // The strongest kind of access that is recorded for each region.
    let mut recorded = FxHashMap::default();
    for access in plans.0.iter().flat_map(|(_, accesses)| accesses).filter(|access| !access.is_quiet) {
        let Some(region) = access.region else { return };
        let kind = recorded.entry(region).or_insert(access.kind);
        *kind = if access.kind == AccessKind::Modify { access.kind } else { *kind };
    }
    let plans = plans.retain(module, |func, access| {
        let (location, attributes) = (func[access.begin].location, func[access.begin].attributes);
        access.is_checked =
            access.region.and_then(|region| recorded.get(&region)).is_some_and(|&kind| access.conflicts(kind));
        if !access.is_quiet {
            log.missed(location, "kept an exclusivity check: another access to this memory may begin within it");
        }
        let is_improved = !access.is_checked || !attributes.contains(Attributes::NO_NESTED_CONFLICT);
        access.is_quiet && is_improved && log.allow(location, "weakened an exclusivity check")
    });
    plans.apply(module, |editor, accesses| {
        for DynamicAccess { begin, is_checked, .. } in accesses {
            match editor[begin].instruction {
                Instruction::BeginAccess { address, kind, .. } if !is_checked => {
                    editor.set(begin, Instruction::BeginAccess { address, kind, enforcement: Enforcement::Static });
                }
                _ => editor.set_attributes(begin, editor[begin].attributes | Attributes::NO_NESTED_CONFLICT),
            }
        }
    });
}

impl DynamicAccess {
    fn at(func: &Function, begin: Inst) -> Option<Self> {
        let (Instruction::BeginAccess { address, kind, enforcement: Enforcement::Dynamic }
        | Instruction::BeginUnpairedAccess { address, kind }) = func[begin].instruction
        else {
            return None;
        };
        let region = Place::of(func, address).region().filter(|&region| region != Region::Raw);
        Some(Self { begin, region, kind, is_quiet: false, is_checked: true })
    }

    fn conflicts(&self, other: AccessKind) -> bool {
        self.kind == AccessKind::Modify || other == AccessKind::Modify
    }

    fn is_quiet_in(&self, func: &Function, summaries: &Summaries) -> bool {
        let (Some(region), &[access]) = (self.region, &func[self.begin].results[..]) else { return false };
        let mut entered = FxHashSet::default();
        let mut pending: Vec<_> = func.next_inst(self.begin).into_iter().collect();
        while let Some(inst) = pending.pop() {
            let instruction = &func[inst].instruction;
            if *instruction == (Instruction::EndAccess { access }) {
                continue;
            }
            let effects = summaries.of_inst(func, inst);
            let is_nested = |inner: Self| inner.region == self.region && self.conflicts(inner.kind);
            if Self::at(func, inst).is_some_and(is_nested)
                || effects.writes.contains(region)
                || self.conflicts(AccessKind::Read) && effects.reads.contains(region)
            {
                return false;
            }
            pending.extend(func.next_inst(inst));
            instruction
                .for_each_successor(|block| pending.extend(func.first_inst(block).filter(|_| entered.insert(block))));
        }
        true
    }
}
