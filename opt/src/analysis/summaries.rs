//! What function passes may assume about the rest of the program.
//!
//! Summaries are computed before a sweep over the functions and stay fixed during it, so each answer must hold
//! however the functions are optimised meanwhile.

use rustc_hash::FxHashSet;
use silo_ir::{Function, Inst, Module, Symbol, Type};

/// A class of memory outside any frame. Addresses in different regions never overlap, except that `Raw` may overlap
/// whatever [`Summaries::is_exposed`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// One field of every instance of the class that declares it.
    Field(Type, u32),
    /// All tail elements of this type.
    Tail(Type),
    /// The content of every box that holds this type.
    Box(Type),
    Global(Symbol),
    /// Whatever is reached through a raw pointer.
    Raw,
}

#[derive(Clone, Debug)]
pub enum Regions {
    All,
    Only(FxHashSet<Region>),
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
}

/// What some code may do, the `deinit`s that it runs included. What a callee does through its address arguments is
/// left out, since their conventions say so. So is its initialising of objects and boxes that it allocates.
#[derive(Clone, Debug)]
pub struct SideEffects {
    pub reads: Regions,
    pub writes: Regions,
    /// It may print, trap, not terminate, run an observable release, or read a weak or unowned reference.
    pub is_observable: bool,
}

pub struct Summaries {
    unknown: SideEffects,
}

impl Default for Summaries {
    /// Summaries that assume nothing.
    fn default() -> Self {
        Self { unknown: SideEffects { reads: Regions::All, writes: Regions::All, is_observable: true } }
    }
}

impl Summaries {
    pub fn new(_module: &Module) -> Self {
        Self::default()
    }

    /// The effects of an instruction that runs other code.
    pub fn of_call(&self, _func: &Function, _call: Inst) -> &SideEffects {
        &self.unknown
    }

    /// The effects of the `deinit`s that releasing a value of this type may run.
    pub fn of_release(&self, _ty: Type) -> &SideEffects {
        &self.unknown
    }

    /// Whether the program can tell when a value of this type dies.
    pub fn release_is_observable(&self, _ty: Type) -> bool {
        true
    }

    /// Whether a raw pointer may point into a region.
    pub fn is_exposed(&self, _region: Region) -> bool {
        true
    }

    /// Whether a region is written only while the object or global that holds it is being initialised.
    pub fn is_frozen(&self, _region: Region) -> bool {
        false
    }
}
