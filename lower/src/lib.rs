//! Silo's Swift front end and standard library.

pub mod emit;
pub mod flow;
pub mod syntax;
pub mod typed;
