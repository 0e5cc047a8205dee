//! Counts a loop's local references only on the rare paths that could free them.
//!
//! ```text
//! loop(%tail):                             loop(%tail):
//!   strong_retain %node                      store %node to %field
//!   store %node to %field                    if %old is the last reference {
//!   strong_release %old            =>          strong_retain %node
//!   strong_release %tail                       strong_release %old
//!   br loop(%node)                             hold %node if it is unique, or else release it
//!                                            } else { strong_release [shared] %old }
//!                                            br loop(%node)
//! ```
//!
//! The pass follows one count from its retains to its releases, through block parameters, and removes them all. The
//! object is then one count short over that *stretch*, which is harmless for as long as nothing dies. So around each
//! instruction there that might free it, the object is counted after all. If that count turns out to be its last, a
//! stack slot *holds* it until the next such occasion or the end of the loop.
//!
//! That pays if each such instruction is on a cold path, as when an array grows, or is a release that is seldom the
//! last, as when a loop relinks nodes. Objects may die later than they did, so their deaths must be unobservable, and
//! nothing in the stretch may test them for uniqueness. Each retain in a loop costs a step for each instruction in its
//! stretch, up to a limit.

mod guard;
mod stretch;

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::{Cfg, Coldness, Loop, Loops};
use silo_ir::{Attributes, Effects, Inst, Instruction, OrderedMap, Value, ValueList, sym};
use smallvec::SmallVec;

use super::{Change, count_change, root_change};
use crate::edit::{Counting, InstList};
use crate::{Context, Editor};
use guard::{Holds, class_of, isolate_last};
use stretch::{Point, Stretch, Tracer};

/// A heuristic: each of these adds code to a cold path.
const MOST_HAZARDS: usize = 12;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let is_candidate = |&(_, (change, root)): &(Inst, (Change, Value))| {
        change == Change::Retain && is_reference(func, root) && !cx.summaries.release_is_observable(func[root].ty)
    };
    let changes: Vec<_> = func.all_insts().filter_map(|inst| Some((inst, root_change(func, inst)?))).collect();
    let retains: Vec<Point> =
        changes.iter().copied().filter(is_candidate).map(|(inst, (_, root))| (inst, root)).collect();
    if retains.is_empty() || !cx.is_silo() || !func.declarations.nominals.contains_key(&sym!("Optional")) {
        return;
    }
    func.split_critical_edges();
    let cfg = func.cfg();
    let dominators = func.dominators();
    let loops = Loops::new(&cfg, &dominators);
    if loops.is_empty() {
        return;
    }
    let mut releases = FxHashMap::<Value, SmallVec<_>>::default();
    for &(inst, (_, root)) in changes.iter().filter(|(_, (change, _))| *change == Change::Release) {
        releases.entry(root).or_default().push(func.parent(inst));
    }
    let (claimed_insts, claimed_phis) = Default::default();
    let tracer = Tracer { func, dominators: &dominators, loops: &loops, claimed_insts, claimed_phis, releases };
    let coldness = Coldness::new(func, &cfg, cx.module);
    let mut planner = Planner { tracer, cfg: &cfg, coldness: &coldness, plan: Plan::default() };
    planner.choose(cx, &retains);
    let mut plan = planner.plan;
    let in_loops = cfg.reverse_postorder().iter().filter(|&&block| loops.innermost(block).is_some());
    plan.clearings
        .extend(in_loops.flat_map(|&block| func.insts(block)).filter(|&inst| reuses_frame_memory(func, inst)));
    plan.apply(func, cx, &coldness);
}

/// Whether a value is one class instance, or an optional one.
fn is_reference(func: &Editor<'_>, value: Value) -> bool {
    func.declarations.class(class_of(func[value].ty)).is_some()
}

/// Whether an instruction makes an object where its last run made one, which must be gone by then.
fn reuses_frame_memory(func: &Editor<'_>, inst: Inst) -> bool {
    matches!(func[inst].instruction, Instruction::AllocRef { .. }) && func[inst].attributes.contains(Attributes::STACK)
}

#[derive(Default)]
struct Plan {
    stretches: Vec<Stretch>,
    /// Where held objects are let go: at the ends of their loops, and before the frame's memory is used again.
    clearings: InstList,
}

struct Planner<'a> {
    tracer: Tracer<'a>,
    cfg: &'a Cfg,
    coldness: &'a Coldness,
    plan: Plan,
}

