//! Dynamic checks of exclusive access, against the runtime's stack of open accesses.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use silo_ir::{AccessKind, sym};
use silo_runtime::abi::{State, messages};

use super::{Address, Emitter, Region, Register, block_args};
use crate::item::Routine;

impl Emitter<'_> {
    /// Traps if an open access to the address conflicts with this one.
    pub fn check_access(&mut self, address: Register, kind: AccessKind) {
        let (search, done) = (self.cold_block(), self.block());
        let [position, entry] = [(); 2].map(|()| self.builder.append_block_param(search, I64));
        let search_from = |this: &mut Self, position| {
            let entry = this.read(I64, Region::Runtime, position);
            this.ins().brif(entry, search, &block_args(&[position, entry]), done, &[]);
        };
        let (_, top) = self.access_top();
        search_from(self, top);

        self.switch_to(search);
        // A modification conflicts with any access, and a read with a modification.
        let entry = if kind == AccessKind::Modify { self.ins().bor_imm_u(entry, 1) } else { entry };
        let modification = self.access_entry(address, AccessKind::Modify);
        let conflicts = self.ins().icmp(IntCC::Equal, entry, modification);
        self.trap_if(conflicts, sym!(messages::CONFLICTING_ACCESS));
        let below = self.ins().iadd_imm_s(position, -8);
        search_from(self, below);
        self.switch_to(done);
    }

    pub fn record_access(&mut self, address: Register, kind: AccessKind) {
        let (field, top) = self.access_top();
        let top = self.ins().iadd_imm_s(top, 8);
        let entry = self.access_entry(address, kind);
        self.write(entry, Region::Runtime, top);
        self.write(top, Region::Runtime, field);
    }

    pub fn end_access(&mut self, address: Register) {
        let (buried, done) = (self.cold_block(), self.block());
        let (field, top) = self.access_top();
        let entry = self.read(I64, Region::Runtime, top);
        let latest = self.ins().ushr_imm_u(entry, 1);
        let is_buried = self.ins().icmp(IntCC::NotEqual, latest, address);
        self.leave_if(is_buried, buried);
        let below = self.ins().iadd_imm_s(top, -8);
        self.write(below, Region::Runtime, field);
        self.jump(done, &[]);

        self.switch_to(buried);
        self.call_preserving(Routine::Import(sym!("silo_end_buried_access")), &[field.base, address]);
        self.jump(done, &[]);
        self.switch_to(done);
    }

    fn access_top(&mut self) -> (Address, Register) {
        let field = self.state(offset_of!(State, access_top));
        (field, self.read(I64, Region::Runtime, field))
    }

    fn access_entry(&mut self, address: Register, kind: AccessKind) -> Register {
        let doubled = self.ins().ishl_imm_u(address, 1);
        self.ins().iadd_imm_u(doubled, i64::from(kind == AccessKind::Modify))
    }
}
