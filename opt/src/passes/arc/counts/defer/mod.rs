//! Puts retains off until a rare path needs them, where no proof can remove them.
//!
//! ```text
//! strong_retain %node                    if %old is the last reference {
//! strong_release %old             =>       strong_retain %node
//! …                                        strong_release %old
//!                                        } else { strong_release [shared] %old }
//! ```
//!
//! A count that is too low does no harm until something dies or is tested for uniqueness. [`cursors`] uses that to
//! leave the local references of a loop uncounted, and [`debt`] to let a retain wait for a release that is probably of
//! the same object. Each has its *hazards*, before which the counts are made good. A hazard on a hot path is a release,
//! and is split as above. Each retain costs a step for each instruction that it is put off over, up to a limit.

mod cursors;
mod deaths;
mod debt;
mod guard;
mod ledger;
mod stretch;

use silo_ir::analysis::Coldness;
use silo_ir::{Inst, OrderedSet, Value, sym};

use super::{Change, count_change};
use crate::{Context, Editor};
use debt::Finder;
use guard::{Holds, class_of, isolate_last};
use ledger::{Ledger, pay};

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    // Another thread could drop what seems to it the last reference.
    let is_alone = cx.is_silo() && !cx.summaries.may_use_threads();
    if !is_alone || !func.declarations.nominals.contains_key(&sym!("Optional")) || retains(func).next().is_none() {
        return;
    }
    func.split_critical_edges();
    let (cfg, dominators, version) = (func.cfg(), func.dominators(), func.version());
    let (coldness, blocks) = (Coldness::new(func, &cfg, cx.module), func.block_capacity());
    let deferred = cursors::defer(func, cx, &cfg, &dominators, &coldness);

    let guarded = deferred.hazards.keys().chain(&deferred.clearings).copied().collect();
    deaths::spell_out(func, cx, &coldness, &guarded);
    let is_same = func.block_capacity() == blocks;
    let (dominators, coldness) =
        if is_same { (dominators, coldness) } else { (func.dominators(), Coldness::new(func, &func.cfg(), cx.module)) };
    let finder = Finder { func, summaries: cx.summaries, dominators: &dominators, coldness: &coldness, guarded };
    let mut debts = finder.debts(retains(func));
    debts.retain(|debt| cx.allow(func[debt.retain].location, "let a retain wait for the release that may undo it"));

    let owed = debts.iter().flat_map(|debt| &debt.hazards).map(|hazard| hazard.0);
    let hazards: OrderedSet<Inst> = deferred.hazards.keys().copied().chain(owed).collect();
    let is_hot = |&inst: &Inst| !coldness.is_cold(func.parent(inst)) && is_plain_release(func, inst);
    let hot: Vec<bool> = hazards.iter().map(is_hot).collect();
    let (ledger, mut holds) = (Ledger::new(func, &debts), Holds::default());
    for (hazard, is_hot) in hazards.into_iter().zip(hot) {
        let inst = if is_hot { isolate_last(func, hazard) } else { hazard };
        func.before(inst, |builder| {
            ledger.hazards.get(&hazard).into_iter().flatten().for_each(|&slot| pay(builder, slot))
        });
        deferred.hazards.get(&hazard).into_iter().for_each(|uncounted| holds.count_during(func, inst, uncounted));
    }
    holds.release_at(func, deferred.clearings);
    if func.version() != version {
        func.prune_blocks();
    }
}

fn retains<'a>(func: &'a Editor<'_>) -> impl Iterator<Item = Inst> + 'a {
    func.all_insts().filter(|&inst| matches!(count_change(func, inst), Some((Change::Retain, _))))
}

/// Whether a value is one class instance, or an optional one.
fn is_reference(func: &Editor<'_>, value: Value) -> bool {
    func.declarations.class(class_of(func[value].ty)).is_some()
}

/// Whether an instruction releases one such reference, and may find it to be the last.
fn is_plain_release(func: &Editor<'_>, inst: Inst) -> bool {
    matches!(count_change(func, inst), Some((Change::Release, value)) if is_reference(func, value))
        && func[inst].attributes.is_empty()
}
