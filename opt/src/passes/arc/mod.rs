//! The passes that remove retains, releases and allocations. `docs/ownership.md` shows how they work together.

pub mod borrow;
pub mod constants;
pub mod conventions;
pub mod counts;
pub mod elements;
pub mod forward;
mod lifetimes;
mod parts;
pub mod stack;
pub mod take_apart;
pub mod take_loads;
