//! The stacks that a program runs on.
//!
//! The program starts on the first. A destructor that finds little room left goes on to the next, so a chain of any
//! length dies in the order that plain recursion gives.

use core::arch::naked_asm;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::abi::State;
use super::{reserve, trap};

const STACK_SIZE: usize = 128 << 20;
/// Generated code probes each page of a large frame, but C code may not.
const GUARD_SIZE: usize = 1 << 20;
/// What a destructor leaves for the `deinit` that it calls.
const DEINIT_HEADROOM: usize = 8 << 20;

/// The lowest address of each stack, or zero until it is needed.
static FLOORS: [AtomicUsize; 64] = [const { AtomicUsize::new(0) }; 64];
static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// # Safety
/// `state` is the running program's, and `function` may be called with `argument`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_call_on_new_stack(
    state: *mut State,
    function: unsafe extern "C" fn(*mut u8),
    argument: *mut u8,
) {
    let depth = IN_USE.load(Relaxed);
    let floor = floor(depth);
    IN_USE.store(depth + 1, Relaxed);
    // SAFETY: nothing else runs on that stack, and the rest is the caller's promise.
    unsafe {
        let outer = (&raw mut (*state).stack_limit).replace(floor + DEINIT_HEADROOM);
        call_with_stack(argument, function, floor + STACK_SIZE);
        (*state).stack_limit = outer;
    }
    IN_USE.store(depth, Relaxed);
}

fn floor(depth: usize) -> usize {
    let Some(floor) = FLOORS.get(depth) else { trap::fail(None, trap::STACK_OVERFLOW) };
    if floor.load(Relaxed) == 0 {
        let start = reserve(STACK_SIZE);
        // SAFETY: the mapping is fresh.
        unsafe { libc::mprotect(start.cast(), GUARD_SIZE, libc::PROT_NONE) };
        floor.store(start as usize, Relaxed);
    }
    floor.load(Relaxed)
}

// SAFETY: the body keeps the C convention: it restores `rsp` and `rbp`, and touches no other register.
#[unsafe(naked)]
unsafe extern "C" fn call_with_stack(argument: *mut u8, function: unsafe extern "C" fn(*mut u8), top: usize) {
    naked_asm!("push rbp", "mov rbp, rsp", "mov rsp, rdx", "call rsi", "leave", "ret")
}

pub(super) struct Bounds {
    pub guard: Range<usize>,
    pub frames: Range<usize>,
}

/// The stack in use, while a program runs.
pub(super) fn current() -> Option<Bounds> {
    let floor = FLOORS[IN_USE.load(Relaxed).checked_sub(1)?].load(Relaxed);
    Some(Bounds { guard: floor..floor + GUARD_SIZE, frames: floor + GUARD_SIZE..floor + STACK_SIZE })
}
