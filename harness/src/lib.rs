//! Tools for finding out whether an optimisation is right, and what it is worth.
//!
//! | module | job |
//! | --- | --- |
//! | [`interpreter`] | runs a module, and checks every use of memory and every count |
//! | [`behaviour`] | says what must stay the same when a program is optimised |
//! | [`validate`] | finds the rewrite that changes it |
//! | [`fuzz`] | holds the compiler against the interpreter, on random programs |
//! | [`reduce`] | shrinks a module while it stays interesting |
//! | [`process`] | runs built programs and other commands |

pub mod behaviour;
pub mod fuzz;
pub mod interpreter;
pub mod process;
pub mod reduce;
pub mod validate;
