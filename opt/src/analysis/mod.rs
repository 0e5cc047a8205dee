//! Facts that several passes share.

mod call_graph;
mod memory;
mod place;
mod reach;
mod summaries;

pub use call_graph::{CallGraph, direct_callee, referenced_functions};
pub use memory::{Memory, is_payload_box};
pub use place::{Access, Base, Place, Region, Step, for_each_access, released_type};
pub use reach::Reach;
pub use summaries::{Regions, SideEffects, Summaries};
