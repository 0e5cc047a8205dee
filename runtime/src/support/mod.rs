//! The runtime itself, on `core`, `alloc` and the C library.
//!
//! The standard library declares the functions that it calls in `Runtime.swift`. Text is passed as a pointer and a
//! length, and is returned in the [`result`] buffer.

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("Silo supports only x86-64 Linux");

pub mod abi;
pub(crate) mod allocator;
pub(crate) mod exclusivity;
pub(crate) mod io;
pub(crate) mod leak_check;
pub(crate) mod numbers;
pub mod process;
pub(crate) mod profile;
pub(crate) mod random;
pub(crate) mod result;
pub(crate) mod stack;
pub(crate) mod text;
pub(crate) mod threads;
pub(crate) mod trap;
pub(crate) mod unicode;

/// # Safety
/// Unless `count` is zero, `start` points to that many bytes, which do not change while the slice lives.
unsafe fn bytes<'a>(start: *const u8, count: usize) -> &'a [u8] {
    // SAFETY: by the contract above.
    if count == 0 { &[] } else { unsafe { core::slice::from_raw_parts(start, count) } }
}

/// Zeroed pages that cost nothing until they are touched.
fn reserve(size: usize) -> *mut u8 {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a fresh anonymous mapping disturbs nothing.
    let start = unsafe { libc::mmap(core::ptr::null_mut(), size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
    if start == libc::MAP_FAILED { trap::out_of_memory() } else { start.cast() }
}
