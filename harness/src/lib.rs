//! Tools for finding out whether an optimisation is right, and what it is worth.
//!
//! | module | job |
//! | --- | --- |
//! | [`interpreter`] | runs a module, and checks every use of memory and every count |
//! | [`behaviour`] | says what must stay the same when a program is optimised |
//! | [`validate`] | finds the rewrite that changes it |
//! | [`fuzz`] | holds the compiler against the interpreter, on random programs |
//! | [`reduce`] | shrinks a module while it stays interesting |
//! | [`profile`] | counts what each line retains, and says why |
//! | [`compare`] | measures programs under several pipelines |
//! | [`journey`] | shows one function after each pass |
//! | [`process`] | runs built programs and other commands |

pub mod behaviour;
pub mod compare;
pub mod fuzz;
pub mod interpreter;
pub mod journey;
pub mod process;
pub mod profile;
pub mod reduce;
mod report;
pub mod validate;
