//! Blocks and their terminators.

use cranelift_codegen::ir::{self as clif, InstBuilder, Opcode};
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{self as ir, Block, CaseTarget, Edge, Inst, Instruction, Type};
use smallvec::SmallVec;

use super::Translator;
use crate::emit::{Region, Register, Registers, Value, block_args};
use crate::{Error, Result};

impl Translator<'_, '_> {
    pub(super) fn declare_block(&mut self, block: Block, is_cold: bool, is_crowded: bool) -> Result<()> {
        let declared = if is_cold { self.code.cold_block() } else { self.code.block() };
        self.blocks[block] = Some(declared);
        let types = self.parameter_types(block)?;
        if is_crowded {
            self.waiting_rooms.insert(block, self.code.frame_memory(8 * types.len() as u32));
        } else {
            types.into_iter().for_each(|ty| _ = self.code.builder.append_block_param(declared, ty));
        }
        Ok(())
    }

    fn parameter_types(&self, block: Block) -> Result<SmallVec<[clif::Type; 8]>> {
        let mut types = SmallVec::new();
        for &param in self.func.params(block) {
            types.extend(Value::flat_types(&*self.layout_of(param)?));
        }
        Ok(types)
    }

    pub(super) fn open_block(&mut self, block: Block) -> Result<()> {
        let opened = self.block(block)?;
        self.code.switch_to(opened);
        let registers = match self.waiting_rooms.get(&block) {
            Some(&room) => {
                let types = (0..).zip(self.parameter_types(block)?);
                types.map(|(index, ty)| self.code.read(ty, Region::Values, room.plus(8 * index))).collect()
            }
            None => Registers::from_slice(self.code.builder.block_params(opened)),
        };
        let mut registers = &registers[..];
        let mut in_memory = Vec::new();
        for &param in self.func.params(block) {
            let layout = self.layout_of(param)?;
            let (own, rest) = registers.split_at(Value::flat_types(&layout).len());
            registers = rest;
            in_memory.extend((layout.parts.is_none() && block != self.func.entry()).then_some(param));
            self.define(param, Value::unflatten(layout, own));
        }
        // A loop may overwrite the memory that an argument lies in, so each is copied. That memory may be another
        // parameter's copy from the last turn, so several are copied twice.
        for _ in 0..in_memory.len().min(2) {
            for &param in &in_memory {
                let value = self.value(param)?;
                let copy = self.code.assemble(value.layout.clone(), &[(0, value)], &[]);
                self.define(param, copy);
            }
        }
        Ok(())
    }

    fn block(&self, block: Block) -> Result<clif::Block> {
        self.blocks[block].ok_or_else(|| Error::Internal(format!("{block} of `{}` is not declared", self.func.name)))
    }

    /// An argument for which the block has no parameter is dropped, as an unwanted payload is.
    fn arguments(&mut self, block: Block, args: &[Value]) -> Registers {
        let args = args.iter().take(self.func.params(block).len());
        let mut registers: Registers = args.flat_map(|arg| self.code.flatten(arg)).collect();
        if let Some(&room) = self.waiting_rooms.get(&block) {
            for (index, register) in (0..).zip(registers.drain(..)) {
                self.code.write(register, Region::Values, room.plus(8 * index));
            }
        }
        registers
    }

    pub(super) fn jump(&mut self, block: Block, args: &[Value]) -> Result<()> {
        let args = self.arguments(block, args);
        self.code.jump(self.block(block)?, &args);
        Ok(())
    }

    fn edge(&mut self, edge: &Edge) -> Result<(clif::Block, Registers)> {
        let args = self.values(&edge.args)?;
        Ok((self.block(edge.block)?, self.arguments(edge.block, &args)))
    }

    fn branch(&mut self, condition: Register, on_true: (clif::Block, Registers), on_false: (clif::Block, Registers)) {
        let is_cold = |edge: &(clif::Block, Registers)| self.code.builder.func.layout.is_cold(edge.0);
        if is_cold(&on_true) != is_cold(&on_false) {
            for operation in [Opcode::Bor, Opcode::Band] {
                let Some([first, second]) = self.code.comparisons(condition, operation) else { continue };
                let undecided = (self.code.block(), Registers::new());
                match operation {
                    Opcode::Bor => self.branch(first, on_true.clone(), undecided.clone()),
                    _ => self.branch(first, undecided.clone(), on_false.clone()),
                }
                self.code.switch_to(undecided.0);
                return self.branch(second, on_true, on_false);
            }
        }
        self.code.ins().brif(condition, on_true.0, &block_args(&on_true.1), on_false.0, &block_args(&on_false.1));
    }

