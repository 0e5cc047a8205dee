//! The words that stand for the variants of small enums, and for flags.

use std::fmt;

use bitflags::Flags;

use crate::{
    AccessKind, CastConsumption, Enforcement, LoadQualifier, Ownership, ParameterConvention, Representation,
    ResultConvention, Stage, StoreQualifier, Strength,
};

pub(super) trait Keyword: Copy + PartialEq + 'static {
    /// A variant that is not here is written as nothing.
    const WORDS: &'static [(Self, &'static str)];

    fn word(self) -> Option<&'static str> {
        Self::WORDS.iter().find(|entry| entry.0 == self).map(|entry| entry.1)
    }

    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|entry| entry.1 == word).map(|entry| entry.0)
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.word().unwrap_or_default())
    }
}

macro_rules! keywords {
    ($($ty:ident { $($variant:ident $(($argument:expr))? $word:literal),* })*) => {
        $(impl Keyword for $ty {
            const WORDS: &'static [(Self, &'static str)] = &[$((Self::$variant $(($argument))?, $word)),*];
        })*
    };
}

keywords! {
    Stage { Raw "raw", Canonical "canonical", Lowered "lowered" }
    Ownership { None "@none", Owned "@owned", Guaranteed "@guaranteed", Unowned "@unowned" }
    LoadQualifier { Trivial "trivial", Copy "copy", Take "take" }
    StoreQualifier { Trivial "trivial", Init "init", Assign "assign" }
    AccessKind { Read "read", Modify "modify" }
    Enforcement { Static "static", Dynamic "dynamic" }
    CastConsumption { TakeAlways "take_always", TakeOnSuccess "take_on_success", CopyOnSuccess "copy_on_success" }
    Strength { Weak "@sil_weak", Unowned "@sil_unowned", Unmanaged "@sil_unmanaged" }
    ResultConvention { Owned "@owned", Out "@out" }
    ParameterConvention {
        Owned "@owned", Guaranteed "@guaranteed", In "@in", InGuaranteed "@in_guaranteed", Inout "@inout",
        InoutAliasable "@inout_aliasable"
    }
    Representation {
        Thin "thin", Method "method", C "c",
        Thick(ParameterConvention::Guaranteed) "@callee_guaranteed", Thick(ParameterConvention::Owned) "@callee_owned"
    }
}

/// How `open_existential_addr` spells its access.
pub(super) fn access_word(kind: AccessKind) -> &'static str {
    match kind {
        AccessKind::Read => "immutable_access",
        AccessKind::Modify => "mutable_access",
    }
}

/// A flag is written as its name in lower case, with the one exception that Swift makes.
fn flag_word(name: &str) -> String {
    if name == "NO_INLINE" { "noinline".into() } else { name.to_ascii_lowercase() }
}

pub(super) fn flag_words<F: Flags>(flags: F) -> impl Iterator<Item = String> {
    flags.iter_names().map(|(name, _)| flag_word(name))
}

pub(super) fn flag_from_word<F: Flags + Copy>(word: &str) -> Option<F> {
    F::FLAGS.iter().find(|flag| flag_word(flag.name()) == word).map(|flag| *flag.value())
}
