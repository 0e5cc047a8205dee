//! The machine code that Cranelift cannot express, for x86-64.

use cranelift_codegen::binemit::Reloc;
use silo_ir::Symbol;
use silo_ir::layout::LEAST_ADDRESS;

use crate::emit::header;
use crate::item::{Contents, Count, Item, Job, Name, Preserving, Reference, Routine};

const CALL: u8 = 0xE8;
const JUMP: u8 = 0xE9;
/// The second bytes of conditional jumps.
const JUMP_IF_OVERFLOW: u8 = 0x80;
const JUMP_IF_CARRY: u8 = 0x82;
const JUMP_IF_NOT_ZERO: u8 = 0x85;
const PUSH: u8 = 0x50;
const POP: u8 = 0x58;
/// `rax`, `rcx`, `rdx`, `rsi`, `rdi` and `r8` to `r11`: what a callee may change. The stack stays aligned because one
/// is listed twice.
const SCRATCH_REGISTERS: [u8; 10] = [0, 0, 1, 2, 6, 7, 8, 9, 10, 11];
/// `rdi`, `rsi`, `rdx`, `rcx`, `r8` and `r9`, in each convention that Silo uses.
const ARGUMENT_REGISTERS: [u8; 6] = [7, 6, 2, 1, 8, 9];
const VECTOR_REGISTERS: u8 = 16;

#[derive(Default)]
struct Assembler {
    bytes: Vec<u8>,
    references: Vec<Reference>,
}

impl Assembler {
    fn branch(&mut self, opcode: u8, target: impl Into<Name>) {
        self.bytes.push(opcode);
        let offset = self.bytes.len() as u32;
        self.references.push(Reference { offset, kind: Reloc::X86CallPCRel4, target: target.into(), addend: -4 });
        self.bytes.extend([0; 4]);
    }

    fn push_or_pop(&mut self, opcode: u8, register: u8) {
        self.bytes.extend((register >= 8).then_some(0x41));
        self.bytes.push(opcode + register % 8);
    }

    /// `movsd` between each vector register and its word below `rbp`. No vector is live across a call.
    fn move_floats(&mut self, opcode: u8) {
        for register in 0..VECTOR_REGISTERS {
            self.bytes.push(0xF2);
            self.bytes.extend((register >= 8).then_some(0x44));
            self.bytes.extend([0x0F, opcode, 0x45 | (register % 8) << 3, (8 * (register + 1)).wrapping_neg()]);
        }
    }

    fn finish(self) -> Item {
        Item::new(Contents::Code(self.bytes), self.references)
    }
}

/// Cranelift's `PreserveAll` convention, around a routine that takes its arguments in registers. Cranelift's own
/// would always save the vector registers, and whole.
pub fn preserving(Preserving { routine, floats, result_at }: Preserving) -> Item {
    let mut code = Assembler::default();
    code.bytes.extend([0x55, 0x48, 0x89, 0xE5]); // push rbp; mov rbp, rsp
    if floats {
        code.bytes.extend([0x48, 0x83, 0xC4, 0x80]); // add rsp, -128
        code.move_floats(0x11);
    }
    SCRATCH_REGISTERS.iter().for_each(|&register| code.push_or_pop(PUSH, register));
    code.branch(CALL, routine);
    if let Some(position) = result_at {
        let register = ARGUMENT_REGISTERS[usize::from(position)];
        let depth = SCRATCH_REGISTERS.iter().rev().take_while(|&&saved| saved != register).count();
        code.bytes.extend([0x48, 0x8B, 0x4C, 0x24, 8 * depth as u8]); // mov rcx, [rsp + 8 * depth]
        code.bytes.extend([0x48, 0x89, 0x01]); // mov [rcx], rax
    }
    SCRATCH_REGISTERS.iter().rev().for_each(|&register| code.push_or_pop(POP, register));
    if floats {
        code.move_floats(0x10);
    }
    code.bytes.extend([0xC9, 0xC3]); // leave; ret
    code.finish()
}

