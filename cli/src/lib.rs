//! Silo as a library: a [`Compiler`] that drives the stages, and the [`command`] that is built on it.
//!
//! ```
//! use silo::ir::Stage;
//! use silo::{Compiler, Language, Options};
//!
//! let mut compiler = Compiler::new(Options::default());
//! compiler.add_text("empty.sil", Language::Sil, "silo_version 1\nsil [ossa] @main : $() -> () { return undef }");
//! let module = compiler.compile(Stage::Lowered)?;
//! assert!(module.is_closed());
//! # Ok::<(), silo::Error>(())
//! ```

pub mod command;
mod compiler;
mod error;
mod input;
mod threads;

pub use compiler::{Compiler, Generics, Options, Sizes, Timings};
pub use error::{Error, Result};
pub use input::Language;
pub use threads::on_threads;
pub use {silo_codegen as codegen, silo_harness as harness, silo_ir as ir, silo_opt as opt};
