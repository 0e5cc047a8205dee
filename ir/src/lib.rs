//! Silo's intermediate representation: typed SSA with ownership, spelled as Swift's SIL.
//!
//! A [`Module`] holds [`Declarations`], globals, method tables and [`Function`]s. Each function owns its storage, so
//! it can move to a thread, and refers to everything outside itself by interned [`Symbol`]s and [`Type`]s.

pub mod analysis;
mod builder;
mod declarations;
mod diagnostic;
pub mod failure;
mod function;
mod instruction;
mod intern;
pub mod layout;
mod location;
mod module;
mod source;
mod symbol;
pub mod text;
mod types;
pub mod verify;

pub use builder::{Builder, Position};
pub use declarations::{
    Case, Class, Conformance, Declarations, Field, Nominal, NominalKind, Protocol, Scalar, TypeClass, Witness,
};
pub use diagnostic::{Diagnostic, Severity};
pub use function::{Block, Definition, Function, FunctionAttributes, Inst, InstData, Value, ValueData};
pub use instruction::*;
pub use location::Location;
pub use module::{Dialect, Global, Module, Stage, StaticWord, VTable};
pub use source::{FileId, SourceFile, SourceMap, Span};
pub use symbol::Symbol;
pub use types::*;

/// An insertion-ordered map, so that iteration never depends on a hash.
pub type OrderedMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
/// An insertion-ordered set.
pub type OrderedSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
