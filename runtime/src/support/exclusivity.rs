//! The stack of open dynamic accesses. Generated code pushes, searches and pops it.

use super::abi::State;
use super::reserve;

/// Each open access has a frame behind it, so the call stack overflows first.
const CAPACITY: usize = 256 << 20;

pub(super) fn prepare(state: &mut State) {
    state.access_top = reserve(CAPACITY).cast();
}

/// Ends an access that is not the latest to have begun.
///
/// # Safety
/// An access to `address` is open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_end_buried_access(state: &mut State, address: usize) {
    // SAFETY: the search stops at that access, which lies at or below the top.
    unsafe {
        let mut entry = state.access_top;
        while *entry / 2 != address {
            entry = entry.sub(1);
        }
        entry.copy_from(entry.add(1), state.access_top.offset_from_unsigned(entry));
        state.access_top = state.access_top.sub(1);
    }
}
