//! What programs compiled by Silo call at run time.
//!
//! Everything is in `support`, which is compiled twice: into the compiler, for the JIT and the interpreter, and under
//! `standalone.rs` into [`OBJECT`], for executables.

extern crate alloc;

mod support;

pub use support::abi;
pub use support::process::set_arguments;
use support::{
    allocator, exclusivity, io, leak_check, numbers, process, profile, random, result, stack, text, threads, unicode,
};

/// The runtime as a relocatable object file, which needs only the C library.
pub const OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.o"));

macro_rules! symbols {
    ($($module:ident: $($function:ident)+;)+) => {
        /// The address of one of the runtime's C functions in this process.
        pub fn symbol(name: &str) -> Option<*const u8> {
            match name {
                $($(stringify!($function) => Some($module::$function as *const u8),)+)+
                _ => None,
            }
        }
    };
}

symbols! {
    allocator: silo_allocate silo_refill;
    exclusivity: silo_end_buried_access;
    io: silo_write silo_write_error silo_flush silo_read_line;
    leak_check: silo_untag_at_exit silo_list_block silo_allocate_listed silo_free_listed;
    numbers: silo_describe_integer silo_describe_double silo_describe_float silo_parse_double silo_parse_float
        silo_format_integer silo_format_double silo_divide_wide;
    process: silo_run silo_exit silo_argument_count silo_argument;
    profile: silo_profile_enter silo_profile_type_test silo_profile_uniqueness;
    random: silo_random;
    result: silo_result;
    stack: silo_call_on_new_stack;
    text: silo_quote silo_hash_text silo_intern;
    threads: silo_thread_state;
    unicode: silo_first_grapheme silo_last_grapheme silo_count_graphemes silo_compare_normalized silo_is_normal
        silo_normalize silo_uppercase silo_lowercase silo_repair_utf8 silo_scalar_properties;
}
