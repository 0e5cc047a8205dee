//! Facts about one function that the verifier and the passes share.
//!
//! Each analysis is a snapshot in flat tables, and none recurses, so a function of any shape is safe to analyse.
//! Only [`Liveness`] borrows the function: the others may be kept across edits that leave their facts true.

mod cfg;
mod coldness;
mod dependence;
mod dominators;
mod enclosing;
mod groups;
mod live_range;
mod liveness;
mod loops;
mod order;
mod uses;

pub use cfg::{Cfg, reachable_blocks};
pub use coldness::Coldness;
pub use dependence::{for_each_dependent, lending_operands, lets_escape, yielded_with, yielding_token};
pub use dominators::{Dominators, Frontiers};
pub use live_range::{Boundary, LiveRange};
pub use liveness::{Liveness, TransitiveUses};
pub use loops::{Loop, Loops};
pub use order::Order;
pub use uses::{User, Uses};
