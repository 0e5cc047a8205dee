//! Writes one function of Cranelift's IR. This file has the plumbing, and each of the others one subject.

mod access;
pub mod blocks;
mod calls;
mod counting;
mod dispatch;
mod enums;
pub mod header;
mod heap;
mod uniform;
mod values;

use std::sync::Arc;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, AliasRegion, AliasRegionData, Block, BlockArg, ExternalName, FuncRef, GlobalValueData, InstBuilder,
    InstructionData, MemFlagsData, Opcode, Signature, SourceLoc, StackSlotData, StackSlotKind, TrapCode,
    UserExternalName,
};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext, Switch};
use rustc_hash::FxHashMap;
use silo_ir::layout::Layout;
use silo_ir::{Location, OrderedSet, Symbol, Type, sym};
use smallvec::SmallVec;

pub use calls::{Callee, Frame};
pub use values::Value;

use crate::Result;
use crate::build::Unit;
use crate::item::{Data, Message, Name, Preserving, Site};

/// One value of Cranelift's IR.
pub type Register = clif::Value;
pub type Registers = SmallVec<[Register; 2]>;

/// The runtime finds a trap's message by its address, so all have the same code.
const TRAP: TrapCode = TrapCode::unwrap_user(1);
/// A `switch` with more cases than this uses a table or a search.
const MOST_COMPARISONS: usize = 3;

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Register,
    pub offset: i32,
}

impl Address {
    pub fn plus(self, distance: impl Into<i64>) -> Self {
        Self { offset: self.offset + distance.into() as i32, ..self }
    }
}

impl From<Register> for Address {
    fn from(base: Register) -> Self {
        Self { base, offset: 0 }
    }
}

/// Memory in one region never overlaps that in another, so a store to one keeps what is known of the others.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    Values,
    /// Headers, weak counts and the links of free blocks.
    Headers,
    /// The runtime's state, and constant tables.
    Runtime,
}

pub struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    pub unit: &'a Unit<'a>,
    /// Whether the code being written may run many times in one call.
    pub is_in_loop: bool,
    /// Whether the function is called only once, or is too long for its straight code to be fast.
    pub only_loops_matter: bool,
    /// Whether it is the one body of a generic function.
    pub is_erased: bool,
    /// Whether the block is rarely reached. New blocks are then rare too.
    is_cold: bool,
    location: Option<Location>,
    regions: [AliasRegion; 3],
    names: OrderedSet<Name>,
    callees: FxHashMap<(Name, Signature), FuncRef>,
    sites: OrderedSet<Site>,
}

/// What the numbers in a finished function stand for.
pub struct Emitted {
    /// By external name.
    pub names: Vec<Name>,
    pub callees: Vec<(FuncRef, Name)>,
    /// By source location.
    pub sites: OrderedSet<Site>,
}

impl<'a> Emitter<'a> {
    pub fn new(unit: &'a Unit<'a>, func: &'a mut clif::Function, context: &'a mut FunctionBuilderContext) -> Self {
        let regions = [Region::Values, Region::Headers, Region::Runtime].map(|region| {
            let data = AliasRegionData { user_id: region as u32, description: format!("{region:?}").into() };
            func.dfg.alias_regions.insert(data)
        });
        let (names, callees, sites) = Default::default();
        let builder = FunctionBuilder::new(func, context);
        Self {
            builder,
            unit,
            is_in_loop: false,
            only_loops_matter: false,
            is_erased: false,
            is_cold: false,
            location: None,
            regions,
            names,
            callees,
            sites,
        }
    }

    /// Opens the entry block, and gives its parameters.
    pub fn begin(&mut self, signature: Signature) -> Vec<Register> {
        self.builder.func.signature = signature;
        let entry = self.builder.create_block();
        self.builder.append_block_params_for_function_params(entry);
        self.switch_to(entry);
        self.builder.block_params(entry).to_vec()
    }

    pub fn finish(mut self) -> Emitted {
        let dfg = &self.builder.func.dfg;
        let floats = dfg.values().any(|value| !dfg.value_type(value).is_int());
        let settle = |name| match name {
            Name::Preserving(call) => Name::Preserving(Preserving { floats, ..call }),
            _ => name,
        };
        self.builder.seal_all_blocks();
        self.builder.finalize(self.unit.isa.frontend_config());
        let callees = self.callees.into_iter().map(|((name, _), callee)| (callee, name)).collect();
        Emitted { names: self.names.into_iter().map(settle).collect(), callees, sites: self.sites }
    }

    pub fn ins(&mut self) -> FuncInstBuilder<'_, 'a> {
        self.builder.ins()
    }

    /// Whether the code being written should be short, and so quick to compile, rather than fast.
    pub fn prefers_size(&self) -> bool {
        !self.unit.options.optimise || self.is_cold || self.is_erased || self.only_loops_matter && !self.is_in_loop
    }

    pub fn layout(&self, ty: Type) -> Result<Arc<Layout>> {
        Ok(self.unit.layouts.of(ty)?)
    }

    pub fn type_of(&self, register: Register) -> clif::Type {
        self.builder.func.dfg.value_type(register)
    }

    /// Keeps as many of the low bits as the type has.
    pub fn integer(&mut self, ty: clif::Type, bits: i64) -> Register {
        self.ins().iconst(ty, (bits as u64 & u64::MAX >> (64 - ty.bits())) as i64)
    }

    pub fn word(&mut self, bits: impl Into<i64>) -> Register {
        self.integer(I64, bits.into())
    }

