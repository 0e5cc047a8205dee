//! What declarations mean: their types, generic scopes, superclasses and conformances.

mod associated;
mod derive;
mod hierarchy;
mod members;
mod scopes;
mod types;
mod witness;

pub use derive::derive_conformances;
pub use members::{Signature, strength};
pub use scopes::walk_type;
pub use types::{Mode, TypeResolver, requirements_of};
