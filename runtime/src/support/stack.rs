//! The stacks that a program runs on.
//!
//! The program starts on a large one. A destructor that finds little room left goes on to another, so a chain of any
//! length dies in the order that plain recursion gives.

use core::arch::naked_asm;
use core::ops::Range;
use core::{mem, ptr};

use super::abi::State;
use super::{reserve, trap};

const STACK_SIZE: usize = 128 << 20;
/// Generated code probes each page of a large frame, but C code may not.
const GUARD_SIZE: usize = 1 << 20;
const MOST_STACKS: usize = 32;

/// The stacks of one thread.
#[repr(C)]
pub(crate) struct Stacks {
    /// Where the frames of the one in use may lie.
    frames: Range<usize>,
    in_use: usize,
    /// The lowest address of each that the runtime has made, or zero.
    floors: [usize; MOST_STACKS],
}

impl Stacks {
    pub fn frames(&self) -> Range<usize> {
        self.frames.clone()
    }

    pub fn is_in_guard(&self, address: usize) -> bool {
        (self.frames.start.saturating_sub(GUARD_SIZE)..self.frames.start).contains(&address)
    }

    fn next(&mut self) -> Range<usize> {
        let Some(floor) = self.floors.get_mut(self.in_use) else { trap::fail(None, trap::STACK_OVERFLOW) };
        if *floor == 0 {
            let start = reserve(STACK_SIZE);
            // SAFETY: the mapping is fresh.
            unsafe { libc::mprotect(start.cast(), GUARD_SIZE, libc::PROT_NONE) };
            *floor = start as usize;
        }
        *floor + GUARD_SIZE..*floor + STACK_SIZE
    }
}

/// Makes `frames` the stack in use, and gives the one that was. Destructors leave a part for the `deinit`s they call.
fn switch(state: &mut State, frames: Range<usize>) -> Range<usize> {
    state.stack_limit = frames.start + frames.len() / 8;
    mem::replace(&mut state.stacks.frames, frames)
}

/// For a thread that C has started.
pub(super) fn adopt_own(state: &mut State) {
    let (mut start, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read only if they have been filled in.
    unsafe {
        let mut attributes = mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) == 0 {
            libc::pthread_attr_getstack(&attributes, &mut start, &mut size);
            libc::pthread_attr_destroy(&mut attributes);
        }
    }
    switch(state, start as usize..start as usize + size);
}

/// # Safety
/// `state` is this thread's, and `function` may be called with `argument`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_call_on_new_stack(
    state: *mut State,
    function: unsafe extern "C" fn(*mut u8),
    argument: *mut u8,
) {
    // SAFETY: nothing else runs on that stack, and no reference to the state lasts over the call.
    unsafe {
        let frames = (*state).stacks.next();
        let outer = switch(&mut *state, frames.clone());
        (*state).stacks.in_use += 1;
        call_with_stack(argument, function, frames.end);
        (*state).stacks.in_use -= 1;
        switch(&mut *state, outer);
    }
}

// SAFETY: the body keeps the C convention: it restores `rsp` and `rbp`, and touches no other register.
#[unsafe(naked)]
unsafe extern "C" fn call_with_stack(argument: *mut u8, function: unsafe extern "C" fn(*mut u8), top: usize) {
    naked_asm!("push rbp", "mov rbp, rsp", "mov rsp, rdx", "call rsi", "leave", "ret")
}
