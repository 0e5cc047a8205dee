//! Facts that several passes share.

mod call_graph;
mod callee;
mod counter;
mod memory;
mod origins;
mod place;
mod reach;
mod scalars;
mod summaries;

pub use call_graph::{CallGraph, INLINED_EVERYWHERE, loop_membership, referenced_functions};
pub use callee::Callee;
pub use counter::{Counter, comparison_on_entry};
pub use memory::{Memory, is_payload_box};
pub use origins::{DynamicType, cast_operand, dynamic_type, known_case, maker, underlying};
pub use place::{Access, Base, Place, Region, Step, for_each_access, has_index, released_type};
pub use reach::Reach;
pub use scalars::{Integer, mirrored, opposite, wrapping_form};
pub use summaries::{Bounded, Regions, SideEffects, Summaries, tested_type};
