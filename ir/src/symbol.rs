//! Interned names.

use std::cmp::Ordering;
use std::fmt;

use crate::intern::{Interned, Interner};

static SYMBOLS: Interner<Box<str>> = Interner::new();

/// An interned string. Symbols are ordered by their text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(Interned<Box<str>>);

/// The [`Symbol`] for a constant string, interned once for each place that names it.
#[macro_export]
macro_rules! sym {
    ($text:expr) => {{
        static SYMBOL: ::std::sync::LazyLock<$crate::Symbol> =
            ::std::sync::LazyLock::new(|| $crate::Symbol::new($text));
        *SYMBOL
    }};
}

impl Symbol {
    pub fn new(text: &str) -> Self {
        Self(SYMBOLS.intern::<str, _>(text, Box::from))
    }

    pub fn as_str(self) -> &'static str {
        self.0.get()
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Symbol {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
