//! Starts and ends a program.

use core::ffi::{CStr, c_char, c_int};
use core::ptr;
use core::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed};

use super::abi::{Program, State};
use super::io::{format_error, silo_flush};
use super::stack::silo_call_on_new_stack;
use super::{allocator, exclusivity, profile, result, threads, trap, unicode};

static RUNNING: AtomicPtr<Program> = AtomicPtr::new(ptr::null_mut());
static ARGUMENTS: AtomicPtr<*const c_char> = AtomicPtr::new(ptr::null_mut());
static ARGUMENT_COUNT: AtomicUsize = AtomicUsize::new(0);

pub(super) fn running() -> Option<&'static Program> {
    // SAFETY: `silo_run` keeps it set only while the program is there.
    unsafe { RUNNING.load(Relaxed).as_ref() }
}

/// Gives `CommandLine` its arguments.
///
/// # Safety
/// `arguments` holds `count` C strings, for as long as a program may ask for them.
pub unsafe fn set_arguments(count: usize, arguments: *const *const c_char) {
    ARGUMENTS.store(arguments.cast_mut(), Relaxed);
    ARGUMENT_COUNT.store(count, Relaxed);
}

/// Runs a program, and gives its exit status.
///
/// # Safety
/// The compiler made `program`, no other is running, and the arguments are as for C's `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_run(count: c_int, arguments: *const *const c_char, program: &Program) -> c_int {
    allocator::prepare();
    RUNNING.store(ptr::from_ref(program).cast_mut(), Relaxed);
    // SAFETY: by the contract above.
    unsafe {
        set_arguments(count as usize, arguments);
        exclusivity::prepare(&mut *threads::STATE.set(program.state));
        trap::with_handler(|| silo_call_on_new_stack(program.state, program.entry, ptr::null_mut()));
    }
    finish();
    threads::STATE.set::<State>(ptr::null_mut());
    RUNNING.store(ptr::null_mut(), Relaxed);
    0
}

fn finish() {
    silo_flush();
    if let Some(program) = running().filter(|program| program.reports_counts != 0) {
        profile::report();
        // SAFETY: no generated code is running.
        let state = unsafe { &*program.state };
        let (retains, releases, allocations) = (state.retains, state.releases, state.allocations);
        format_error(format_args!("{{\"retains\":{retains},\"releases\":{releases},\"allocations\":{allocations}}}\n"));
    }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn silo_exit(status: c_int) -> ! {
    finish();
    // SAFETY: it only ends the process.
    unsafe { libc::exit(status) }
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn silo_argument_count() -> usize {
    ARGUMENT_COUNT.load(Relaxed)
}

#[unsafe(no_mangle)]
pub(crate) extern "C" fn silo_argument(index: usize) -> usize {
    // SAFETY: the index is among the strings that `set_arguments` was given.
    let argument =
        (index < silo_argument_count()).then(|| unsafe { CStr::from_ptr(*ARGUMENTS.load(Relaxed).add(index)) });
    result::make(|text| unicode::append_repaired(text, argument.unwrap_or_default().to_bytes()))
}
