//! The word at the start of every object.
//!
//! ```text
//! 63            18 | 17    | 16       | 15        0
//!   strong count   | dying | in frame | type number
//! ```
//!
//! The count has more bits than there can be references, so a retain is one addition with no check.

use crate::types::TypeNumber;

/// The object's memory is part of a frame.
pub const IN_FRAME: i64 = 1 << 16;
/// The last strong reference has gone. Only weak references read it.
pub const DYING: i64 = 1 << 17;
/// One strong reference. A dying object keeps its last, so that `deinit` may retain and release it.
pub const ONE: i64 = 1 << 18;

/// The weak count is the word before the header. All strong references together hold one of its units.
pub const WEAK_COUNT: i32 = -8;

pub fn fresh(ty: TypeNumber) -> i64 {
    ONE | i64::from(ty.0)
}

pub fn immortal(ty: TypeNumber) -> i64 {
    silo_runtime::abi::IMMORTAL_HEADER | i64::from(ty.0)
}
