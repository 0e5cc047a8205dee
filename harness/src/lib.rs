//! Tools for finding out whether an optimisation is right, and what it is worth.

pub mod interpreter;
