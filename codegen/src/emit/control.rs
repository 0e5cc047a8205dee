//! Blocks, branches and loops.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder};
use cranelift_frontend::Switch;
use smallvec::SmallVec;

use super::{Address, Emitter, Register};
use crate::Result;

/// A `switch` with more cases than this uses a table or a search.
const MOST_COMPARISONS: usize = 3;

impl Emitter<'_> {
    pub fn block(&mut self) -> Block {
        if self.is_cold { self.cold_block() } else { self.builder.create_block() }
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    pub fn switch_to(&mut self, block: Block) {
        self.is_cold = self.builder.func.layout.is_cold(block);
        self.builder.switch_to_block(block);
    }

    pub fn jump(&mut self, block: Block, args: &[Register]) {
        self.ins().jump(block, &block_args(args));
    }

    pub fn branch(&mut self, condition: Register, on_true: Block, on_false: Block) {
        self.ins().brif(condition, on_true, &[], on_false, &[]);
    }

    /// Goes to `block` if the condition holds, and leaves the emitter where it does not.
    pub fn leave_if(&mut self, condition: Register, block: Block) {
        let rest = self.block();
        self.branch(condition, block, rest);
        self.switch_to(rest);
    }

    /// Runs `body` in `block` if the condition holds, and goes on either way.
    pub fn when(
        &mut self,
        condition: Register,
        block: Block,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let rest = self.block();
        self.branch(condition, block, rest);
        self.switch_to(block);
        body(self)?;
        self.jump(rest, &[]);
        self.switch_to(rest);
        Ok(())
    }

    /// The numbers are distinct, and within the unsigned range of the integer.
    pub fn switch(&mut self, integer: Register, cases: &[(u64, Block)], otherwise: Block) {
        match cases {
            [] => self.jump(otherwise, &[]),
            [earlier @ .., (last, block)] if cases.len() <= MOST_COMPARISONS => {
                for &(number, block) in earlier {
                    let matches = self.compare(IntCC::Equal, integer, number as i64);
                    self.leave_if(matches, block);
                }
                let matches = self.compare(IntCC::Equal, integer, *last as i64);
                self.branch(matches, *block, otherwise);
            }
            _ => {
                let mut switch = Switch::new();
                cases.iter().for_each(|&(number, block)| switch.set_entry(number.into(), block));
                switch.emit(&mut self.builder, integer, otherwise);
            }
        }
    }

    /// Runs `body` with the address of each of `count` values.
    pub fn for_each_element(
        &mut self,
        start: Register,
        count: Register,
        stride: u32,
        body: impl FnOnce(&mut Self, Address) -> Result<()>,
    ) -> Result<()> {
        let (turn, done) = (self.block(), self.block());
        let element = self.builder.append_block_param(turn, I64);
        let size = self.ins().imul_imm_u(count, i64::from(stride));
        let end = self.ins().iadd(start, size);
        self.ins().brif(count, turn, &block_args(&[start]), done, &[]);
        self.switch_to(turn);
        body(self, element.into())?;
        let next = self.ins().iadd_imm_u(element, i64::from(stride));
        let has_more = self.ins().icmp(IntCC::NotEqual, next, end);
        self.ins().brif(has_more, turn, &block_args(&[next]), done, &[]);
        self.switch_to(done);
        Ok(())
    }
}

pub fn block_args(registers: &[Register]) -> SmallVec<[BlockArg; 4]> {
    registers.iter().copied().map(BlockArg::from).collect()
}
