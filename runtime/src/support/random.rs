//! The system's random numbers, fetched in batches because a system call costs far more than a number.

use alloc::vec::Vec;

use super::threads::Local;
use super::trap;

/// The most that `getentropy` gives at once.
const BATCH: usize = 256 / size_of::<u64>();

#[unsafe(no_mangle)]
pub extern "C" fn silo_random() -> u64 {
    static UNUSED: Local<Vec<u64>> = Local::new();
    // SAFETY: only this thread has the batch.
    let unused = unsafe { &mut *UNUSED.get() };
    loop {
        if let Some(number) = unused.pop() {
            return number;
        }
        unused.resize(BATCH, 0);
        // SAFETY: the batch has that many bytes, and any bits are a number.
        if unsafe { libc::getentropy(unused.as_mut_ptr().cast(), size_of_val(&unused[..])) } != 0 {
            trap::fail(None, b"the system has no random numbers");
        }
    }
}
