//! Says what the compiler was doing when it panicked.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Does some work, and gives the message of any panic in it.
pub fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or("a panic").to_owned(),
    })
}

/// Does some work. The message of any panic in it gets one more line: "while" and the activity.
pub fn during<T>(activity: impl Display, work: impl FnOnce() -> T) -> T {
    caught(work).unwrap_or_else(|message| resume_unwind(Box::new(format!("{message}\nwhile {activity}"))))
}