/// Retains or releases a word that may point to nothing. Only the release of a last reference has to save registers.
pub fn count_word(count: Count) -> Item {
    const RETURN: u8 = 0xC3;
    let with_operand = |opcode: [u8; 3], operand: i64| [&opcode[..], &(operand as i32).to_le_bytes()].concat();
    let mut code = with_operand([0x48, 0x81, 0xFF], LEAST_ADDRESS as i64); // cmp rdi, LEAST_ADDRESS
    if count == Count::Retain {
        code.extend([0x7C, 7]); // jl to the return
        code.extend(with_operand([0x48, 0x81, 0x07], header::ONE)); // add [rdi], ONE
        code.push(RETURN);
        return Item::new(Contents::Code(code), Vec::new());
    }
    code.extend([0x7C, 16]); // jl to the return
    code.extend(with_operand([0x48, 0x81, 0x3F], 2 * header::ONE)); // cmp [rdi], 2 * ONE
    code.extend([0x72, 8]); // jb past the return
    code.extend(with_operand([0x48, 0x81, 0x2F], header::ONE)); // sub [rdi], ONE
    code.push(RETURN);
    let destroy = Preserving { routine: Routine::AnyObject(Job::Destroy), floats: true, result_at: None };
    let mut code = Assembler { bytes: code, references: Vec::new() };
    code.branch(JUMP, Name::Preserving(destroy));
    code.finish()
}

/// A variadic callee reads from `al` an upper bound on the vector registers that hold arguments.
pub fn variadic(function: Symbol) -> Item {
    let mut code = Assembler::default();
    code.bytes.extend([0xB8, 8, 0, 0, 0]); // mov eax, 8
    code.branch(JUMP, Routine::Import(function));
    code.finish()
}

/// A jump that reaches any address.
pub fn far_jump(address: *const u8) -> Vec<u8> {
    [&[0xFF, 0x25, 0, 0, 0, 0][..], &(address as u64).to_le_bytes()].concat() // jmp [rip]
}

/// Turns the `mov rsp, rbp` of some code that ends in `mov rsp, rbp; pop rbp` and a return or a jump into a `nop`.
pub fn keep_stack_pointer(code: &mut [u8]) {
    const LONGEST_EXIT: usize = 5;
    let tail = code.len().saturating_sub(4 + LONGEST_EXIT);
    if let Some(start) = code[tail..].windows(4).rposition(|bytes| bytes == [0x48, 0x89, 0xEC, POP + 5]) {
        code[tail + start..][..3].copy_from_slice(&[0x0F, 0x1F, 0]);
    }
}

/// Where each long conditional jump to one of these rising offsets starts, with the index of its target.
fn jumps_to(code: &[u8], opcode: u8, targets: &[u32]) -> Vec<(usize, usize)> {
    let jump_at = |start: usize| {
        let &[0x0F, found, a, b, c, d] = code.get(start..start + 6)? else { return None };
        let target = (start as u32 + 6).wrapping_add(u32::from_le_bytes([a, b, c, d]));
        Some((start, targets.binary_search(&target).ok().filter(|_| found == opcode)?))
    };
    (0..targets.last().map_or(0, |&last| last as usize)).filter_map(jump_at).collect()
}

/// Turns the `jb` to each of these rising offsets into a `jo`. Fails unless there is exactly one for each.
pub fn test_overflow_for_carry(code: &mut [u8], targets: &[u32]) -> bool {
    let mut jumps = jumps_to(code, JUMP_IF_CARRY, targets);
    jumps.iter().for_each(|&(start, _)| code[start + 1] = JUMP_IF_OVERFLOW);
    jumps.sort_by_key(|&(_, index)| index);
    jumps.into_iter().map(|(_, index)| index).eq(0..targets.len())
}

/// Turns `seto; test; jne` to these offsets into `nop; jo`, wherever the three stand together.
pub fn jump_on_overflow_flag(code: &mut [u8], targets: &[u32]) {
    for (start, _) in jumps_to(code, JUMP_IF_NOT_ZERO, targets) {
        let nop: &[u8] = match code[..start] {
            [.., 0x0F, 0x90, 0xC0..=0xC3, 0x84, 0xC0..=0xFF] => &[0x0F, 0x1F, 0x44, 0, 0],
            [.., 0x40 | 0x41, 0x0F, 0x90, 0xC0..=0xC7, 0x40 | 0x45, 0x84, 0xC0..=0xFF] => {
                &[0x0F, 0x1F, 0x80, 0, 0, 0, 0]
            }
            _ => continue,
        };
        code[start - nop.len()..start].copy_from_slice(nop);
        code[start + 1] = JUMP_IF_OVERFLOW;
    }
}
