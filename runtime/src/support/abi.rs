//! The structures that generated code and the runtime share.

use core::ffi::c_char;

use super::stack::Stacks;

/// Objects of up to this many bytes come from free lists, and larger ones from `malloc`.
pub const LARGEST_SMALL_OBJECT: usize = 512;

/// The count in the header of an object that is never freed: the middle of the range.
pub const IMMORTAL_HEADER: i64 = i64::MIN;

/// The exit status after a trap: what a shell reports for an illegal instruction.
pub const TRAP_STATUS: i32 = 132;

/// What the checks that no instruction has words for say when they fail, in native code and in the interpreter alike.
pub mod messages {
    pub const CONFLICTING_ACCESS: &str = "Simultaneous accesses, but modification requires exclusive access";
    pub const DEAD_UNOWNED: &str = "Attempted to read an unowned reference but the object was already deallocated";
    /// The target's name follows, in single quotes.
    pub const FAILED_CAST: &str = "Could not cast value to";
    pub const OUT_OF_MEMORY: &str = "out of memory";
    pub const OVERFLOW: &str = "arithmetic overflow";
}

/// All that changes while a program runs. It starts zeroed. The main thread's lies among the program's globals,
/// and has the message and the counters for all threads.
#[repr(C)]
pub struct State {
    /// The list of free blocks of `n` bytes is at byte offset `n`. The first word of a block links to the next.
    pub free_lists: [*mut u8; LARGEST_SMALL_OBJECT / 8 + 1],
    /// The error that is being thrown, or null. It is set only between `throw` and the `try_apply` that takes it.
    pub error: *mut u8,
    /// A destructor that starts below this address moves to a new stack.
    pub stack_limit: usize,
    /// The latest open dynamic access: twice its address, plus 1 to modify. Earlier ones lie below it, down to a zero.
    pub access_top: *mut usize,
    /// The text for a trap whose site has [`Site::MESSAGE_IN_STATE`].
    pub message: *const u8,
    pub message_length: usize,
    pub retains: u64,
    pub releases: u64,
    pub allocations: u64,
    /// Memory that no free list has been given yet.
    pub(crate) unused_start: usize,
    pub(crate) unused_end: usize,
    pub(crate) stacks: Stacks,
    pub(crate) next_retired: *mut State,
}

/// What a program's `main` hands to `silo_run`.
#[repr(C)]
pub struct Program {
    pub state: *mut State,
    pub entry: unsafe extern "C" fn(*mut u8),
    /// Whether to print the counters of [`State`] at exit.
    pub reports_counts: usize,
    pub functions: *const FunctionSites,
    pub function_count: usize,
    pub sites: *const Site,
    /// The strings that sites refer to by offset. Each ends in a zero byte.
    pub strings: *const c_char,
}

/// One function's code, and its range of [`Program::sites`].
#[repr(C)]
pub struct FunctionSites {
    pub code: usize,
    pub code_size: usize,
    pub first_site: usize,
    pub site_count: usize,
}

/// An instruction that traps, or the last byte of a call.
#[repr(C)]
pub struct Site {
    /// From the start of the function.
    pub offset: u32,
    pub message: u32,
    pub file: u32,
    /// Zero unless the user wrote this code.
    pub line: u32,
}

impl Site {
    pub const MESSAGE_IN_STATE: u32 = u32::MAX;
}
