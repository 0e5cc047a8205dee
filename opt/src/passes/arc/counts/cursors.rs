//! Stops counting the variables with which a loop walks or builds a linked structure.
//!
//! ```text
//! loop(%tail):                             loop(%tail):
//!   strong_retain %node                      store %node to %field
//!   store %node to %field          =>        br loop(%node)
//!   strong_release %tail                   exit:
//!   br loop(%node)                           strong_retain %tail
//!                                            strong_release %first
//! ```
//!
//! A *cursor* is a parameter of a loop's header, with those inside the loop that it flows through. Each new value is
//! retained for it, and each old one released. Removing those lowers the count of the current value by one, which is
//! harmless for as long as no object dies. The first value keeps its count until the loop ends, and the last gets one
//! back there.
//!
//! If the loop releases anything else, that release first tests whether it is the last. If so, a cold path *holds* the
//! cursors' current values, by retaining them in the place of those held before, and only then releases. So an object
//! dies only while every cursor is counted. Objects may die later than they did, so the loop must release nothing whose
//! death can be seen, and test nothing for uniqueness. Each loop costs a few steps for each of its instructions.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::{Cfg, Dominators, Loop, Loops};
use silo_ir::{
    Attributes, Block, Builder, Edge, Effects, Inst, Instruction, LoadQualifier, OrderedMap, OrderedSet, Ownership,
    Position, StoreQualifier, Value, ValueList,
};
use smallvec::SmallVec;

use super::{Change, count_change, identity_root, root_change};
use crate::edit::{Counting, InstList};
use crate::{Context, Editor};

/// A heuristic: each guarded release adds a cold path.
const MOST_GUARDS: usize = 12;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let has_counted_phi =
        |&block: &Block| func.params(block).iter().any(|&param| is_reference(func, param)) && func.has_phis(block);
    if !cx.is_silo() || !func.block_order.iter().any(has_counted_phi) {
        return;
    }
    func.split_critical_edges();
    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let outer: FxHashSet<Loop> = loops.inner_to_outer().filter_map(|id| loops.parent(id)).collect();
    let innermost = loops.inner_to_outer().filter(|id| !outer.contains(id));
    let plans: Vec<Plan> = innermost.filter_map(|id| Walk { func, cfg: &cfg, loops: &loops, id }.plan(cx)).collect();
    for plan in plans {
        if cx.allow(func[plan.entry].location, "stopped counting a loop's cursor") {
            plan.apply(func);
        }
    }
}

/// Whether a value is one class instance, or an optional one.
fn is_reference(func: &Editor<'_>, value: Value) -> bool {
    let ty = func[value].ty;
    func.declarations.class(ty.wrapped().unwrap_or(ty)).is_some()
}

struct Walk<'a> {
    func: &'a Editor<'a>,
    cfg: &'a Cfg,
    loops: &'a Loops,
    id: Loop,
}

struct Cursor {
    first: Value,
    /// The retains and releases that go.
    removed: InstList,
    /// For each other release, the values that are one count short there.
    uncounted_at: FxHashMap<Inst, ValueList>,
    /// The same for the first instruction outside the loop, on each way out.
    exits: SmallVec<[(Inst, ValueList); 2]>,
}

struct Plan {
    /// The branch into the loop.
    entry: Inst,
    cursors: Vec<Cursor>,
    guarded: InstList,
}

