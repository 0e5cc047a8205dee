//! The buffer in which each thread receives text from the runtime.

use alloc::boxed::Box;
use alloc::string::String;
use core::ffi::c_void;

use super::threads::PerThread;

fn buffer() -> *mut String {
    static BUFFER: PerThread = PerThread::new(drop_buffer);

    unsafe extern "C" fn drop_buffer(buffer: *mut c_void) {
        // SAFETY: only boxed strings are stored there.
        drop(unsafe { Box::from_raw(buffer.cast::<String>()) });
    }

    let buffer = BUFFER.get::<String>();
    if buffer.is_null() { BUFFER.set(Box::into_raw(Box::default())) } else { buffer }
}

/// Replaces the text by what `write` appends to an empty one, and gives its length.
pub(super) fn make(write: impl FnOnce(&mut String)) -> usize {
    // SAFETY: only this thread has the buffer, and no `write` makes text itself.
    let text = unsafe { &mut *buffer() };
    text.clear();
    write(text);
    text.len()
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_result() -> *const u8 {
    // SAFETY: only this thread has the buffer.
    unsafe { &*buffer() }.as_ptr()
}
