//! Takes a value apart when it dies, instead of copying its parts out and then destroying it.
//!
//! ```text
//! %view = begin_borrow %pair
//! %left = struct_extract %view, #Pair.left       (%left, %right) = destructure_struct %pair
//! %copy = copy_value %left                 =>    destroy_value %right
//! end_borrow %view                               apply %consume(%left)
//! apply %consume(%copy)
//! destroy_value %pair
//! ```
//!
//! The *cut* is the first copy of a part on its path, or the nearest point above it that dominates all later uses. If
//! only parts are used behind the cut, the whole is consumed there, through structs, tuples, known enum cases, the
//! boxes of indirect cases and the instances of immutable classes. Each part that is still needed becomes an owned
//! value, and `forward-copies` then removes the copies. A box or an instance gives up its parts by copies that are
//! followed at once by its destroy, which `reuse-cells` turns into moves for when it is unique. So a function that
//! rebuilds a tree owns each subtree as it recurses.
//!
//! Sound because the parts never change, and only values whose death nothing can see are touched. Each cut costs a
//! step for each use of the value.

use rustc_hash::FxHashSet;
use silo_ir::{Block, Builder, Effects, Inst, Instruction, LoadQualifier, Ownership, Position, Use, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use super::lifetimes::{Lifetimes, Need, Needs, has_any, is_copy, is_destroy, is_plain_end, made_from};
use super::parts::{Part, Projections, Step, is_record, projections};
use crate::analysis::{Region, maker};
use crate::edit::{Aggregates, InstList};
use crate::{Context, Editor};

/// How many cuts are tried for one value.
const MOST_CUTS: usize = 24;

pub fn run(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    if !has_any(func, is_copy) {
        return;
    }
    let lifetimes = Lifetimes::new(func, cx);
    for root in lifetimes.owned_values(func) {
        let is_opened = |&user: &Inst| {
            matches!(func[user].instruction, Instruction::BeginBorrow { .. } | Instruction::ProjectBox { .. })
        };
        if !func.users(root).iter().any(is_opened) || !func.users(root).iter().any(|&user| is_destroy(func, user)) {
            continue;
        }
        if may_be_unfinished(func, cx, root) {
            continue;
        }
        let mut tried = InstList::new();
        while tried.len() < MOST_CUTS {
            let Some(needs) = lifetimes.needs(func, root).ok().filter(|needs| !lifetimes.is_pinned(func, root, needs))
            else {
                break;
            };
            let Some(copy) = first_copy(func, &lifetimes, root, &needs, &tried) else { break };
            tried.push(copy);
            match Cut::find(func, &lifetimes, root, &needs, copy)
                .and_then(|cut| Parts::behind(func, &cut, root, &needs))
            {
                Ok(parts) if cx.allow(func[copy].location, "took a dying value apart") => {
                    parts.apply(func, &lifetimes, &needs)
                }
                Ok(_) => {}
                Err(obstacle) => cx.missed(func[copy].location, format_args!("copied a part: {obstacle}")),
            }
        }
    }
}

/// Whether a value may be a record that is still being initialised, so that not all its fields can be read yet.
fn may_be_unfinished(func: &Editor<'_>, cx: &Context<'_>, value: Value) -> bool {
    let (ty, written) = (func[value].ty, &cx.summaries.of_function(func.name).writes);
    is_record(ty, func.declarations)
        && (matches!(maker(func, value), Some(Instruction::AllocRef { .. }))
            || written.any(|region| matches!(region, Region::Field(class, _) if class == ty)))
}

fn first_copy(
    func: &Editor<'_>,
    lifetimes: &Lifetimes<'_>,
    root: Value,
    needs: &Needs,
    tried: &[Inst],
) -> Option<Inst> {
    let copies = needs
        .uses
        .iter()
        .filter(|need| {
            need.operand != root && is_copy(&func[need.inst].instruction) && Part::of(func, need.operand).whole == root
        })
        .map(|need| need.inst);
    let fresh = copies.filter(|copy| !tried.contains(copy) && !lifetimes.cfg.is_dead_end(func.parent(*copy)));
    fresh.min_by_key(|&copy| (lifetimes.cfg.rank(func.parent(copy)), lifetimes.order.key(func, copy)))
}

/// A point in front of an instruction, which dominates every use of the value that can follow it.
struct Cut<'a> {
    lifetimes: &'a Lifetimes<'a>,
    at: Inst,
    /// The other blocks in which the value is live after the cut.
    later: FxHashSet<Block>,
}

