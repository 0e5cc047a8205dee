//! Clones one body with concrete types.
//!
//! Blocks are cloned as they are reached, after branches on facts about types have been decided. So code for
//! other types is never looked at, and may call functions whose requirements these types do not meet.

mod calls;
mod folding;
mod splice;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use silo_ir::{
    Block, Declarations, Definition, Function, Inst, InstData, Instruction, Location, Module, Ownership, Produces,
    Symbol, Type, TypeList, Value,
};

use super::needs::{self, Needs};
use super::{InstantiationError, Result};
use folding::Folded;

pub fn specialise(module: &Module, source: &Function, name: Symbol, args: &[Type]) -> Result<(Function, Needs)> {
    let expected = source.signature().generics.count as usize;
    if args.len() != expected {
        let message = format!("`{}` takes {expected} generic arguments, but is given {}", source.name, args.len());
        return Err(InstantiationError::new(message));
    }
    let mut func = Function::new(name, module.declarations.specialise(source.ty, args), source.attributes);
    if !source.has_body() {
        return Ok((func, Needs::new()));
    }
    func.reserve(source.inst_capacity());
    let mut specialiser = Specialiser::new(module, source, args, func);
    specialiser.clone_body()?;
    specialiser.remove_unused_constants();
    Ok((specialiser.func, specialiser.needs))
}

struct Specialiser<'a> {
    module: &'a Module,
    declarations: &'a Declarations,
    frame: Frame<'a>,
    func: Function,
    needs: Needs,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
    /// Source blocks that have been reached but not cloned. Each was reached through all of its dominators.
    pending: Vec<Block>,
    /// The block that is being filled, and the location of the instruction that is being cloned.
    block: Block,
    location: Option<Location>,
    trivial: FxHashMap<Type, bool>,
    /// How many more instructions the outermost call that is being spliced may become.
    budget: usize,
}

/// The body that is being cloned: the function's own, or that of a callee which is spliced into it.
struct Frame<'a> {
    source: &'a Function,
    args: TypeList,
    values: SecondaryMap<Value, PackedOption<Value>>,
    substituted: FxHashMap<Type, Type>,
    /// For a callee, the location of its call.
    call_site: Option<Option<Location>>,
}

impl<'a> Specialiser<'a> {
    fn new(module: &'a Module, source: &'a Function, args: &[Type], func: Function) -> Self {
        let values = SecondaryMap::with_capacity(source.value_capacity());
        Self {
            module,
            declarations: &module.declarations,
            frame: Frame { source, args: args.into(), values, substituted: FxHashMap::default(), call_site: None },
            func,
            needs: Needs::new(),
            blocks: SecondaryMap::with_capacity(source.block_capacity()),
            pending: Vec::new(),
            block: source.entry(),
            location: None,
            trivial: FxHashMap::default(),
            budget: 0,
        }
    }

    fn clone_body(&mut self) -> Result<()> {
        let source = self.frame.source;
        self.reach(source.entry(), None);
        while let Some(block) = self.pending.pop() {
            self.block = self.blocks[block].expect("a pending block has a clone");
            for inst in source.insts(block) {
                self.clone_inst(inst).map_err(|error| InstantiationError { location: self.location, ..error })?;
            }
        }
        self.func.block_order = source.block_order.iter().filter_map(|&block| self.blocks[block].expand()).collect();
        Ok(())
    }

    /// Splicing and folding leave many. A metatype that is only passed to an operator must not bring its type to life.
    fn remove_unused_constants(&mut self) {
        use Instruction::{IntegerLiteral, Metatype, Tuple};
        let (mut is_used, mut constants) = (EntitySet::with_capacity(self.func.value_capacity()), Vec::new());
        for inst in self.func.all_insts() {
            match &self.func[inst].instruction {
                IntegerLiteral { .. } | Metatype { .. } => constants.push(inst),
                Tuple { elements, .. } if elements.is_empty() => constants.push(inst),
                other => other.for_each_operand(|operand| _ = is_used.insert(operand)),
            }
        }
        constants.retain(|&inst| !is_used.contains(self.func.result(inst)));
        constants.into_iter().for_each(|inst| self.func.remove(inst));
        self.needs.retain(|&(inst, _)| self.func.block_of(inst).is_some());
    }

    /// The clone of a block. `forwarded` is the ownership that its only predecessor hands to its parameter.
    fn reach(&mut self, block: Block, forwarded: Option<Ownership>) -> Block {
        if let Some(clone) = self.blocks[block].expand() {
            return clone;
        }
        let clone = self.func.add_block();
        for &param in self.frame.source.params(block) {
            let data = self.frame.source[param];
            let ty = self.substitute(data.ty);
            let ownership = self.ownership_for(ty, forwarded.unwrap_or(data.ownership));
            let new = self.func.add_param(clone, ty, ownership);
            self.func[new].is_reborrow = data.is_reborrow && ownership != Ownership::None;
            self.frame.values[param] = new.into();
        }
        self.blocks[block] = clone.into();
        self.pending.push(block);
        clone
    }

