//! A checked program, as flow checking and emission see it: every name resolved, every type known and every
//! conversion explicit. Neither of them sees the syntax tree.
//!
//! Types are the IR's. A generic parameter is `Param(i)` in the [`GenericScope`] of the declaration that mentions it,
//! and `Self` in a protocol or its extension is `Param(0)`.

mod body;
mod captures;
mod declarations;
mod expression;
mod walk;

use silo_ir::{Diagnostic, SourceMap, Symbol, Type};

pub use body::*;
pub use captures::Captures;
pub use declarations::*;
pub use expression::*;
pub use walk::Node;

/// Answers are worked out when they are first asked for, so the library costs only what a program reaches.
pub trait Program: Sync {
    fn sources(&self) -> &SourceMap;

    /// A struct, enum, class or protocol, by the name that types use for it.
    fn nominal(&self, name: Symbol) -> &Nominal;

    /// `None` unless the type is an enum.
    fn cases(&self, ty: Type) -> Option<&[silo_ir::Case]>;

    fn func(&self, id: FuncId) -> &Func;

    fn storage(&self, id: StorageId) -> &Storage;

    /// What a variable's [`BodyId::Initial`] gives.
    fn initial_type(&self, id: StorageId) -> Type {
        let type_of = |&variable: &StorageId| self.storage(variable).header.result;
        match &self.storage(id).declared_together[..] {
            [only] => type_of(only),
            several => Type::tuple(several.iter().map(type_of)),
        }
    }

    /// The bodies that the user wrote, which are all checked whether or not they run.
    fn user_bodies(&self) -> Vec<BodyId>;

    /// Checks a body. Each call does the work again.
    fn body(&self, id: BodyId) -> Result<Body, Vec<Diagnostic>>;

    /// The protocols that a nominal type itself conforms to, with those that they inherit.
    fn protocols_of(&self, nominal: Symbol) -> Vec<Symbol>;

    fn conformance(&self, nominal: Symbol, protocol: Symbol) -> Conformance;

    /// What meets a protocol's requirement for a nominal type that itself conforms.
    fn witness(&self, nominal: Symbol, requirement: Member) -> Result<Witness, Diagnostic>;

    /// The one global function of the standard library with this base name.
    fn library_function(&self, name: &str) -> FuncId;

    /// Replaces `Param(i)` by `args[i]` and resolves the associated types of nominal types.
    fn substitute(&self, ty: Type, args: &[Type]) -> Type;

    /// Replaces each opaque result type (`some P`) by the type behind it. The IR must see only revealed types.
    fn reveal(&self, ty: Type) -> Type;
}