    /// The value of a literal, extended with its sign.
    pub fn constant(&self, register: Register) -> Option<i64> {
        let dfg = &self.builder.func.dfg;
        let InstructionData::UnaryImm { imm, .. } = dfg.insts[dfg.value_def(register).inst()?] else { return None };
        let unused = 64 - self.type_of(register).bits();
        Some(imm.bits() << unused >> unused)
    }

    pub fn compare(&mut self, condition: IntCC, left: Register, right: i64) -> Register {
        let right = self.integer(self.builder.func.dfg.value_type(left), right);
        self.ins().icmp(condition, left, right)
    }

    /// Cuts an integer down, or extends it.
    pub fn resize(&mut self, integer: Register, to: clif::Type, is_signed: bool) -> Register {
        match self.type_of(integer).bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => integer,
            std::cmp::Ordering::Greater => self.ins().ireduce(to, integer),
            std::cmp::Ordering::Less if is_signed => self.ins().sextend(to, integer),
            std::cmp::Ordering::Less => self.ins().uextend(to, integer),
        }
    }

    fn flags(&self, region: Region) -> MemFlagsData {
        MemFlagsData::new().with_notrap().with_alias_region(Some(self.regions[region as usize]))
    }

    pub fn read(&mut self, ty: clif::Type, region: Region, address: impl Into<Address>) -> Register {
        let (flags, address) = (self.flags(region), self.near(address.into()));
        self.ins().load(ty, flags, address.base, address.offset)
    }

    pub fn write(&mut self, register: Register, region: Region, address: impl Into<Address>) {
        let (flags, address) = (self.flags(region), self.near(address.into()));
        self.ins().store(flags, register, address.base, address.offset);
    }

    /// The address of a slot is made again, so that it need not stay live.
    fn near(&mut self, address: Address) -> Address {
        let dfg = &self.builder.func.dfg;
        let slot = dfg.value_def(address.base).inst().and_then(|inst| dfg.insts[inst].stack_slot());
        Address { base: slot.map_or(address.base, |slot| self.ins().stack_addr(I64, slot, 0)), ..address }
    }

    /// Takes any constant out of a pointer, to become the displacement of a load or a store.
    pub fn address(&self, pointer: Register) -> Address {
        match self.binary(pointer, Opcode::Iadd).and_then(|[base, offset]| Some((base, self.constant(offset)?))) {
            Some((base, offset @ -0xFFFF..=0xFFFF)) => Address::from(base).plus(offset),
            _ => pointer.into(),
        }
    }

    /// The operands, if this operation made the value.
    fn binary(&self, register: Register, operation: Opcode) -> Option<[Register; 2]> {
        let dfg = &self.builder.func.dfg;
        match dfg.insts[dfg.value_def(register).inst()?] {
            InstructionData::Binary { opcode, args } if opcode == operation => Some(args),
            _ => None,
        }
    }

    pub fn pointer(&mut self, address: Address) -> Register {
        if address.offset == 0 { address.base } else { self.ins().iadd_imm_s(address.base, i64::from(address.offset)) }
    }

    /// Whole words of the frame, which nothing else uses.
    pub fn frame_memory(&mut self, size: u32) -> Address {
        let data = StackSlotData::new(StackSlotKind::ExplicitSlot, size.max(1).next_multiple_of(8), 3);
        let slot = self.builder.create_sized_stack_slot(data);
        self.ins().stack_addr(I64, slot, 0).into()
    }

    fn external_name(&mut self, name: Name) -> ExternalName {
        let index = self.names.insert_full(name).0 as u32;
        ExternalName::User(self.builder.func.declare_imported_user_function(UserExternalName::new(0, index)))
    }

    /// Each use gets its own global value, which Cranelift then cannot merge: a `lea` is cheaper than a register.
    pub fn address_of(&mut self, name: impl Into<Name>) -> Register {
        let name = self.external_name(name.into());
        let symbol = GlobalValueData::Symbol { name, offset: 0.into(), colocated: true, tls: false };
        let global = self.builder.create_global_value(symbol);
        self.ins().symbol_value(I64, global)
    }

    /// A field of this thread's `State`.
    pub fn state(&mut self, offset: usize) -> Address {
        if !self.unit.types.is_threaded {
            return self.main_state(offset);
        }
        Address { base: self.ask_c(sym!("silo_thread_state"), &[]), offset: offset as i32 }
    }

    pub fn main_state(&mut self, offset: usize) -> Address {
        Address { base: self.address_of(Data::State), offset: offset as i32 }
    }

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

    /// The two comparisons that a condition joins. If one way is rare, a jump on each is cheaper than joining them.
    pub fn comparisons(&self, condition: Register, operation: Opcode) -> Option<[Register; 2]> {
        self.binary(condition, operation).filter(|both| both.iter().all(|&each| self.as_comparison(each).is_some()))
    }

    fn as_comparison(&self, condition: Register) -> Option<(IntCC, [Register; 2])> {
        let dfg = &self.builder.func.dfg;
        let InstructionData::IntCompare { cond, args, .. } = dfg.insts[dfg.value_def(condition).inst()?] else {
            return None;
        };
        Some((cond, args))
    }

    /// The opposite of a condition, if that is a comparison too.
    pub fn opposite(&mut self, condition: Register) -> Option<Register> {
        let (relation, [left, right]) = self.as_comparison(condition)?;
        Some(self.ins().icmp(relation.complement(), left, right))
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

pub fn block_args(registers: &[Register]) -> SmallVec<[BlockArg; 4]> {
    registers.iter().copied().map(BlockArg::from).collect()
}
