//! Silo's instantiation and optimisation passes.
//!
//! A [`Pipeline`] is a list of [`Pass`]es, taken from [`PASSES`] or written elsewhere. A function pass changes its
//! function through an [`Editor`], and asks its [`Context`] for leave before each rewrite.

pub mod analysis;
pub mod edit;
mod erase;
mod instantiate;
mod lowering;
mod manager;
mod passes;
mod pipelines;

pub use edit::Editor;
pub use erase::erase;
pub use instantiate::{InstantiationError, instantiate};
pub use manager::*;
pub use passes::PASSES;
pub use pipelines::OptLevel;
