//! The buffer in which each thread receives text from the runtime.

use alloc::boxed::Box;
use alloc::string::String;
use core::ffi::c_void;

/// The standalone runtime has no `thread_local!`, so this uses a POSIX key.
fn buffer() -> *mut String {
    static mut ONCE: libc::pthread_once_t = libc::PTHREAD_ONCE_INIT;
    static mut KEY: libc::pthread_key_t = 0;

    extern "C" fn create_key() {
        // SAFETY: `pthread_once` runs this alone, before any thread reads the key.
        unsafe { libc::pthread_key_create(&raw mut KEY, Some(drop_buffer)) };
    }

    unsafe extern "C" fn drop_buffer(buffer: *mut c_void) {
        // SAFETY: the key holds only boxed strings.
        drop(unsafe { Box::from_raw(buffer.cast::<String>()) });
    }

    // SAFETY: the key is written once, before `pthread_once` returns.
    unsafe {
        libc::pthread_once(&raw mut ONCE, create_key);
        let mut buffer = libc::pthread_getspecific(KEY).cast::<String>();
        if buffer.is_null() {
            buffer = Box::into_raw(Box::default());
            libc::pthread_setspecific(KEY, buffer.cast());
        }
        buffer
    }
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
