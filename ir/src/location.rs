//! Where an instruction came from, through every inlining.

use std::fmt;

use crate::Symbol;
use crate::intern::{Interned, Interner};

static CALL_SITES: Interner<Location> = Interner::new();

/// A place in a source file, with the chain of calls through which it was inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Symbol,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in bytes.
    pub column: u32,
    inlined_at: Option<Interned<Location>>,
}

impl Location {
    /// What the name of each file of the standard library starts with.
    pub const LIBRARY_PREFIX: &'static str = "<Swift>/";

    pub fn new(file: Symbol, line: u32, column: u32) -> Self {
        Self { file, line, column, inlined_at: None }
    }

    /// The call that this code was inlined into.
    pub fn inlined_at(self) -> Option<Location> {
        self.inlined_at.map(|site| *site.get())
    }

    /// This location, after its function has been inlined at `call`.
    pub fn inlined_into(self, call: Location) -> Location {
        let site = self.inlined_at().map_or(call, |inner| inner.inlined_into(call));
        Self { inlined_at: Some(CALL_SITES.intern(site, |site| site)), ..self }
    }

    /// This location and then each call around it, innermost first.
    pub fn chain(self) -> impl Iterator<Item = Location> {
        std::iter::successors(Some(self), |location| location.inlined_at())
    }

    pub fn is_in_library(self) -> bool {
        self.file.as_str().starts_with(Self::LIBRARY_PREFIX)
    }

    /// The innermost link of the chain that the user wrote.
    pub fn in_user_code(self) -> Option<Location> {
        self.chain().find(|location| !location.is_in_library())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.chain().map(|location| location.to_string())).finish()
    }
}
