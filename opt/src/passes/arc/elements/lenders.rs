//! Traces an array's elements back to what holds them, and checks that it does so for as long as the array lives.

use std::fmt;

use rustc_hash::FxHashSet;
use silo_ir::{Inst, Instruction, LoadQualifier, OrderedMap, OrderedSet, Ownership, Value, ValueList};
use smallvec::smallvec;

use super::group::Group;
use crate::Editor;
use crate::analysis::{Access, Base, Memory, Place};
use crate::edit::InstList;
use crate::passes::arc::lifetimes::{Lifetimes, Positions, after_definition};

/// The most instructions that are searched, and the most values that are traced.
const LARGEST_SPAN: usize = 4096;
const MOST_SOURCES: usize = 256;

pub enum Obstacle {
    LenderDies,
    Overwritten(&'static str),
    RawMemory,
    TooLarge,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LenderDies => f.write_str("nothing else holds one of them for long enough"),
            Self::Overwritten(name) => write!(f, "`{name}` may take one out of the memory that it came from"),
            Self::RawMemory => f.write_str("one is read through a pointer"),
            Self::TooLarge => f.write_str("its lifetime is too long to search"),
        }
    }
}

/// One more count for a lender that would die before the array does.
pub struct Hold {
    owner: Value,
    ends: Positions,
}

impl Hold {
    pub fn apply(&self, func: &mut Editor<'_>) {
        let copy = func.build(after_definition(func, self.owner), |builder| builder.copy(self.owner));
        self.ends.iter().for_each(|&end| func.build(end, |builder| builder.destroy(copy)));
    }
}

/// A lender among `in_arrays` is never held, since that array may borrow its own elements for only so long.
pub fn check(
    func: &Editor<'_>,
    lifetimes: &Lifetimes<'_>,
    memory: &Memory<'_>,
    group: &Group,
    in_arrays: &FxHashSet<Value>,
) -> Result<Vec<Hold>, Obstacle> {
    let (sources, traced, places, span) = Default::default();
    let mut search = Search { func, lifetimes, group, sources, traced, places, span };
    group.stores(func).for_each(|(store, value)| search.note(value, store));
    search.trace()?;
    for &member in &group.members {
        search.cover(member, func.users(member).iter().copied())?;
    }
    search.trace()?;
    let hold = |owner: Value| search.hold(owner).filter(|_| !in_arrays.contains(&owner)).ok_or(Obstacle::LenderDies);
    let holds = search.untraced().filter(|&owner| search.ends_early(owner)).map(hold).collect::<Result<_, _>>()?;
    search.check_places(memory).map(|()| holds)
}

struct Search<'a> {
    func: &'a Editor<'a>,
    lifetimes: &'a Lifetimes<'a>,
    group: &'a Group,
    /// The values that elements are made from, each with the uses that lead on to an element.
    sources: OrderedMap<Value, InstList>,
    /// Those that rely in turn on what they were made from. Each of the others has to outlive the span.
    traced: FxHashSet<Value>,
    places: OrderedSet<Place>,
    /// Where an element may be in the array, or on its way there.
    span: OrderedSet<Inst>,
}

