//! What a piece of code may do.

use rustc_hash::FxHashSet;

use crate::analysis::{Access, Region};

/// A set that grows past this size stands for all regions, which keeps the summaries linear in the program.
const MOST_REGIONS: usize = 192;

#[derive(Clone, Debug)]
pub enum Regions {
    All,
    Only(FxHashSet<Region>),
}

impl Default for Regions {
    fn default() -> Self {
        Self::Only(FxHashSet::default())
    }
}

impl Regions {
    pub fn contains(&self, region: Region) -> bool {
        match self {
            Self::All => true,
            Self::Only(regions) => regions.contains(&region),
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Only(regions) if regions.is_empty())
    }

    pub fn any(&self, mut holds: impl FnMut(Region) -> bool) -> bool {
        match self {
            Self::All => true,
            Self::Only(regions) => regions.iter().any(|&region| holds(region)),
        }
    }

    fn extend(&mut self, more: impl IntoIterator<Item = Region>) {
        if let Self::Only(regions) = self {
            regions.extend(more);
            if regions.len() > MOST_REGIONS {
                *self = Self::All;
            }
        }
    }

    fn merge(&mut self, other: &Self) {
        match other {
            Self::All => *self = Self::All,
            Self::Only(regions) => self.extend(regions.iter().copied()),
        }
    }
}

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
    /// It may ask that, so that one more reference could cost a copy.
    pub tests_uniqueness: bool,
    /// It may do either to an object whose death the program can see.
    pub releases_observably: bool,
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
            tests_uniqueness: true,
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
        self.tests_uniqueness |= other.tests_uniqueness;
        self.releases_observably |= other.releases_observably;
    }
}