impl<'a> Cut<'a> {
    fn find(
        func: &Editor<'_>,
        lifetimes: &'a Lifetimes<'a>,
        root: Value,
        needs: &Needs,
        mut at: Inst,
    ) -> Result<Self, &'static str> {
        let range = lifetimes.range(func, root, needs.uses.iter().map(|need| need.inst));
        while range.contains(at) {
            let home = func.parent(at);
            let (mut later, mut pending) = (FxHashSet::default(), vec![home]);
            while let Some(block) = pending.pop() {
                let successors = lifetimes.cfg.successors(block).iter().copied();
                pending.extend(successors.filter(|&next| range.is_live_in(next) && later.insert(next)));
            }
            if later.contains(&home) {
                return Err("the copy is in a loop");
            } else if later.iter().all(|&block| lifetimes.dominators(func).dominates(home, block)) {
                return Ok(Self { lifetimes, at, later });
            }
            let Some(above) = lifetimes.dominators(func).parent(home).and_then(|block| func.last_inst(block)) else {
                break;
            };
            at = above;
        }
        Err("no one point comes before all the later uses")
    }

    fn precedes(&self, func: &Editor<'_>, inst: Inst) -> bool {
        match func.parent(inst) == func.parent(self.at) {
            true => !self.lifetimes.order.precedes(func, inst, self.at),
            false => self.later.contains(&func.parent(inst)),
        }
    }

    /// Whether an instruction is sure to run once the cut is passed.
    fn leads_straight_to(&self, func: &Editor<'_>, inst: Inst) -> bool {
        let goes_on = |inst: &Inst| !func[*inst].instruction.effects().intersects(Effects::TRAPS | Effects::CALLS);
        std::iter::successors(Some(self.at), |&inst| func.next_inst(inst)).take_while(goes_on).any(|next| next == inst)
    }

    /// Whether a value is defined on every path to the cut.
    fn knows(&self, func: &Editor<'_>, value: Value) -> bool {
        let home = func.defining_block(value).expect("a part is defined in a block");
        self.lifetimes.dominators(func).dominates(home, func.parent(self.at))
            && func.defining_inst(value).is_none_or(|inst| !self.precedes(func, inst))
    }
}

#[derive(Default)]
struct Node {
    inner: SmallVec<[(Step, usize); 2]>,
    /// The uses of this part as a whole behind the cut, each with the operand that names it or its address.
    uses: SmallVec<[(Inst, Value); 2]>,
}

impl Node {
    /// Code that never runs may open an enum in two ways, but it can be consumed only once.
    fn has_two_cases(&self) -> bool {
        matches!(self.inner[..], [(Step::Payload(_), _), _, ..])
    }
}

/// The tree of the parts of a value. The whole is the first, and each part comes after the one around it.
struct Parts {
    root: Value,
    at: Inst,
    tree: Vec<Node>,
    /// The projections and ends behind the cut, which lose their purpose.
    obsolete: InstList,
}