impl Planner<'_> {
    /// One stretch may be free of hazards only once another has gone, so those that fail are tried once more.
    fn choose(&mut self, cx: &mut Context<'_>, retains: &[Point]) {
        let func = self.tracer.func;
        for is_last_try in [false, true] {
            for &(retain, root) in retains.iter().rev() {
                let block = func.parent(retain);
                let is_open = !self.tracer.claimed_insts.contains(&retain) && !self.coldness.is_cold(block);
                let Some(home) = self.tracer.loops.innermost(block).filter(|_| is_open) else { continue };
                let traces = [None, Some(home)].into_iter().filter_map(|bound| self.tracer.trace(retain, root, bound));
                let mut obstacle = None;
                let mut sound = traces
                    .filter(|stretch| self.check(cx, stretch, home).map_err(|found| obstacle = Some(found)).is_ok());
                match (sound.next(), obstacle) {
                    (Some(stretch), _)
                        if cx.allow(
                            func[retain].location,
                            "deferred a retain to the paths that could free its object",
                        ) =>
                    {
                        self.accept(stretch, home);
                    }
                    (None, Some(obstacle)) if is_last_try => {
                        cx.missed(func[retain].location, format_args!("kept a retain: {obstacle}"))
                    }
                    _ => {}
                }
            }
        }
    }

    fn check(&self, cx: &Context<'_>, stretch: &Stretch, home: Loop) -> Result<(), &'static str> {
        let Tracer { func, loops, .. } = self.tracer;
        let mut names = stretch.points.iter().chain(&stretch.entries).chain(&stretch.exits);
        if !stretch.releases.iter().any(|&release| loops.contains(home, func.parent(release))) {
            return Err("its count outlives the loop");
        } else if !names.all(|&(_, name)| is_reference(func, name)) {
            return Err("the object goes on inside another value");
        }
        // A heuristic: a loop that allocates is likely to free too, and a hold might keep all that it makes alive.
        let hot = loops.blocks(home).iter().filter(|&&block| !self.coldness.is_cold(block));
        let mut insts = hot.flat_map(|&block| func.insts(block));
        let only_relinks =
            !insts.any(|inst| func[inst].instruction.effects().intersects(Effects::ALLOCATES | Effects::CALLS));
        let mut hazards = 0;
        for &(inst, name) in &stretch.points {
            if stretch.releases.contains(&inst) || self.tracer.claimed_insts.contains(&inst) {
                continue;
            } else if reuses_frame_memory(func, inst) {
                return Err("a held object might be overwritten in the frame");
            } else if cx.summaries.may_test_part_of(func, inst, func[name].ty) {
                return Err("the object may be tested for uniqueness");
            } else if !cx.summaries.may_free(func, inst, class_of(func[name].ty)) {
                continue;
            }
            let is_rare = self.coldness.is_cold(func.parent(inst)) && func.next_inst(inst).is_some();
            let is_plain_release = count_change(func, inst).is_some_and(|(_, value)| is_reference(func, value));
            if func[inst].attributes.contains(Attributes::SHARED) || !(is_rare || is_plain_release && only_relinks) {
                return Err("the object may be freed on a hot path");
            }
            hazards += 1;
        }
        let may_hold_chain = !only_relinks && !stretch.phis.is_empty() && hazards + stretch.entries.len() > 0;
        if hazards > MOST_HAZARDS || may_hold_chain { Err("too much may free the object") } else { Ok(()) }
    }

    fn accept(&mut self, stretch: Stretch, home: Loop) {
        let Tracer { func, loops, claimed_insts, claimed_phis, .. } = &mut self.tracer;
        claimed_insts.extend(stretch.retains.iter().chain(&stretch.releases));
        claimed_phis.extend(&stretch.phis);
        let exits = loops.exits(self.cfg, home).filter(|&(_, outside)| !self.cfg.is_dead_end(outside));
        self.plan.clearings.extend(exits.filter_map(|(_, outside)| func.first_inst(outside)));
        self.plan.stretches.push(stretch);
    }
}

impl Plan {
    fn apply(mut self, func: &mut Editor<'_>, cx: &Context<'_>, coldness: &Coldness) {
        let removed: FxHashSet<Inst> = self
            .stretches
            .iter()
            .flat_map(|stretch| stretch.retains.iter().chain(&stretch.releases))
            .copied()
            .collect();
        let mut uncounted = OrderedMap::<Inst, ValueList>::default();
        for &(inst, name) in self.stretches.iter().flat_map(|stretch| &stretch.points) {
            uncounted.entry(inst).or_default().push(name);
        }
        self.clearings.retain(|exit| !uncounted.contains_key(exit));
        self.clearings.sort_unstable();
        self.clearings.dedup();

        for &(exit, name) in self.stretches.iter().flat_map(|stretch| &stretch.exits) {
            func.before(exit, |builder| builder.acquire(name));
        }
        // The count that comes into a loop is given up on the way in, by a release like any other.
        let mut hazards = Vec::new();
        for &(branch, value) in self.stretches.iter().flat_map(|stretch| &stretch.entries) {
            let names = uncounted.entry(branch).or_default();
            names.push(value);
            hazards.push((
                func.before(branch, |builder| builder.push(Instruction::ReleaseValue { value })),
                names.clone(),
            ));
        }
        let may_free = |inst: Inst, name: Value| cx.summaries.may_free(func, inst, class_of(func[name].ty));
        let existing = uncounted
            .into_iter()
            .filter(|(inst, names)| !removed.contains(inst) && names.iter().any(|&name| may_free(*inst, name)));
        hazards.extend(existing);

        let is_hot: Vec<bool> = hazards.iter().map(|(inst, _)| !coldness.is_cold(func.parent(*inst))).collect();
        let mut holds = Holds::default();
        for ((inst, names), is_hot) in hazards.into_iter().zip(is_hot) {
            let inst = if is_hot { isolate_last(func, inst) } else { inst };
            holds.count_during(func, inst, &names);
        }
        holds.release_at(func, self.clearings);
        self.stretches
            .iter()
            .flat_map(|stretch| stretch.retains.iter().chain(&stretch.releases))
            .for_each(|&inst| func.remove(inst));
        if !self.stretches.is_empty() {
            func.prune_blocks();
        }
    }
}
