//! Standard input and output, through C's streams so that they keep their order with what C code prints.

use core::fmt::{self, Write};
use core::ptr;

use super::{bytes, result, unicode};

unsafe extern "C" {
    static stdin: *mut libc::FILE;
    static stdout: *mut libc::FILE;
}

/// # Safety
/// `start` points to `count` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_write(start: *const u8, count: usize) {
    // SAFETY: by the contract above.
    unsafe { libc::fwrite(start.cast(), 1, count, stdout) };
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_flush() {
    // SAFETY: the stream is open.
    unsafe { libc::fflush(stdout) };
}

/// # Safety
/// `start` points to `count` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_write_error(start: *const u8, count: usize) {
    // SAFETY: by the contract above.
    write_error(unsafe { bytes(start, count) });
}

/// Flushes the standard output first. It allocates nothing, so a signal handler may call it.
pub(super) fn write_error(mut text: &[u8]) {
    silo_flush();
    while !text.is_empty() {
        // SAFETY: the slice has that length.
        match unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) } {
            written @ 1.. => text = &text[written as usize..],
            _ => return,
        }
    }
}

pub(super) fn format_error(text: fmt::Arguments<'_>) {
    struct StandardError;

    impl Write for StandardError {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            write_error(text.as_bytes());
            Ok(())
        }
    }

    // The writer never fails.
    _ = StandardError.write_fmt(text);
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_read_line() -> usize {
    let (mut line, mut capacity) = (ptr::null_mut(), 0);
    // SAFETY: `getline` allocates the line, and gives its length or else -1.
    unsafe {
        let length = libc::getline(&mut line, &mut capacity, stdin).max(0) as usize;
        let made = result::make(|text| unicode::append_repaired(text, bytes(line.cast(), length)));
        libc::free(line.cast());
        made
    }
}
