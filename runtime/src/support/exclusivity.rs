//! The stack of open dynamic accesses. Generated code pushes, searches and pops it.

use super::abi::State;
use super::reserve;

/// Each open access has a frame behind it, so the call stack overflows first.
const CAPACITY: usize = 1 << 30;

pub(super) fn prepare(state: &mut State) {
    state.access_base = reserve(CAPACITY).cast();
    state.access_top = state.access_base;
}

/// Ends an access that is not the latest to have begun.
#[unsafe(no_mangle)]
pub extern "C" fn silo_end_buried_access(state: &mut State, address: usize) {
    // SAFETY: the words from the base up to the top are the open accesses.
    let open = unsafe {
        core::slice::from_raw_parts_mut(state.access_base, state.access_top.offset_from_unsigned(state.access_base))
    };
    if let Some(index) = open.iter().rposition(|entry| entry / 2 == address) {
        open.copy_within(index + 1.., index);
        state.access_top = state.access_top.wrapping_sub(1);
    }
}