impl Parts {
    fn behind(func: &Editor<'_>, cut: &Cut<'_>, root: Value, needs: &Needs) -> Result<Self, &'static str> {
        let mut parts = Self { root, at: cut.at, tree: vec![Node::default()], obsolete: InstList::new() };
        let mut named = FxHashSet::default();
        let mut pending: SmallVec<[(Value, usize, bool); 8]> = smallvec![(root, 0, false)];
        while let Some((value, part, is_made_later)) = pending.pop() {
            named.insert(value);
            for (user, usage) in func.uses(value) {
                // A trivial part may be used where the whole is no longer live.
                let is_later = is_made_later || cut.precedes(func, user);
                let projections = known_projections(func, cut, user, usage, is_later);
                if is_later && (projections.is_some() || is_plain_end(func, user)) {
                    parts.obsolete.push(user);
                } else if is_later {
                    if func[value].ty.is_address() && !matches!(func[user].instruction, Instruction::Load { .. }) {
                        return Err("an address within it is used later");
                    }
                    parts.tree[part].uses.push((user, value));
                }
                // A trivial value that was read before the cut stays valid.
                let is_tied = |&result: &Value| {
                    is_later || func[result].ownership != Ownership::None || func[result].ty.is_address()
                };
                for (step, result) in projections.into_iter().flatten().filter(|(_, result)| is_tied(result)) {
                    pending.push((result, step.map_or(part, |step| parts.inner(part, step)), is_later));
                }
            }
        }
        let is_stranded = |need: &&Need| {
            cut.precedes(func, need.inst) && !named.contains(&need.operand) && cut.knows(func, need.operand)
        };
        let is_stranded_phi = |&phi: &Value| cut.later.contains(&func.defining_block(phi).expect("a phi has a block"));
        if needs.uses.iter().any(|need| is_stranded(&need)) || needs.phis.iter().any(is_stranded_phi) {
            Err("something borrowed from it is used later")
        } else if !parts.tree[0].uses.is_empty() {
            Err("the whole is used later")
        } else if parts.tree.iter().any(Node::has_two_cases) {
            Err("it is read as two cases at once")
        } else if !parts.saves_copy(func) {
            Err("what is copied is not simply a part")
        } else {
            Ok(parts)
        }
    }

    fn inner(&mut self, outer: usize, step: Step) -> usize {
        if let Some(&(_, known)) = self.tree[outer].inner.iter().find(|inner| inner.0 == step) {
            return known;
        }
        self.tree.push(Node::default());
        let new = self.tree.len() - 1;
        self.tree[outer].inner.push((step, new));
        new
    }

    fn is_needed(&self, part: usize) -> bool {
        !self.tree[part].uses.is_empty() || self.tree[part].inner.iter().any(|&(_, inner)| self.is_needed(inner))
    }

    /// A box or an instance that is destroyed right after its parts are copied has been taken apart already.
    fn saves_copy(&self, func: &Editor<'_>) -> bool {
        let mut following = std::iter::successors(Some(self.at), |&inst| func.next_inst(inst));
        let is_copying = |inst: Inst| match func[inst].instruction {
            Instruction::EndBorrow { value } => made_from(func, value)[..] == [self.root],
            ref other => (Effects::READS | Effects::RETAINS).contains(other.effects()),
        };
        let next = following.find(|&inst| !is_copying(inst));
        let is_done = matches!(self.tree[0].inner.first(), Some((Step::Content | Step::Property(_), _)))
            && next.is_some_and(|next| func[next].instruction == Instruction::DestroyValue { value: self.root });
        !is_done && self.tree.iter().flat_map(|part| &part.uses).any(|&(user, _)| is_copy(&func[user].instruction))
    }

    fn apply(self, func: &mut Editor<'_>, lifetimes: &Lifetimes<'_>, needs: &Needs) {
        // The instruction at the cut may be replaced, so the new ones go in front of a marker.
        let marker = func.before(self.at, |builder| builder.unit());
        let marker = func.defining_inst(marker).expect("a tuple is an instruction");
        let mut open = ValueList::new();
        self.own(func, 0, self.root, marker, &mut open);
        self.obsolete.iter().chain([&marker]).for_each(|&inst| func.remove(inst));
        open.extend(needs.scopes.iter().copied().filter(|&scope| func.defining_block(scope).is_some()));
        lifetimes.close(func, open);
    }

    /// Hands a part, of which `value` is the owned form, to its uses behind the cut.
    fn own(&self, func: &mut Editor<'_>, part: usize, value: Value, marker: Inst, open: &mut ValueList) {
        let at = Position::Before(marker);
        if !self.is_needed(part) {
            return func.build(at, |builder| builder.destroy(value));
        }
        if func[value].ownership == Ownership::None {
            return self.lend(func, part, value, at);
        }
        if !self.tree[part].uses.is_empty() {
            let view = func.build(at, |builder| builder.value(Instruction::BeginBorrow { value }));
            open.extend([value, view]);
            return self.lend(func, part, view, at);
        }
        let mut inner = self.tree[part].inner.iter().copied().filter(|&(_, inner)| self.is_needed(inner));
        match inner.next().expect("a part without uses of its own is needed for one within it") {
            (Step::Field(_), _) => {
                for (index, field) in (0..).zip(func.build(at, |builder| builder.take_apart(value))) {
                    match self.tree[part].inner.iter().find(|inner| inner.0 == Step::Field(index)) {
                        Some(&(_, inner)) => self.own(func, inner, field, marker, open),
                        None => func.build(at, |builder| builder.destroy(field)),
                    }
                }
            }
            (Step::Payload(case), inner) => {
                let payload = func.build(at, |builder| builder.value(Instruction::UncheckedEnumData { value, case }));
                self.own(func, inner, payload, marker, open);
            }
            first @ (Step::Content | Step::Property(_), _) => {
                let mut copies = SmallVec::new();
                func.build(at, |builder| {
                    let view = if first.0 == Step::Content {
                        value
                    } else {
                        builder.value(Instruction::BeginBorrow { value })
                    };
                    for (step, inner) in [first].into_iter().chain(inner) {
                        let address = address_within(builder, view, step);
                        self.copy_out(builder, inner, address, &mut copies);
                    }
                    if view != value {
                        builder.push(Instruction::EndBorrow { value: view });
                    }
                    builder.destroy(value);
                });
                copies.into_iter().for_each(|(part, copy)| self.own(func, part, copy, marker, open));
            }
        }
    }

    /// Loads just the needed fields of a part that lies in memory.
    fn copy_out(
        &self,
        builder: &mut Builder<'_>,
        part: usize,
        address: Value,
        copies: &mut SmallVec<[(usize, Value); 4]>,
    ) {
        let Node { inner, uses } = &self.tree[part];
        if !uses.is_empty() || !matches!(inner[0].0, Step::Field(_)) {
            return copies.push((part, builder.load(address, LoadQualifier::Copy)));
        }
        for &(step, inner) in inner.iter().filter(|&&(_, inner)| self.is_needed(inner)) {
            if let Step::Field(index) = step {
                let field = builder.field_address(address, index);
                self.copy_out(builder, inner, field, copies);
            }
        }
    }

    /// As [`Self::own`], for a `value` that is guaranteed or trivial.
    fn lend(&self, func: &mut Editor<'_>, part: usize, value: Value, at: Position) {
        for &(user, operand) in &self.tree[part].uses {
            if func[operand].ty.is_address() {
                let loaded = func.before(user, |builder| builder.copy(value));
                func.replace_inst(user, loaded);
            } else {
                func.replace_operand(user, operand, value);
            }
        }
        for &(step, inner) in self.tree[part].inner.iter().filter(|&&(_, inner)| self.is_needed(inner)) {
            let projected = func.build(at, |builder| match step {
                Step::Field(index) => builder.extract(value, index),
                Step::Payload(case) => builder.value(Instruction::UncheckedEnumData { value, case }),
                Step::Content | Step::Property(_) => {
                    let address = address_within(builder, value, step);
                    match builder.type_of(address).pointee().is_some_and(|ty| builder.declarations.is_trivial(ty)) {
                        true => builder.load(address, LoadQualifier::Trivial),
                        false => builder.value(Instruction::LoadLent { address }),
                    }
                }
            });
            self.lend(func, inner, projected, at);
        }
    }
}

fn address_within(builder: &mut Builder<'_>, cell: Value, step: Step) -> Value {
    builder.value(match step {
        Step::Property(field) => Instruction::RefElementAddr { object: cell, field },
        _ => Instruction::ProjectBox { value: cell },
    })
}

/// What an instruction finds in `value`, if it only looks into it. An enum's payload counts only if its case is known
/// at the cut.
fn known_projections(func: &Editor<'_>, cut: &Cut<'_>, user: Inst, usage: Use, is_later: bool) -> Option<Projections> {
    let mut found = projections(func, user).filter(|_| !usage.ends_lifetime())?;
    match func[user].instruction {
        Instruction::ProjectBox { .. } | Instruction::RefElementAddr { .. } if !cut.lifetimes.is_silo => return None,
        Instruction::UncheckedEnumData { .. } if cut.leads_straight_to(func, user) => {}
        Instruction::UncheckedEnumData { .. } | Instruction::SwitchEnum { .. } if is_later => {
            return None;
        }
        Instruction::UncheckedEnumData { .. } | Instruction::SwitchEnum { .. } => {
            found.retain(|found| cut.knows(func, found.1))
        }
        _ => {}
    }
    Some(found)
}
