//! Takes the `mov rsp, rbp` out of each epilogue.
//!
//! Cranelift has just added the frame's size back to `rsp`, so the move changes nothing. But it makes the stack pointer
//! wait for `rbp`, which the last callee has popped from memory, and that slows a run of short calls by up to a fifth.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::ir::{Function, SourceLoc};

use crate::x86;

/// No function has so many sites. The ranges of machine code that have this one each end in an epilogue.
const EXIT: u32 = 1 << 31;

pub(super) fn mark(func: &mut Function) {
    let terminators = func.layout.blocks().filter_map(|block| func.layout.last_inst(block));
    for exit in terminators.filter(|&last| func.dfg.insts[last].opcode().is_return()).collect::<Vec<_>>() {
        func.set_srcloc(exit, SourceLoc::new(EXIT));
    }
}

pub(super) fn patch(code: &CompiledCode, bytes: &mut [u8]) {
    for range in code.buffer.get_srclocs_sorted().iter().filter(|range| range.loc.bits() == EXIT) {
        x86::keep_stack_pointer(&mut bytes[range.start as usize..range.end as usize]);
    }
}