impl Search<'_> {
    fn note(&mut self, source: Value, user: Inst) {
        if self.func[source].ownership != Ownership::None && !self.group.members.contains(&source) {
            self.sources.entry(source).or_default().push(user);
            self.span.insert(user);
        }
    }

    fn cover(&mut self, value: Value, users: impl IntoIterator<Item = Inst>) -> Result<(), Obstacle> {
        self.span.extend(self.lifetimes.range(self.func, value, users).insts().take(LARGEST_SPAN + 1));
        if self.span.len() > LARGEST_SPAN || self.sources.len() > MOST_SOURCES {
            Err(Obstacle::TooLarge)
        } else {
            Ok(())
        }
    }

    fn untraced(&self) -> impl Iterator<Item = Value> {
        self.sources.keys().copied().filter(|source| !self.traced.contains(source))
    }

    fn ends_early(&self, source: Value) -> bool {
        let func = self.func;
        match func[source].ownership {
            Ownership::Owned => {
                func.uses(source).iter().any(|(user, usage)| usage.ends_lifetime() && self.span.contains(user))
            }
            Ownership::Guaranteed => !func.params(func.entry()).contains(&source),
            _ => true,
        }
    }

    /// Goes back from each source that does not outlive the span. That lengthens the span, so it takes some rounds.
    fn trace(&mut self) -> Result<(), Obstacle> {
        loop {
            let size = (self.traced.len(), self.span.len());
            for source in self.untraced().filter(|&source| self.ends_early(source)).collect::<ValueList>() {
                if let Some(lenders) = self.lenders_of(source)? {
                    self.traced.insert(source);
                    lenders.into_iter().for_each(|(user, lender)| self.note(lender, user));
                }
            }
            for index in 0..self.sources.len() {
                let (&source, users) = self.sources.get_index_mut(index).expect("the index is in range");
                if self.traced.contains(&source) && !users.is_empty() {
                    let users = std::mem::take(users);
                    self.cover(source, users)?;
                }
            }
            if size == (self.traced.len(), self.span.len()) {
                return Ok(());
            }
        }
    }

    /// What keeps a value alive if its own count does not, each with the use that says so.
    fn lenders_of(&mut self, value: Value) -> Result<Option<Lenders>, Obstacle> {
        use Instruction::*;
        let func = self.func;
        let Some(inst) = func.defining_inst(value).or_else(|| func.defining_terminator(value)) else {
            return Ok(func.phi_inputs(value));
        };
        let operands = || func[inst].instruction.operands().into_iter().map(|operand| (inst, operand)).collect();
        Ok(match func[inst].instruction {
            _ if func[value].ownership == Ownership::Unowned => return Err(Obstacle::RawMemory),
            Load { .. } | LoadBorrow { .. } | LoadLent { .. } if self.group.insts.contains(&inst) => Some(smallvec![]),
            Load { address, qualifier: LoadQualifier::Copy } | LoadBorrow { address } | LoadLent { address } => {
                let place = Place::of(func, address);
                let lenders = match place.base {
                    Base::Object(object, _) => smallvec![(inst, object)],
                    Base::Local(_) | Base::Global(_) => smallvec![],
                    Base::Raw(_) | Base::Yielded(_) => return Err(Obstacle::RawMemory),
                };
                self.places.insert(place);
                Some(lenders)
            }
            CopyValue { .. } | MoveValue { .. } | BeginBorrow { .. } => Some(operands()),
            _ => func.forwarded_values(inst).contains(&value).then(operands),
        })
    }

    /// A count from an owner's definition to the array's last use, if nothing can tell it from none.
    fn hold(&self, owner: Value) -> Option<Hold> {
        let Self { func, lifetimes, group, .. } = *self;
        let home = func.defining_block(owner).filter(|_| func[owner].ownership == Ownership::Owned)?;
        let first = func.defining_inst(owner).or_else(|| func.first_inst(home).filter(|_| home != func.entry()));
        let is_dominated = |&inst: &Inst| lifetimes.dominators(func).dominates(home, func.parent(inst));
        let range =
            group.insts.iter().all(is_dominated).then(|| lifetimes.range(func, owner, group.insts.iter().copied()))?;
        let is_unseen = !lifetimes.is_pinned(func, owner, &lifetimes.needs(func, owner).ok()?)
            && !range.insts().any(|inst| lifetimes.summaries.may_test_part_of(func, inst, func[owner].ty));
        // One count cannot cover the values of two turns of a loop.
        let is_made_once = first.is_none_or(|first| !self.span.contains(&first));
        let covers = group.insts.iter().all(|&inst| range.contains(inst));
        Some(Hold {
            owner,
            ends: lifetimes.open_ends(func, &range, |_| false).filter(|_| is_unseen && is_made_once && covers)?,
        })
    }

    fn check_places(&self, memory: &Memory<'_>) -> Result<(), Obstacle> {
        let func = self.func;
        for place in self.places.iter().filter(|place| !memory.is_immutable(func, place, true)) {
            let mut others = self.span.iter().filter(|&inst| !self.group.insts.contains(inst));
            if let Some(&inst) = others.find(|&&inst| memory.may_access(func, inst, Access::DROP, place)) {
                return Err(Obstacle::Overwritten(func[inst].instruction.declaration().name));
            }
        }
        Ok(())
    }
}

type Lenders = smallvec::SmallVec<[(Inst, Value); 4]>;
