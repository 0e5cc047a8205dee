//! Traps, and the sites by which the runtime finds their lines and messages.

use cranelift_codegen::ir::{InstBuilder, Opcode, SourceLoc, TrapCode};
use silo_ir::{Location, Symbol};

use super::{Emitter, Register};
use crate::item::{Message, Site};

/// The runtime finds a trap's message by its address, so all have the same code.
const TRAP: TrapCode = TrapCode::unwrap_user(1);

impl Emitter<'_> {
    /// Says which line of the user's the code that follows is for.
    pub fn locate(&mut self, location: Option<Location>) {
        let location = location.and_then(Location::in_user_code);
        if location != self.location {
            self.location = location;
            self.set_site(None);
        }
    }

    fn set_site(&mut self, message: Option<Message>) {
        let index = self.sites.insert_full(Site { location: self.location, message }).0;
        self.builder.set_srcloc(SourceLoc::new(index as u32));
    }

    /// `emit` writes one instruction that may trap, with the code that it is given.
    pub fn trapping<T>(&mut self, message: Message, emit: impl FnOnce(&mut Self, TrapCode) -> T) -> T {
        self.set_site(Some(message));
        let result = emit(self, TRAP);
        self.set_site(None);
        result
    }

    pub fn trap_if(&mut self, condition: Register, message: Symbol) {
        let trap_if = |this: &mut Self, condition| {
            this.trapping(Message::Fixed(message), |this, code| this.ins().trapnz(condition, code));
        };
        if let Some(either) = self.comparisons(condition, Opcode::Bor) {
            either.into_iter().for_each(|condition| trap_if(self, condition));
        } else if let Some([first, second]) = self.comparisons(condition, Opcode::Band) {
            let (rare, rest) = (self.cold_block(), self.block());
            self.branch(first, rare, rest);
            self.switch_to(rare);
            trap_if(self, second);
            self.jump(rest, &[]);
            self.switch_to(rest);
        } else {
            trap_if(self, condition);
        }
    }

    /// The block goes on, because Cranelift would fold one that only traps into the branch to it, and lose the site.
    pub fn trap(&mut self, message: Message) {
        let always = self.word(1);
        self.trapping(message, |this, code| this.ins().trapnz(always, code));
    }

    pub fn unreachable(&mut self) {
        self.ins().trap(TRAP);
    }
}
