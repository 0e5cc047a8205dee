//! The `silo` command.

use mimalloc::{MiMalloc, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Runs before `main`, because Rust's start-up code already allocates.
#[used]
#[unsafe(link_section = ".init_array")]
static CONFIGURE_ALLOCATOR: extern "C" fn() = reserve_in_small_steps;

/// The default step is a gigabyte, which leaves `silo run` no room under a limit on address space.
extern "C" fn reserve_in_small_steps() {
    const STEP_KIB: std::ffi::c_long = 128 << 10;
    // SAFETY: options may be set while there is only one thread.
    unsafe { sys::mi_option_set(sys::mi_option_arena_reserve, STEP_KIB) };
}

fn main() -> std::process::ExitCode {
    silo::command::main(&[])
}
