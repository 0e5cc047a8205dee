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
//! One count is followed from its retains to its releases, through block parameters, and they all go. The
//! object is then one count short over that *stretch*, which is harmless for as long as nothing dies. So around each
//! instruction there that might free it, the object is counted after all. If that count turns out to be its last, a
//! stack slot *holds* it until the next such occasion or the end of the loop.
//!
//! That pays if each such instruction is on a cold path, as when an array grows, or is a release that is seldom the
//! last, as when a loop relinks nodes. Objects may die later than they did, so their deaths must be unobservable, and
//! nothing in the stretch may test them for uniqueness. Each retain in a loop costs a step for each instruction in its
//! stretch, up to a limit.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::{Cfg, Coldness, Dominators, Loop, Loops};
use silo_ir::{Attributes, Effects, Inst, Instruction, OrderedMap, Value, ValueList};
use smallvec::SmallVec;

use super::guard::class_of;
use super::stretch::{Point, Stretch, Tracer};
use super::{is_plain_release, is_reference};
use crate::edit::{Counting, InstList};
use crate::passes::arc::counts::{Change, root_change};
use crate::{Context, Editor};

/// A heuristic: each of these adds code to a cold path.
const MOST_HAZARDS: usize = 12;

/// What is left to do for the counts that have been removed.
#[derive(Default)]
pub struct Deferred {
    /// The instructions that might free an object, with those that are uncounted there.
    pub hazards: OrderedMap<Inst, ValueList>,
    /// Where held objects are let go: at the ends of their loops, and before the frame's memory is used again.
    pub clearings: InstList,
}

/// Removes the counts, and leaves the control flow as it is.
pub fn defer(
    func: &mut Editor<'_>,
    cx: &mut Context<'_>,
    cfg: &Cfg,
    dominators: &Dominators,
    coldness: &Coldness,
) -> Deferred {
    let loops = Loops::new(cfg, dominators);
    if loops.is_empty() {
        return Deferred::default();
    }
    let (mut retains, mut releases) = (Vec::new(), FxHashMap::<Value, SmallVec<_>>::default());
    for (inst, (change, root)) in func.all_insts().filter_map(|inst| Some((inst, root_change(func, inst)?))) {
        if change == Change::Release {
            releases.entry(root).or_default().push(func.parent(inst));
        } else if is_reference(func, root) && !cx.summaries.release_is_observable(func[root].ty) {
            retains.push((inst, root));
        }
    }
    let (claimed_insts, claimed_phis) = Default::default();
    let tracer = Tracer { func, dominators, loops: &loops, claimed_insts, claimed_phis, releases };
    let mut planner = Planner { tracer, cfg, coldness, plan: Plan::default() };
    planner.choose(cx, &retains);
    let mut plan = planner.plan;
    let in_loops =
        cfg.reverse_postorder().iter().filter(|&&block| !plan.stretches.is_empty() && loops.innermost(block).is_some());
    plan.clearings
        .extend(in_loops.flat_map(|&block| func.insts(block)).filter(|&inst| reuses_frame_memory(func, inst)));
    plan.apply(func, cx)
}

/// Whether an instruction makes an object where its last run made one, which must be gone by then.
fn reuses_frame_memory(func: &Editor<'_>, inst: Inst) -> bool {
    matches!(func[inst].instruction, Instruction::AllocRef { .. }) && func[inst].attributes.contains(Attributes::STACK)
}

#[derive(Default)]
struct Plan {
    stretches: Vec<Stretch>,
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
            if func[inst].attributes.contains(Attributes::SHARED)
                || !(is_rare || is_plain_release(func, inst) && only_relinks)
            {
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
    fn apply(mut self, func: &mut Editor<'_>, cx: &Context<'_>) -> Deferred {
        let counts = self.stretches.iter().flat_map(|stretch| stretch.retains.iter().chain(&stretch.releases));
        let removed: FxHashSet<Inst> = counts.clone().copied().collect();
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
        // Each clearing gets an instruction of its own, which no other rewrite moves or removes.
        for clearing in &mut self.clearings {
            let marker = func.before(*clearing, |builder| builder.unit());
            *clearing = func.defining_inst(marker).expect("a tuple is an instruction");
        }
        // The count that comes into a loop is given up on the way in, by a release like any other.
        let mut hazards = OrderedMap::default();
        for &(branch, value) in self.stretches.iter().flat_map(|stretch| &stretch.entries) {
            let names = uncounted.entry(branch).or_default();
            names.push(value);
            hazards.insert(
                func.before(branch, |builder| builder.push(Instruction::ReleaseValue { value })),
                names.clone(),
            );
        }
        let may_free = |inst: Inst, name: Value| cx.summaries.may_free(func, inst, class_of(func[name].ty));
        let is_hazard = |(inst, names): &(Inst, ValueList)| {
            !removed.contains(inst) && names.iter().any(|&name| may_free(*inst, name))
        };
        hazards.extend(uncounted.into_iter().filter(is_hazard));
        counts.for_each(|&inst| func.remove(inst));
        Deferred { hazards, clearings: self.clearings }
    }
}
