//! The passes that every program goes through, each of which removes a feature of the IR.

pub mod coroutines;
pub mod ownership;