impl Walk<'_> {
    fn plan(&self, cx: &Context<'_>) -> Option<Plan> {
        let Self { func, cfg, loops, id } = *self;
        let entry = func.last_inst(loops.preheader(cfg, id)?)?;
        let is_candidate =
            |&param: &Value| is_reference(func, param) && !cx.summaries.release_is_observable(func[param].ty);
        let params = func.params(loops.header(id)).iter().copied().filter(is_candidate);
        let mut cursors = Vec::<Cursor>::new();
        for param in params {
            let taken: InstList = cursors.iter().flat_map(|cursor| &cursor.removed).copied().collect();
            cursors.extend(self.cursor(param, entry, &taken));
        }
        let is_removed = |inst: &Inst| cursors.iter().any(|cursor| cursor.removed.contains(inst));
        let insts = loops.blocks(id).iter().flat_map(|&block| func.insts(block)).filter(|_| !cursors.is_empty());
        let frees = |inst: Inst| {
            matches!(func[inst].instruction, Instruction::DeallocRef { .. } | Instruction::DeallocBox { .. })
        };
        let guarded: InstList =
            insts.filter(|&inst| (cx.summaries.may_release(func, inst) || frees(inst)) && !is_removed(&inst)).collect();
        let can_guard = |&inst: &Inst| {
            count_change(func, inst).is_some_and(|(_, value)| is_reference(func, value))
                && func[inst].attributes.is_empty()
                && !cx.summaries.may_release_observably(func, inst)
                && cursors.iter().all(|cursor| cursor.uncounted_at.get(&inst).is_none_or(|values| values.len() <= 1))
        };
        // A heuristic: a loop that allocates is likely to free too, which the guards would make slower.
        let allocates = || {
            loops
                .blocks(id)
                .iter()
                .flat_map(|&block| func.insts(block))
                .any(|inst| func[inst].instruction.effects().contains(Effects::ALLOCATES))
        };
        let is_worthwhile = guarded.is_empty() || guarded.len() <= MOST_GUARDS && !allocates();
        (!cursors.is_empty() && is_worthwhile && guarded.iter().all(can_guard)).then_some(Plan {
            entry,
            cursors,
            guarded,
        })
    }

    fn cursor(&self, param: Value, entry: Inst, taken: &[Inst]) -> Option<Cursor> {
        let Self { func, cfg, loops, id } = *self;
        let (mut phis, mut retains, mut first) = (OrderedSet::default(), InstList::new(), None);
        phis.insert(param);
        let mut next = 0;
        while let Some(&phi) = phis.get_index(next) {
            next += 1;
            for (branch, input) in func.phi_inputs(phi)? {
                let is_inner_phi = func.phi_inputs(input).is_some()
                    && func
                        .defining_block(input)
                        .is_some_and(|block| loops.contains(id, block) && block != loops.header(id));
                match self.retain_before(branch, input, taken) {
                    _ if branch == entry => first = Some(input),
                    _ if phis.contains(&identity_root(func, input)) => {}
                    Some(retain) => retains.push(retain),
                    None if is_inner_phi => _ = phis.insert(input),
                    None => return None,
                }
            }
        }

        // Follows the one count through the loop, to see that every path deals with it just as supposed.
        let (uncounted_at, exits) = Default::default();
        let mut cursor = Cursor { first: first?, removed: InstList::new(), uncounted_at, exits };
        let mut on_entry = OrderedMap::<Block, ValueList>::default();
        on_entry.insert(loops.header(id), [param].into_iter().collect());
        for &block in loops.blocks(id) {
            let mut short = on_entry.get(&block)?.clone();
            for inst in func.insts(block) {
                match root_change(func, inst) {
                    Some((Change::Retain, _)) if retains.contains(&inst) => short.push(count_change(func, inst)?.1),
                    Some((Change::Release, root))
                        if phis.contains(&root) && short.contains(&root) && !taken.contains(&inst) =>
                    {
                        short.remove(short.iter().position(|&value| value == root)?);
                    }
                    Some((Change::Release, _)) => {
                        cursor.uncounted_at.insert(inst, short.clone());
                        continue;
                    }
                    _ => continue,
                }
                cursor.removed.push(inst);
            }
            for &next in cfg.successors(block) {
                if !loops.contains(id, next) {
                    cursor.exits.push((func.first_inst(next)?, short.clone()));
                    continue;
                }
                let passed = self.passed_on(&short, block, &phis)?;
                (*on_entry.entry(next).or_insert_with(|| passed.clone()) == passed).then_some(())?;
            }
        }
        let is_typed_alike = cursor.uncounted_at.values().flatten().all(|&value| func[value].ty == func[param].ty);
        (is_typed_alike && !retains.is_empty()).then_some(cursor)
    }

    /// The values that are short of a count, under the names that they have after a block's terminator.
    fn passed_on(&self, short: &[Value], block: Block, phis: &OrderedSet<Value>) -> Option<ValueList> {
        let func = self.func;
        let mut short = ValueList::from_slice(short);
        if let Instruction::Br { target } = &func[func.last_inst(block)?].instruction {
            for (&arg, &param) in target.args.iter().zip(func.params(target.block)).filter(|pair| phis.contains(pair.1))
            {
                let index = short.iter().position(|&value| identity_root(func, value) == identity_root(func, arg))?;
                short[index] = param;
            }
        }
        Some(short)
    }

    /// The last retain of a value on the one path that leads to a branch.
    fn retain_before(&self, branch: Inst, value: Value, taken: &[Inst]) -> Option<Inst> {
        let Self { func, cfg, loops, id } = *self;
        let previous = |&inst: &Inst| {
            let before = || cfg.single_predecessor(func.parent(inst)).filter(|&block| loops.contains(id, block));
            func.previous_inst(inst).or_else(|| func.last_inst(before()?))
        };
        let wanted = Some((Change::Retain, identity_root(func, value)));
        std::iter::successors(Some(branch), previous)
            .find(|inst| root_change(func, *inst) == wanted && !taken.contains(inst))
    }
}

