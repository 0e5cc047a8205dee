//! Facts that several passes share.

mod call_graph;
mod summaries;

pub use call_graph::{CallGraph, direct_callee, referenced_functions};
pub use summaries::{Region, Regions, SideEffects, Summaries};
