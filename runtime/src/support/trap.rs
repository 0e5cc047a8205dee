//! Says why and where a program stopped.
//!
//! A trap is one illegal instruction, so a check costs no code but its branch. The handler finds the message by the
//! instruction's address, and the user's line by walking the frames until a return address has one.

use core::ffi::{CStr, c_int, c_void};
use core::ops::Range;
use core::{iter, mem, ptr, slice};

use super::abi::{Program, Site, State, TRAP_STATUS, messages};
use super::io::{format_error, write_error};
use super::{bytes, process, reserve, threads};

pub(super) const STACK_OVERFLOW: &[u8] = b"stack overflow";
const SIGNALS: [c_int; 4] = [libc::SIGILL, libc::SIGFPE, libc::SIGSEGV, libc::SIGBUS];
const HANDLER_STACK_SIZE: usize = 256 << 10;

/// Flushes the output, prints the message and ends the process.
pub(crate) fn fail(place: Option<(&[u8], u32)>, message: &[u8]) -> ! {
    if let Some((file, line)) = place {
        write_error(file);
        format_error(format_args!(":{line}: "));
    }
    let separator: &[u8] = if message.is_empty() { b"" } else { b": " };
    [b"Fatal error", separator, message, b"\n"].into_iter().for_each(write_error);
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(TRAP_STATUS) }
}

pub(super) fn out_of_memory() -> ! {
    fail(None, messages::OUT_OF_MEMORY.as_bytes())
}

/// Runs `body` with the handler in place, on a stack of its own so that it can report an overflow.
pub(super) fn with_handler(body: impl FnOnce()) {
    let own_stack =
        libc::stack_t { ss_sp: reserve(HANDLER_STACK_SIZE).cast(), ss_flags: 0, ss_size: HANDLER_STACK_SIZE };
    // SAFETY: zero is valid for both C structs, and `handle` has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        let mut outer_stack = mem::zeroed();
        libc::sigaltstack(&own_stack, &mut outer_stack);
        let outer_actions = SIGNALS.map(|signal| {
            let mut outer = mem::zeroed();
            libc::sigaction(signal, &action, &mut outer);
            (signal, outer)
        });
        body();
        for (signal, outer) in outer_actions {
            libc::sigaction(signal, &outer, ptr::null_mut());
        }
        libc::sigaltstack(&outer_stack, ptr::null_mut());
        libc::munmap(own_stack.ss_sp, HANDLER_STACK_SIZE);
    }
}

extern "C" fn handle(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a `ucontext_t`, and gives an address with each of these signals.
    let (registers, address) =
        unsafe { ((*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs, info.si_addr() as usize) };
    let (pc, frame) = (registers[libc::REG_RIP as usize] as usize, registers[libc::REG_RBP as usize] as usize);
    let Some(program) = process::running() else { fail(None, b"the runtime failed") };
    // SAFETY: the state is this thread's, and the code that was using it will not go on.
    let stacks = unsafe { threads::STATE.get::<State>().as_ref() }.map(|state| &state.stacks);
    let message = match signal {
        libc::SIGILL => program.site(pc).map_or(&b"illegal instruction"[..], |site| program.message(site)),
        libc::SIGFPE => b"Division by zero, or one that overflows",
        _ if stacks.is_some_and(|stacks| stacks.is_in_guard(address)) => STACK_OVERFLOW,
        _ => b"invalid memory access",
    };
    let calls =
        return_addresses(frame, stacks.map_or(0..0, |stacks| stacks.frames())).map(|address| address.wrapping_sub(1));
    let site = iter::once(pc).chain(calls).find_map(|pc| program.site(pc).filter(|site| site.line != 0));
    fail(site.map(|site| (program.string(site.file), site.line)), message)
}

/// Follows the frame pointers for as long as they rise within the stack, since C code need not keep one.
fn return_addresses(mut frame: usize, stack: Range<usize>) -> impl Iterator<Item = usize> {
    let mut unvisited = stack.start..stack.end.saturating_sub(8);
    iter::from_fn(move || {
        (unvisited.contains(&frame) && frame.is_multiple_of(8)).then(|| {
            // SAFETY: both words are within the stack.
            let [caller, return_address] = unsafe { *(frame as *const [usize; 2]) };
            unvisited.start = frame + 1;
            frame = caller;
            return_address
        })
    })
}

impl Program {
    fn site(&self, pc: usize) -> Option<&Site> {
        // SAFETY: the compiler wrote these tables with these lengths.
        let functions = unsafe { slice::from_raw_parts(self.functions, self.function_count) };
        let function = functions.iter().find(|function| pc.wrapping_sub(function.code) < function.code_size)?;
        // SAFETY: as above.
        let sites = unsafe { slice::from_raw_parts(self.sites.add(function.first_site), function.site_count) };
        sites.iter().find(|site| site.offset as usize == pc - function.code)
    }

    fn string(&self, offset: u32) -> &[u8] {
        // SAFETY: a site's offsets are those of strings that end in a zero byte.
        unsafe { CStr::from_ptr(self.strings.add(offset as usize)) }.to_bytes()
    }

    fn message(&self, site: &Site) -> &[u8] {
        match site.message {
            // SAFETY: the code at such a site has just stored its text there.
            Site::MESSAGE_IN_STATE => unsafe { bytes((*self.state).message, (*self.state).message_length) },
            offset => self.string(offset),
        }
    }
}
