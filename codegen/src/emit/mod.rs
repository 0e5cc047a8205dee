//! Writes one function of Cranelift's IR. This file has integers and conditions, and each of the others one subject.

mod access;
pub mod blocks;
mod calls;
mod control;
mod counting;
mod dispatch;
mod enums;
pub mod header;
mod heap;
mod memory;
mod traps;
mod uniform;
mod values;

use std::cmp::Ordering;
use std::sync::Arc;

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{
    self as clif, AliasRegion, AliasRegionData, FuncRef, InstBuilder, InstructionData, Opcode, Signature,
};
use cranelift_frontend::{FuncInstBuilder, FunctionBuilder, FunctionBuilderContext};
use rustc_hash::FxHashMap;
use silo_ir::layout::Layout;
use silo_ir::{Location, OrderedSet, Type};
use smallvec::SmallVec;

pub use calls::{Callee, Frame};
pub use control::block_args;
pub use memory::{Address, Region};
pub use values::Value;

use crate::Result;
use crate::build::Unit;
use crate::item::{Name, Preserving, Site};

/// One value of Cranelift's IR.
pub type Register = clif::Value;
pub type Registers = SmallVec<[Register; 2]>;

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
            Ordering::Equal => integer,
            Ordering::Greater => self.ins().ireduce(to, integer),
            Ordering::Less if is_signed => self.ins().sextend(to, integer),
            Ordering::Less => self.ins().uextend(to, integer),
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
}
