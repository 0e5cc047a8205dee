//! The buffer in which each thread receives text from the runtime.

use alloc::string::String;

use super::threads::Local;

static BUFFER: Local<String> = Local::new();

/// Replaces the text by what `write` appends to an empty one, and gives its length.
pub(super) fn make(write: impl FnOnce(&mut String)) -> usize {
    // SAFETY: only this thread has the buffer, and no `write` makes text itself.
    let text = unsafe { &mut *BUFFER.get() };
    text.clear();
    write(text);
    text.len()
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_result() -> *const u8 {
    // SAFETY: only this thread has the buffer.
    unsafe { &*BUFFER.get() }.as_ptr()
}
