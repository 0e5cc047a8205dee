//! The crate root of the runtime that executables are linked with: `support`, without Rust's standard library.

#![no_std]

extern crate alloc;

pub mod support;

use core::alloc::{GlobalAlloc, Layout};

struct Malloc;

// SAFETY: `malloc` aligns to 16 bytes, which is more than anything in the runtime asks for.
unsafe impl GlobalAlloc for Malloc {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: any size may be asked for.
        unsafe { libc::malloc(layout.size()).cast() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block came from `alloc`.
        unsafe { libc::free(block.cast()) }
    }
}

#[global_allocator]
static ALLOCATOR: Malloc = Malloc;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    support::trap::fail(None, b"the runtime failed")
}

/// The precompiled `core` and `alloc` refer to this and the next, though nothing unwinds.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}

#[unsafe(export_name = "_Unwind_Resume")]
extern "C" fn unwind_resume() {}
