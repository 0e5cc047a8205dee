//! Shares a program's counts out among the rows of a profile.
//!
//! `silo profile` makes the program say which row it is in before each instruction that may count. Whatever has been
//! counted since it last did so goes to the row that it then named. A profiled program has one thread.

use alloc::vec::Vec;

use super::abi::{IMMORTAL_HEADER, State};
use super::io::format_error;
use super::process;

/// Retains, releases, allocations, copy-on-write copies and type tests.
type Row = [u64; 5];
const COPIES: usize = 3;
const TYPE_TESTS: usize = 4;

struct Profile {
    rows: Vec<Row>,
    current: usize,
    /// The counters of [`State`], as far as they have been shared out.
    shared: [u64; 3],
}

fn with_profile<T>(update: impl FnOnce(&mut Profile, &State) -> T) -> Option<T> {
    static mut PROFILE: Profile = Profile { rows: Vec::new(), current: 0, shared: [0; 3] };
    let (profile, state) = (&raw mut PROFILE, process::running()?.state);
    // SAFETY: the one thread is here, so nothing else uses either, and no `update` comes back here.
    Some(unsafe { update(&mut *profile, &*state) })
}

impl Profile {
    fn row(&mut self) -> &mut Row {
        if self.current >= self.rows.len() {
            self.rows.resize(self.current + 1, Row::default());
        }
        &mut self.rows[self.current]
    }

    fn share_out(&mut self, state: &State) {
        let counted = [state.retains, state.releases, state.allocations];
        let shared = core::mem::replace(&mut self.shared, counted);
        let row = self.row();
        (0..counted.len()).for_each(|column| row[column] += counted[column] - shared[column]);
    }
}

/// Gives the row that the program was in.
#[unsafe(no_mangle)]
pub extern "C" fn silo_profile_enter(row: usize) -> usize {
    let switch = |profile: &mut Profile, state: &State| {
        profile.share_out(state);
        core::mem::replace(&mut profile.current, row)
    };
    with_profile(switch).unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_profile_type_test() {
    with_profile(|profile, _| profile.row()[TYPE_TESTS] += 1);
}

/// Notes a copy if the object that was tested is shared. The empty buffer has nothing to copy.
///
/// # Safety
/// `object` points to a header, unless it is too small to be an address as a signed number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_profile_uniqueness(is_unique: usize, object: isize, least_address: isize) {
    // SAFETY: by the contract above.
    let header = (is_unique == 0 && object >= least_address).then(|| unsafe { *(object as *const i64) });
    if header.is_some_and(|header| header.unsigned_abs() < IMMORTAL_HEADER.unsigned_abs() / 2) {
        with_profile(|profile, _| profile.row()[COPIES] += 1);
    }
}

/// Prints the rows as one line of JSON, if the program has named any.
pub(super) fn report() {
    with_profile(|profile, state| {
        if !profile.rows.is_empty() {
            profile.share_out(state);
            format_error(format_args!("\n{:?}\n", profile.rows));
        }
    });
}
