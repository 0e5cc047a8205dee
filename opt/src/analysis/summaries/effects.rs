//! What a piece of code may do.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use silo_ir::Type;

use crate::analysis::{Access, Region};

/// A set that grows past this size stands for everything, which keeps the summaries linear in the program.
const MOST_MEMBERS: usize = 192;

#[derive(Clone, Debug)]
pub enum Bounded<T> {
    All,
    Only(FxHashSet<T>),
}

impl<T> Default for Bounded<T> {
    fn default() -> Self {
        Self::Only(FxHashSet::default())
    }
}

impl<T: Copy + Eq + Hash> Bounded<T> {
    pub fn contains(&self, member: T) -> bool {
        match self {
            Self::All => true,
            Self::Only(members) => members.contains(&member),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Only(members) if members.is_empty())
    }

    pub fn any(&self, mut holds: impl FnMut(T) -> bool) -> bool {
        match self {
            Self::All => true,
            Self::Only(members) => members.iter().any(|&member| holds(member)),
        }
    }

    pub(super) fn extend(&mut self, more: impl IntoIterator<Item = T>) {
        if let Self::Only(members) = self {
            members.extend(more);
            if members.len() > MOST_MEMBERS {
                *self = Self::All;
            }
        }
    }

    fn merge(&mut self, other: &Self) {
        match other {
            Self::All => *self = Self::All,
            Self::Only(members) => self.extend(members.iter().copied()),
        }
    }
}

pub type Regions = Bounded<Region>;

/// What some code may do, the `deinit`s that it runs included. What a callee does through its address arguments is
/// left out, since their conventions say so. So is its use of objects and boxes that it has just allocated.
#[derive(Clone, Debug, Default)]
pub struct SideEffects {
    pub reads: Regions,
    pub writes: Regions,
    /// Those of the written regions from which it may take a reference away, as for [`Access::DROP`].
    pub drops: Regions,
    /// It may print, trap, not terminate, run an observable release, or read a weak or unowned reference.
    pub is_observable: bool,
    /// It may lower a count, or ask whether one is unique.
    pub releases: bool,
    /// It may do either to an object whose death the program can see.
    pub releases_observably: bool,
    /// The types of the references whose objects it may free.
    pub frees: Bounded<Type>,
    /// The types of those that it may test for uniqueness, where one more count could cost a copy.
    pub tests: Bounded<Type>,
}

impl SideEffects {
    pub(super) fn unknown() -> Self {
        let (reads, writes, drops) = (Regions::All, Regions::All, Regions::All);
        Self {
            reads,
            writes,
            drops,
            is_observable: true,
            releases: true,
            frees: Bounded::All,
            tests: Bounded::All,
            releases_observably: true,
        }
    }

    /// The regions that it may access in one way.
    pub fn regions(&self, access: Access) -> &Regions {
        match access {
            Access::READ => &self.reads,
            Access::DROP => &self.drops,
            _ => &self.writes,
        }
    }

    pub(super) fn record(&mut self, region: Region, access: Access) {
        let sets =
            [(Access::READ, &mut self.reads), (Access::WRITE, &mut self.writes), (Access::DROP, &mut self.drops)];
        for (kind, regions) in sets {
            if access.contains(kind) {
                regions.extend([region]);
            }
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.reads.merge(&other.reads);
        self.writes.merge(&other.writes);
        self.drops.merge(&other.drops);
        self.is_observable |= other.is_observable;
        self.releases |= other.releases;
        self.frees.merge(&other.frees);
        self.tests.merge(&other.tests);
        self.releases_observably |= other.releases_observably;
    }
}