    fn clone_inst(&mut self, inst: Inst) -> Result<()> {
        let data = &self.frame.source[inst];
        self.location = match (data.location, self.frame.call_site.flatten()) {
            (Some(own), Some(call)) => Some(own.inlined_into(call)),
            (own, call) => own.or(call),
        };
        let names_spliceable = matches!(data.instruction, Instruction::FunctionRef { name, .. }
            if self.module.functions.get(&name).is_some_and(|callee| self.is_spliceable(callee)));
        if names_spliceable || data.results.first().is_some_and(|&result| self.is_polymorphic(result)) {
            return Ok(()); // Each use makes its own reference, if it needs one, once it knows the generic arguments.
        }
        let mut instruction = data.instruction.clone();
        instruction.for_each_type_mut(|ty| *ty = self.substitute(*ty));
        if let Instruction::Apply { callee, substitutions, args } = &instruction
            && let Some(result) = self.splice(*callee, substitutions, args)?
        {
            self.frame.values[data.results[0]] = result.into();
            return Ok(());
        }
        let folded = match self.resolve_callee(&instruction, &[])? {
            Some(callee) => Folded::Value(callee),
            None => {
                let instruction = self.with_concrete_operands(instruction)?;
                self.fold(instruction)?
            }
        };
        match folded {
            Folded::Nothing => {}
            Folded::Value(value) => self.frame.values[data.results[0]] = value.into(),
            Folded::Instruction(instruction) => self.place_clone(data, instruction),
        }
        Ok(())
    }

    fn place_clone(&mut self, original: &InstData, mut instruction: Instruction) {
        let forwarded = match instruction {
            Instruction::SwitchEnum { .. } | Instruction::CheckedCastBr { .. } => true,
            _ => instruction.declaration().produces == Produces::Forwarded,
        };
        let forwarded = forwarded.then(|| instruction.forwarded_ownership(&self.func));
        instruction.for_each_successor_mut(|block| *block = self.reach(*block, forwarded));
        let inst = self.place(instruction);
        self.func[inst].attributes = original.attributes;
        for &result in &original.results {
            let ty = self.substitute(self.frame.source[result].ty);
            let ownership = self.ownership_for(ty, forwarded.unwrap_or(self.frame.source[result].ownership));
            self.frame.values[result] = self.func.add_result(inst, ty, ownership).into();
        }
    }

    /// Appends a concrete instruction, as yet without results, and notes what it needs.
    fn place(&mut self, instruction: Instruction) -> Inst {
        let inst = self.func.create_inst(InstData::new(instruction, self.location));
        self.func.insert(inst, self.block, None);
        self.needs.extend(needs::of_instruction(&self.func, self.declarations, inst).map(|need| (inst, need)));
        inst
    }

    /// Appends an instruction whose result has no ownership.
    fn place_trivial(&mut self, instruction: Instruction, ty: Type) -> (Inst, Value) {
        let inst = self.place(instruction);
        (inst, self.func.add_result(inst, ty, Ownership::None))
    }

    /// The clone of a value.
    fn value(&mut self, value: Value) -> Result<Value> {
        match (self.frame.values[value].expand(), self.frame.source[value].definition) {
            (Some(clone), _) => Ok(clone),
            (None, Definition::Undef) => {
                let ty = self.substitute(self.frame.source[value].ty);
                Ok(self.func.undef(ty))
            }
            (None, Definition::Result(inst)) if !self.is_polymorphic(value) => {
                let reference = &self.frame.source[inst].instruction;
                Ok(self.resolve_callee(reference, &[])?.expect("only a reference to a function is put off"))
            }
            (None, _) => Err(InstantiationError::new("not supported: a generic function as a value")),
        }
    }

    fn is_polymorphic(&self, value: Value) -> bool {
        self.frame.source[value].ty.as_function().is_some_and(|function| function.is_polymorphic())
    }

    fn substitute(&mut self, ty: Type) -> Type {
        if ty.is_concrete() {
            return ty;
        }
        *self.frame.substituted.entry(ty).or_insert_with(|| self.declarations.substitute(ty, &self.frame.args))
    }

    fn is_trivial(&mut self, ty: Type) -> bool {
        *self.trivial.entry(ty).or_insert_with(|| self.declarations.is_trivial(ty))
    }

    fn ownership_for(&mut self, ty: Type, ownership: Ownership) -> Ownership {
        if ownership == Ownership::None || self.is_trivial(ty) { Ownership::None } else { ownership }
    }
}