impl Plan {
    fn apply(self, func: &mut Editor<'_>) {
        let start = func.start_of(func.entry());
        let mut holders = SmallVec::<[Option<Value>; 2]>::new();
        for cursor in &self.cursors {
            let ty = func[cursor.first].ty;
            let slot = (!self.guarded.is_empty())
                .then(|| func.build(start, |builder| builder.value(Instruction::AllocStack { ty })));
            if let Some(slot) = slot {
                func.before(self.entry, |builder| builder.store(cursor.first, slot, StoreQualifier::Init));
            }
            holders.push(slot);
        }
        // Every cursor gets its count back before any of the held values is released.
        for cursor in &self.cursors {
            for (exit, short) in &cursor.exits {
                func.before(*exit, |builder| short.iter().for_each(|&value| _ = builder.acquire(value)));
            }
        }
        for (cursor, &slot) in self.cursors.iter().zip(&holders) {
            for &(exit, _) in &cursor.exits {
                func.before(exit, |builder| {
                    let held = slot.map_or(cursor.first, |slot| builder.load(slot, LoadQualifier::Take));
                    builder.discard(held);
                });
            }
        }
        let slots: ValueList = holders.into_iter().flatten().collect();
        self.guarded.iter().for_each(|&release| self.guard(func, release, &slots));
        self.cursors.iter().flat_map(|cursor| &cursor.removed).for_each(|&inst| func.remove(inst));
        free_on_exit(func, &slots);
    }

    fn guard(&self, func: &mut Editor<'_>, release: Inst, slots: &[Value]) {
        let (home, location) = (func.parent(release), func[release].location);
        let (_, released) = count_change(func, release).expect("only a release is guarded");
        let rest = func.split_after(release);
        let (last, shared) = (func.add_block(), func.add_block());
        func.remove(release);
        func.build(Position::End(home), |builder| {
            builder.location = location;
            let value = unwrap_or_skip(builder, released, rest);
            let condition = builder.value(Instruction::BeginCowMutation { value });
            builder.push(Instruction::CondBr {
                condition,
                on_true: Edge::new(last, []),
                on_false: Edge::new(shared, []),
            });
            builder.switch_to(shared);
            let decrement = builder.push(Instruction::StrongRelease { value });
            builder.func[decrement].attributes = Attributes::SHARED;
            builder.jump(rest, []);

            builder.switch_to(last);
            let mut dropped: ValueList = [value].into_iter().collect();
            for (cursor, &slot) in self.cursors.iter().zip(slots) {
                for &current in &cursor.uncounted_at[&release] {
                    dropped.push(builder.load(slot, LoadQualifier::Take));
                    builder.acquire(current);
                    builder.store(current, slot, StoreQualifier::Init);
                }
            }
            dropped.into_iter().for_each(|value| builder.discard(value));
            builder.jump(rest, []);
        });
    }
}

/// Goes on with the object in a reference, or jumps to `absent` if it is an optional without one.
fn unwrap_or_skip(builder: &mut Builder<'_>, value: Value, absent: Block) -> Value {
    let ty = builder.type_of(value);
    let Some(wrapped) = ty.wrapped() else { return value };
    let case =
        (0..2).find(|&case| builder.declarations.payload_type(ty, case).is_some()).expect("an optional has a payload");
    let (some, none) = (builder.func.add_block(), builder.func.add_block());
    let object = builder.param(some, wrapped, Ownership::None);
    builder.push(Instruction::SwitchEnum {
        value,
        cases: vec![silo_ir::CaseTarget { case, target: some }],
        default: Some(none),
    });
    builder.switch_to(none);
    builder.jump(absent, []);
    builder.switch_to(some);
    object
}

fn free_on_exit(func: &mut Editor<'_>, slots: &[Value]) {
    let leaves =
        |&inst: &Inst| matches!(func[inst].instruction, Instruction::Return { .. } | Instruction::Throw { .. });
    let exits: InstList = func.block_order.iter().filter_map(|&block| func.last_inst(block)).filter(leaves).collect();
    for (&exit, &address) in exits.iter().flat_map(|exit| slots.iter().map(move |slot| (exit, slot))) {
        func.before(exit, |builder| builder.push(Instruction::DeallocStack { address }));
    }
}