    pub(super) fn terminator(&mut self, inst: Inst) -> Result<()> {
        use Instruction::*;
        match self.func[inst].instruction {
            Br { ref target } => {
                let (block, args) = self.edge(target)?;
                self.code.jump(block, &args);
            }
            CondBr { condition, ref on_true, ref on_false } => {
                let (condition, on_true, on_false) =
                    (self.register(condition)?, self.edge(on_true)?, self.edge(on_false)?);
                self.branch(condition, on_true, on_false);
            }
            SwitchEnum { value, ref cases, default } => self.switch_enum(value, cases, default)?,
            SwitchInteger { value, ref cases, default } => self.switch_integer(value, cases, default)?,
            CheckedCastBr { value, to, exact, success, failure } => {
                let value = self.value(value)?;
                let passes = self.passes_test(&value, to, exact)?;
                let cast = self.cast(&value, self.code.layout(to)?)?;
                let on_true = (self.block(success)?, self.arguments(success, &[cast]));
                let on_false = (self.block(failure)?, self.arguments(failure, &[value]));
                self.branch(passes, on_true, on_false);
            }
            TryApply { callee, ref args, normal, error, .. } => self.try_apply(callee, args, normal, error)?,
            Return { value } => {
                let value = self.value(value)?;
                self.code.leave(&self.frame, Some(&value))?;
            }
            Throw { value } => {
                let error = self.value(value)?;
                Self::require_boxed_error(error.layout.ty)?;
                let error = self.code.register(&error);
                self.code.set_error(error);
                self.code.leave(&self.frame, None)?;
            }
            Unreachable {} => self.code.unreachable(),
            _ => return self.unsupported(inst),
        }
        Ok(())
    }

    fn require_boxed_error(ty: Type) -> Result<()> {
        ty.as_existential().map(drop).ok_or_else(|| Error::Unsupported(format!("throwing a `{ty}` as it is")))
    }

    pub(super) fn apply(&mut self, callee: ir::Value, args: &[ir::Value]) -> Result<Value> {
        let ty = self.func[callee].ty;
        let ty = ty.as_function().ok_or_else(|| Error::Internal(format!("`{ty}` is not a function")))?;
        let args = self.values(args)?;
        match self.func.direct_callee(callee) {
            Some(name) => self.code.call(self.code.unit.callee(name, ty), ty, &args, None),
            None => {
                let function = self.value(callee)?;
                self.code.call_value(&function, ty, &args)
            }
        }
    }

    fn try_apply(&mut self, callee: ir::Value, args: &[ir::Value], normal: Block, caught: Block) -> Result<()> {
        let result = self.apply(callee, args)?;
        let (error, thrown) = (self.code.pending_error(), self.code.cold_block());
        let on_false = (self.block(normal)?, self.arguments(normal, &[result]));
        self.branch(error, (thrown, Registers::new()), on_false);
        self.code.switch_to(thrown);
        self.code.clear_error();
        self.func.params(caught).iter().try_for_each(|&param| Self::require_boxed_error(self.func[param].ty))?;
        self.jump(caught, &[Value::scalar(self.code.layout(Type::error())?, error)])
    }

    fn switch_enum(&mut self, value: ir::Value, cases: &[CaseTarget<Block>], default: Option<Block>) -> Result<()> {
        let value = self.value(value)?;
        // A successor with a parameter is reached through a block that works it out.
        let mut detours = SmallVec::<[_; 4]>::new();
        let mut targets = FxHashMap::default();
        for (case, block) in CaseTarget::arms(cases, default) {
            let mut target = self.block(block)?;
            if !self.func.params(block).is_empty() {
                let is_cold = self.code.builder.func.layout.is_cold(target);
                target = if is_cold { self.code.cold_block() } else { self.code.block() };
                detours.push((target, case, block));
            }
            targets.entry(case).or_insert(target);
        }
        let fallback = self.block(self.func.entry())?;
        let target = |case| targets.get(&Some(case)).or(targets.get(&None)).copied().unwrap_or(fallback);
        self.code.switch_enum(&value, target)?;
        for (detour, case, block) in detours {
            self.code.switch_to(detour);
            let argument = case.map_or(Ok(value.clone()), |case| self.code.payload(&value, case))?;
            self.jump(block, &[argument])?;
        }
        Ok(())
    }

    fn switch_integer(&mut self, value: ir::Value, cases: &[(i64, Block)], default: Block) -> Result<()> {
        let integer = self.register(value)?;
        let mask = u64::MAX >> (64 - self.width(value));
        let mut seen = FxHashSet::default();
        let distinct =
            cases.iter().map(|&(number, block)| (number as u64 & mask, block)).filter(|case| seen.insert(case.0));
        let cases = distinct.map(|(number, block)| Ok((number, self.block(block)?))).collect::<Result<Vec<_>>>()?;
        self.code.switch(integer, &cases, self.block(default)?);
        Ok(())
    }

    pub(super) fn select_enum(
        &mut self,
        inst: Inst,
        value: ir::Value,
        cases: &[CaseTarget<ir::Value>],
        default: Option<ir::Value>,
    ) -> Result<Value> {
        let (value, layout) = (self.value(value)?, self.result_layout(inst)?);
        let mut choices = FxHashMap::default();
        for (case, choice) in CaseTarget::arms(cases, default) {
            let choice = self.value(choice)?;
            choices.entry(case).or_insert(self.code.flatten(&choice));
        }
        let nothing = self.code.assemble(layout.clone(), &[], &[]);
        let nothing = self.code.flatten(&nothing);
        let chosen = self
            .code
            .select_enum(&value, |case| choices.get(&Some(case)).or(choices.get(&None)).unwrap_or(&nothing))?;
        Ok(Value::unflatten(layout, &chosen.unwrap_or(nothing)))
    }
}
