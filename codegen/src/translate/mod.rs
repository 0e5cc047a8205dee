//! Turns one function of the module into Cranelift's IR, an instruction at a time.

mod arithmetic;
mod builtins;
pub mod closures;
mod control;
mod far_values;
mod instructions;
mod memory;
mod objects;

use std::sync::Arc;

use cranelift_codegen::ir as clif;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use silo_ir::analysis::{Cfg, Coldness, Dominators, Loops};
use silo_ir::layout::Layout;
use silo_ir::{self as ir, Block, Function, Inst, Module};

use crate::emit::{Address, Emitter, Frame, Register, Value};
use crate::{Error, Result};

struct Translator<'a, 'b> {
    code: &'b mut Emitter<'a>,
    func: &'b Function,
    frame: Frame,
    values: SecondaryMap<ir::Value, Option<Value>>,
    far_values: EntitySet<ir::Value>,
    /// Objects in the frame whose last release has nothing to do.
    inert: EntitySet<ir::Value>,
    /// `None` for a block that is never reached.
    blocks: SecondaryMap<Block, Option<clif::Block>>,
    /// Where the registers of a crowded block's arguments wait, a word each.
    waiting_rooms: FxHashMap<Block, Address>,
}

pub fn function(code: &mut Emitter<'_>, func: &Function) -> Result<()> {
    let frame = code.enter(func.signature())?;
    body(code, func, frame)
}

/// The frame has an argument for each of the function's parameters, and returns what it does.
fn body(code: &mut Emitter<'_>, func: &Function, frame: Frame) -> Result<()> {
    let cfg = Cfg::new(func);
    let loops = code.unit.options.optimise.then(|| Loops::new(&cfg, &Dominators::new(&cfg)));
    let coldness = Coldness::new(func, &cfg, code.unit.module);
    code.only_loops_matter = func.name == Module::entry_name()
        || func.attributes.contains(ir::FunctionAttributes::RUNS_ONCE)
        || far_values::is_very_long(&cfg);
    code.is_erased = func.attributes.contains(ir::FunctionAttributes::ERASED);
    let far_values = far_values::find(func, &cfg);
    let (values, blocks) = (SecondaryMap::with_capacity(func.value_capacity()), SecondaryMap::new());
    let mut translator = Translator {
        code,
        func,
        frame,
        values,
        far_values,
        inert: EntitySet::new(),
        blocks,
        waiting_rooms: Default::default(),
    };
    for &block in cfg.reverse_postorder() {
        translator.declare_block(block, coldness.is_cold(block), far_values::is_crowded(func, &cfg, block))?;
    }
    let arguments = std::mem::take(&mut translator.frame.arguments);
    translator.jump(func.entry(), &arguments)?;

    for &block in cfg.reverse_postorder() {
        translator.code.is_in_loop = loops.as_ref().is_some_and(|loops| loops.depth(block) > 0);
        translator.open_block(block)?;
        for inst in func.insts(block) {
            translator.code.locate(func[inst].location);
            if func[inst].instruction.is_terminator() {
                translator.terminator(inst)?;
            } else if let (Some(value), Some(&result)) = (translator.instruction(inst)?, func[inst].results.first()) {
                translator.define(result, value);
            }
        }
    }
    Ok(())
}

impl Translator<'_, '_> {
    fn define(&mut self, name: ir::Value, value: Value) {
        let mut value = self.code.settle(value);
        if self.far_values.contains(name) && value.layout.parts.is_some() {
            let slot = self.code.frame_memory(value.layout.size);
            self.code.store(&value, slot);
            value = Value::at(value.layout, slot);
        }
        self.values[name] = Some(value);
    }

    fn value(&mut self, value: ir::Value) -> Result<Value> {
        match &self.values[value] {
            Some(known) => Ok(known.clone()),
            // It is `undef`.
            None => Ok(self.code.assemble(self.layout_of(value)?, &[], &[])),
        }
    }

    fn values(&mut self, values: &[ir::Value]) -> Result<Vec<Value>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn register(&mut self, value: ir::Value) -> Result<Register> {
        let value = self.value(value)?;
        Ok(self.code.register(&value))
    }

    /// An index or a count, as a word.
    fn word(&mut self, value: ir::Value) -> Result<Register> {
        let integer = self.register(value)?;
        Ok(self.code.resize(integer, clif::types::I64, true))
    }

    fn address(&mut self, value: ir::Value) -> Result<Address> {
        self.register(value).map(|pointer| self.code.address(pointer))
    }

    fn layout_of(&self, value: ir::Value) -> Result<Arc<Layout>> {
        self.code.layout(self.func[value].ty)
    }

    fn pointee_layout(&self, address: ir::Value) -> Result<Arc<Layout>> {
        let ty = self.func[address].ty;
        self.code.layout(ty.pointee().ok_or_else(|| Error::Internal(format!("`{ty}` is not an address")))?)
    }

    /// What lies at an address, without reading it yet.
    fn pointee(&mut self, address: ir::Value) -> Result<Value> {
        Ok(Value::at(self.pointee_layout(address)?, self.address(address)?))
    }

    fn result_layout(&self, inst: Inst) -> Result<Arc<Layout>> {
        self.layout_of(self.func.result(inst))
    }

    /// The result of an instruction that gives one register, or a value of no size.
    fn scalar(&mut self, inst: Inst, register: Register) -> Result<Option<Value>> {
        let layout = self.result_layout(inst)?;
        Ok(Some(if layout.size == 0 { Value::unflatten(layout, &[]) } else { Value::scalar(layout, register) }))
    }

    fn pointer(&mut self, inst: Inst, address: Address) -> Result<Option<Value>> {
        let pointer = self.code.pointer(address);
        self.scalar(inst, pointer)
    }

    fn unsupported<T>(&self, inst: Inst) -> Result<T> {
        let name = self.func[inst].instruction.declaration().name;
        Err(Error::Unsupported(format!("generating code for this `{name}` in `{}`", self.func.name)))
    }
}
