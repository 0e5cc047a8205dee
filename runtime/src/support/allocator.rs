//! The allocator's slow paths. Generated code pushes and pops the free lists of [`State`] itself.
//!
//! Sizes are multiples of eight, and the caller knows an object's size when it frees it.

use super::abi::State;
use super::{reserve, trap};

/// How many bytes a free list is given at a time.
const BATCH: usize = 4096;
const HUGE_PAGE: usize = 2 << 20;
/// The first region has small pages, so that a small program stays small.
const FIRST_REGION: usize = 1 << 20;
const LATER_REGION: usize = 64 << 20;
/// A block of this size has a mapping of its own.
const LARGE_BLOCK: usize = 4 << 20;
const MOST_UNUSED_HEAP: usize = 64 << 20;

/// Stops `malloc` from handing memory back that the next array would only fault in again.
pub(super) fn prepare() {
    // SAFETY: these only tune `malloc`.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BLOCK as _);
        libc::mallopt(libc::M_TRIM_THRESHOLD, MOST_UNUSED_HEAP as _);
    }
}

/// Fills the empty free list for blocks of `size` bytes, in address order.
#[unsafe(no_mangle)]
pub extern "C" fn silo_refill(state: &mut State, size: usize) {
    let length = BATCH / size * size;
    if state.unused_end - state.unused_start < length {
        add_region(state);
    }
    let start = state.unused_start;
    state.unused_start += length;
    state.free_lists[size / 8] = start as *mut u8;
    // The last block's link is already zero.
    for block in (start..start + length - size).step_by(size) {
        // SAFETY: the block is within the region, and nothing else uses it yet.
        unsafe { *(block as *mut usize) = block + size };
    }
}

fn add_region(state: &mut State) {
    let size = if state.unused_end == 0 { FIRST_REGION } else { LATER_REGION };
    let start = reserve(size);
    prefer_huge_pages(start, size);
    (state.unused_start, state.unused_end) = (start as usize, start as usize + size);
}

/// One fault then maps 512 pages, and the object graph takes fewer TLB entries.
fn prefer_huge_pages(start: *mut u8, size: usize) {
    let first = (start as usize).next_multiple_of(HUGE_PAGE);
    let end = (start as usize + size) / HUGE_PAGE * HUGE_PAGE;
    if first < end {
        // SAFETY: advice changes no content. If the kernel refuses it, the pages stay small.
        unsafe { libc::madvise(first as *mut _, end - first, libc::MADV_HUGEPAGE) };
    }
}

/// A block for `free`.
#[unsafe(no_mangle)]
pub extern "C" fn silo_allocate(size: usize) -> *mut u8 {
    // SAFETY: any size may be asked for.
    let block = unsafe { libc::malloc(size) }.cast::<u8>();
    if block.is_null() {
        trap::out_of_memory();
    }
    if size >= LARGE_BLOCK {
        prefer_huge_pages(block, size);
    }
    block
}
