//! Lets a leak checker follow tagged pointers, in a program that takes every object from `malloc`.
//!
//! Strings and enums keep bits in their pointers, so a checker would take what only they hold for lost. The blocks that
//! are alive and the globals are listed here, and those bits are cleared in all of them as the very last thing.

use alloc::collections::BTreeMap;
use core::cell::UnsafeCell;
use core::{mem, slice};

use super::allocator::silo_allocate;

/// The bits that an address from `malloc` can have. They also take an object back to the weak count in front of it.
const ADDRESS_BITS: usize = (1 << 47) - 16;

struct Blocks {
    lock: UnsafeCell<libc::pthread_mutex_t>,
    /// The size of each, by the complement of its address, so that the list itself keeps none alive.
    sizes: UnsafeCell<BTreeMap<usize, usize>>,
}

// SAFETY: only `with_sizes` reaches the map.
unsafe impl Sync for Blocks {}

fn with_sizes<T>(work: impl FnOnce(&mut BTreeMap<usize, usize>) -> T) -> T {
    static BLOCKS: Blocks =
        Blocks { lock: UnsafeCell::new(libc::PTHREAD_MUTEX_INITIALIZER), sizes: UnsafeCell::new(BTreeMap::new()) };
    // SAFETY: the lock is held while the map is borrowed.
    unsafe {
        libc::pthread_mutex_lock(BLOCKS.lock.get());
        let result = work(&mut *BLOCKS.sizes.get());
        libc::pthread_mutex_unlock(BLOCKS.lock.get());
        result
    }
}

/// Called first, so that any handler which the program registers runs earlier.
#[unsafe(no_mangle)]
pub extern "C" fn silo_untag_at_exit() {
    extern "C" fn untag() {
        for (hidden, size) in with_sizes(mem::take) {
            // SAFETY: the block is aligned and still allocated, and the program has ended.
            let words = unsafe { slice::from_raw_parts_mut(!hidden as *mut usize, size / 8) };
            words.iter_mut().for_each(|word| *word &= ADDRESS_BITS);
        }
    }
    // SAFETY: the handler is a plain function.
    unsafe { libc::atexit(untag) };
}

/// # Safety
/// `start` is aligned to a word, and its `size` bytes may be written until the exit or [`silo_free_listed`].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_list_block(start: *mut u8, size: usize) {
    with_sizes(|sizes| sizes.insert(!(start as usize), size));
}

#[unsafe(no_mangle)]
pub extern "C" fn silo_allocate_listed(size: usize) -> *mut u8 {
    let block = silo_allocate(size);
    // SAFETY: it has just been allocated with that size.
    unsafe { silo_list_block(block, size) };
    block
}

/// # Safety
/// `block` came from [`silo_allocate_listed`], and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn silo_free_listed(block: *mut u8) {
    with_sizes(|sizes| sizes.remove(&!(block as usize)));
    // SAFETY: by the contract above.
    unsafe { libc::free(block.cast()) };
}
